"""A user's class as it was before it first played, since play may change what the class holds."""

from collections import deque
from types import FunctionType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .digest import lasting_digest
from .inspection import is_library, is_ours, names_in, surroundings


class ClassRecord(NamedTuple):
    code: str
    """The digest of the class, its bases, and the helpers and globals that they name."""
    data: dict[str, str]
    """The digest of each value that is held by the class, and so shared by its objects."""
    outer: dict[str, str]
    """The same for the global variables that its methods could change."""


_RECORDS: WeakKeyDictionary[type, ClassRecord] = WeakKeyDictionary()


def as_defined(cls: type) -> ClassRecord:
    if cls not in _RECORDS:
        data = {name: lasting_digest(value) for name, value in class_data(cls).items()}
        outer = {name: lasting_digest(value) for name, value in _outer_data(cls).items()}
        _RECORDS[cls] = ClassRecord(lasting_digest(cls), data, outer)
    return _RECORDS[cls]


def known_as(cls: type, code: str) -> None:
    """Give a class the digest that it has where it was defined. A worker may lack its source."""
    _RECORDS[cls] = as_defined(cls)._replace(code=code)


def changed_class_data(cls: type) -> dict[str, Any]:
    """The values held by a class that have changed since it was first met."""
    before, now = as_defined(cls).data, class_data(cls)
    return {name: now[name] for name in before if lasting_digest(now.get(name)) != before[name]}


def changed_globals(cls: type) -> list[str]:
    """The global variables that a class's methods use, and that have changed since it was met."""
    before, now = as_defined(cls).outer, _outer_data(cls)
    return [name for name in before if lasting_digest(now.get(name)) != before[name]]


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
            assigned = names_in(method.__code__, "STORE_GLOBAL")
            read = names_in(method.__code__, "LOAD_GLOBAL")
            for name, value in surroundings(method, assigned | read).items():
                can_change = isinstance(value, list | dict | set | deque | np.ndarray)
                if name in assigned or (can_change and name in read):
                    found[name] = value
    return found


def _members(cls: type) -> dict[str, Any]:
    own = (base for base in reversed(cls.__mro__) if not (is_ours(base) or is_library(base)))
    return {name: value for base in own for name, value in vars(base).items()}
