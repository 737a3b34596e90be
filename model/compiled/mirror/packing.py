"""Copy objects into words, which compiled code can read and write."""

from collections.abc import Callable
from types import MethodType
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from .faults import CannotCompile
from .mirrors import attributes_of, mirror_of
from .reach import Reach, is_plain_class, reach_of
from .translation import is_trusted
from .values import (
    Unusable,
    Words,
    array_words,
    generator_words,
    number_words,
)
from .words import CALLBACK, Field, Items, Mirror, size_of

STAND_INS: dict[type, Callable[[Any, frozenset[str]], Any]] = {}
"""For a class, what to mirror in place of its objects, given the names that the code uses."""

_own_mirrors: dict[Any, Mirror] = {}
_widened: dict[str, dict[str, type]] = {}
"""By a mirror's name, which stands for its code: attributes that start whole and do not stay so."""


class Roster:
    """A sequence that is already in words: its length, and then items like `example`."""

    def __init__(self, example: Any, words: NDArray[np.int64]) -> None:
        self.example, self.words = example, words


class Fixed(list[Any]):
    """A list whose length is a constant of the compiled code, so loops over it are unrolled."""


class Packed(NamedTuple):
    thing: Any
    mirror: Mirror
    words: NDArray[np.int64]
    original: NDArray[np.int64]


class Packer:
    """Puts objects into words, and keeps alive all that the words point to."""

    def __init__(self) -> None:
        self.objects: dict[tuple[int, Reach | None], Packed] = {}
        self.at: dict[int, Any] = {}  # the object or the sequence at each address
        self.kept: list[Any] = []  # all that the words point into
        self.callbacks: list[tuple[Any, NDArray[np.int64]]] = []
        self._reaches: dict[tuple[type, ...], Reach] = {}
        self._mirrors: dict[Any, Mirror] = {}
        self._open: set[int] = set()

    def pack(self, owner: Any) -> tuple[Mirror, int]:
        """The type and the address of an object, with all that its methods can reach."""
        classes = (type(owner), *map(type, vars(owner).values()))
        if classes not in self._reaches:
            self._reaches[classes] = reach_of(owner)
        mirror, (address,) = self._object(owner, self._reaches[classes])
        return mirror, address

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
        if isinstance(value, list | Roster):
            return self._sequence(value, reach)
        if type(value) in STAND_INS:
            return self._value(STAND_INS[type(value)](value, reach.names), reach)
        if is_plain_class(type(value)):
            return self._object(value, reach)
        if value is None:
            raise Unusable("is None. Start it with a number, such as -1")
        what = f"a {type(value).__name__}"
        raise Unusable(f"is {what}, and compiled code holds only numbers, tuples and arrays")

    def _sequence(self, value: Any, reach: Reach) -> tuple[Any, Words]:
        if isinstance(value, Roster):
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
        return Items(kind, len(value) if isinstance(value, Fixed) else None), [words.ctypes.data]

    def _object(self, thing: Any, reach: Reach) -> tuple[Mirror, Words]:
        key = id(thing), None if is_trusted(type(thing)) else reach
        if key not in self.objects:
            if id(thing) in self._open:
                raise Unusable("leads back to an object that holds it")
            self._open.add(id(thing))
            packed = self.objects[key] = self._pack_object(thing, reach)
            self.at[packed.words.ctypes.data] = thing
            self._open.remove(id(thing))
        packed = self.objects[key]
        return packed.mirror, [packed.words.ctypes.data]

    def _pack_object(self, thing: Any, reach: Reach) -> Packed:
        wider: dict[str, type] = {}
        while (packed := self._pack_as(thing, reach, wider)).mirror.name in _widened:
            if wider == (wider := wider | _widened[packed.mirror.name]):
                raise CannotCompile(f"{packed.mirror.title} is given a wider type of number.")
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
                assigned = name in (getattr(cls, "_CHANGING", ()) if trusted else reach.assigned)
                fields[name] = Field(kind, len(words), assigned, _width(thing, name, value))
                words += part
        block = np.array([*words, 0], np.int64)  # one spare, so that each has its own address
        self.callbacks += [(method, block[at : at + 3]) for at, method in callbacks.items()]
        key = cls, trusted or reach, *fields.items(), *unusable.items()
        mirrors = _own_mirrors if trusted else self._mirrors  # users' code may change at any time
        if key not in mirrors:
            names = frozenset(dir(cls)) if trusted else reach.names
            mirrors[key] = mirror_of(cls, names, fields, unusable)
        return Packed(thing, mirrors[key], block, block.copy())

    def refuse_two_layouts(self) -> None:
        """An object that two classes use is copied for each, so it must not change."""
        first: dict[int, Packed] = {}
        for (identity, _), packed in self.objects.items():
            if (other := first.setdefault(identity, packed)) is not packed:
                fields = [*packed.mirror.fields.values(), *other.mirror.fields.values()]
                if any(field.assigned for field in fields):
                    title = packed.mirror.title
                    raise CannotCompile(f"two different kinds share one {title}, which changes.")


def widen(mirror: str, attribute: str, wider: type) -> None:
    """From now on, an object that would have this mirror gets a wider kind of number."""
    _widened.setdefault(mirror, {})[attribute] = wider


def _width(thing: Any, name: str, value: Any) -> int:
    """A class may list the arrays whose last axis is to be a constant of the compiled code."""
    return value.shape[-1] if name in getattr(thing, "_FIXED_WIDTH", ()) else 0


def _as_widened(value: Any, wider: type | None) -> Any:
    if wider and type(value) is tuple:
        return tuple(_as_widened(part, wider) for part in value)
    return wider(value) if wider and isinstance(value, int | np.integer | np.bool_) else value
