"""Means, with 95% intervals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

SHARE = (0, 1)
PERCENTAGE = (0, 100)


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
