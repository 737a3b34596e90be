"""Print to a terminal or a file whose encoding lacks our symbols, such as cp1252 on Windows."""

import codecs
import io
import sys

_SPELLINGS = {
    "α": "alpha",
    "γ": "gamma",
    "δ": "delta",
    "ε": "epsilon",
    "λ": "lambda",
    "−": "-",
    "×": "x",
    "±": "+/-",
    "…": "...",
    "′": "'",
}


def spell_out_symbols() -> None:
    """From now on, a character that the output cannot hold is spelt out, or else escaped."""
    codecs.register_error("pursuit.spell", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="pursuit.spell")


def _spell(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(str.maketrans(_SPELLINGS))
    return text.encode("ascii", "backslashreplace"), error.end
