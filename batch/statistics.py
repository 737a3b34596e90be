"""Means, with 95% intervals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

SHARE = (0, 1)
PERCENTAGE = (0, 100)
BINS = 100


class Interval(NamedTuple):
    mean: Any
    low: Any
    high: Any


def interval(samples: ArrayLike, within: tuple[float, float] | None = None) -> Interval:
    """Student's t interval along the first axis. With one sample, its ends are NaN.

    `within` is the least and the most that the figure can be, and the interval stops there.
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
