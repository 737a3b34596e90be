"""The table of mean steps, in Markdown and LaTeX: pursuers in rows, and evaders in columns."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from ...model.settings.declaration import ROLES

LOWER_BOUND = "Lower bound"
_ENOUGH_SEEDS = 5


class Results(Protocol):
    results: pd.DataFrame
    differences: pd.DataFrame
    rivals: str
    settings: Any


class Entry(NamedTuple):
    mean: float
    margin: float = math.nan
    bold: bool = False

    def __str__(self) -> str:
        mean = "" if math.isnan(self.mean) else f"{self.mean:,.2f}"
        return mean if math.isnan(self.margin) else f"{mean} ± {self.margin:,.2f}"


class Table(NamedTuple):
    columns: list[tuple[str, str]]
    """The map and the evader of each."""
    rows: dict[str, list[Entry]]
    bounds: list[Entry]
    """The lower bound for one pursuer in each column, or an empty list if none is known."""

    def all_rows(self) -> list[tuple[str, list[Entry]]]:
        return [*self.rows.items(), *([(LOWER_BOUND, self.bounds)] if self.bounds else [])]

    def maps(self) -> dict[str, int]:
        """The number of columns under each map."""
        names = [name for name, _ in self.columns]
        return {name: names.count(name) for name in names}

    def headings(self) -> list[str]:
        several = len(self.maps()) > 1
        return [f"{evader} on {name}" if several else evader for name, evader in self.columns]


def table_of(comparison: Results) -> Table:
    rows, bounds, contested = {}, {}, len(comparison.differences) > 0
    for row in comparison.results.to_dict("records"):
        mean, column = row["mean_steps"], (row["map"], row["evader"])
        margin = max(row["mean_steps_high"] - mean, mean - row["mean_steps_low"])
        bold = contested and row["among_best"]
        rows.setdefault(row["pursuer"], []).append(Entry(mean, margin, bold))
        if math.isnan(bounds.setdefault(column, math.nan)):
            bounds[column] = row["lower_bound"]
    known = not all(map(math.isnan, bounds.values()))
    return Table([*bounds], rows, [*map(Entry, bounds.values())] if known else [])


def caption(comparison: Results, marked: str = "In bold") -> list[str]:
    """What the table shows, and what its intervals cover, a sentence at a time.

    `marked` says how the best entries stand out.
    """
    results, settings, pairs = comparison.results, comparison.settings, len(comparison.differences)
    sentences = [
        f"Mean steps to a capture, ± half of a 95% interval, over {settings.episodes:,} frozen "
        f"episodes on seed {settings.seed}; a miss counts as {settings.step_limit:,}."
    ]
    if pairs:
        among = "row" if comparison.rivals == "evader" else "column"
        allowing = f", allowing for all {pairs:,} comparisons" if pairs > 1 else ""
        sentences.append(
            f"{marked}: no other {comparison.rivals} in the {among}, on that map, is significantly "
            f"better, at 5%{allowing}."
        )
    trained = [(row[r], row[f"{r}_seeds"]) for row in results.to_dict("records") for r in ROLES]
    if several := [*dict.fromkeys(name for name, seeds in trained if seeds > 1)]:
        sentences.append(f"The training seeds are the unit for {_in_words(several)}.")
    if pairs and any(1 < seeds < _ENOUGH_SEEDS for _, seeds in trained):
        sentences.append("With so few seeds, even a large gap may not be significant.")
    if single := [*dict.fromkeys(name for name, seeds in trained if seeds == 1)]:
        sentences.append(
            f"There is one training seed for {_in_words(single)}, so the interval leaves out how "
            "much another seed would differ: it is about that run, and not about its method."
        )
    if table_of(comparison).bounds:
        sentences.append("No single pursuer can do better on average than the lower bound.")
    return sentences


def markdown(comparison: Results) -> str:
    table = table_of(comparison)
    rows = [["Pursuer", *map(_markdown, table.headings())]]
    rows += [_row(*row, _markdown, "**{}**") for row in table.all_rows()]
    first, *widths = (max(3, *map(len, column)) for column in zip(*rows, strict=True))
    rows.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    padded = ([name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in rows)
    lines = [f"| {' | '.join(row)} |" for row in padded]
    return "\n".join([*lines, "", *map(_markdown, caption(comparison)), ""])


def latex(comparison: Results) -> str:
    table = table_of(comparison)
    maps = [rf"\multicolumn{{{n}}}{{c}}{{{as_latex(name)}}}" for name, n in table.maps().items()]
    rows = [_row(*row, as_latex, r"\textbf{{{}}}") for row in table.all_rows()]

    def lines(*rows: list[str]) -> list[str]:
        return [" & ".join(row) + r" \\" for row in rows]

    text = "\n".join(
        [
            r"% This needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{as_latex(' '.join(caption(comparison)))}}}",
            rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
            r"\toprule",
            *lines(["", *maps], ["Pursuer", *(as_latex(evader) for _, evader in table.columns)]),
            r"\midrule",
            *lines(*rows[: len(table.rows)]),
            *([r"\midrule", *lines(rows[-1])] if table.bounds else []),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )
    return definitions_for(text) + text


def _row(name: str, entries: list[Entry], escaped: Callable[[str], str], bold: str) -> list[str]:
    return [escaped(name), *((bold if e.bold else "{}").format(escaped(str(e))) for e in entries)]


def _markdown(text: str) -> str:
    """An underscore within a word means nothing, and so is left readable."""
    marks = r"[\\`*\[\]<>|&$~#@]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(marks, r"\\\g<0>", " ".join(text.split()))


def _in_words(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


_ESCAPES = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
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
    """Any text, written so that pdfLaTeX can set it without further packages."""
    return "".join(map(_latex_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def definitions_for(latex: str) -> str:
    """What must stand before some LaTeX that holds text from `as_latex`."""
    return _DEFINITION if _FALLBACK in latex else ""


def _latex_character(mark: str) -> str:
    if " " <= mark <= "~" or mark in _ESCAPES:
        return _ESCAPES.get(mark, mark)
    if _NEEDS_NO_PACKAGE.match(mark):
        command = unicode_to_latex(mark, unknown_char_warning=False)
        if command.isascii():
            return command
    bare = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", mark)))
    substitute = (
        bare
        if (mark.isalpha() or mark.isdecimal()) and bare and bare.isascii()
        else f"[U+{ord(mark):04X}]"
    )
    return f"{_FALLBACK}{{{mark if mark.isprintable() else ''}}}{{{substitute}}}"
