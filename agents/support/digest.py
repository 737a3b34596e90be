"""A digest of code and values as they are in memory, which any edit changes.

It follows a class to its bases and methods, a function to the helpers and globals that it reads,
and an object to what it holds. Comments, line numbers and the names of files do not count.
"""

import hashlib
import logging
import random
from abc import ABC
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any, Generic

import numpy as np

from .contents import attributes_of
from .digest_format_2 import format_2_digest
from .inspection import is_library, is_ours, names_in, package_of, surroundings

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range)
_GENERATORS = random.Random | np.random.Generator | np.random.RandomState | np.random.BitGenerator
_NO_NAMES: frozenset[str] = frozenset()


def digest_of(*things: Any, with_ours: bool = True, format_2: bool = False) -> str:
    """The digest of some classes, functions and values.

    Without `with_ours` it is fit to be stored: this package's code counts by name alone, as a
    library's does, and what differs from one process to the next is left out.
    """
    if format_2:
        return format_2_digest(things)
    digest = hashlib.sha256(b"3")
    for part in Walk(stored=not with_ours).parts(things):
        is_text = isinstance(part, str)
        digest.update(part.encode(errors="backslashreplace") if is_text else part.tobytes())
        digest.update(b"\0")
    return digest.hexdigest()[:16]


class Walk:
    """The one walk over code, and over the values that code can reach."""

    def __init__(self, stored: bool) -> None:
        self._stored = stored
        self._met: dict[Any, tuple[int, Any]] = {}  # it holds each thing, so that no id is reused
        self._sets: list[Any] = []

    def parts(self, root: Any) -> Iterator[Any]:
        """Text and arrays that describe a thing, and all that it leads to."""
        waiting = [(root, _NO_NAMES)]  # of a module, only the names that go with it count
        while waiting:
            thing, names = waiting.pop()
            if type(thing) in _PLAIN or isinstance(thing, np.generic):
                yield hex(thing) if type(thing) is int else repr(thing)
            elif isinstance(thing, CodeType):
                yield _code_digest(thing)
            elif type(thing) in (set, frozenset):
                self._sets.append(thing)
                yield f"set {sorted(self._of_member(member) for member in thing)}"
            elif type(thing) is np.ndarray and not thing.dtype.hasobject:
                yield from (f"{thing.dtype}{thing.shape}", thing)
            elif self._counts_by_name(thing):
                yield f"{package_of(thing)} {getattr(thing, '__name__', '')}"
            elif (key := (id(thing), names)) in self._met:
                yield f"again {self._met[key][0]}"
            else:
                if type(thing) is not tuple:  # whether equal tuples are one object is an accident
                    self._met[key] = len(self._met), thing
                names = names_in(thing.__code__) if isinstance(thing, FunctionType) else names
                members = self.members(thing, names)
                yield f"{type(thing).__name__} {len(members)}"
                for member in reversed(members):
                    waiting.append((member, names if isinstance(member, ModuleType) else _NO_NAMES))

    def met(self) -> Iterator[tuple[Any, frozenset[str]]]:
        """What it has looked into that can change, each with the names that `members` needs."""
        for (_, names), (_, thing) in self._met.items():
            yield thing, names_in(thing.__code__) if isinstance(thing, FunctionType) else names
        yield from ((each, _NO_NAMES) for each in self._sets if type(each) is set)

    def _of_member(self, member: Any) -> str:
        """The digest of a set's member, which must not depend on the order of the others."""
        walk = Walk(self._stored)
        walk._met = dict(self._met)
        parts = [part if isinstance(part, str) else part.tobytes() for part in walk.parts(member)]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _counts_by_name(self, thing: Any) -> bool:
        is_code = isinstance(thing, ModuleType | type | FunctionType)
        return is_code and (is_library(thing) or (self._stored and is_ours(thing)))

    def members(self, thing: Any, names: frozenset[str]) -> list[Any]:
        if type(thing) in (tuple, list):
            return [*thing]
        if type(thing) is dict:
            return [part for item in thing.items() for part in item]
        if isinstance(thing, FunctionType):
            outer = surroundings(thing).values()
            return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, *outer]
        if isinstance(thing, ModuleType):
            return [vars(thing)[name] for name in sorted(names & vars(thing).keys())]
        if isinstance(thing, type):
            own = {
                name: value for name, value in sorted(vars(thing).items()) if _counts(name, value)
            }
            return [thing.__name__, *thing.__bases__, own]
        if isinstance(thing, property):
            return [thing.fget, thing.fset]
        if is_library(type(thing)) and hasattr(thing, "__wrapped__"):
            return [thing.__wrapped__]
        return [type(thing), *self._contents(thing)]

    def _contents(self, thing: Any) -> list[Any]:
        """What an object holds. A library's object says so as it would to `pickle`."""
        if package_of(type(thing)) in ("numba", "llvmlite"):  # these cache things as they are used
            return [getattr(thing, "name", None)]
        if isinstance(thing, logging.Logger) or package_of(type(thing)) == "mesa":
            return []
        if self._stored and isinstance(thing, _GENERATORS):
            return []
        if self._stored and isinstance(thing, PurePath):  # a file may move with its folder
            return [thing.name if thing.suffix else ""]
        if not any(is_library(base) for base in {*type(thing).__mro__} - {object, ABC, Generic}):
            return [attributes_of(thing)]
        try:
            recipe = thing.__reduce_ex__(4)
        except Exception:  # such as a file or a lock, whose contents cannot be seen
            return [] if self._stored else [id(thing)]
        if isinstance(recipe, str):
            return [recipe]
        return [[*part] if isinstance(part, Iterator) else part for part in recipe]


def _counts(name: str, member: Any) -> bool:
    """Whether a member of a class is its author's, and not Python's own bookkeeping."""
    return isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))


@lru_cache(maxsize=4096)
def _code_digest(code: CodeType) -> str:
    signature = code.co_argcount, code.co_kwonlyargcount, code.co_varnames
    return digest_of(code.co_code, code.co_exceptiontable, code.co_names, code.co_consts, signature)


@cache
def source_digest() -> str:
    """A digest of this package's own files, as far as a game's results can depend on them."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for path in sorted([*(root / "agents").rglob("*.py"), *(root / "model").rglob("*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
