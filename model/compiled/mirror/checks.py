"""Numba's compiler, with checks for code that it would compile to something else than Python's."""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import NumbaError, TypingError, UnsupportedBytecodeError
from numba.core.ir_utils import build_definitions
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import IRProcessing
from numba.extending import register_jitable

from .faults import marked_fault
from .sequences import of_one_type
from .words import Mirror, parts_of

_UNCHECKED = ("flat", "ctypes", "as_strided", "carray", "farray", "nditer")


class TooNarrow(Exception):
    """An attribute that now holds a whole number is given a wider kind of number."""

    def __init__(self, mirror: Mirror, name: str, wider: Any) -> None:
        self.attribute, self.wider = (mirror.title, name), wider


def _width(kind: Any) -> int:
    if isinstance(kind, types.BaseTuple):
        return max(map(_width, parts_of(kind)), default=0)
    return isinstance(kind, types.Integer) + 2 * isinstance(kind, types.Float)


@register_pass(mutates_CFG=False, analysis_only=True)
class _Refuse(FunctionPass):
    _name = "refuse_what_differs_from_python"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> Any:
        for block in state.func_ir.blocks.values():
            for read in block.find_exprs("getattr"):
                if read.attr in _UNCHECKED and not isinstance(
                    state.typemap[read.value.name], Mirror
                ):
                    raise TypingError(f"`{read.attr}` does not check its indices.", read.loc)
            for write in block.find_insts(ir.SetAttr):
                owner, given = state.typemap[write.target.name], state.typemap[write.value.name]
                if isinstance(owner, Mirror):
                    _check_assignment(owner, write, given)
        return False


def _check_assignment(owner: Mirror, write: Any, given: Any) -> None:
    if write.attr not in owner.fields or not owner.fields[write.attr].assigned:
        raise TypingError(f"{owner.title}.{write.attr} cannot be assigned.", write.loc)
    held = owner.fields[write.attr].type
    if _width(given) > _width(held):
        raise TooNarrow(owner, write.attr, float if _width(given) == 2 else int)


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
        if self.returns_lists:
            passes.add_pass_after(_ReturnLists, IRProcessing)
        passes.finalize()
        return [passes]

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), func.__qualname__)
        try:
            return super().compile_extra(func)
        except (NumbaError, UnsupportedBytecodeError, NotImplementedError) as error:
            # A strategy may give its chances as a list in one place, and as a tuple in another.
            mixed = func.__name__ == "probabilities" and "unify return type" in str(error)
            if not mixed or self.returns_lists:
                raise TypingError(marked_fault(error, func)) from None
        state = self.state
        contexts = state.typingctx, state.targetctx, state.library
        again = CheckedCompiler(*contexts, state.args, state.return_type, state.flags, state.locals)
        again.returns_lists = True
        return again.compile_extra(func)
