"""Python values as JSON and arrays, and back again, without pickle.

None, booleans, numbers and text stand for themselves. Any other value is a list that starts with
a tag. Values that can change are numbered as they are met, and a second meeting is written as
`["again", number]`, so that what was one object is one object when it is read.
"""

import random
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cached_property, partial
from pathlib import Path, PurePath
from types import CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np
from mesa import Agent, Model
from numpy.typing import NDArray

from ...agents.errors import InputError, PursuitWarning
from ...agents.support.contents import (
    View,
    as_laid_out,
    held_by,
    is_view,
    owner_of,
    reachable,
    set_attributes,
)
from .known_code import CONTAINERS, KnownCode, is_code

_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_NUMBERED = (
    *("array", "small", "view", "generator", "random_state", "random", "cell"),
    *("list", "set", "dict", "object"),
)
_SKIPPED = object()
_SMALL = 256  # bytes; a smaller array is written in the JSON, since there may be very many


class Unsavable(Exception):
    """A value cannot be packed. The text says what it is."""


class UnsafeCode(InputError):
    """A packed value holds code that a forged checkpoint could misuse."""


def generator_state(rng: Any) -> dict[str, Any]:
    source = getattr(rng, "bit_generator", rng)
    if type(source) not in [getattr(np.random, name) for name in _BIT_GENERATORS]:
        raise Unsavable(f"a {type(source).__name__}, which is not one of NumPy's bit generators")
    return source.state


def generator_from(state: dict[str, Any]) -> np.random.Generator:
    source = {name: getattr(np.random, name) for name in _BIT_GENERATORS}[state["bit_generator"]]()
    source.state = state
    return np.random.Generator(source)


def state_of(thing: Any) -> Any:
    """An object's attributes, slots included, or whatever its own `__getstate__` gives."""
    state = thing.__getstate__()
    if hasattr(thing, "__setstate__"):
        return state
    parts = state if isinstance(state, tuple) else [state]
    return {name: value for part in parts for name, value in (part or {}).items()}


def set_state(thing: Any, state: Any) -> None:
    if hasattr(thing, "__setstate__"):
        return thing.__setstate__(state)
    set_attributes(thing, state)


class _Codec:
    """What packing and unpacking share: the classes whose memory it is."""

    def __init__(self, classes: Iterable[type]) -> None:
        self._classes = list(classes)

    @cached_property
    def _known_code(self) -> KnownCode:
        return KnownCode(self._classes)

    def _is_plain(self, cls: type) -> bool:
        """Whether an object is no more than its attributes, or its items and its attributes."""
        bases = [base for base in cls.__mro__[:-1] if base.__module__ not in ("abc", "typing")]
        known = (*CONTAINERS, SimpleNamespace)
        return all(base in known or self._known_code.is_open(base) for base in bases)

    def _is_safe_method(self, function: Any, owner: Any) -> bool:
        """Besides harmless code, a model or an agent may be bound to a method of its own class."""
        name = getattr(function, "__name__", "")
        is_its_own = any(vars(cls).get(name) is function for cls in type(owner).__mro__)
        is_of_the_game = isinstance(owner, Agent | Model) and is_its_own
        return is_of_the_game or self._known_code.is_harmless(function)

    def _is_safe_call(self, call: partial[Any]) -> bool:
        """Other code than the harmless may be given no text, which could name a file."""
        given = [*call.args, *call.keywords.values()]
        code = [getattr(part, "__func__", part) for part in (call.func, *given)]
        if all(self._known_code.is_harmless(part) for part in code if is_code(part)):
            return True
        containers = reachable(given, lambda each: not isinstance(each, Agent | Model))
        return not any(_is_text(item) for each in containers for item in _items_of(each))


def _items_of(thing: Any) -> list[Any]:
    return [] if isinstance(thing, Agent | Model) else held_by(thing)


def _is_text(value: Any) -> bool:
    is_array_of_text = isinstance(value, np.ndarray) and value.dtype.kind not in "biufc"
    return is_array_of_text or isinstance(value, str | bytes | PurePath)


