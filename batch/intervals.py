"""Means over seeds, with 95% intervals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


class Interval(NamedTuple):
    mean: Any
    low: Any
    high: Any


def interval(samples: ArrayLike) -> Interval:
    """Student's t interval along the first axis. With one sample, its ends are NaN."""
    values = np.asarray(samples, dtype=float)
    count, mean = len(values), values.mean(axis=0)
    if count < 2:
        return Interval(mean, mean * np.nan, mean * np.nan)
    half = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count)
    return Interval(mean, mean - half, mean + half)
