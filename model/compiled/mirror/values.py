"""Numbers, arrays and generators as words, laid out as Numba lays them out."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.runtime.nrt import MemInfo
from numba.np.numpy_support import as_dtype
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from ....agents.contents import View, owner_of
from .words import ARRAY_HEAD, GENERATOR

Words = list[int]
_NUMBERS = {bool: types.boolean, int: types.int64, float: types.float64}
_array_types: dict[Any, Any] = {}


class Unusable(Exception):
    """Compiled code cannot hold a value. The message follows the attribute's name."""


def number_words(value: Any) -> tuple[Any, Words]:
    if type(value) is int:
        if not -(2**63) <= value < 2**63:
            raise Unusable("does not fit in 64 bits")
        return types.int64, [value]
    kind = _NUMBERS.get(type(value)) or numba.typeof(value)
    return kind, [int.from_bytes(np.asarray(value).tobytes(), "little", signed=True)]


def number_from(kind: Any, words: NDArray[np.int64]) -> Any:
    number = words.view(as_dtype(kind))[0]
    return number.item() if kind in _NUMBERS.values() else number


def array_words(array: NDArray[Any]) -> tuple[Any, Words]:
    """The array stays where it is, so both sides see every change to it."""
    if array.dtype.kind not in "biuf" or not array.dtype.isnative or array.dtype == np.float16:
        raise Unusable(f"is an array of {array.dtype}, which compiled code cannot hold")
    head = [0, 0, array.size, array.itemsize, array.ctypes.data]
    key = array.dtype, array.ndim, array.flags.num
    if key not in _array_types:  # as Numba is slow to work one out
        _array_types[key] = numba.typeof(array)
    return _array_types[key], [*head, *array.shape, *array.strides]


def array_from(kind: Any, words: Sequence[int], known: list[NDArray[Any]]) -> NDArray[Any]:
    """An array that compiled code has assigned: one of those `known`, a view of one, or a new one.

    What is new is added to them, so that two attributes with one array are given one object.
    """
    allocation, _, size, _, data = words[:ARRAY_HEAD]
    shape, strides = words[ARRAY_HEAD : ARRAY_HEAD + kind.ndim], words[ARRAY_HEAD + kind.ndim :]
    dtype = as_dtype(kind.dtype)
    if not size:
        return np.empty(shape, dtype)
    if allocation:  # MemInfo takes over the reference that the attribute held
        known.append(np.frombuffer(MemInfo(allocation), np.uint8))
    owners = (owner_of(array) for array in known)
    owner = next(each for each in owners if byte_bounds(each)[0] <= data < byte_bounds(each)[1])
    view = View(tuple(shape), data - owner.ctypes.data, tuple(strides), dtype)
    for array in known:
        if View.of(array, owner) == view:
            return array
    known.append(view.on(owner))
    return known[-1]


def generator_words(rng: np.random.Generator) -> tuple[Any, Words]:
    """The generator's state stays where it is, so both sides draw from one stream."""
    bits: Any = rng.bit_generator.ctypes
    pointers = bits.state, bits.next_uint64, bits.next_uint32, bits.next_double, bits.bit_generator
    addresses = [ctypes.cast(pointer, ctypes.c_void_p).value or 0 for pointer in pointers]
    return GENERATOR, [0, bits.state_address, *addresses, 0, 0]
