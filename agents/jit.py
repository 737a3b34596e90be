"""The decorators for code that Numba compiles."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

Table = Any
"""An array in compiled code, where indexing gives plain numbers. NumPy's types cannot say that."""


@cache
def source_digest() -> str:
    """A hash of every source file that compiled code, or a cached result, can depend on."""
    here = Path(__file__).parent
    digest = hashlib.sha256()
    for path in sorted([*here.rglob("*.py"), *(here.parent / "model").rglob("*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def shared(function: F) -> F:
    """Leave a function as plain Python, and let compiled code call it too, inlined.

    It must not allocate arrays: reference counting is off, which is most of the engine's speed.
    """
    options: dict[str, Any] = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
    return cast(F, register_jitable(**options)(function))


def compiled(*, allocates: bool = True) -> Callable[[F], F]:
    """Compile a function on first use, and cache it on disk.

    Numba notices edits to the function's own file only. It names the cache's files after the
    function, so a digest in the name makes an edit to any callee miss the cache as well.
    """

    def decorate(function: F) -> F:
        function.__qualname__ += f"_{source_digest()}"
        options: dict[str, Any] = {"_nrt": allocates, "nogil": True, "error_model": "numpy"}
        return cast(F, numba.njit(cache=True, **options)(function))

    return decorate
