"""A digest of code as it is in memory: the same in every process, and changed by any edit.

It reads code objects and not files, so it also serves a class from a notebook. It follows a class
to its bases and methods, and a function to the helpers and the globals that it names.
"""

import hashlib
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_NUMERICAL = [
    "jax",
    "keras",
    "llvmlite",
    "mesa",
    "numba",
    "numpy",
    "pandas",
    "pydantic",
    "scipy",
    "sklearn",
    "tensorflow",
    "torch",
]
_LIBRARIES = {*sys.stdlib_module_names, *_NUMERICAL} - {"__main__"}
_PLAIN = type(None) | bool | int | float | complex | str | bytes | range | np.generic


def fingerprint(*things: Any, with_ours: bool = True) -> str:
    """The digest of some classes, functions and values.

    Without `with_ours`, this package's own code counts by name alone, as a library's does.
    """
    digest, by_name = hashlib.sha256(), _LIBRARIES if with_ours else _LIBRARIES | {"pursuit"}
    for part in _parts(things, by_name, set(), frozenset()):
        digest.update(part.encode() if isinstance(part, str) else part)
        digest.update(b"\0")
    return digest.hexdigest()[:16]


def is_library(thing: Any, libraries: set[str] = _LIBRARIES) -> bool:
    """Whether a module, a class or a function belongs to Python or to a numerical library."""
    name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    return (name or "builtins").partition(".")[0] in libraries


@lru_cache(maxsize=4096)
def names_in(code: CodeType) -> frozenset[str]:
    """The globals and the attributes that some code names, in its comprehensions too."""
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return frozenset(code.co_names).union(*inner)


def surroundings(function: FunctionType) -> dict[str, Any]:
    """What a function takes from outside itself: its globals, and the variables of its closure."""
    code, found = function.__code__, function.__globals__
    outer = {name: found[name] for name in sorted(names_in(code)) if name in found}
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    return outer | {name: cell.cell_contents for name, cell in cells if cell != CellType()}


def _parts(thing: Any, by_name: set[str], met: set[int], names: frozenset[str]) -> Iterator[Any]:
    """Text and bytes that describe a thing. Of a module, only the `names` count."""
    if isinstance(thing, _PLAIN):
        yield repr(thing)
    elif isinstance(thing, np.ndarray):
        yield f"{thing.dtype}{thing.shape}"
        yield repr(thing.tolist()) if thing.dtype.hasobject else thing.tobytes()
    elif isinstance(thing, set | frozenset):
        yield f"set {sorted(map(fingerprint, thing))}"
    elif isinstance(thing, CodeType):
        yield _code_digest(thing)
    elif isinstance(thing, ModuleType | type | FunctionType) and is_library(thing, by_name):
        yield f"{getattr(thing, '__module__', '')}".partition(".")[0] + thing.__name__
    elif (mark := hash((id(thing), names))) not in met:
        met.add(mark)
        if isinstance(thing, FunctionType):
            names = names_in(thing.__code__)
        members = _members(thing, names)
        yield f"{type(thing).__name__} {len(members)}"
        for member in members:
            named = names if isinstance(member, ModuleType) else frozenset()
            yield from _parts(member, by_name, met, named)
        if isinstance(thing, tuple | list | dict):
            met.remove(mark)  # only a container that holds itself is cut short


def _members(thing: Any, names: frozenset[str]) -> list[Any]:
    if isinstance(thing, tuple | list):
        return [*thing]
    if isinstance(thing, dict):
        return [part for item in thing.items() for part in item]
    if isinstance(thing, FunctionType):
        outer = surroundings(thing).values()
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, *outer]
    if isinstance(thing, ModuleType):
        return [vars(thing)[name] for name in sorted(names & vars(thing).keys())]
    if isinstance(thing, type):
        own = {name: member for name, member in sorted(vars(thing).items()) if _counts(name)}
        return [thing.__name__, *thing.__bases__, own]
    if isinstance(thing, property):
        return [thing.fget, thing.fset]
    if wrapped := getattr(thing, "__wrapped__", None):
        return [wrapped]
    if is_library(type(thing)):
        return [type(thing), getattr(thing, "__name__", None)]
    return [type(thing), getattr(thing, "__dict__", None)]


def _counts(name: str) -> bool:
    """Whether a member of a class is its author's, and not Python's own bookkeeping."""
    written = ("__init__", "__post_init__", "__call__", "__getitem__", "__len__", "__contains__")
    return name in written or not name.startswith(("__", "_abc_"))


@lru_cache(maxsize=4096)
def _code_digest(code: CodeType) -> str:
    """Line numbers and the file's name are left out, so that moving code does not change it."""
    signature = code.co_argcount, code.co_kwonlyargcount, code.co_varnames
    return fingerprint(
        code.co_code, code.co_exceptiontable, code.co_names, code.co_consts, signature
    )
