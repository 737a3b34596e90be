"""Means over seeds, with 95% intervals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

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
