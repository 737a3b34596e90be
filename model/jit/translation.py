"""Prepare a plain function for Numba, with the helpers and the globals that it names.

It works on code objects and never on source files, so the code that is compiled is the code that
Python would run, and a class from a notebook needs no file.
"""

import dis
import inspect
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher

from ...agents.support.digest import digest_of
from ...agents.support.inspection import is_library, is_ours, names_in, surroundings
from .hooks import REPLACEMENTS, is_trusted
from .numba_types import NATIVE
from .pipeline import Compiler, GuardedCompiler

_njit: Any = numba.njit
_translated: dict[str, Any] = {}


def plain_function(thing: Any) -> FunctionType | None:
    """The function that compiled code will run for `thing`, if it is one to translate."""
    if isinstance(thing, Dispatcher):
        thing = None if getattr(thing, "is_called_as_it_is", False) else thing.py_func
    if (
        isinstance(thing, FunctionType)
        and not is_library(thing)
        and thing not in NATIVE | REPLACEMENTS
    ):
        return thing
    return None


def translate(function: FunctionType, cls: type | None = None) -> Any:
    """A function that compiled code can call. `cls` is the class of a method's object."""
    cls = cls if "__class__" in function.__code__.co_freevars else None
    code, parents = _without_super(function, cls) if cls else (function.__code__, {})
    parents = {name: translate(parent, cls) for name, parent in parents.items()}
    # The class counts through the methods that `super()` leads to, and not as a whole.
    outer = {name: value for name, value in surroundings(function).items() if name != "__class__"}
    inherited = [parent.py_func.__qualname__ for parent in parents.values()]
    whole = _with_closure(function, outer) if cls else function
    digest = digest_of(whole, inherited, is_trusted(function), is_ours(function))
    key = f"{function.__module__}.{function.__qualname__}_{digest}"
    if key in _translated:
        return _translated[key]
    names = names_in(code)
    cells = tuple(CellType() for _ in code.co_freevars)
    # Numba imports a function's module as it reads its cache, and a user's may not be there.
    scope = {"__name__": __name__, "__builtins__": function.__globals__["__builtins__"]}
    code, defaults = _without_star(code, function)
    copy = FunctionType(code, scope, function.__name__, defaults, cells)
    copy.__qualname__ = f"{function.__qualname__}_{digest}"  # it names the machine code
    checked = not is_trusted(function)
    _translated[key] = _njit(
        copy,
        pipeline_class=Compiler if is_ours(function) else GuardedCompiler,
        boundscheck=checked,
        error_model="python" if checked else "numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )
    # Only now, so that a function that calls itself finds itself.
    scope |= {name: _constant(value, names) for name, value in outer.items()}
    scope |= parents
    for name, cell in zip(code.co_freevars, cells, strict=True):
        cell.cell_contents = scope.get(name)
    return _translated[key]


def _with_closure(function: FunctionType, values: dict[str, Any]) -> FunctionType:
    """A copy of a function, in whose closure any variable that `values` lacks is None."""
    cells = tuple(CellType(values.get(name)) for name in function.__code__.co_freevars)
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, cells)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _constant(value: Any, names: frozenset[str]) -> Any:
    """A global in a form that Numba can freeze. Of a module or a class, only `names` are kept."""
    if function := plain_function(value):
        return translate(function)
    if isinstance(value, FunctionType):
        return REPLACEMENTS.get(value, value)
    if type(value) in (list, tuple):
        return tuple(_constant(item, names) for item in value)
    if isinstance(value, np.ndarray):
        return value.copy()
    if not is_namespace(value):
        return value
    module = ModuleType(value.__name__)
    for name in names:
        if (member := inspect.getattr_static(value, name, None)) is not None:
            setattr(module, name, _constant(getattr(member, "__func__", member), names - {name}))
    return module


def is_namespace(value: Any) -> bool:
    """Whether this is a module or a class that Numba would not know how to look into."""
    if isinstance(value, type) and issubclass(value, tuple | BaseException):
        return False
    return isinstance(value, ModuleType | type) and not is_library(value)


def _without_star(code: CodeType, function: FunctionType) -> tuple[CodeType, tuple[Any, ...]]:
    """Make keyword-only parameters ordinary ones, which Numba can call. Also gives the defaults."""
    count, defaults = code.co_argcount + code.co_kwonlyargcount, function.__defaults__ or ()
    given = function.__kwdefaults__ or {}
    defaults += tuple(given.get(name) for name in code.co_varnames[code.co_argcount : count])
    return code.replace(co_argcount=count, co_kwonlyargcount=0), defaults


def _without_super(function: FunctionType, cls: type) -> tuple[CodeType, dict[str, Any]]:
    """Rewrite each `super().name(…)` as `parent(self, …)`, since Numba has no `super`.

    A method call starts with a function and its `self` on the stack. So the instructions from
    `super` to `.name` give way to two that load those, and the rest of the room is left idle.
    """
    code, parents = function.__code__, {}
    order = cls.__mro__
    later = order[order.index(surroundings(function)["__class__"]) + 1 :]
    raw, names = bytearray(code.co_code), [*code.co_names]
    load_self = "LOAD_DEREF" if code.co_varnames[0] in code.co_cellvars else "LOAD_FAST"
    instructions = list(dis.get_instructions(code))
    for index, first in enumerate(instructions):
        if (first.opname, first.argval) != ("LOAD_GLOBAL", "super"):
            continue
        second, _, last, after = instructions[index + 1 : index + 5]
        is_method = last.opname == "LOAD_METHOD" or (
            last.opname == "LOAD_SUPER_ATTR" and (last.arg or 0) & 3 == 1
        )
        owners = [vars(base) for base in later if last.argval in vars(base)]
        if is_method and owners and isinstance(owners[0][last.argval], FunctionType):
            names.append(f"super().{last.argval}")
            parents[names[-1]] = owners[0][last.argval]
            raw[first.offset + 1] = 2 * (len(names) - 1)
            idle = [dis.opmap["NOP"], 0] * ((after.offset - second.offset) // 2 - 1)
            raw[second.offset : after.offset] = [dis.opmap[load_self], 0, *idle]
    return code.replace(co_code=bytes(raw), co_names=tuple(names)), parents
