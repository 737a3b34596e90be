"""Copy objects into words, call one of their methods as compiled code, and copy changes back."""

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from ....agents.fingerprint import fingerprint
from .checks import TooNarrow
from .faults import CannotCompile
from .linking import link
from .reach import Reach, functions_in, is_plain_class, reach_of
from .translation import is_trusted, translate
from .values import (
    Unusable,
    Words,
    array_from,
    array_words,
    generator_words,
    number_from,
    number_words,
)
from .words import CALLBACK, Field, Items, Mirror, parts_of, size_of

STAND_INS: dict[type, Callable[[Any, frozenset[str]], Any]] = {}
"""For a class, what to mirror in place of its objects, given the names that the code uses."""

_own_mirrors: dict[Any, Mirror] = {}
_widened: dict[tuple[str, str], type] = {}  # attributes that start whole and do not stay so


class Roster:
    """A sequence that is already in words: its length, and then items like `example`."""

    def __init__(self, example: Any, words: NDArray[np.int64]) -> None:
        self.example, self.words = example, words


class Fixed(list[Any]):
    """A list whose length is a constant of the compiled code, so loops over it are unrolled."""


class _Packed(NamedTuple):
    thing: Any
    mirror: Mirror
    words: NDArray[np.int64]
    original: NDArray[np.int64]


class Call:
    """A bound method without arguments, compiled, with all that it can reach in words."""

    def __init__(self, method: Any) -> None:
        while True:
            try:
                self._pack_all(method)
                return
            except TooNarrow as narrow:
                if _widened.get(narrow.attribute) is narrow.wider:
                    name = ".".join(narrow.attribute)
                    raise CannotCompile(f"{name} is given a wider type of number.") from None
                _widened[narrow.attribute] = narrow.wider

    def run(self) -> None:
        """Make the call. Arrays change at once, and other attributes only at `copy_back`."""
        self._function(self._address)

    def copy_back(self) -> None:
        """Give the objects what compiled code has assigned to them. The call is then spent."""
        for packed in self._objects.values():
            self._copy_back(packed)

    def failed(self) -> Any:
        """The object whose callback raised, if one did."""
        return next((method.__self__ for method, words in self._callbacks if words[2]), None)

    def _pack_all(self, method: Any) -> None:
        self._objects: dict[tuple[int, Reach | None], _Packed] = {}
        self._at: dict[int, Any] = {}  # the object or the sequence at each address
        self._kept: list[Any] = []  # all that the words point into
        self._callbacks: list[tuple[Any, NDArray[np.int64]]] = []
        self._reaches: dict[tuple[type, ...], Reach] = {}
        self._mirrors: dict[Any, Mirror] = {}
        self._open: set[int] = set()
        root = np.zeros(3, np.int64)
        self._callbacks.append((method, root))
        for callback, words in self._callbacks:  # the list grows as objects are packed
            owner = callback.__self__
            classes = (type(owner), *map(type, vars(owner).values()))
            if classes not in self._reaches:
                self._reaches[classes] = reach_of(owner)
            mirror, (address,) = self._object(owner, self._reaches[classes])
            linked = link(mirror, callback.__name__, str(owner))
            words[:2] = linked.address, address
            if words is root:
                self._function, self._address = linked.call, address
        self._refuse_two_layouts()

    def _value(self, value: Any, reach: Reach) -> tuple[Any, Words]:
        if isinstance(value, bool | int | float | np.bool_ | np.integer | np.floating):
            return number_words(value)
        self._kept.append(value)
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
        what = "None" if value is None else f"a {type(value).__name__}"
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
        self._kept.append(words)
        self._at[words.ctypes.data] = value
        return Items(kind, len(value) if isinstance(value, Fixed) else None), [words.ctypes.data]

    def _object(self, thing: Any, reach: Reach) -> tuple[Mirror, Words]:
        key = id(thing), None if is_trusted(type(thing)) else reach
        if key not in self._objects:
            if id(thing) in self._open:
                raise Unusable("leads back to an object that holds it")
            self._open.add(id(thing))
            packed = self._objects[key] = self._pack_object(thing, reach)
            self._at[packed.words.ctypes.data] = thing
            self._open.remove(id(thing))
        packed = self._objects[key]
        return packed.mirror, [packed.words.ctypes.data]

    def _pack_object(self, thing: Any, reach: Reach) -> _Packed:
        cls, trusted = type(thing), is_trusted(type(thing))
        fields, unusable, callbacks, words = {}, {}, {}, []
        for name, value in vars(thing).items() if trusted else _attributes(thing, reach.names):
            try:
                if trusted and isinstance(value, MethodType):
                    callbacks[len(words)], kind, part = value, CALLBACK, [0] * size_of(CALLBACK)
                else:
                    kind, part = self._value(_widen(value, (cls.__name__, name)), reach)
            except Unusable as why:
                unusable[name] = str(why)
            else:
                assigned = name in (getattr(cls, "_CHANGING", ()) if trusted else reach.assigned)
                fields[name] = Field(kind, len(words), assigned, _width(thing, name, value))
                words += part
        block = np.array([*words, 0], np.int64)  # one spare, so that each has its own address
        self._callbacks += [(method, block[at : at + 3]) for at, method in callbacks.items()]
        key = cls, trusted or reach, *fields.items(), *unusable.items()
        mirrors = _own_mirrors if trusted else self._mirrors  # users' code may change at any time
        if key not in mirrors:
            names = frozenset(dir(cls)) if trusted else reach.names
            mirrors[key] = _mirror(cls, names, fields, unusable)
        return _Packed(thing, mirrors[key], block, block.copy())

    def _refuse_two_layouts(self) -> None:
        """An object that two classes use is copied for each, so it must not change."""
        first: dict[int, _Packed] = {}
        for (identity, _), packed in self._objects.items():
            if (other := first.setdefault(identity, packed)) is not packed:
                fields = [*packed.mirror.fields.values(), *other.mirror.fields.values()]
                if any(field.assigned for field in fields):
                    title = packed.mirror.title
                    raise CannotCompile(f"two different kinds share one {title}, which changes.")

    def _copy_back(self, packed: _Packed) -> None:
        changed = (packed.words != packed.original).tolist()
        for name, (kind, start, _, _) in packed.mirror.fields.items() if any(changed) else ():
            end = start + size_of(kind)
            if kind != CALLBACK and any(changed[start:end]):
                setattr(packed.thing, name, self._read(kind, packed.words[start:end]))

    def _read(self, kind: Any, words: NDArray[np.int64]) -> Any:
        if isinstance(kind, types.BaseTuple):
            parts = (
                words[start:end]
                for start, end in pairwise([0, *accumulate(map(size_of, parts_of(kind)))])
            )
            return getattr(getattr(kind, "instance_class", None), "_make", tuple)(
                map(self._read, parts_of(kind), parts)
            )
        if isinstance(kind, types.Array):
            arrays = (kept for kept in self._kept if isinstance(kept, np.ndarray))
            return array_from(kind, words.tolist(), arrays)
        if isinstance(kind, types.NumPyRandomGeneratorType):
            generators = (kept for kept in self._kept if isinstance(kept, np.random.Generator))
            return next(rng for rng in generators if generator_words(rng)[1] == words.tolist())
        if isinstance(kind, Mirror | Items):
            return self._at[int(words[0])]
        return number_from(kind, words)


