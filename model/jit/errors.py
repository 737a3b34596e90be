"""Cut an error of Numba's, which can run to hundreds of lines, down to a place and a cause."""

import linecache
import re
import traceback
from pathlib import Path
from types import FunctionType

from numba.core.errors import NumbaError

_MARKED = re.compile("\x02(.*?)\x03", re.DOTALL)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_QUOTED_CODE = re.compile(r'(File ".*", line \d+:\n)(?:.+\n|\n){0,4}? *\^$', re.MULTILINE)
_PREAMBLES = ("Failed in", "- Resolution failure")
_CALL = r"found for signature:\s+>>> "
_PLAINER = {
    r"LOAD_SUPER_ATTR|global name 'super'": "only `super().method(…)` works, with nothing in `()`.",
    r"Untyped global name '(\w+)'.*'dict'": "`{0}` is a dict. Use a tuple or a NumPy array.",
    _CALL + r"setitem\(list\(float64, [AC]\)": (
        "`values` cannot be changed in compiled code. Change a copy, `list(values)`."
    ),
    r"Unknown attribute '(\w+)' of type list\(float64, [AC]\)": (
        "`values` has no `{0}` in compiled code. Use a copy, `list(values)`."
    ),
    _CALL + r"\w+_integers\([^,]*,[^,]*\)\n": "give both ends, as in `rng.integers(0, 4)`.",
    _CALL + r"tuple\(": "a tuple must be written out, as `x, y`. A list will do for a state.",
    r"(?:min|max)\(.*key=|in a function that may escape": (
        "Numba has no `key=`. Make a list of the scores, and use `scores.index(max(scores))`."
    ),
    r"zip\(.*strict=": "Numba's `zip` has no `strict`. Leave it out.",
    _CALL + r"[gs]etitem\(.*array.*(?:list\(|sequence of)": (
        "a list cannot be an index. Put `np.array(…)` round it."
    ),
    r"Unknown attribute '_replace'": "Numba has no `_replace`. Pass the changed value by itself.",
    r"Unknown attribute '(append|extend|insert|pop|remove|clear)' of type sequence": (
        "a list that lasts cannot `{0}` in compiled code. Use a NumPy array and a count."
    ),
    r"Untyped global name '(\w+)'": "`{0}` is not something that compiled code can use.",
    r"NameError: name '(\w+)' is not defined": "`{0}` is not defined.",
    r"function setitem>\) found for signature:\s+>>> setitem\((?:sequence|UniTuple|Tuple)": (
        "a list or a tuple that lasts cannot be changed in compiled code. Use a NumPy array."
    ),
    r"setitem\(readonly|Cannot modify readonly array|no attribute 'args'.*[-+*/]=": (
        "it writes to what is read-only, as the board, globals and `values` are. Change a copy."
    ),
    _CALL + r"([\w<>]*)(\(.*)": ("Numba cannot do `{0}` with arguments of the types {1}."),
    r"Cannot unify (.*) and (.*) for '(\w+)": "`{2}` is {0} in one place, and {1} in another.",
    r"unify return type from the following types: (.*)": (
        "it returns values of different types: {0}."
    ),
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)": "Numba has no `{1}.{0}`.",
    r"Unknown attribute '(\w+)' of type (\w+)": "Numba has no `{0}` for {1}.",
    r"variable '\$.*unknown operation": "Numba cannot follow it. Try it without `:=`.",
    r"yield in a closure": (
        "Numba has no generator expressions. Write a list, as in `sum([… for …])`. "
        "A state may be a list too, without `tuple`."
    ),
}


class CannotCompile(Exception):
    """The message says which code, and why. `faults` has its lines, by whose code it is."""

    def __init__(self, message: str, faults: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.faults = faults or {}


def marked_fault(error: Exception, function: FunctionType) -> str:
    """The innermost fault, between marks by which it is found again in the errors of callers."""
    text = _COLOUR.sub("", str(error))
    if inner := _MARKED.search(text):
        return inner[0]
    file = function.__code__.co_filename
    line = _line_of(error, text, file) or function.__code__.co_firstlineno
    linecache.checkcache(file)
    source = linecache.getline(file, line).strip()
    quoted = f", `{source}`" if source else ""
    if not isinstance(error, NumbaError):
        text = f"Numba cannot follow it ({type(error).__name__}). {text} {source}"
    # Numba quotes the lines round the fault, and may take them from before the file's last edit.
    text = _QUOTED_CODE.sub(lambda found: found[1] + source, text)
    return f"\x02{file}, line {line}{quoted}: {_cause(text)}\x03"


def _line_of(error: Exception, text: str, file: str) -> int | None:
    """The line that the error names or, failing that, the one whose types Numba was finding."""
    named = re.findall(rf'{re.escape(Path(file).name)}(?:", line | \()(\d+)', text)
    frames = (frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__))
    typing = [local["constraint"].loc.line for local in frames if "constraint" in local]
    return next(map(int, [*reversed(named), *typing]), None)


def fault_in(error: Exception) -> str:
    found = _MARKED.search(str(error))
    return found[1] if found else _cause(_COLOUR.sub("", str(error)))


def _cause(text: str) -> str:
    for pattern, plainer in _PLAINER.items():
        if found := re.search(pattern, text):
            text = plainer.format(*found.groups())
            break
    lines = (line.strip() for line in text.splitlines())
    cause = next((line for line in lines if line and not line.startswith(_PREAMBLES)), text)
    return re.sub(r"_[0-9a-f]{16}\b", "", cause)[:300]
