"""Means with 95% intervals: over seeds, over bins of episodes, and for a comparison's cells."""

import math
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from ..model.game.collector import RECENT

BINS = 100
SUMMARISED = ("mean_reward", "mean_steps", "capture_rate", "frozen_steps", "frozen_capture_rate")
ERROR_RATE = 0.05
_BLOCKS = 250
_LEAST_P = 1e-15

Scores = NDArray[np.float64]
"""A metric in one cell of a comparison. See `estimate` for its axes."""


class Interval(NamedTuple):
    mean: Any
    low: Any
    high: Any

    def columns(self, name: str) -> dict[str, Any]:
        """The three columns that a table has for a metric."""
        return {name: self.mean, f"{name}_low": self.low, f"{name}_high": self.high}


def interval(samples: ArrayLike, within: tuple[float, float] | None = None) -> Interval:
    """Student's t interval along the first axis. With one sample, its ends are NaN.

    `within` is the least and the most that the metric can be, and the interval stops there.
    """
    values = np.asarray(samples, dtype=float)
    count, mean = len(values), values.mean(axis=0)
    if count < 2:
        return Interval(mean, mean * np.nan, mean * np.nan)
    half = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count)
    least, most = within or (-np.inf, np.inf)
    return Interval(mean, np.maximum(mean - half, least), np.minimum(mean + half, most))


def share_interval(share: float, trials: int, level: float = 0.95) -> Interval:
    """Wilson's interval, which keeps its width when every trial, or none, has succeeded."""
    pull = ndtri((1 + level) / 2) ** 2 / trials
    middle, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (middle - half) / (1 + pull), (middle + half) / (1 + pull)
    return Interval(share, max(0.0, min(low, share)), min(1.0, max(high, share)))


def with_unseen_outcomes(found: Interval, trials: int, whole: float = 1) -> Interval:
    """A rate's interval, made at least as wide as Wilson's: what never showed is still possible."""
    _, low, high = share_interval(found.mean / whole, trials)
    ends = np.minimum(found.low, low * whole), np.maximum(found.high, high * whole)
    return Interval(found.mean, *np.clip(ends, 0, whole))


def summary_over_seeds(
    runs: pd.DataFrame, frozen_episodes: int, percentages: bool = False
) -> dict[str, Interval]:
    """Each metric's mean and interval, from one combination's rows of a sweep's runs.csv."""
    whole, recent = 100 if percentages else 1, int(np.minimum(runs["episodes"], RECENT).sum())
    trials = {"capture_rate": recent, "frozen_capture_rate": frozen_episodes * len(runs)}
    return {
        name: with_unseen_outcomes(interval(whole * runs[name]), trials[name], whole)
        if name in trials
        else interval(runs[name])
        for name in SUMMARISED
    }


def binned(values: ArrayLike, width: int | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
    """The middle episode, and the mean, of each bin of consecutive episodes.

    There are up to `BINS` bins, as equal as can be. With a `width`, each has that many episodes,
    and the last also takes in what is left over.
    """
    values = np.asarray(values)
    count = len(values)
    if width is None:
        edges = np.linspace(0, count, min(BINS, count) + 1).astype(int)
    else:
        edges = np.append(np.arange(count // width) * width, count)
    return (edges[:-1] + edges[1:] + 1) / 2, np.add.reduceat(values, edges[:-1]) / np.diff(edges)


class Estimate(NamedTuple):
    mean: float
    parts: list[tuple[float, int]]
    """For each source of randomness, the variance that it adds, and its degrees of freedom."""

    def margin(self, error_rate: float = ERROR_RATE) -> float:
        """Half the width of the interval that misses the truth this often."""
        squares = [stdtrit(df, error_rate / 2) ** 2 * variance for variance, df in self.parts]
        return math.sqrt(sum(squares)) if squares else math.nan

    def p_value(self) -> float:
        """The least error rate at which the interval leaves out 0."""
        if not self.parts or self.mean == 0:
            return 1.0 if self.parts else math.nan
        if self.margin(_LEAST_P) <= abs(self.mean):
            return _LEAST_P
        from scipy.optimize import brentq  # slow to import, and only comparisons need it

        root: Any = brentq(lambda x: self.margin(10**x) - abs(self.mean), math.log10(_LEAST_P), 0)
        return float(10**root)


def blocks(episodes: NDArray[Any]) -> Scores:
    """A run's episodes as a few hundred numbers, with the same mean and the same standard error."""
    count, mean = min(_BLOCKS, len(episodes)), episodes.mean()
    edges = np.arange(count + 1) * len(episodes) // count
    excess = np.add.reduceat(episodes, edges[:-1]) - mean * np.diff(edges)
    return mean + excess * count / len(episodes)


def estimate(scores: Scores) -> Estimate:
    """The mean of a cell of a comparison, with its uncertainty.

    The axes of `scores` are the pursuer's training seeds, the evader's training seeds, and blocks
    of episodes. Each is a sample from a population. They are crossed, since every run meets the
    same starts, and so the variance of the mean has a part for each (Cornfield and Tukey's
    "pigeonhole" model). Each part is widened by Student's t for its own number of samples.
    """
    axes = [axis for axis, size in enumerate(scores.shape) if size > 1]
    parts = []
    for place, axis in enumerate(axes):
        # What this axis shares with earlier ones is in their parts already.
        variance = sum(
            (-1) ** count * _variance_due_to(scores, (*earlier, axis))
            for count in range(place + 1)
            for earlier in combinations(axes[:place], count)
        )
        parts.append((max(0.0, variance), scores.shape[axis] - 1))
    return Estimate(float(scores.mean()), parts)


def difference(first: Scores, second: Scores, axis: int, same_seeds: bool) -> Estimate:
    """The first less the second. `axis` is that of the two contenders' own training seeds."""
    if same_seeds or 1 in (first.shape[axis], second.shape[axis]):
        return estimate(first - second)
    shared = estimate(first.mean(axis, keepdims=True) - second.mean(axis, keepdims=True))
    own = [(_variance_due_to(each, (axis,)), each.shape[axis] - 1) for each in (first, second)]
    return Estimate(shared.mean, own + shared.parts)


def _variance_due_to(scores: Scores, axes: tuple[int, ...]) -> float:
    """The mean square of some axes' joint effect, as in an analysis of variance, over the size."""
    effect = scores.mean(tuple({*range(scores.ndim)} - {*axes}), keepdims=True)
    for axis in axes:
        effect = effect - effect.mean(axis, keepdims=True)
    return float((effect**2).mean()) / math.prod(scores.shape[axis] - 1 for axis in axes)
