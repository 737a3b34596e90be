"""Intervals for a cell of a comparison, and for the difference between two cells.

A cell's scores are an array over the pursuer's training seeds, the evader's training seeds, and
blocks of episodes. Each axis is a sample from a population. The axes are crossed, since every run
meets the same starts, and so the variance of the mean has a part for each (Cornfield and Tukey's
"pigeonhole" model). Each part is widened by Student's t for its own number of samples.
"""

import math
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import stdtrit

Scores = NDArray[np.float64]
ERROR_RATE = 0.05
_BLOCKS = 250
_LEAST_P = 1e-15


class Estimate(NamedTuple):
    mean: float
    parts: list[tuple[float, int]]
    """For each source of chance, the variance that it adds, and its degrees of freedom."""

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
        root: Any = brentq(lambda x: self.margin(10**x) - abs(self.mean), math.log10(_LEAST_P), 0)
        return float(10**root)


def blocks(episodes: NDArray[Any]) -> Scores:
    """A run's figures as a few hundred, which have the same mean and the same standard error."""
    count, mean = min(_BLOCKS, len(episodes)), episodes.mean()
    edges = np.arange(count + 1) * len(episodes) // count
    excess = np.add.reduceat(episodes, edges[:-1]) - mean * np.diff(edges)
    return mean + excess * count / len(episodes)


def estimate(scores: Scores) -> Estimate:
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
