"""The classes and functions that some code mentions: all that its saved memory may refer to.

A checkpoint gives them by label, and they are looked up here, so opening one imports nothing. A
checkpoint may be forged, so it gets no function that could reach a file or load other code.
"""

import builtins
import inspect
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from mesa import Agent, Model

from ...agents.knowledge import Knowledge, Sighting
from ...agents.learners.learner import Transition
from ...agents.own_settings import OwnSettings
from ...agents.support.inspection import is_library, is_ours, names_in, surroundings
from ...agents.support.syntax import codes_within
from ...agents.task import Task

CONTAINERS = (list, tuple, set, frozenset, dict, deque, Counter, OrderedDict, defaultdict)
_ALWAYS = (*CONTAINERS, SimpleNamespace, Sighting, Knowledge, Task, Transition, OwnSettings)
_ARITHMETIC = {"math", "cmath", "statistics", "numpy", "scipy", "torch", "jax", "time", "random"}
_OF_CONTAINERS = {"_operator", "_heapq", "heapq", "_bisect", "itertools"}
_BUILT_INS = {
    *(bool, int, float, complex, str, bytes, range, abs, all, any, divmod, len, max, min, pow),
    *(round, sorted, sum, *CONTAINERS, SimpleNamespace),
}
_SYSTEM = {"os", "posix", "nt", "sys", "subprocess", "importlib", "pkgutil", "shutil", "ctypes"}
_REACHES_OUT = re.compile(
    "load|save|dump|file|txt|read|write|open|memmap|regex|source|call|attr|eval|exec|compile|import"
    "|^run|breakpoint|vars|globals|locals"
)
_COMPREHENSION = re.compile(r"\.<(list|set|dict)comp>")  # a function only up to Python 3.11
_OUR_HARMLESS = re.compile(
    r"pursuit\.agents\.(learners|states|strategies|knowledge|own_settings|task)\b"
)


class Inner(NamedTuple):
    """A lambda, or a function inside another, which is made anew each time that it is reached."""

    code: CodeType
    namespace: dict[str, Any]


class KnownCode:
    """`things[label]` is a class, a function, a module or an `Inner`."""

    def __init__(self, classes: Iterable[type]) -> None:
        classes = list(classes)
        self._packages = {_package(base) for cls in classes for base in cls.__mro__[:-1]}
        self.things: dict[str, Any] = {}
        self._labels: dict[int, str] = {}
        waiting = [*_ALWAYS, *classes][::-1]  # so that no label depends on a later class
        while waiting:
            thing = waiting.pop()
            if is_code(thing) and id(thing) not in self._labels:
                self._add(name := self._name(thing), thing, thing)
                if "<lambda>" in name:  # the first label is the one that formats 2 and 3 have
                    self._add(f"{_COMPREHENSION.sub('', name)}[]", thing, thing)
                waiting += self._mentioned_by(thing) if self.is_open(thing) else ()

    def label_of(self, thing: Any) -> str | None:
        return self._labels.get(id(thing))

    def is_open(self, thing: Any) -> bool:
        """Whether this is the agents' own code, which is looked into, and not a library's."""
        if not isinstance(thing, type | FunctionType | ModuleType) or is_library(thing):
            return False
        file = getattr(sys.modules.get(_package(thing)), "__file__", None) or ""
        installed = {"site-packages", "dist-packages"} & {*Path(file).parts}
        return _package(thing) in self._packages or not installed

    def is_harmless(self, thing: Any) -> bool:
        """Whether a checkpoint may have this code called with arguments of its own choosing."""
        if isinstance(thing, Inner):
            module = thing.namespace.get("__name__", "")
            return not module.startswith("pursuit.") or bool(_OUR_HARMLESS.match(module))
        if isinstance(thing, ModuleType):
            return self.is_open(thing) or _package(thing) in _ARITHMETIC
        if self.is_open(thing) and not is_ours(thing):
            return not _makes_a_game(thing) and thing.__name__ != "__init__"
        if isinstance(thing, np.ufunc) or thing in _BUILT_INS:
            return True
        if _package(thing) in _ARITHMETIC | _OF_CONTAINERS:
            return not _REACHES_OUT.search(thing.__name__.lower())
        return bool(_OUR_HARMLESS.match(thing.__module__ or ""))

    def may_be_held(self, thing: Any) -> bool:
        """Whether a checkpoint may put this code in an attribute, as it is."""
        if self.is_harmless(thing) or _makes_a_game(thing):
            return True
        if isinstance(thing, Inner) or is_ours(thing) or _package(thing) in _SYSTEM:
            return False
        return not _REACHES_OUT.search(thing.__name__.lower())

    def _name(self, thing: Any) -> str:
        """It leaves the module out, since a user's file may move, and so may our own classes."""
        name, package = getattr(thing, "__qualname__", thing.__name__), _package(thing)
        is_users = self.is_open(thing) and package != _package(KnownCode)
        return name if is_users else f"{package}.{name}"

    def _add(self, name: str, key: object, thing: Any) -> None:
        label, namesakes = name, 1
        while label in self.things:
            label = f"{name} {(namesakes := namesakes + 1)}"
        self.things[label], self._labels[id(key)] = thing, label

    def _mentioned_by(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, type):
            yield from thing.__bases__
            for member in vars(thing).values():
                yield from _held_in(getattr(member, "__func__", getattr(member, "fget", member)))
        elif isinstance(thing, FunctionType):
            self._add_inner(thing.__code__, thing.__globals__)
            names = sorted(names_in(thing.__code__))
            yield from (vars(builtins).get(name) for name in names)
            yield from (*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values())
            for outer in surroundings(thing, frozenset(names)).values():
                yield from _held_in(outer)
                yield from _attributes(outer, names, depth=2)

    def _add_inner(self, code: CodeType, namespace: dict[str, Any]) -> None:
        """Namesakes are numbered as they stand in the source, which every Python agrees on."""
        for inner in codes_within(code):  # as runs of formats 2 and 3 have them
            self._add(inner.co_qualname, inner, Inner(inner, namespace))
        for inner in sorted(codes_within(code), key=_place_in_source):
            name = _COMPREHENSION.sub("", inner.co_qualname)
            if not _COMPREHENSION.fullmatch(f".{inner.co_name}"):
                self._add(f"{name}()", inner, Inner(inner, namespace))


def _place_in_source(code: CodeType) -> tuple[int, int]:
    places = [(line or 0, column or 0) for line, _, column, end in code.co_positions() if end]
    return min(places, default=(code.co_firstlineno, 0))


def is_code(thing: Any) -> bool:
    """Whether a value is code that holds no memory, as a callable object may."""
    if isinstance(thing, type | ModuleType | FunctionType | np.ufunc | type(np.mean)):
        return True
    return inspect.isbuiltin(thing) and isinstance(thing.__self__, ModuleType | None)


def _makes_a_game(thing: Any) -> bool:
    """A model and an agent take names of files, and load them."""
    return isinstance(thing, type) and issubclass(thing, Agent | Model)


def _package(thing: Any) -> str:
    if isinstance(thing, np.ufunc):
        return "numpy"
    name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    return (name or "").partition(".")[0]


def _held_in(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list | tuple) else [value]


def _attributes(module: Any, names: list[str], depth: int) -> Iterator[Any]:
    """What the names can reach in a module, as in `np.mean` and `np.linalg.norm`."""
    for name in names if isinstance(module, ModuleType) and depth else ():
        yield (found := vars(module).get(name))
        yield from _attributes(found, names, depth - 1)
