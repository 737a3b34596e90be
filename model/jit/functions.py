"""The decorators for code that Numba compiles."""

from collections.abc import Callable, Collection
from functools import partial
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from ...agents.support.digest import digest_of
from .cache import CodeCache

F = TypeVar("F", bound=Callable[..., Any])

IS_TURNED_OFF: bool = numba.config.DISABLE_JIT  # pyright: ignore[reportAttributeAccessIssue]
"""With NUMBA_DISABLE_JIT set, as for a debugger, everything runs as slow plain Python."""

Table = Any
"""An array in compiled code, where indexing gives plain numbers. NumPy's types cannot say that."""


def shared(function: F) -> F:
    """Leave a function as plain Python, and let compiled code call it too, inlined.

    It must not allocate arrays: reference counting is off, which is most of the engine's speed.
    """
    options: dict[str, Any] = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
    return cast(F, register_jitable(**options)(function))


def share_all_in(module: ModuleType, but: Collection[Any] = ()) -> None:
    """`shared`, for the functions of a module that knows nothing of the compiler."""
    for function in vars(module).values():
        if getattr(function, "__module__", None) == module.__name__ and function not in but:
            shared(function)


def compiled(*, allocates: bool = True, is_large: bool = False) -> Callable[[F], F]:
    """Compile a function on first use, and cache it on disk until it or a callee is edited.

    A compiled class that calls it has it compiled again, into its own code, unless it `is_large`.
    """

    def decorate(function: F) -> F:
        options: dict[str, Any] = {"_nrt": allocates, "nogil": True, "error_model": "numpy"}
        result: Any = numba.njit(**options)(function)
        if not IS_TURNED_OFF:
            result._cache = CodeCache(partial(digest_of, function, options, shared))
            result.is_called_as_it_is = is_large
        return cast(F, result)

    return decorate
