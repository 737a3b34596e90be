"""Cut an error of Numba's, which can run to hundreds of lines, down to a place and a cause."""

import linecache
import re
from types import FunctionType

_MARKED = re.compile("\x02(.*?)\x03", re.DOTALL)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PLAINER = {
    r"Untyped global name '(\w+)'": "`{0}` is not something that compiled code can use.",
    r"NameError: name '(\w+)' is not defined": "`{0}` is not defined.",
    r"function setitem>\) found for signature:\s+>>> setitem\((?:sequence|UniTuple|Tuple)": (
        "a list or a tuple that lasts cannot be changed in compiled code. Use a NumPy array."
    ),
    r"setitem\(readonly|Cannot modify readonly array": (
        "it writes to an array that is read-only, as the board's and global ones are."
    ),
    r"found for signature:\s+>>> ([\w<>]*)(\(.*)": (
        "Numba cannot do `{0}` with arguments of the types {1}."
    ),
    r"Cannot unify (.*) and (.*) for '(\w+)": "`{2}` is {0} in one place, and {1} in another.",
    r"unify return type from the following types: (.*)": (
        "it returns values of different types: {0}."
    ),
    r"Unknown attribute '(\w+)' of type (.*)": "Numba has no `{0}` for {1}.",
    r"variable '\$.*unknown operation": "Numba cannot follow it. Try it without `:=`.",
    r"yield in a closure": "Numba has no generator expressions. Put square brackets round it.",
}


class CannotCompile(Exception):
    """The message says which code, and why."""


def marked_fault(error: Exception, function: FunctionType) -> str:
    """The innermost fault, between marks by which it is found again in the errors of callers."""
    text = _COLOUR.sub("", str(error))
    if inner := _MARKED.search(text):
        return inner[0]
    file = function.__code__.co_filename
    lines = re.findall(rf'File "[^"]*{re.escape(file.rpartition("/")[2])}", line (\d+)', text)
    line = int(lines[-1]) if lines else function.__code__.co_firstlineno
    source = linecache.getline(file, line).strip()
    quoted = f", `{source}`" if source else ""
    return f"\x02{file}, line {line}{quoted}: {_cause(text)}\x03"


def fault_in(error: Exception) -> str:
    found = _MARKED.search(str(error))
    return found[1] if found else _cause(_COLOUR.sub("", str(error)))


def _cause(text: str) -> str:
    for pattern, plainer in _PLAINER.items():
        if found := re.search(pattern, text):
            text = plainer.format(*found.groups())
            break
    lines = (line.strip() for line in text.splitlines())
    cause = next((line for line in lines if line and not line.startswith("Failed in")), text)
    return re.sub(r"_[0-9a-f]{16}\b", "", cause)[:300]
