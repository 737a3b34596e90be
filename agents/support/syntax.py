"""Find the syntax tree of a function, which is the same under every Python and every layout."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_NO_PART_OF_THE_MEANING = ("annotation", "returns", "type_comment", "type_params", "kind")


def syntax_of(code: CodeType) -> str | None:
    """A function's tree as text. It is None unless some source still compiles to this very code."""
    return _syntax_of(code, code.co_filename)


@lru_cache(maxsize=4096)
def _syntax_of(code: CodeType, file: str) -> str | None:
    linecache.checkcache(file)  # which also has a notebook's cells
    functions, codes = _compiled("".join(linecache.getlines(file)))
    if code not in codes:
        return None
    found = [node for node in functions if _heading(node) == (code.co_name, code.co_firstlineno)]
    if len(found) > 1:
        found = [node for node in found if _encloses(node, code)][-1:] or found
    return " ".join(map(_written, found)) or None


@lru_cache(maxsize=16)
def _compiled(source: str) -> tuple[list[Function], set[CodeType]]:
    """A source's functions, outer ones first, and all the code that it can give."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they were given when it was first run
            tree = ast.parse(source)
            # A notebook compiles each statement by itself, which gives other code than a module.
            units = [tree, *(ast.Module([statement], []) for statement in tree.body)]
            modules = [compile(unit, "", "exec", dont_inherit=True) for unit in units]
    except (SyntaxError, ValueError):
        return [], set()
    functions = [node for node in ast.walk(tree) if isinstance(node, Function)]
    return functions, {code for module in modules for code in codes_within(module)}


def codes_within(code: CodeType) -> Iterator[CodeType]:
    """The functions, lambdas and comprehensions inside some code, however deep."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from codes_within(inner)


def _heading(node: Function) -> tuple[str, int]:
    if isinstance(node, ast.Lambda):
        return "<lambda>", node.lineno
    return node.name, min(part.lineno for part in (node, *node.decorator_list))


def _encloses(node: Function, code: CodeType) -> bool:
    """Of several lambdas on one line, whether this one's body has any of the code's operations."""
    if not isinstance(body := node.body, ast.expr):
        return False
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    places = ((line or 0, column or 0) for line, _, column, last in code.co_positions() if last)
    return any(start <= place < end for place in places)


def _written(node: object) -> str:
    """Unlike `ast.dump`, it leaves out what differs between Pythons, and the documentation."""
    if isinstance(node, list):
        return f"[{','.join(_written(item) for item in node if not _is_idle(item))}]"
    if not isinstance(node, ast.AST):
        return repr(node)
    is_f_string = isinstance(node, ast.JoinedStr)  # in which some Pythons put empty pieces
    fields = (
        [part for part in value if getattr(part, "value", None) != ""] if is_f_string else value
        for name, value in ast.iter_fields(node)
        if name not in _NO_PART_OF_THE_MEANING
    )
    return f"{type(node).__name__}({','.join(map(_written, fields))})"


def _is_idle(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
