"""A digest of code and values as they are in memory, which any edit changes.

It follows a class to its bases and methods, a function to the helpers and globals that it reads,
and an object to what it holds. Comments, line numbers and the names of files do not count.
"""

import copy
import hashlib
import logging
import random
import sys
from abc import ABC
from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache, cached_property, lru_cache
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any, Generic

import numpy as np

from .contents import attributes_of
from .inspection import is_library, is_ours, names_in, package_of, surroundings
from .syntax import syntax_of

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range)
_GENERATORS = random.Random | np.random.Generator | np.random.RandomState | np.random.BitGenerator
_NO_NAMES: frozenset[str] = frozenset()
_PYTHON = "_".join(map(str, [sys.implementation.name, *sys.version_info[:3]]))


def digest_of(*things: Any) -> str:
    """The digest of some classes, functions and values. It holds for this Python alone."""
    return _Walk(lasting=False).digest(things)


def lasting_digest(thing: Any) -> str:
    """A digest that is fit to be stored, as it is the same on any machine and under any Python.

    Functions count by their syntax trees, and this package's code by name alone, as a library's
    does. If some function has no source, its bytecode must do, and the digest names the Python.
    """
    digest = (walk := _Walk(lasting=True)).digest(thing)
    return f"{digest}_{_PYTHON}" if walk.sourceless else digest


def can_be_compared(one: str, other: str) -> bool:
    """Whether two lasting digests that differ must be of different code."""
    return one.partition("_")[2] == other.partition("_")[2]


class _Walk:
    """The one walk over code, and over the values that code can reach."""

    def __init__(self, lasting: bool) -> None:
        self._lasting = lasting
        self._met: dict[Any, tuple[int, Any]] = {}  # it holds each thing, so that no id is reused
        self.sourceless: list[CodeType] = []

    def digest(self, root: Any) -> str:
        digest = hashlib.sha256()
        for part in self.parts(root):
            is_text = isinstance(part, str)
            digest.update(part.encode(errors="backslashreplace") if is_text else part.tobytes())
            digest.update(b"\0")
        return digest.hexdigest()[:16]

    def parts(self, root: Any) -> Iterator[Any]:
        """Text and arrays that describe a thing, and all that it leads to."""
        waiting = [(root, _NO_NAMES)]  # of a module, only the names that go with it count
        while waiting:
            thing, names = waiting.pop()
            if type(thing) in _PLAIN or isinstance(thing, np.generic):
                yield hex(thing) if type(thing) is int else repr(thing)
            elif isinstance(thing, CodeType):
                yield self._of_code(thing)
            elif type(thing) in (set, frozenset):
                yield f"set {sorted(self._of_member(member) for member in thing)}"
            elif type(thing) is np.ndarray and not thing.dtype.hasobject:
                yield from (f"{thing.dtype}{thing.shape}", thing)
            elif self._lasting and isinstance(thing, PurePath):  # a file may move with its folder
                yield f"path {thing.name if thing.suffix else ''}"
            elif self._counts_by_name(thing):
                package = package_of(thing)  # Python moves its own code from one to another
                is_pythons = self._lasting and package in sys.stdlib_module_names
                yield f"{'' if is_pythons else package} {getattr(thing, '__name__', '')}"
            elif (key := (id(thing), names)) in self._met:
                yield f"again {self._met[key][0]}"
            else:
                if type(thing) is not tuple:  # whether equal tuples are one object is an accident
                    self._met[key] = len(self._met), thing
                names = names_in(thing.__code__) if isinstance(thing, FunctionType) else names
                members = self._members(thing, names)
                yield f"{type(thing).__name__} {len(members)}"
                for member in reversed(members):
                    waiting.append((member, names if isinstance(member, ModuleType) else _NO_NAMES))

    def _of_member(self, member: Any) -> str:
        """The digest of a set's member, which must not depend on the order of the others."""
        walk = copy.copy(self)
        walk._met = dict(self._met)
        return walk.digest(member)

    def _of_code(self, code: CodeType) -> str:
        if self._lasting and (syntax := syntax_of(code)):
            return syntax
        self.sourceless.append(code)
        return _bytecode_digest(code)

    def _counts_by_name(self, thing: Any) -> bool:
        is_code = isinstance(thing, ModuleType | type | FunctionType)
        return is_code and (is_library(thing) or (self._lasting and is_ours(thing)))

    def _members(self, thing: Any, names: frozenset[str]) -> list[Any]:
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
            return [thing.__name__, *thing.__bases__, _as_written(thing)]
        if isinstance(thing, property):
            return [thing.fget, thing.fset]
        if isinstance(thing, cached_property):  # which holds a lock up to Python 3.11
            return [thing.func]
        if is_library(type(thing)) and hasattr(thing, "__wrapped__"):
            return [thing.__wrapped__]
        return [type(thing), *self._contents(thing)]

    def _contents(self, thing: Any) -> list[Any]:
        """What an object holds. A library's object says so as it would to `pickle`."""
        if package_of(type(thing)) in ("numba", "llvmlite"):  # these cache things as they are used
            return [getattr(thing, "name", None)]
        if isinstance(thing, logging.Logger) or package_of(type(thing)) == "mesa":
            return []
        if self._lasting and isinstance(thing, _GENERATORS):
            return []
        if not any(is_library(base) for base in {*type(thing).__mro__} - {object, ABC, Generic}):
            return [attributes_of(thing)]
        try:
            recipe = thing.__reduce_ex__(4)
        except Exception:  # such as a file or a lock, whose contents cannot be seen
            return [] if self._lasting else [id(thing)]
        if isinstance(recipe, str):
            return [recipe]
        return [[*part] if isinstance(part, Iterator) else part for part in recipe]


def _as_written(cls: type) -> dict[str, Any]:
    """The members that a class has from its author. What Python adds differs with its version."""
    own = {name: member for name, member in sorted(vars(cls).items()) if _is_written(name, member)}
    if issubclass(cls, Enum):
        methods = {n: own[n] for n in own if hasattr(own[n], "__code__") and not n.endswith("_")}
        return methods | {name: member.value for name, member in cls.__members__.items()}
    if is_dataclass(cls):
        makers = {field.name: field.default_factory for field in fields(cls)}
        own["fields"] = {name: None if make is MISSING else make for name, make in makers.items()}
    return own


def _is_written(name: str, member: Any) -> bool:
    if not name.startswith(("__", "_abc_")):
        return True
    if not isinstance(member, FunctionType) or name.startswith("__annotate"):
        return False
    code = member.__code__  # a dataclass's methods are a library's, or are made outside any class
    is_of_a_class = code.co_qualname.rpartition(".")[0].rpartition(".")[2] not in ("", "<locals>")
    is_pythons = member.__globals__.get("__name__") in sys.stdlib_module_names
    return not is_pythons and (is_of_a_class or code.co_name != name)


@lru_cache(maxsize=4096)
def _bytecode_digest(code: CodeType) -> str:
    signature = code.co_argcount, code.co_kwonlyargcount, code.co_varnames
    return digest_of(code.co_code, code.co_exceptiontable, code.co_names, code.co_consts, signature)


@cache
def source_digest() -> str:
    """A digest of this package's own files, as far as a game's results can depend on them."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    files = [*(root / "agents").rglob("*.py"), *(root / "model").rglob("*.py")]
    for path in sorted(files, key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())  # whatever its line ends
    return digest.hexdigest()[:16]
