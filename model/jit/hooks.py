"""All that the compiler is told about the program that uses it."""

from collections.abc import Callable
from typing import Any

PROXIES: dict[type, Callable[[Any, frozenset[str]], Any]] = {}
"""For a class, what to pack in place of its objects, given the names that the code uses."""
REPLACEMENTS: dict[Any, Any] = {}
"""Functions that compiled code calls in place of others."""
RETURNING_FLOATS: set[str] = set()
"""The names of methods that may return a list in one place and a tuple or an array in another."""

_trusted = {__name__.rpartition(".")[0]}


def trust(module: str) -> None:
    """Compile a module's or a package's code without checks on its indices.

    Its objects are packed whole, and a bound method among their attributes becomes a callback.
    Compiled code may assign a class's dataclass fields, and what it lists in `_CHANGING`. It may
    list in `_FIXED_WIDTH` the arrays whose last axis is to be a constant of the compiled code.
    """
    _trusted.add(module)


def is_trusted(thing: Any) -> bool:
    return thing.__module__ in _trusted or thing.__module__.rpartition(".")[0] in _trusted


def changing_in(cls: type) -> tuple[str, ...]:
    """The attributes of a trusted class that compiled code may assign."""
    return *getattr(cls, "__dataclass_fields__", ()), *getattr(cls, "_CHANGING", ())
