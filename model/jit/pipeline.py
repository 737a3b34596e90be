"""Numba's compiler, with our own passes added."""

import operator
from collections.abc import Callable
from types import ModuleType
from typing import Any

from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes, IRProcessing
from numba.extending import register_jitable

from .errors import marked_fault
from .guard_passes import guard_operations, guard_variables
from .hooks import RETURNING_FLOATS
from .refusals import TooNarrow, check_function, check_statement
from .sequences import listable, of_one_type
from .substitutes import SUBSTITUTES, power


def _as_pass(change: Callable[[Any], None]) -> type:
    """One of Numba's passes, from a function that is given the state of its compiler."""

    @register_pass(mutates_CFG=False, analysis_only=False)
    class Pass(FunctionPass):
        _name = f"pursuit{change.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> Any:
            change(state)
            state.func_ir._definitions = build_definitions(state.func_ir.blocks)
            return True

    return Pass


@_as_pass
def _refuse_what_differs(state: Any) -> None:
    for block in state.func_ir.blocks.values():
        for statement in block.body:
            check_statement(statement, state.typemap)


@_as_pass
def _use_pythons_meaning(state: Any) -> None:
    """Put the functions of `library` in the place of Numba's, in this code alone."""
    for block in state.func_ir.blocks.values():
        body: list[Any] = []
        for statement in block.body:
            value: Any = statement.value if isinstance(statement, ir.Assign) else None
            op = getattr(value, "op", None)
            if op in ("binop", "inplace_binop") and value.fn in (operator.pow, operator.ipow):
                ours = power if op == "binop" else SUBSTITUTES[operator.ipow, 2]
                name = _assign(body, block, ir.Global("power", ours, value.loc))
                statement.value = ir.Expr.call(name, [value.lhs, value.rhs], (), value.loc)
            elif op == "getattr" and value.attr == "tolist":
                value.value = _applied(body, block, listable, value.value)
            elif op == "call" and not (value.kws or value.vararg):
                called = _global_in(state.func_ir, value.func)
                if ours := callable(called) and SUBSTITUTES.get((called, len(value.args))):
                    source: Any = get_definition(state.func_ir, value.func)
                    if isinstance(source, ir.Global) and value.func.is_temp:
                        source.value = ours  # as Numba may not even know the original
                    value.func = _assign(body, block, ir.Global(called.__name__, ours, value.loc))
            body.append(statement)
        block.body = body


def _global_in(func_ir: Any, variable: Any) -> Any:
    """What a variable stands for, if it is a global or a module's member."""
    found: Any = guard(get_definition, func_ir, variable)
    if getattr(found, "op", None) == "getattr":
        module = _global_in(func_ir, found.value)
        return getattr(module, found.attr, None) if isinstance(module, ModuleType) else None
    return found.value if isinstance(found, ir.Global | ir.FreeVar) else None


def _assign(body: list[Any], block: Any, value: Any) -> Any:
    body.append(ir.Assign(value, block.scope.redefine("$added", value.loc), value.loc))
    return body[-1].target


def _applied(body: list[Any], block: Any, function: Any, argument: Any) -> Any:
    name = _assign(body, block, ir.Global(function.__name__, function, argument.loc))
    return _assign(body, block, ir.Expr.call(name, [argument], (), argument.loc))


@register_jitable
def _listed(numbers: Any) -> list[float]:
    return [number * 1.0 for number in of_one_type(numbers)]


@_as_pass
def _return_lists(state: Any) -> None:
    """Turn every `return x` into `return _listed(x)`."""
    for block in state.func_ir.blocks.values():
        if isinstance(end := block.terminator, ir.Return):
            block.body.pop()
            result = _applied(block.body, block, _listed, end.value)
            block.body.append(ir.Return(result, end.loc))


@_as_pass
def _guard_variables(state: Any) -> None:
    guard_variables(state.func_ir.blocks)


_guard_operations = _as_pass(guard_operations)


class _Unoptimised(JITCodeLibrary):
    """Code that is optimised only once it is inlined, when the lengths of its loops are known."""

    def _optimize_final_module(self) -> None:
        pass


class Compiler(CompilerBase):
    """For our own code, which the tests hold to Python's results."""

    is_guarded = returns_lists = False

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        if self.is_guarded:
            passes.add_pass_after(_guard_operations, NopythonTypeInference)
            passes.add_pass_after(_guard_variables, InlineClosureLikes)
        passes.add_pass_after(_refuse_what_differs, NopythonTypeInference)
        passes.add_pass_after(_use_pythons_meaning, InlineClosureLikes)
        if self.returns_lists:
            passes.add_pass_after(_return_lists, IRProcessing)
        passes.finalize()
        return [passes]

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), func.__qualname__)
        try:
            check_function(func)
            return super().compile_extra(func)
        except TooNarrow:
            raise
        except Exception as error:  # some code makes Numba fail with errors that are not its own
            mixed = func.__name__ in RETURNING_FLOATS and "unify return type" in str(error)
            if not mixed or self.returns_lists:
                raise TypingError(marked_fault(error, func)) from None
        state = self.state
        contexts = state.typingctx, state.targetctx, state.library
        again = type(self)(*contexts, state.args, state.return_type, state.flags, state.locals)
        again.returns_lists = True
        return again.compile_extra(func)


class GuardedCompiler(Compiler):
    """For a user's code, which gets the checks of `guards` as well."""

    is_guarded = True
