"""Find the attributes and methods that compiled code can use, and make a Numba type of them."""

from abc import ABC
from collections.abc import Iterator
from functools import lru_cache
from types import FunctionType, MethodType
from typing import Any, Generic, NamedTuple

from ...agents.support.digest import digest_of
from ...agents.support.inspection import is_library, names_in, surroundings
from .hooks import is_trusted
from .numba_types import Field, Items, ObjectType, parts_of
from .translation import is_namespace, plain_function, translate


class Reach(NamedTuple):
    names: frozenset[str]
    assigned: frozenset[str]


@lru_cache(maxsize=256)
def is_plain_class(cls: type) -> bool:
    """Whether a class's behaviour is in Python code that could be translated, or is vouched for."""
    bases = set(cls.__mro__) - {object, ABC, Generic}
    is_vouched_for = any(map(is_trusted, (cls, *cls.__bases__[:1])))
    return is_vouched_for or (bool(bases) and not any(map(is_library, bases)))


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
            if isinstance(member, list | tuple):  # its items are of one type, or it is short
                waiting += {type(item): item for item in member}.values()
            is_object = is_plain_class(type(member))
            if is_object or is_namespace(member):
                scopes.append((getattr(member, "__dict__", {}), set()))
                waiting += [type(member)] if is_object else getattr(member, "__bases__", ())
        waiting = []
        for scope, asked in scopes:
            waiting += [scope[name] for name in names.intersection(scope) - asked]
            asked |= names
    return Reach(frozenset(names), frozenset(assigned))


def attributes_of(thing: Any, names: frozenset[str]) -> Iterator[tuple[str, Any]]:
    """An object's data among these names: its own, and its class's."""
    own = getattr(thing, "__dict__", {})
    for name in sorted(names):
        is_code = functions_in(_class_member(type(thing), name)) or name.startswith("__")
        if name in own or (not is_code and hasattr(thing, name)):
            yield name, getattr(thing, name)


def _class_member(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)


def object_type_of(
    cls: type, names: frozenset[str], fields: dict[str, Field], unusable: dict[str, str]
) -> ObjectType:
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
    layout = [(name, _described(kind), *rest) for name, (kind, *rest) in fields.items()]
    return ObjectType(f"{cls.__name__}_{digest_of(layout, digests)}", fields, methods, unusable)


def _described(kind: Any) -> Any:
    """A type in full. The name of a named tuple's type leaves its fields out."""
    inner = [kind.dtype] if isinstance(kind, Items) else parts_of(kind)
    names = getattr(getattr(kind, "instance_class", None), "_fields", ())
    return str(kind), names, [*map(_described, inner)]
