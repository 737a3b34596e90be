"""Functions of Python and NumPy that Numba lacks, or for which it gives another answer.

They are functions and types of our own, so other Numba code in the process is left as it is.
"""

import math
import operator
import sys
from typing import Any

import numpy as np
from numba import types
from numba.extending import register_jitable

from .numba_types import Generator, Row, overload, overload_method


def power(base: Any, exponent: Any) -> Any:
    """What compiled code calls for `**`."""
    return base**exponent


@overload(power)
def _power(base: Any, exponent: Any) -> Any:
    def of_whole_numbers(base: int, exponent: int) -> int:
        if exponent < 0:  # Numba would answer 0
            raise ValueError("a negative power needs a float in compiled code, as in 2.0 ** n")
        if abs(float(base)) ** float(exponent) >= 2.0**63:
            raise OverflowError("a whole number needs more than 64 bits")
        return base**exponent

    def of_floats(base: float, exponent: float) -> float:
        result = base ** float(exponent)  # for a whole exponent, Numba would multiply repeatedly
        if math.isfinite(base) and math.isfinite(exponent) and not math.isfinite(result):
            raise ValueError("a power has no finite, real value")
        return result

    if isinstance(base, types.Integer) and isinstance(exponent, types.Integer):
        return of_whole_numbers
    if all(isinstance(each, types.Integer | types.Float) for each in (base, exponent)):
        return of_floats
    return lambda base, exponent: base**exponent


def _power_in_place(base: Any, exponent: Any) -> Any:
    return operator.ipow(base, exponent)


@overload(_power_in_place)
def _power_in_place_of(base: Any, exponent: Any) -> Any:
    if isinstance(base, types.Array):
        return lambda base, exponent: operator.ipow(base, exponent)
    return lambda base, exponent: power(base, exponent)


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


def _float(number: Any) -> float:
    return float(number)


@overload(_float)
def _float_of(number: Any) -> Any:
    """Numba's `float` takes no truth value, and leaves a float32 as it is."""
    if isinstance(number, types.Boolean | types.Number):
        return lambda number: np.float64(number)
    if isinstance(number, types.StringLiteral):
        value = float(number.literal_value)
        return lambda number: value


def _array(items: Any) -> Any:
    return np.array(items)


@overload(_array)
def _array_of(items: Any) -> Any:
    if isinstance(items, types.Array):
        return lambda items: np.copy(items)
    return lambda items: np.array(items)


@register_jitable(forceinline=True)
def _any(items: Any) -> bool:
    found = False
    for item in items:
        found |= bool(item)
    return found


@register_jitable(forceinline=True)
def _all(items: Any) -> bool:
    found = True
    for item in items:
        found &= bool(item)
    return found


SUBSTITUTES: dict[tuple[Any, int], Any] = {
    (pow, 2): power,
    (operator.ipow, 2): _power_in_place,
    (any, 1): _any,
    (all, 1): _all,
    (float, 1): _float,
    (np.array, 1): _array,
}
"""What is called in place of a function, when that is given so many arguments."""
if sys.version_info >= (3, 12):  # which adds floats by Neumaier's method, and so rounds less
    SUBSTITUTES |= {(sum, 1): _sum, (sum, 2): _sum}


@overload_method(Generator, "choice")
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
