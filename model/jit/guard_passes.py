"""Find the places in a user's code that need a check from `guards`, and put it there."""

import math
import operator
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks

from . import guards

_PARTIAL = {
    *(math.sqrt, math.exp, math.expm1, math.pow, math.gamma, math.lgamma, math.sinh, math.cosh),
    *(math.log, math.log2, math.log10, math.log1p, math.acos, math.asin, math.acosh, math.atanh),
}
_ROUNDING = {int, round, math.floor, math.ceil, math.trunc}
_RING = (operator.add, operator.sub, operator.mul, operator.xor, operator.or_)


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
                body += _call(block, guards.is_set, flags[name], flags[name], statement.loc)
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


class _Check(NamedTuple):
    guard: Any
    first: Any
    second: Any
    comes_after: bool = False


def guard_operations(state: Any) -> None:
    """Add the checks on arithmetic and on arrays, once the types of the variables are known."""
    code, kinds = _TypedCode(state), state.typemap
    for block in state.func_ir.blocks.values():
        body = []
        for statement in block.body:
            body.append(statement)
            if check := code.check_for(statement):
                function, call = _call(block, check.guard, check.first, check.second, statement.loc)
                kind = kinds[function.target.name] = state.typingctx.resolve_value_type(check.guard)
                kinds[call.target.name] = types.none
                arguments = code.kind(check.first), code.kind(check.second)
                state.calltypes[call.value] = kind.get_call_type(state.typingctx, arguments, {})
                place = len(body) - (not check.comes_after)
                body[place:place] = function, call
        block.body = body


class _TypedCode:
    def __init__(self, state: Any) -> None:
        self._kinds, self._sources, self._uses = state.typemap, {}, defaultdict(list)
        for statement in (each for block in state.func_ir.blocks.values() for each in block.body):
            target = statement.target if isinstance(statement, ir.Assign) else None
            if target:
                self._sources[target.name] = statement.value
            for variable in statement.list_vars():
                self._uses[variable.name] += [] if variable is target else [statement]

    def kind(self, variable: Any) -> Any:
        return types.unliteral(self._kinds[variable.name])

    def check_for(self, statement: Any) -> _Check | None:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            index = statement.index if isinstance(statement, ir.SetItem) else None
            return self._of_index(statement.target, index) or self._of_store(statement)
        value = statement.value if isinstance(statement, ir.Assign) else None
        if not isinstance(value, ir.Expr):
            return None
        if value.op in ("binop", "inplace_binop"):
            return self._of_operator(statement.target, value)
        if value.op == "getitem":
            return self._of_index(value.value, value.index)
        return self._of_call(statement.target, value) if value.op == "call" else None

    def _of_index(self, array: Any, index: Any) -> _Check | None:
        is_mask = index and _is_array(self.kind(index)) and self.kind(index).dtype == types.boolean
        if is_mask and _is_array(self.kind(array)):
            return _Check(guards.is_a_mask_for, array, index)
        return None

    def _of_store(self, statement: Any) -> _Check | None:
        array, given = self.kind(statement.target), self.kind(statement.value)
        if _is_array(array) and _is_narrow(array.dtype) and given == types.int64:
            return _Check(guards.fits_in, statement.value, statement.target)
        return None

    def _of_operator(self, result: Any, operation: Any) -> _Check | None:
        function, sides = _operator_of(operation), (operation.lhs, operation.rhs)
        left, right = map(self.kind, sides)
        if operation.op == "inplace_binop" and _is_array(left) and _is_array(right):
            return _Check(guards.can_be_added_in, *sides)
        if function is operator.add and left == right == types.boolean:
            return _Check(guards.not_both, *sides) if any(map(self._is_numpys, sides)) else None
        if function not in guards.OVERFLOWS or not isinstance(self.kind(result), types.Integer):
            return None
        if left == right == types.int64:
            return None if self._is_masked(result) else _Check(guards.OVERFLOWS[function], *sides)
        narrow = [side for side in sides if _is_narrow(self.kind(side))]
        if narrow and not any(
            self.kind(side) == types.int64 and self._is_numpys(side) for side in sides
        ):
            return _Check(
                guards.fits, result, max(narrow, key=lambda s: self.kind(s).bitwidth), True
            )
        return None

    def _of_call(self, result: Any, call: Any) -> _Check | None:
        function, source = (
            getattr(self.kind(call.func), "typing_key", None),
            self._source(call.func),
        )
        method = source.attr if getattr(source, "op", None) == "getattr" else None
        given = [self.kind(argument) for argument in call.args]
        if function in _PARTIAL and isinstance(self.kind(result), types.Float):
            return _Check(guards.is_finite, result, result, True)
        is_cut = function in _ROUNDING and isinstance(self.kind(result), types.Integer)
        if is_cut and given and isinstance(given[0], types.Float):
            return _Check(guards.can_be_whole, call.args[0], call.args[0])
        if method == "integers" and len(given) == 2 and "endpoint" not in dict(call.kws):
            is_plain = all(isinstance(kind, types.Integer) for kind in given)
            return _Check(guards.is_a_range, *call.args) if is_plain else None
        if (function is np.argsort or method == "argsort") and "kind" not in dict(call.kws):
            numbers = call.args[0] if function is np.argsort else source.value
            is_row = _is_array(self.kind(numbers)) and self.kind(numbers).ndim == 1
            return _Check(guards.has_no_ties, numbers, result, True) if is_row else None
        return None

    def _source(self, variable: Any) -> Any:
        source = self._sources.get(variable.name)
        return self._source(source) if isinstance(source, ir.Var) else source

    def _is_numpys(self, variable: Any) -> bool:
        """Whether Python would surely have one of NumPy's numbers here: it came from an array."""
        source = self._source(variable)
        if not isinstance(source, ir.Expr):
            return False
        if source.op in ("getitem", "static_getitem"):
            return type(self.kind(source.value)) is types.Array
        return source.op == "binop" and any(map(self._is_numpys, (source.lhs, source.rhs)))

    def _is_masked(self, variable: Any) -> bool:
        """Whether only its low bits are ever used, as in a hash, so that wrapping does no harm."""

        def keeps_low_bits(use: Any) -> bool:
            value: Any = use.value if isinstance(use, ir.Assign) else None
            if isinstance(value, ir.Var):
                return self._is_masked(use.target)
            if getattr(value, "op", None) not in ("binop", "inplace_binop"):
                return False
            function, constant = _operator_of(value), self._constant(value.rhs)
            if function is operator.mod:
                return constant > 0 and constant & (constant - 1) == 0
            if function is operator.and_:
                return max(constant, self._constant(value.lhs)) > 0
            return function in _RING and self._is_masked(use.target)

        return all(map(keeps_low_bits, self._uses[variable.name]))

    def _constant(self, variable: Any) -> int:
        source = self._source(variable)
        is_known = isinstance(source, ir.Const | ir.Global | ir.FreeVar)
        return source.value if is_known and self.kind(variable) == types.int64 else 0


def _operator_of(operation: Any) -> Any:
    return operation.fn if operation.op == "binop" else operation.immutable_fn


def _is_array(kind: Any) -> bool:
    return isinstance(kind, types.Array)


def _is_narrow(kind: Any) -> bool:
    return isinstance(kind, types.Integer) and vars(kind)["bitwidth"] < 64


def _call(block: Any, function: Any, first: Any, second: Any, loc: Any) -> list[Any]:
    name, result = (block.scope.redefine("$guard", loc) for _ in range(2))
    return [
        ir.Assign(ir.Global("guard", function, loc), name, loc),
        ir.Assign(ir.Expr.call(name, [first, second], (), loc), result, loc),
    ]
