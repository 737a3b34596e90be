"""Compile one method of a mirrored object, or fetch it from the cache on disk."""

import ast
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba.core import event
from numba.core.errors import NumbaError

from ....agents.fingerprint import fingerprint
from ....agents.jit_cache import CodeCache
from .announcements import announce
from .faults import fault_in
from .members import object_at
from .words import NATIVE, Mirror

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
    name: str
    """It holds a digest of the code."""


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
    """The compiled method, or why there is none. Either is remembered."""
    scope = globals() | {"METHOD": mirror.methods[method], "MIRROR": mirror}
    function = FunctionType(_entry.__code__, scope)
    # The name of the machine code, which must differ from that of any other in the process.
    function.__qualname__ = name = f"{method}_{fingerprint(mirror.name, compiler_digest())}"
    compiled: Any = numba.njit(nogil=True)(function)
    compiled._cache = CodeCache(lambda: name)
    try:
        with event.install_listener("numba:compile", _Announcer(title)):
            compiled.compile("void(intp)")
    except NumbaError as error:
        return f"{title} cannot be compiled. {fault_in(error)}"
    compiled.disable_compile()
    (result,) = compiled.overloads.values()
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    return Linked(compiled, address, name)


@cache
def compiler_digest() -> str:
    """The digest of this folder's code, without its comments, and of what it has been taught."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return fingerprint(
        [ast.dump(ast.parse(file.read_bytes())) for file in files], [*NATIVE.values()]
    )
