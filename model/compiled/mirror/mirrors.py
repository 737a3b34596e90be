"""Find an object's attributes and its class's methods, and make the Numba type that has them."""

from collections.abc import Iterator
from types import FunctionType
from typing import Any

from numba import types

from ....agents.fingerprint import fingerprint
from .reach import functions_in
from .translation import translate
from .words import Field, Items, Mirror, parts_of


def attributes_of(thing: Any, names: frozenset[str]) -> Iterator[tuple[str, Any]]:
    """An object's data among these names: its own, and its class's."""
    own = getattr(thing, "__dict__", {})
    for name in sorted(names):
        is_code = functions_in(_class_member(type(thing), name)) or name.startswith("__")
        if name in own or (not is_code and hasattr(thing, name)):
            yield name, getattr(thing, name)


def _class_member(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)


def mirror_of(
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
    layout = [(name, _described(kind), *rest) for name, (kind, *rest) in fields.items()]
    return Mirror(f"{cls.__name__}_{fingerprint(layout, digests)}", fields, methods, unusable)


def _described(kind: Any) -> Any:
    """A type in full. The name of a named tuple's type leaves its fields out."""
    inner = [kind.dtype] if isinstance(kind, Items) else parts_of(kind)
    names = kind.fields if isinstance(kind, types.BaseNamedTuple) else ()
    return str(kind), names, [*map(_described, inner)]
