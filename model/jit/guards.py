"""Checks that stop compiled code where Numba would carry on and Python would do something else.

Each raises an error. Whether Python would have raised one too is for the caller to find out.
`guard_passes` puts them into a user's code.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils
from numba.extending import register_jitable

from .numba_types import WORD, intrinsic


def _guard(error: type[Exception], message: str, fails: Any) -> Any:
    """A function for compiled code. `fails` generates the condition under which it raises."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        with cgutils.if_unlikely(builder, fails(builder, *args)):
            context.call_conv.return_user_exc(builder, error, (message,))

    @intrinsic
    def guard(_: Any, first: Any, second: Any) -> Any:
        return types.none(types.unliteral(first), types.unliteral(second)), generate

    return guard


def _overflow(operation: str) -> Any:
    def fails(builder: Any, a: Any, b: Any) -> Any:
        if operation == "shl":
            lost = builder.icmp_signed("!=", builder.ashr(builder.shl(a, b), b), a)
            return builder.select(builder.icmp_unsigned(">", b, WORD(63)), cgutils.true_bit, lost)
        return builder.extract_value(getattr(builder, f"{operation}_with_overflow")(a, b), 1)

    return _guard(OverflowError, "a whole number needs more than 64 bits", fails)


def _not_below(limit: float) -> Any:
    def fails(builder: Any, number: Any, _: Any) -> Any:
        high, low = (llvm.Constant(number.type, end) for end in (limit, -limit))
        outside = builder.fcmp_unordered(">=", number, high)
        return builder.or_(outside, builder.fcmp_unordered("<=", number, low))

    return fails


OVERFLOWS = {
    operator.add: _overflow("sadd"),
    operator.sub: _overflow("ssub"),
    operator.mul: _overflow("smul"),
    operator.lshift: _overflow("shl"),
}
is_finite = _guard(ValueError, "math domain or range error", _not_below(math.inf))
can_be_whole = _guard(ValueError, "a float does not fit in a whole number", _not_below(2.0**63))
is_set = _guard(
    UnboundLocalError, "a variable is read before it is set", lambda builder, a, _: builder.not_(a)
)


@register_jitable(forceinline=True)
def fits(number: int, like: Any) -> None:
    """Numba works in 64 bits, where NumPy keeps to a narrower type."""
    if not np.iinfo(like).min <= number <= np.iinfo(like).max:
        raise OverflowError("a whole number does not fit in its NumPy type")


@register_jitable(forceinline=True)
def fits_in(number: int, array: Any) -> None:
    fits(number, array.dtype.type(0))


@register_jitable(forceinline=True)
def not_both(one: bool, other: bool) -> None:
    if one and other:
        raise ValueError("NumPy adds two of its truth values up to True, and Numba to 2")


@register_jitable(forceinline=True)
def is_a_range(low: int, high: int) -> None:
    if low >= high:
        raise ValueError("low >= high")


@register_jitable(forceinline=True)
def can_be_added_in(target: Any, source: Any) -> None:
    """Numba checks no shapes for `+=` and its like, and reads what it has just written."""
    if source.ndim > target.ndim:
        raise ValueError("operands could not be broadcast together")
    is_itself = source.ndim == target.ndim and source.ctypes.data == target.ctypes.data
    for axis in range(1, source.ndim + 1):
        if source.shape[-axis] != 1 and source.shape[-axis] != target.shape[-axis]:
            raise ValueError("operands could not be broadcast together")
        is_itself &= source.shape[-axis] == target.shape[-axis]
        is_itself &= source.strides[-axis] == target.strides[-axis]
    (start, end), (other_start, other_end) = _span(target), _span(source)
    if not is_itself and start < other_end and other_start < end and _share_an_item(target, source):
        raise ValueError("an array is changed by an overlapping view of itself")


@register_jitable(forceinline=True)
def _span(array: Any) -> tuple[int, int]:
    start = end = np.int64(array.ctypes.data)
    for axis in range(array.ndim):
        reach = (array.shape[axis] - 1) * array.strides[axis]
        start, end = start + min(reach, 0), end + max(reach, 0)
    return start, end + array.itemsize  # pyright: ignore[reportReturnType]


@register_jitable
def _share_an_item(one: Any, other: Any) -> bool:
    """Two columns of one table span the same memory, and yet have no item in common."""
    if one.ndim == 1 and other.ndim == 1 and one.strides[0] == other.strides[0] != 0:
        return (np.int64(one.ctypes.data) - np.int64(other.ctypes.data)) % one.strides[0] == 0
    return True


@register_jitable(forceinline=True)
def is_a_mask_for(array: Any, mask: Any) -> None:
    for axis in range(min(array.ndim, mask.ndim)):
        if array.shape[axis] != mask.shape[axis]:
            raise IndexError("a boolean index does not match the array's shape")


@register_jitable
def has_no_ties(numbers: Any, order: Any) -> None:
    for place in range(1, len(order)):
        if numbers[order[place - 1]] == numbers[order[place]]:
            raise ValueError("`argsort` may order equal values otherwise. Give it kind='mergesort'")
