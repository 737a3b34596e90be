"""Tell built-in behaviour from behaviour that a user has changed.

The compiled engine and the solvers do not call the methods of the model and its agents, so they
must notice when one has been replaced: in a subclass, on an instance, or on the class itself.
"""

import inspect
from inspect import isfunction
from itertools import repeat
from typing import Any, TypeVar

from .inspection import is_library, is_ours, names_in
from .syntax import codes_within

T = TypeVar("T", bound=type)

_METHODS: dict[type, dict[str, object]] = {}


def built_in(cls: T) -> T:
    """Mark a class as built in, and remember its methods as they are now."""
    own = {name: getattr(cls, name) for name in methods_in(cls)}
    _METHODS[cls] = _METHODS.get(cls.__mro__[1], {}) | own
    return cls


def methods_in(owner: Any) -> dict[str, object]:
    """The methods and properties that a class or an instance has of its own."""
    return {
        name: member
        for name, member in vars(owner).items()
        if not name.startswith("__")
        and (isfunction(getattr(member, "__func__", member)) or isinstance(member, property))
    }


def built_in_class(thing: object) -> type | None:
    """The nearest built-in class that `thing` is an instance of."""
    return next((cls for cls in type(thing).__mro__ if cls in _METHODS), None)


def is_patched(cls: type) -> bool:
    """Whether this is a built-in class on which a method has been replaced."""
    return any(getattr(cls, name) is not method for name, method in _METHODS.get(cls, {}).items())


def overridden(thing: object, ignoring: tuple[str, ...] = ()) -> list[str]:
    """The built-in methods that `thing` has replaced. `ignoring` applies to the instance alone."""
    methods = _METHODS.get(built_in_class(thing) or object, {})
    own = (methods.keys() & vars(thing).keys()).difference(ignoring)
    if not own and [*map(getattr, repeat(type(thing)), methods)] == [*methods.values()]:
        return []  # as it nearly always is, and this is asked before every batch
    return [n for n, method in methods.items() if n in own or getattr(type(thing), n) is not method]


def is_assigned_by_a_subclass(thing: object, name: str) -> bool:
    """Whether the code of a user's class, or of its model's, gives some object this attribute."""
    if is_ours(type(thing)):
        return False
    classes = *type(thing).__mro__, *type(vars(thing).get("model")).__mro__
    members = (m for c in classes if not (is_ours(c) or is_library(c)) for m in vars(c).values())
    codes = [inspect.unwrap(member).__code__ for member in members if isfunction(member)]
    codes += [inner for code in codes for inner in codes_within(code)]
    return any(name in names_in(code, "STORE_ATTR") or name in code.co_consts for code in codes)