def _attributes(thing: Any, names: frozenset[str]) -> Iterator[tuple[str, Any]]:
    """An object's data among these names: its own, and its class's."""
    own = getattr(thing, "__dict__", {})
    for name in sorted(names):
        is_code = functions_in(_class_member(type(thing), name)) or name.startswith("__")
        if name in own or (not is_code and hasattr(thing, name)):
            yield name, getattr(thing, name)


def _class_member(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)


def _width(thing: Any, name: str, value: Any) -> int:
    """A class may list the arrays whose last axis is to be a constant of the compiled code."""
    return value.shape[-1] if name in getattr(thing, "_FIXED_WIDTH", ()) else 0


def _widen(value: Any, attribute: tuple[str, str]) -> Any:
    if attribute not in _widened:
        return value
    if type(value) is tuple:
        return tuple(_widen(part, attribute) for part in value)
    whole = isinstance(value, int | np.integer | np.bool_)
    return _widened[attribute](value) if whole else value


def _mirror(
    cls: type, names: frozenset[str], fields: dict[str, Field], unusable: dict[str, str]
) -> Mirror:
    methods, digests = {}, []
    for name in sorted(names - fields.keys() - unusable.keys()):
        member = _class_member(cls, name)
        for function in functions_in(member) if name != "__init__" else ():
            compiled = translate(function, cls)
            digests.append((name, type(member).__name__, compiled.py_func.__qualname__))
            if isinstance(member, property):
                methods[name] = property(compiled)
            elif isinstance(member, staticmethod):
                methods[name] = staticmethod(compiled)
            elif isinstance(member, FunctionType):
                methods[name] = compiled
    layout = [(name, str(kind), *rest) for name, (kind, *rest) in fields.items()]
    return Mirror(
        f"{cls.__name__}_{fingerprint(layout, digests)}", fields, methods, unusable, is_trusted(cls)
    )
