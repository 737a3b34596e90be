"""Copy objects, numbers, arrays and generators into 64-bit words, as Numba lays them out."""

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from types import MethodType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.core.runtime.nrt import MemInfo
from numba.np.numpy_support import as_dtype
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from ...agents.support.contents import View, owner_of
from .classes import Reach, attributes_of, is_plain_class, object_type_of, reach_of
from .errors import CannotCompile
from .hooks import PROXIES, changing_in, is_trusted
from .numba_types import ARRAY_HEAD, CALLBACK, GENERATOR, Field, Items, ObjectType, size_of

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


def number_reader(kind: Any, words: NDArray[np.int64]) -> Callable[[], Any]:
    number = words.view(as_dtype(kind))
    return partial(number.item if kind in _NUMBERS.values() else number.__getitem__, 0)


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


_own_types: dict[Any, ObjectType] = {}
_widened: dict[str, dict[str, type]] = {}
"""By the name of a type, which stands for its code: attributes that do not stay whole."""


class PackedList:
    """A sequence that is already in words: its length, and then items like `example`."""

    def __init__(self, example: Any, words: NDArray[np.int64]) -> None:
        self.example, self.words = example, words


class FixedList(list[Any]):
    """A list whose length is a constant of the compiled code, so loops over it are unrolled."""


class Packed(NamedTuple):
    thing: Any
    owner_type: ObjectType
    words: NDArray[np.int64]


class Packer:
    """Puts objects into words, and keeps alive all that the words point to."""

    def __init__(self) -> None:
        self.objects: dict[tuple[int, Reach | None], Packed] = {}
        self.at: dict[int, Any] = {}  # the object or the sequence at each address
        self.kept: list[Any] = []  # all that the words point into
        self.callbacks: list[tuple[Any, NDArray[np.int64]]] = []
        self._reaches: dict[tuple[type, ...], Reach] = {}
        self._types: dict[Any, ObjectType] = {}
        self._open: set[int] = set()

    def pack(self, owner: Any) -> tuple[ObjectType, int]:
        """The type and the address of an object, with all that its methods can reach."""
        classes = (type(owner), *map(type, vars(owner).values()))
        if classes not in self._reaches:
            self._reaches[classes] = reach_of(owner)
        owner_type, (address,) = self._object(owner, self._reaches[classes])
        return owner_type, address

    def _value(self, value: Any, reach: Reach) -> tuple[Any, Words]:
        if isinstance(value, bool | int | float | np.bool_ | np.integer | np.floating):
            return number_words(value)
        self.kept.append(value)
        if type(value) is np.ndarray:
            return array_words(value)
        if type(value) is np.random.Generator:
            return generator_words(value)
        if isinstance(value, tuple):
            parts = [self._value(part, reach) for part in value]
            kind = types.BaseTuple.from_types([kind for kind, _ in parts], type(value))
            return kind, [word for _, words in parts for word in words]
        if isinstance(value, list | PackedList):
            return self._sequence(value, reach)
        if type(value) in PROXIES:
            return self._value(PROXIES[type(value)](value, reach.names), reach)
        if is_plain_class(type(value)):
            return self._object(value, reach)
        if value is None:
            raise Unusable("is None. Start it with a number, such as -1")
        what = f"a {type(value).__name__}"
        raise Unusable(f"is {what}, and compiled code holds only numbers, tuples and arrays")

    def _sequence(self, value: Any, reach: Reach) -> tuple[Any, Words]:
        if isinstance(value, PackedList):
            kind, words = self._value(value.example, reach)[0], value.words
        else:
            mixed = {int, float} == set(map(type, value))
            parts = [self._value(float(item) if mixed else item, reach) for item in value]
            if len({kind for kind, _ in parts}) != 1:
                raise Unusable("is a list that is empty or mixed. Use a NumPy array")
            kind = parts[0][0]
            words = np.array([len(parts), *(word for _, part in parts for word in part)], np.int64)
        self.kept.append(words)
        self.at[words.ctypes.data] = value
        return Items(kind, len(value) if isinstance(value, FixedList) else None), [
            words.ctypes.data
        ]

    def _object(self, thing: Any, reach: Reach) -> tuple[ObjectType, Words]:
        key = id(thing), None if is_trusted(type(thing)) else reach
        if key not in self.objects:
            if id(thing) in self._open:
                raise Unusable("leads back to an object that holds it")
            self._open.add(id(thing))
            packed = self.objects[key] = self._pack_object(thing, reach)
            self.at[packed.words.ctypes.data] = thing
            self._open.remove(id(thing))
        packed = self.objects[key]
        return packed.owner_type, [packed.words.ctypes.data]

    def _pack_object(self, thing: Any, reach: Reach) -> Packed:
        wider: dict[str, type] = {}
        while (packed := self._pack_as(thing, reach, wider)).owner_type.name in _widened:
            if wider == (wider := wider | _widened[packed.owner_type.name]):
                raise CannotCompile(f"{packed.owner_type.title} is given a wider type of number.")
        return packed

    def _pack_as(self, thing: Any, reach: Reach, wider: dict[str, type]) -> Packed:
        cls, trusted = type(thing), is_trusted(type(thing))
        fields, unusable, callbacks, words = {}, {}, {}, []
        for name, value in vars(thing).items() if trusted else attributes_of(thing, reach.names):
            try:
                if trusted and isinstance(value, MethodType):
                    callbacks[len(words)], kind, part = value, CALLBACK, [0] * size_of(CALLBACK)
                else:
                    kind, part = self._value(_as_widened(value, wider.get(name)), reach)
            except Unusable as why:
                unusable[name] = str(why)
            else:
                assigned = name in (changing_in(cls) if trusted else reach.assigned)
                fields[name] = Field(kind, len(words), assigned, _width(thing, name, value))
                words += part
        block = np.array([*words, 0], np.int64)  # one spare, so that each has its own address
        self.callbacks += [(method, block[at : at + 3]) for at, method in callbacks.items()]
        key = cls, trusted or reach, *fields.items(), *unusable.items()
        known = _own_types if trusted else self._types  # users' code may change at any time
        if key not in known:
            names = frozenset(dir(cls)) if trusted else reach.names
            known[key] = object_type_of(cls, names, fields, unusable)
        return Packed(thing, known[key], block)

    def refuse_two_layouts(self) -> None:
        """An object that two classes use is copied for each, so it must not change."""
        first: dict[int, Packed] = {}
        for (identity, _), packed in self.objects.items():
            if (other := first.setdefault(identity, packed)) is not packed:
                fields = [*packed.owner_type.fields.values(), *other.owner_type.fields.values()]
                if any(field.assigned for field in fields):
                    title = packed.owner_type.title
                    raise CannotCompile(f"two different kinds share one {title}, which changes.")


def widen(owner_type: str, attribute: str, wider: type) -> None:
    """From now on, an object that would have this type gets a wider kind of number."""
    _widened.setdefault(owner_type, {})[attribute] = wider


def _width(thing: Any, name: str, value: Any) -> int:
    """A class may list the arrays whose last axis is to be a constant of the compiled code."""
    return value.shape[-1] if name in getattr(thing, "_FIXED_WIDTH", ()) else 0


def _as_widened(value: Any, wider: type | None) -> Any:
    if wider and type(value) is tuple:
        return tuple(_as_widened(part, wider) for part in value)
    return wider(value) if wider and isinstance(value, int | np.integer | np.bool_) else value
