"""Write any text so that pdfLaTeX can set it without further packages."""

import re
import unicodedata

from pylatexenc.latexencode import unicode_to_latex

_OWN = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, these two would belong to the line break before them
    "*": "{*}",
    "±": r"$\pm$",
}
# Half of pylatexenc's commands need some package. These characters' commands need none.
_NEEDS_NO_PACKAGE = re.compile(
    r"(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų])"
    r"[¡-žΆΈ-ΊΌΎΏΑ-ώϑϕϖϱϵ‐‒-‖‘’“”†-•…‰′″⁰ⁱ⁴-₎€℃℉ℓ№™"
    r"←-↙↦⇐-⇕∀∂∃∆-∉∏-∓∗-√∝∞∠∧-∫∼≃≅≈≠≡≤≥≪≫⊂⊃⊆⊇⊕⊗⊥⋅⋆⟨⟩]"
)
_FALLBACK = r"\unicodechar"
_DEFINITION = rf"""% Characters for which pdfLaTeX needs a package are given stand-ins.
% If your document can set them, change the #2 in the next line to #1.
\providecommand{{{_FALLBACK}}}[2]{{#2}}
"""


def as_latex(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def definitions_for(latex: str) -> str:
    """What must stand before some LaTeX that holds text from `as_latex`."""
    return _DEFINITION if _FALLBACK in latex else ""


def _character(mark: str) -> str:
    if " " <= mark <= "~" or mark in _OWN:
        return _OWN.get(mark, mark)
    if _NEEDS_NO_PACKAGE.match(mark):
        command = unicode_to_latex(mark, unknown_char_warning=False)
        if command.isascii():
            return command
    bare = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", mark)))
    stand_in = (
        bare
        if (mark.isalpha() or mark.isdecimal()) and bare and bare.isascii()
        else f"[U+{ord(mark):04X}]"
    )
    return f"{_FALLBACK}{{{mark if mark.isprintable() else ''}}}{{{stand_in}}}"
