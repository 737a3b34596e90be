"""Tell built-in behaviour from behaviour that a user has changed.

The compiled engine re-implements the built-in classes, so it must notice when one of their
methods has been replaced: in a subclass, on an instance, or on the class itself.
"""

from inspect import isfunction
from typing import TypeVar

T = TypeVar("T", bound=type)

_METHODS: dict[type, dict[str, object]] = {}


def stock(cls: T) -> T:
    """Mark a class as built in, and remember its methods as they are now."""
    own = {
        name: member
        for name, member in vars(cls).items()
        if (isfunction(member) or isinstance(member, property)) and not name.startswith("__")
    }
    _METHODS[cls] = _METHODS.get(cls.__mro__[1], {}) | own
    return cls


def stock_class(thing: object) -> type | None:
    """The nearest built-in class that `thing` is an instance of."""
    return next((cls for cls in type(thing).__mro__ if cls in _METHODS), None)


def overridden(thing: object, ignoring: tuple[str, ...] = ()) -> list[str]:
    """The built-in methods that `thing` has replaced. `ignoring` applies to the instance alone."""
    base = stock_class(thing)
    return [
        name
        for name, method in (_METHODS[base] if base else {}).items()
        if getattr(type(thing), name) is not method
        or (name in vars(thing) and name not in ignoring)
    ]
