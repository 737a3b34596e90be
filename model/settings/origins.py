"""A user's class as it was before it first played, since play may change what the class holds."""

import dis
from collections import deque
from types import FunctionType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...agents.fingerprint import fingerprint, is_library, surroundings

_PACKAGE = __name__.partition(".")[0]


class Origin(NamedTuple):
    code: str
    """The digest of the class, its bases, and the helpers and globals that they name."""
    data: dict[str, str]
    """The digest of each value that is held by the class, and so shared by its objects."""
    outer: dict[str, str]
    """The same for the global variables that its methods could change."""


_ORIGINS: WeakKeyDictionary[type, Origin] = WeakKeyDictionary()


def is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == _PACKAGE


def first_met(cls: type) -> Origin:
    if cls not in _ORIGINS:
        data = {name: _digest(value) for name, value in class_data(cls).items()}
        outer = {name: _digest(value) for name, value in _outer_data(cls).items()}
        _ORIGINS[cls] = Origin(fingerprint(cls, with_ours=False), data, outer)
    return _ORIGINS[cls]


def changed_class_data(cls: type) -> dict[str, Any]:
    """The values held by a class that have changed since it was first met."""
    before, now = first_met(cls).data, class_data(cls)
    return {name: now[name] for name in before if _digest(now.get(name)) != before[name]}


def changed_globals(cls: type) -> list[str]:
    """The global variables that a class's methods use, and that have changed since it was met."""
    before, now = first_met(cls).outer, _outer_data(cls)
    return [name for name in before if _digest(now.get(name)) != before[name]]


def holder_of(cls: type, name: str) -> type:
    """The class, or the base of it, that holds a value."""
    return next(base for base in cls.__mro__ if name in vars(base))


def class_data(cls: type) -> dict[str, Any]:
    return {
        name: value
        for name, value in _members(cls).items()
        if not (name.startswith(("__", "_abc_")) or hasattr(value, "__get__"))
    }


def _outer_data(cls: type) -> dict[str, Any]:
    found = {}
    for method in _members(cls).values():
        if isinstance(method, FunctionType):
            steps = dis.get_instructions(method)
            uses = {(step.opname, step.argval) for step in steps if "GLOBAL" in step.opname}
            for name, value in surroundings(method).items():
                can_change = isinstance(value, list | dict | set | deque | np.ndarray)
                if ("STORE_GLOBAL", name) in uses or (can_change and ("LOAD_GLOBAL", name) in uses):
                    found[name] = value
    return found


def _members(cls: type) -> dict[str, Any]:
    own = (base for base in reversed(cls.__mro__) if not (is_ours(base) or is_library(base)))
    return {name: value for base in own for name, value in vars(base).items()}


def _digest(value: Any) -> str:
    return fingerprint(list(value) if isinstance(value, deque) else value, with_ours=False)
