"""Numba's compiler, with our own passes added."""

import operator
from typing import Any

from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.ir_utils import build_definitions
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import IRProcessing
from numba.extending import register_jitable

from .checks import TooNarrow, check_statement
from .faults import marked_fault
from .library import power
from .sequences import of_one_type


@register_pass(mutates_CFG=False, analysis_only=True)
class _Refuse(FunctionPass):
    _name = "refuse_what_differs_from_python"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> Any:
        for block in state.func_ir.blocks.values():
            for statement in block.body:
                check_statement(statement, state.typemap)
        return False


@register_pass(mutates_CFG=False, analysis_only=False)
class _PythonsPowers(FunctionPass):
    """Make every `**` a call of `power`."""

    _name = "use_pythons_powers"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> Any:
        for block in state.func_ir.blocks.values():
            for operation in block.find_exprs("binop"):
                operation.fn = power if operation.fn is operator.pow else operation.fn
        return False


@register_jitable
def _listed(numbers: Any) -> list[float]:
    return [float(number) for number in of_one_type(numbers)]


@register_pass(mutates_CFG=False, analysis_only=False)
class _ReturnLists(FunctionPass):
    """Turn every `return x` into `return _listed(x)`."""

    _name = "return_lists"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> Any:
        for block in state.func_ir.blocks.values():
            if isinstance(end := block.terminator, ir.Return):
                function, result = (block.scope.redefine("$listed", end.loc) for _ in range(2))
                block.body[-1:] = [
                    ir.Assign(ir.Global("_listed", _listed, end.loc), function, end.loc),
                    ir.Assign(ir.Expr.call(function, [end.value], (), end.loc), result, end.loc),
                    ir.Return(result, end.loc),
                ]
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


class _Unoptimised(JITCodeLibrary):
    """Code that is optimised only once it is inlined, when the lengths of its loops are known."""

    def _optimize_final_module(self) -> None:
        pass


class CheckedCompiler(CompilerBase):
    returns_lists = False

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Refuse, NopythonTypeInference)
        passes.add_pass_after(_PythonsPowers, IRProcessing)
        if self.returns_lists:
            passes.add_pass_after(_ReturnLists, IRProcessing)
        passes.finalize()
        return [passes]

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), func.__qualname__)
        try:
            return super().compile_extra(func)
        except TooNarrow:
            raise
        except Exception as error:  # some code makes Numba fail with errors that are not its own
            # A strategy may give its chances as a list in one place, and as a tuple in another.
            mixed = func.__name__ == "probabilities" and "unify return type" in str(error)
            if not mixed or self.returns_lists:
                raise TypingError(marked_fault(error, func)) from None
        state = self.state
        contexts = state.typingctx, state.targetctx, state.library
        again = CheckedCompiler(*contexts, state.args, state.return_type, state.flags, state.locals)
        again.returns_lists = True
        return again.compile_extra(func)
