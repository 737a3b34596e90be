"""Compile one method of an object, or fetch it from the cache, and tell the user of a wait."""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba.core import event
from numba.core.errors import NumbaError

from ...agents.support.digest import digest_of
from .attributes import object_at
from .cache import CodeCache
from .errors import fault_in
from .numba_types import NATIVE, ObjectType

_printed: set[str] = set()


def _print_once(title: str) -> None:
    if title not in _printed:
        _printed.add(title)
        print(f"Compiling {title}. This is done once.", file=sys.stderr, flush=True)


listener: ContextVar[Callable[[str], object]] = ContextVar("listener", default=_print_once)


def announce(title: str) -> None:
    listener.get()(title)


@contextmanager
def on_compile(show: Callable[[str], object]) -> Iterator[None]:
    """Inside the block, `show` is told what is being compiled, and nothing is printed.

    It gets a name such as "Sarsa" before the wait, and may get the same name again.
    """
    token = listener.set(show)
    try:
        yield
    finally:
        listener.reset(token)


METHOD: Any = None
OWNER_TYPE: Any = None


def _entry(address: int) -> None:
    """The pattern for a compiled method. Each copy gets globals of its own."""
    METHOD(object_at(OWNER_TYPE, address))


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
def link(owner_type: ObjectType, method: str, title: str) -> Linked | str:
    """The compiled method, or why there is none. Either is remembered."""
    scope = globals() | {"METHOD": owner_type.methods[method], "OWNER_TYPE": owner_type}
    function = FunctionType(_entry.__code__, scope)
    # The name of the machine code, which must differ from that of any other in the process.
    function.__qualname__ = name = f"{method}_{digest_of(owner_type.name, compiler_digest())}"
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
    return digest_of([ast.dump(ast.parse(file.read_bytes())) for file in files], [*NATIVE.values()])
