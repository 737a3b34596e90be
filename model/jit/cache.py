"""Compiled code on disk, under a digest of the code. Whatever goes wrong here costs only time.

Numba's own cache goes by the text of one file. So it misses an edit to a callee in another, drops
everything when a comment changes, and fails if a file is cut short or no folder can be written.
"""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

_KEPT_FILES = 2000
_CHECKSUM = 32  # bytes, at the start of a file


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
    """What was remembered under a key, if its file is there and whole."""
    for folder in _folders():
        with suppress(OSError):
            data = (folder / _file_name(key)).read_bytes()
            if data[:_CHECKSUM] == hashlib.sha256(data[_CHECKSUM:]).digest():
                return data[_CHECKSUM:]
    return None


def remember(key: str, data: bytes) -> None:
    """Keep some bytes in the first folder that takes them, if any does."""
    for folder in _folders():
        draft = folder / f"{uuid.uuid4().hex}.nbc"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(data).digest() + data)
            draft.replace(folder / _file_name(key))
            return prune(folder)
        with suppress(OSError):
            draft.unlink()


def prune(folder: Path, kept: int = _KEPT_FILES) -> None:
    """Each edit of a class leaves files behind. Drop those that were read longest ago."""
    with suppress(OSError):  # another process may be at the same job
        if len(files := [*folder.glob("*.nbc")]) > kept:
            for file in sorted(files, key=lambda file: -file.stat().st_atime)[kept:]:
                file.unlink()


def _folders() -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "sarsa-pursuit")]
    beside_the_source = Path(__file__).with_name("__pycache__")
    return [beside_the_source, user_cache_path("sarsa-pursuit") / "compiled"]


def _file_name(key: str) -> str:
    return hashlib.sha256(f"{key} {_versions()}".encode()).hexdigest()[:32] + ".nbc"


@cache
def _versions() -> str:
    libraries = [library.__version__ for library in (numba, llvmlite, np)]
    return f"{__name__} {sys.version} {libraries}"
