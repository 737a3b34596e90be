"""Look into code: whose it is, and what it takes from outside itself.

It reads code objects and not files, so it also serves a class from a notebook.
"""

import dis
import sys
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

OUR_PACKAGE = __name__.partition(".")[0]
_NUMERICAL = {
    *("jax", "keras", "llvmlite", "mesa", "numba", "numpy", "pandas", "pydantic", "scipy"),
    *("sklearn", "tensorflow", "torch"),
}
_LIBRARIES = {*sys.stdlib_module_names, *_NUMERICAL} - {"__main__"}


def package_of(code: Any) -> str:
    """The top-level package of a module, a class or a function."""
    name = code.__name__ if isinstance(code, ModuleType) else code.__module__
    return (name or "builtins").partition(".")[0]


def is_library(code: Any) -> bool:
    """Whether a module, a class or a function belongs to Python or to a numerical library."""
    return package_of(code) in _LIBRARIES


def is_ours(code: Any) -> bool:
    """Whether a module, a class or a function belongs to this package."""
    return package_of(code) == OUR_PACKAGE


@lru_cache(maxsize=8192)
def names_in(code: CodeType, *instructions: str) -> frozenset[str]:
    """The globals and attributes that code names, in its comprehensions and inner functions too.

    With `instructions`, such as "STORE_ATTR", only the names that those use.
    """
    own = code.co_names
    if instructions:
        own = [step.argval for step in dis.get_instructions(code) if step.opname in instructions]
    inner = (names_in(part, *instructions) for part in code.co_consts if isinstance(part, CodeType))
    return frozenset(own).union(*inner)


def surroundings(function: FunctionType, names: frozenset[str] | None = None) -> dict[str, Any]:
    """The globals that a function reads, or else those among `names`, and its closure."""
    code, found = function.__code__, function.__globals__
    names = names_in(code, "LOAD_GLOBAL", "LOAD_NAME") if names is None else names
    outer = {name: found[name] for name in sorted(names) if name in found}
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    return outer | {name: cell.cell_contents for name, cell in cells if _is_filled(cell)}


def _is_filled(cell: CellType) -> bool:
    return cell != CellType()
