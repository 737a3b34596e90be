"""Tell built-in behaviour from behaviour that a user has changed.

The compiled engine has its own copy of the rules of the game, so it must notice when a method of
the model or of an agent has been replaced: in a subclass, on an instance, or on the class itself.
"""

from inspect import isfunction
from itertools import repeat
from typing import Any, TypeVar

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
