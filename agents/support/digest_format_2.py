"""The digest of code that runs and sweeps of format 2 hold. It must never change.

It misses edits inside a library's objects, and takes an attribute's name for a global's. So it is
used only to recognise the classes with which such a run or sweep was made.
"""

import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .inspection import is_library, is_ours, names_in, surroundings

_PLAIN = type(None) | bool | int | float | complex | str | bytes | range | np.generic
_WRITTEN = ("__init__", "__post_init__", "__call__", "__getitem__", "__len__", "__contains__")


def format_2_digest(things: tuple[Any, ...]) -> str:
    digest = hashlib.sha256()
    try:
        for part in _parts(things, set(), frozenset()):
            digest.update(part.encode() if isinstance(part, str) else part)
            digest.update(b"\0")
    except RecursionError:
        return ""  # then no such run can have been saved
    return digest.hexdigest()[:16]


def _parts(thing: Any, met: set[int], names: frozenset[str]) -> Iterator[Any]:
    if isinstance(thing, _PLAIN):
        yield repr(thing)
    elif isinstance(thing, np.ndarray):
        yield f"{thing.dtype}{thing.shape}"
        yield repr(thing.tolist()) if thing.dtype.hasobject else thing.tobytes()
    elif isinstance(thing, set | frozenset):
        yield f"set {sorted(format_2_digest((member,)) for member in thing)}"
    elif isinstance(thing, CodeType):
        signature = thing.co_argcount, thing.co_kwonlyargcount, thing.co_varnames
        yield format_2_digest(
            (thing.co_code, thing.co_exceptiontable, thing.co_names, thing.co_consts, signature)
        )
    elif isinstance(thing, ModuleType | type | FunctionType) and (
        is_library(thing) or is_ours(thing)
    ):
        yield f"{getattr(thing, '__module__', '')}".partition(".")[0] + thing.__name__
    elif (mark := hash((id(thing), names))) not in met:
        met.add(mark)
        if isinstance(thing, FunctionType):
            names = names_in(thing.__code__)
        members = _members(thing, names)
        yield f"{type(thing).__name__} {len(members)}"
        for member in members:
            yield from _parts(member, met, names if isinstance(member, ModuleType) else frozenset())
        if isinstance(thing, tuple | list | dict):
            met.remove(mark)


def _members(thing: Any, names: frozenset[str]) -> list[Any]:
    if isinstance(thing, tuple | list):
        return [*thing]
    if isinstance(thing, dict):
        return [part for item in thing.items() for part in item]
    if isinstance(thing, FunctionType):
        outer = surroundings(thing, names).values()
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, *outer]
    if isinstance(thing, ModuleType):
        return [vars(thing)[name] for name in sorted(names & vars(thing).keys())]
    if isinstance(thing, type):
        own = {
            name: member
            for name, member in sorted(vars(thing).items())
            if name in _WRITTEN or not name.startswith(("__", "_abc_"))
        }
        return [thing.__name__, *thing.__bases__, own]
    if isinstance(thing, property):
        return [thing.fget, thing.fset]
    if wrapped := getattr(thing, "__wrapped__", None):
        return [wrapped]
    if is_library(type(thing)):
        return [type(thing), getattr(thing, "__name__", None)]
    return [type(thing), getattr(thing, "__dict__", None)]
