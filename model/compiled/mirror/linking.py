"""Compile one method of a mirrored object, or fetch it from the cache on disk."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba.core import event
from numba.core.errors import NumbaError

from ....agents.fingerprint import fingerprint
from ....agents.jit import source_digest
from .announcements import announce
from .faults import fault_in
from .members import object_at
from .words import Mirror

_KEPT_FILES = 2000  # two for each method

METHOD: Any = None
MIRROR: Any = None


def _entry(address: int) -> None:
    """The pattern for a compiled method. Each copy gets globals of its own."""
    METHOD(object_at(MIRROR, address))


class Linked(NamedTuple):
    call: Any
    """The method for Python. It takes the address of the object's words."""
    address: int
    """The method for compiled code."""


class _Announcer(event.Listener):
    """Nothing is announced if the cache has the code."""

    def __init__(self, title: str) -> None:
        self.title = title

    def on_start(self, event: Any) -> None:
        announce(self.title)

    def on_end(self, event: Any) -> None:
        pass


@cache
def link(mirror: Mirror, method: str, title: str) -> Linked | str:
    """The compiled method, or why there is none. Either is remembered.

    Numba names its cache's files after the function, so a digest there rules out stale code.
    """
    scope = globals() | {"METHOD": mirror.methods[method], "MIRROR": mirror}
    function = FunctionType(_entry.__code__, scope)
    function.__qualname__ = f"{method}_{fingerprint(mirror.name, source_digest())}"
    try:
        with event.install_listener("numba:compile", _Announcer(title)):
            compiled: Any = numba.njit("void(intp)", cache=True, nogil=True)(function)
    except NumbaError as error:
        return f"{title} cannot be compiled. {fault_in(error)}"
    if compiled.stats.cache_misses:
        prune(Path(compiled.stats.cache_path))
    (result,) = compiled.overloads.values()
    return Linked(compiled, result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def prune(folder: Path, kept: int = _KEPT_FILES) -> None:
    """Each edit of a class leaves files in the cache. Drop those that were read longest ago."""
    with suppress(OSError):  # another process may be at the same job
        files = sorted(folder.glob("linking.*.nb[ic]"), key=lambda file: -file.stat().st_atime)
        for file in files[kept:]:
            file.unlink()
