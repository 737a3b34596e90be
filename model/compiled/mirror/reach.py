"""Find the names that a method can use, so that only those attributes are mirrored."""

from abc import ABC
from functools import lru_cache
from types import FunctionType, MethodType
from typing import Any, Generic, NamedTuple

from ....agents.inspection import is_library, names_in, surroundings
from .translation import is_namespace, is_trusted, plain_function


class Reach(NamedTuple):
    names: frozenset[str]
    assigned: frozenset[str]


@lru_cache(maxsize=256)
def is_plain_class(cls: type) -> bool:
    """Whether all of a class's behaviour is in Python code that could be translated."""
    bases = set(cls.__mro__) - {object, ABC, Generic}
    return bool(bases) and not any(map(is_library, bases))


def functions_in(member: Any) -> list[FunctionType]:
    """The code behind a method, a static method or a property."""
    function = plain_function(getattr(member, "fget", getattr(member, "__func__", member)))
    return [function] if function else []


def reach_of(owner: object) -> Reach:
    """Follow an object's methods to their helpers, and its attributes to their objects' methods."""
    names = {"__getitem__", "__contains__", *(n for n in dir(type(owner)) if n[:2] != "__")}
    assigned: set[str] = set()
    scopes: list[tuple[Any, set[str]]] = []  # each with the names that were looked up in it
    waiting, met = [owner], {}
    while waiting:
        for member in waiting:  # it grows meanwhile
            if id(member) in met or (isinstance(member, MethodType) and is_trusted(member)):
                continue  # a callback has a reach of its own
            met[id(member)] = member
            for function in functions_in(member):
                names |= names_in(function.__code__)
                assigned |= names_in(function.__code__, "STORE_ATTR")
                waiting += surroundings(function).values()
            is_object = is_plain_class(type(member))
            if is_object or is_namespace(member):
                scopes.append((getattr(member, "__dict__", {}), set()))
                waiting += [type(member)] if is_object else getattr(member, "__bases__", ())
        waiting = []
        for scope, asked in scopes:
            waiting += [scope[name] for name in names.intersection(scope) - asked]
            asked |= names
    return Reach(frozenset(names), frozenset(assigned))