class MemoryPacker(_Codec):
    """`landmarks` are written by their names: they are there already when the memory is read."""

    def __init__(self, classes: Iterable[type], landmarks: dict[str, Any]) -> None:
        super().__init__(classes)
        self.arrays: list[NDArray[Any]] = []
        self._landmarks = {id(thing): name for name, thing in reversed(landmarks.items())}
        self._met: dict[int, tuple[int, Any]] = {}  # it holds each value, so that no id is reused
        self._in_c_order: dict[int, NDArray[Any]] = {}

    def pack(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if id(value) in self._landmarks:
            return ["landmark", self._landmarks[id(value)]]
        if id(value) in self._met:
            return ["again", self._met[id(value)][0]]
        return self._fixed(value) or self._changing(value)

    def _all(self, values: Iterable[Any]) -> list[Any]:
        return [self.pack(value) for value in values]

    def _label(self, thing: Any) -> str:
        if label := self._known_code.label_of(thing):
            return label
        raise Unsavable(f"{getattr(thing, '__name__', 'code')}, which its class never mentions")

    def _fixed(self, value: Any) -> list[Any] | None:
        cls = type(value)
        if cls is tuple or cls is frozenset:
            return [cls.__name__, *self._all(value)]
        if isinstance(value, np.generic) and value.dtype.kind in "biufc":
            return ["number", value.dtype.str, value.tobytes().hex()]
        if type(value) is bytes:
            return ["bytes", value.hex()]
        if type(value) is complex:
            return ["complex", value.real, value.imag]
        if type(value) is range:
            return ["range", value.start, value.stop, value.step]
        if isinstance(value, PurePath):
            return ["path", str(value)]
        if isinstance(value, tuple) and self._is_plain(cls):
            return ["record", self._label(cls), *self._all(value)]
        if isinstance(value, Enum) and value.name in cls.__members__:
            return ["member", self._label(cls), value.name]
        if isinstance(value, MethodType) and self._is_safe_method(value.__func__, value.__self__):
            return ["method", self._function(value.__func__), self.pack(value.__self__)]
        if type(value) is partial and self._is_safe_call(value):
            return ["partial", *self._all([value.func, value.args, value.keywords])]
        if isinstance(value, FunctionType) and (label := self._known_code.label_of(value.__code__)):
            self._require_held(self._known_code.things[label], label)
            parts = value.__defaults__, value.__closure__, value.__kwdefaults__
            return ["inner", label, *self._all(parts)]
        if is_code(value):
            self._require_held(value, label := self._label(value))
            return ["code", label]
        return None

    def _function(self, function: Any) -> Any:
        label = self._known_code.label_of(function)
        return ["code", label] if label else self.pack(function)

    def _require_held(self, code: Any, label: str) -> None:
        if not self._known_code.may_be_held(code):
            raise Unsavable(f"{label}, which could reach files or other code")

    def _changing(self, value: Any) -> list[Any]:
        cls = type(value)
        self._met[id(value)] = len(self._met), value
        if cls is np.ndarray and not value.dtype.hasobject:
            return self._array(value)
        if cls is list or cls is set:
            return [cls.__name__, *self._all(value)]
        if cls is dict:
            return ["dict", *self._all(_flat(value))]
        if cls is np.random.Generator:
            return ["generator", self.pack(generator_state(value))]
        if cls is np.random.RandomState:
            return ["random_state", self.pack(value.get_state(legacy=False))]
        if cls is random.Random:
            return ["random", self.pack(value.getstate())]
        if cls is CellType:
            return ["cell", self.pack(value.cell_contents)]
        if cls is object or isinstance(value, frozenset) or not self._is_plain(cls):
            raise Unsavable(f"an object of the class {cls.__name__}")
        items = _flat(value) if isinstance(value, dict) else ()
        items = value if isinstance(value, list | set | deque) else items
        extra = value.default_factory if isinstance(value, defaultdict) else None
        extra = value.maxlen if isinstance(value, deque) else extra
        return ["object", self._label(cls), *self._all([extra, state_of(value), *items])]

    def _array(self, array: NDArray[Any]) -> list[Any]:
        is_turned = array.base is None and not array.flags.c_contiguous
        if is_turned or (is_view(array) and array.dtype.names == owner_of(array).dtype.names):
            owner = owner_of(array)
            if not owner.flags.c_contiguous:  # what is stored comes back in C order
                owner = self._in_c_order.setdefault(id(owner), as_laid_out(owner))
            *place, dtype = View.of(array, owner)
            retyped = [] if dtype == owner.dtype else [dtype.str]
            return ["view", self._owner(owner), *place, *retyped]
        return self._whole(array)

    def _owner(self, owner: NDArray[Any]) -> Any:
        if id(owner) in self._landmarks or id(owner) in self._met:
            return self.pack(owner)
        self._met[id(owner)] = len(self._met), owner
        return self._whole(owner)

    def _whole(self, array: NDArray[Any]) -> list[Any]:
        if array.nbytes <= _SMALL and array.dtype.kind in "biufc":
            return ["small", array.dtype.str, array.shape, array.tobytes().hex()]
        self.arrays.append(array)
        return ["array", len(self.arrays) - 1]


def _flat(mapping: dict[Any, Any]) -> list[Any]:
    return [part for item in mapping.items() for part in item]


class MemoryUnpacker(_Codec):
    """Reads values in the order in which they were packed."""

    def __init__(
        self, classes: Iterable[type], landmark: Callable[[str], Any], array: Callable[[Any], Any]
    ) -> None:
        super().__init__(classes)
        self._landmark, self._array = landmark, array
        self.met: list[Any] = []
        """The values so far that a later one may refer to."""

    def unpack(self, packed: Any) -> Any:
        match packed:
            case None | int() | float() | str():
                return packed
            case ["landmark", name]:
                return self._landmark(name)
            case ["again", number]:
                if self.met[number] is _SKIPPED:
                    raise InputError(
                        "A player shares its memory with one that is not in this game."
                    )
                return self.met[number]
            case ["tuple", *items]:
                return tuple(self._all(items))
            case ["frozenset", *items]:
                return frozenset(self._all(items))
            case ["number", dtype, digits]:
                return np.frombuffer(bytes.fromhex(digits), dtype)[0]
            case ["bytes", digits]:
                return bytes.fromhex(digits)
            case ["complex", real, imaginary]:
                return complex(real, imaginary)
            case ["range", *bounds]:
                return range(*bounds)
            case ["path", text]:
                return Path(text)
            case ["record", label, *items]:
                return tuple.__new__(self._plain_class(label), self._all(items))
            case ["member", label, name]:
                return self._code(label).__members__[name]
            case ["method", function, owner]:
                function = (
                    self._code(function[1]) if function[0] == "code" else self.unpack(function)
                )
                owner = self.unpack(owner)
                return _allowed(MethodType(function, owner), self._is_safe_method(function, owner))
            case ["partial", *parts]:
                function, arguments, keywords = self._all(parts)
                call = partial(function, *arguments, **keywords)
                return _allowed(call, self._is_safe_call(call))
            case ["inner", label, *parts]:
                (code, namespace), (defaults, cells, named) = self._held(label), self._all(parts)
                function = FunctionType(code, namespace, None, defaults, cells)
                function.__kwdefaults__ = named
                return function
            case ["code", label]:
                return self._held(label)
        number = len(self.met)
        self.met.append(None)
        self.met[number] = value = self._changing(packed, partial(self.met.__setitem__, number))
        return value

    def attributes(self, packed: dict[str, Any], owner: Any) -> dict[str, Any]:
        """An object's values. One that holds unsafe code stays as the constructor has made it."""
        values = {}
        for name, value in packed.items():
            met = len(self.met)
            try:
                values[name] = self.unpack(value)
            except UnsafeCode as error:
                if name not in vars(owner):
                    raise
                del self.met[met:]
                self.skip(value)
                kept = f"{type(owner).__name__}.{name} is left as its constructor has made it."
                warnings.warn(f"{error} So {kept}", PursuitWarning, stacklevel=1)
        return values

    def skip(self, packed: Any) -> None:
        """Pass over a value without making it, so that later ones keep their numbers."""
        if isinstance(packed, list):
            self.met += [_SKIPPED] if packed and packed[0] in _NUMBERED else []
            for part in packed:
                self.skip(part)

    def _all(self, items: Iterable[Any]) -> list[Any]:
        return [self.unpack(item) for item in items]

    def _code(self, label: str) -> Any:
        if label not in self._known_code.things:
            raise InputError(f"The run's memory needs {label}, which your code no longer mentions.")
        return self._known_code.things[label]

    def _held(self, label: str) -> Any:
        return _allowed(code := self._code(label), self._known_code.may_be_held(code))

    def _plain_class(self, label: str) -> Any:
        if not (isinstance(cls := self._code(label), type) and self._is_plain(cls)):
            raise ValueError(f"{label} is not a class that can be saved")
        return cls

    def _changing(self, packed: Any, note: Callable[[Any], None]) -> Any:
        """A container is given to `note` while it is empty, since it may hold itself."""
        match packed:
            case ["array", key]:
                return self._array(key)
            case ["small", dtype, shape, digits]:
                return np.frombuffer(bytes.fromhex(digits), dtype).reshape(shape).copy()
            case ["view", owner, shape, offset, strides, *retyped]:
                owner = self.unpack(owner)
                if (dtype := np.dtype(*retyped or [owner.dtype])).hasobject:
                    raise ValueError("a view cannot hold objects")
                return View(shape, offset, strides, dtype).on(owner)
            case ["generator", state]:
                return generator_from(self.unpack(state))
            case ["random_state", state]:
                state = self.unpack(state)
                value = np.random.RandomState(generator_from(state).bit_generator)
                value.set_state(state)
            case ["random", state]:
                (value := random.Random()).setstate(self.unpack(state))
            case ["cell", contents]:
                note(value := CellType())
                value.cell_contents = self.unpack(contents)
            case ["list" | "set" | "dict" as tag, *items]:
                note(value := {"list": list, "set": set, "dict": dict}[tag]())
                _fill(value, self._all(items))
            case ["object", label, extra, state, *items]:
                cls = self._plain_class(label)
                maker: Any = next(b for b in cls.__mro__ if not self._known_code.is_open(b))
                note(value := maker.__new__(cls))
                if isinstance(value, defaultdict):
                    value.default_factory = self.unpack(extra)
                elif isinstance(value, deque):
                    deque.__init__(value, maxlen=extra)
                set_state(value, self.unpack(state))
                _fill(value, self._all(items))
            case _:
                raise ValueError(f"{str(packed)[:40]} is not a saved value")
        return value


def _allowed(code: Any, is_safe: bool) -> Any:
    if not is_safe:
        name = getattr(code := getattr(code, "func", code), "__name__", "a function")
        raise UnsafeCode(f"The run's memory holds {name}, which could reach files or other code.")
    return code


def _fill(container: Any, items: list[Any]) -> None:
    if isinstance(container, dict):
        for key, value in zip(items[::2], items[1::2], strict=True):
            container[key] = value
    elif items:
        (container.update if isinstance(container, set) else container.extend)(items)
