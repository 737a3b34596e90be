"""Refuse code that Numba would compile to something other than what Python does."""

import dis
import operator
import random
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.errors import TypingError
from numba.core.registry import cpu_target

from .numba_types import Items, ObjectType, Row, parts_of

_UNCHECKED = ("flat", "ctypes", "as_strided", "carray", "farray", "nditer", "take_along_axis")
_AS_FOR_LISTS = (operator.contains, operator.is_, operator.is_not)
_GLOBAL_GENERATORS = (random, np.random)
_NOT_AN_ARRAY = "`values` is a list. Use `np.array(values)` for arithmetic, or else `list(values)`."
_NOT_SEEDED = (
    "the seed does not repeat this. A strategy should return its probabilities, and let the model "
    "draw. A learner should draw from the `rng` that it is given."
)


class TooNarrow(Exception):
    """An attribute that now holds a whole number is given a wider kind of number."""

    def __init__(self, owner_type: ObjectType, name: str, wider: Any) -> None:
        self.attribute, self.wider = (owner_type.name, name), wider


def check_function(function: FunctionType) -> None:
    """Numba freezes the variables of a closure, so an assignment to one would be lost."""
    code = function.__code__
    if kept := _assigned_outside(code):
        fault = f"`{min(kept)}` is nonlocal, and cannot change in compiled code. Use an attribute."
        raise TypingError(fault, ir.Loc(code.co_filename, code.co_firstlineno))


def _assigned_outside(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_DEREF"}
    inner = (_assigned_outside(part) for part in code.co_consts if isinstance(part, CodeType))
    return names.union(*inner).intersection(code.co_freevars)


def check_statement(statement: Any, kinds: dict[str, Any]) -> None:
    """Look at one statement of Numba's, once the types of the variables are known."""
    fault = None
    if isinstance(statement, ir.Assign):
        fault = _in_value(kinds[statement.target.name]) or _in_operation(statement.value, kinds)
    elif isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
        owner, given = kinds[statement.target.name], kinds[statement.value.name]
        if isinstance(statement, ir.SetAttr) and isinstance(owner, ObjectType):
            fault = _in_assignment(owner, statement.attr, given)
        elif isinstance(owner, types.List) and _is_wider(given, owner.dtype):
            fault = "the list would round this number. Make it of floats, as in `[0.0] * 4`."
    if fault:
        raise TypingError(fault, statement.loc)


def _in_value(kind: Any) -> str | None:
    if isinstance(kind, types.Set):
        return "a set has another order in compiled code. Use a list or a tuple."
    if isinstance(kind, types.RecursiveCall):
        return "compiled code cannot stop endless recursion, so it has none. Use a loop."
    source = getattr(getattr(kind, "typing_key", None), "__self__", None)
    if getattr(kind, "pymod", None) in _GLOBAL_GENERATORS or isinstance(
        source, random.Random | np.random.RandomState
    ):
        return _NOT_SEEDED
    return None


def _in_operation(operation: Any, kinds: dict[str, Any]) -> str | None:
    op = getattr(operation, "op", None)
    if op not in ("getattr", "binop", "inplace_binop", "unary"):
        return None
    operands = [kinds[variable.name] for variable in operation.list_vars()]
    is_identity = op == "binop" and operation.fn in (operator.is_, operator.is_not)
    if is_identity and all(isinstance(kind, ObjectType | Items | types.Array) for kind in operands):
        return "`is` cannot compare objects or arrays in compiled code. Give each a number."
    rows = [isinstance(kind, Row) for kind in operands if isinstance(kind, types.Array)]
    if op != "getattr":  # with a true array on one side, NumPy makes an array of the list too
        return _NOT_AN_ARRAY if rows and all(rows) and operation.fn not in _AS_FOR_LISTS else None
    if any(rows) and operation.attr not in ("index", "count", "copy"):
        return _NOT_AN_ARRAY
    if operation.attr == "argpartition":
        return "`argpartition` gives another order in compiled code. Use `argsort`."
    if operation.attr in _UNCHECKED and not isinstance(operands[0], ObjectType):
        return f"`{operation.attr}` does not check its indices."
    return None


def _in_assignment(owner: ObjectType, name: str, given: Any) -> str | None:
    if name not in owner.fields or not owner.fields[name].assigned:
        return f"{owner.title}.{name} cannot be assigned."
    held = owner.fields[name].type
    if any(isinstance(part, Row) for part in (given, *parts_of(given))):
        return "`values` lasts for this call alone. Keep `np.array(values)`."
    if getattr(held, "bitwidth", 64) < 64 and given != held:
        return f"{owner.title}.{name} is {held}, and cannot become {given}. Use int or float."
    if _is_wider(given, held):
        raise TooNarrow(owner, name, float if _width(given) == 2 else int)
    typing: Any = cpu_target.typing_context
    if typing.can_convert(given, held) is None:
        return f"{owner.title}.{name} is {held}, and cannot become {given}."
    return None


def _is_wider(given: Any, held: Any) -> bool:
    if parts_of(given) and parts_of(held):
        return any(map(_is_wider, parts_of(given), parts_of(held)))
    return _width(given) > _width(held)


def _width(kind: Any) -> int:
    if isinstance(kind, types.BaseTuple):
        return max(map(_width, parts_of(kind)), default=0)
    return isinstance(kind, types.Integer) + 2 * isinstance(kind, types.Float)
