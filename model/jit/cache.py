"""Compiled code on disk, under a digest of the code. Whatever goes wrong here costs only time.

Numba's own cache goes by the text of one file. So it misses an edit to a callee in another, drops
everything when a comment changes, and fails if a file is cut short or no folder can be written.
"""

import pickle
import sys
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from ..cache import COMPILED


class CodeCache(NullCache):
    """Takes the place of a Numba function's `_cache`. `digest` is called on first use."""

    def __init__(self, digest: Callable[[], str]) -> None:
        self._digest = digest

    @cached_property
    def _name(self) -> str:
        return self._digest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        if data := recall(self._key(sig, target_context.codegen())):
            return CompileResult._rebuild(target_context, *pickle.loads(data))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # these are addresses in this process
            remember(self._key(sig, cres.codegen), dumps(cres._reduce()))

    def _key(self, signature: Any, codegen: Any) -> str:
        return f"{self._name} {signature} {codegen.magic_tuple()}"


def recall(key: str) -> bytes | None:
    """What was remembered under a key, by this Python with these libraries."""
    data = COMPILED.recall(f"{key} {_versions()}")
    return bytes(data) if data else None


def remember(key: str, data: bytes) -> None:
    COMPILED.remember(f"{key} {_versions()}", data)


@cache
def _versions() -> str:
    libraries = [library.__version__ for library in (numba, llvmlite, np)]
    return f"{__name__} {sys.version} {libraries}"
