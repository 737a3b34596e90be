"""Compile one method of a mirrored object, or fetch it from the cache on disk."""

import sys
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba.core import event
from numba.core.errors import NumbaError

from ....agents.fingerprint import fingerprint
from ....agents.jit import source_digest
from .faults import CannotCompile, fault_in
from .members import object_at
from .words import Mirror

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
    """Says once that the compiler is at work. Nothing is said if the cache has the code."""

    def __init__(self, title: str) -> None:
        self.title = title

    def on_start(self, event: Any) -> None:
        if self.title not in _announced:
            _announced.add(self.title)
            print(f"Compiling {self.title}. This is done once.", file=sys.stderr, flush=True)

    def on_end(self, event: Any) -> None:
        pass


_announced: set[str] = set()


@cache
def link(mirror: Mirror, method: str, title: str) -> Linked:
    """Numba names its cache's files after the function, so a digest there rules out stale code."""
    scope = globals() | {"METHOD": mirror.methods[method], "MIRROR": mirror}
    function = FunctionType(_entry.__code__, scope)
    function.__qualname__ = f"{method}_{fingerprint(mirror.name, source_digest())}"
    try:
        with event.install_listener("numba:compile", _Announcer(title)):
            compiled: Any = numba.njit("void(intp)", cache=True, nogil=True)(function)
    except NumbaError as error:
        raise CannotCompile(f"{title} cannot be compiled. {fault_in(error)}") from None
    (result,) = compiled.overloads.values()
    return Linked(compiled, result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
