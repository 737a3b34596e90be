"""Functions of Python and NumPy that Numba lacks, or for which it gives another answer."""

import math
import sys
from typing import Any

import numpy as np
from numba import types

from .words import Row, overload, overload_method


def power(base: Any, exponent: Any) -> Any:
    """What compiled code calls for `**`."""
    return base**exponent


@overload(power)
def _power(base: Any, exponent: Any) -> Any:
    def of_whole_numbers(base: int, exponent: int) -> int:
        if exponent < 0:  # Numba would answer 0
            raise ValueError("a negative power needs a float in compiled code, as in 2.0 ** n")
        return base**exponent

    if isinstance(base, types.Integer) and isinstance(exponent, types.Integer):
        return of_whole_numbers
    if isinstance(base, types.Float) and isinstance(exponent, types.Integer):
        return lambda base, exponent: base ** float(exponent)  # Numba would multiply repeatedly
    return lambda base, exponent: base**exponent


def _sum(numbers: Any, start: Any = 0) -> Any:
    return sum(numbers, start)


@overload(_sum)
def _sum_of(numbers: Any, start: Any = 0) -> Any:
    def compensated(numbers: Any, start: Any = 0) -> float:
        total, lost = float(start), 0.0
        for number in numbers:
            more = total + number
            lost += (
                (total - more) + number if abs(total) >= abs(number) else (number - more) + total
            )
            total = more
        return total + lost if math.isfinite(lost) else total

    if isinstance(numbers, Row | types.List | types.UniTuple) and numbers.dtype == types.float64:
        return compensated
    return lambda numbers, start=0: sum(numbers, start)


BUILTINS = {"sum": _sum} if sys.version_info >= (3, 12) else {}
"""Since 3.12, Python adds floats by Neumaier's method, which keeps what rounding would lose."""


@overload(float)
def _float(truth: Any) -> Any:
    if isinstance(truth, types.Boolean):
        return lambda truth: 1.0 if truth else 0.0


@overload(np.array)
def _array(array: Any) -> Any:
    if isinstance(array, types.Array):
        return lambda array: array.copy()


@overload_method(types.NumPyRandomGeneratorType, "choice")
def _choice(rng: Any, a: Any, p: Any = None) -> Any:
    """One item, drawn as NumPy draws it."""

    def by_chances(rng: Any, a: int, p: Any = None) -> int:
        total = 0.0
        for chance in p:
            total += chance if chance >= 0 else math.nan
        if len(p) != a or not abs(total - 1) <= 2**-26:
            raise ValueError("`p` must have a chance for each choice, and sum to 1")
        point, so_far, passed = rng.random(), 0.0, 0
        for chance in p:
            so_far += chance
            passed += so_far / total <= point
        return passed

    if not isinstance(a, types.Integer):
        return lambda rng, a, p=None: a[rng.choice(len(a), p)]
    if p is None or isinstance(p, types.NoneType | types.Omitted):
        return lambda rng, a, p=None: rng.integers(0, a)
    return by_chances
