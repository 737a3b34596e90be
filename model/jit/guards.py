"""Checks that are added to a user's code, where Numba would carry on and Python would not.

Each raises an error. Whether Python would have raised one too is for the caller to find out.
"""

import math
import operator
from collections.abc import Iterator
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks

from .numba_types import WORD, intrinsic

_PARTIAL = {
    *(math.sqrt, math.exp, math.expm1, math.pow, math.gamma, math.lgamma, math.sinh, math.cosh),
    *(math.log, math.log2, math.log10, math.log1p, math.acos, math.asin, math.acosh, math.atanh),
}
_ROUNDING = {int, round, math.floor, math.ceil, math.trunc}


def _guard(error: type[Exception], message: str, fails: Any) -> Any:
    """A function for compiled code. `fails` generates the condition under which it raises."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        with cgutils.if_unlikely(builder, fails(builder, *args)):
            context.call_conv.return_user_exc(builder, error, (message,))

    @intrinsic
    def guard(_: Any, first: Any, second: Any) -> Any:
        return types.none(types.unliteral(first), types.unliteral(second)), generate

    return guard


def _overflow(operation: str) -> Any:
    def fails(builder: Any, a: Any, b: Any) -> Any:
        if operation == "shl":
            lost = builder.icmp_signed("!=", builder.ashr(builder.shl(a, b), b), a)
            return builder.select(builder.icmp_unsigned(">", b, WORD(63)), cgutils.true_bit, lost)
        return builder.extract_value(getattr(builder, f"{operation}_with_overflow")(a, b), 1)

    return _guard(OverflowError, "a whole number needs more than 64 bits", fails)


def _not_below(limit: float) -> Any:
    def fails(builder: Any, number: Any, _: Any) -> Any:
        high, low = (llvm.Constant(number.type, end) for end in (limit, -limit))
        outside = builder.fcmp_unordered(">=", number, high)
        return builder.or_(outside, builder.fcmp_unordered("<=", number, low))

    return fails


_OVERFLOWS = {
    operator.add: _overflow("sadd"),
    operator.sub: _overflow("ssub"),
    operator.mul: _overflow("smul"),
    operator.lshift: _overflow("shl"),
}
_IS_FINITE = _guard(ValueError, "math domain or range error", _not_below(math.inf))
_CAN_BE_WHOLE = _guard(ValueError, "a float does not fit in a whole number", _not_below(2.0**63))
_IS_SET = _guard(
    UnboundLocalError, "a variable is read before it is set", lambda builder, a, _: builder.not_(a)
)


def guard_variables(blocks: dict[int, Any]) -> None:
    """Give a flag to each variable that may be read before it is set. Numba would read 0."""
    reads = list(_doubtful_reads(blocks))
    first = blocks[min(blocks)]
    flags = {name: first.scope.redefine("$is_set", first.loc) for _, name in reads}
    for block in blocks.values():
        body = []
        if block is first:
            body += [ir.Assign(ir.Const(False, first.loc), f, first.loc) for f in flags.values()]
        for statement in block.body:
            for name in (name for reader, name in reads if reader is statement):
                body += _call(block, _IS_SET, flags[name], flags[name], statement.loc)
            body.append(statement)
            if isinstance(statement, ir.Assign) and (flag := flags.get(statement.target.name)):
                body.append(ir.Assign(ir.Const(True, statement.loc), flag, statement.loc))
        block.body = body


def _doubtful_reads(blocks: dict[int, Any]) -> Iterator[tuple[Any, str]]:
    """Each statement, with a variable that it reads and that some path to it leaves unset."""
    sets = {n: {s.target.name for s in b.find_insts(ir.Assign)} for n, b in blocks.items()}
    graph, variables = compute_cfg_from_blocks(blocks), set().union(*sets.values())
    unset: dict[int, set[str]] = {label: set() for label in blocks}  # as each block starts
    unset[min(blocks)] = {name for name in variables if "$" not in name}
    waiting = [min(blocks)]
    while waiting:
        label = waiting.pop()
        for later, _ in graph.successors(label):
            if new := unset[label] - sets[label] - unset[later]:
                unset[later] |= new
                waiting.append(later)
    for label, block in blocks.items():
        for statement in block.body:
            names = [variable.name for variable in statement.list_vars()]
            target = statement.target.name if isinstance(statement, ir.Assign) else None
            if target:
                names.remove(target)
            yield from ((statement, name) for name in sorted(unset[label].intersection(names)))
            unset[label].discard(target or "")


def guard_arithmetic(state: Any) -> None:
    """Stop at a whole number that wraps round, and at what `math` has no answer for."""
    kinds = state.typemap
    for block in state.func_ir.blocks.values():
        body = []
        for statement in block.body:
            body.append(statement)
            if isinstance(statement, ir.Assign) and (found := _guard_for(statement, kinds)):
                guard, first, second = found
                function, call = _call(block, guard, first, second, statement.loc)
                kinds[function.target.name] = kind = state.typingctx.resolve_value_type(guard)
                kinds[call.target.name] = types.none
                arguments = [kinds[first.name], kinds[second.name]]
                state.calltypes[call.value] = kind.get_call_type(state.typingctx, arguments, {})
                place = len(body) - (guard is not _IS_FINITE)
                body[place:place] = function, call
        block.body = body


def _guard_for(statement: Any, kinds: dict[str, Any]) -> tuple[Any, Any, Any] | None:
    value, op = statement.value, getattr(statement.value, "op", None)
    if op in ("binop", "inplace_binop"):
        guard = _OVERFLOWS.get(value.fn if op == "binop" else value.immutable_fn)
        operands = {types.unliteral(kinds[side.name]) for side in (value.lhs, value.rhs)}
        return (guard, value.lhs, value.rhs) if guard and operands == {types.int64} else None
    if op == "call" and value.args:
        function = getattr(kinds[value.func.name], "typing_key", None)
        result, given = statement.target, value.args[0]
        if function in _PARTIAL and isinstance(kinds[result.name], types.Float):
            return _IS_FINITE, result, result
        is_cut = isinstance(kinds[result.name], types.Integer)
        if function in _ROUNDING and is_cut and isinstance(kinds[given.name], types.Float):
            return _CAN_BE_WHOLE, given, given
    return None


def _call(block: Any, function: Any, first: Any, second: Any, loc: Any) -> list[Any]:
    name, result = (block.scope.redefine("$guard", loc) for _ in range(2))
    return [
        ir.Assign(ir.Global("guard", function, loc), name, loc),
        ir.Assign(ir.Expr.call(name, [first, second], (), loc), result, loc),
    ]
