"""The table of mean steps, in Markdown and LaTeX: pursuers in rows, and evaders in columns."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from ...model.settings.keys import ROLES
from ..sweeps.worst_cases import AT_LEAST

LOWER_BOUND, WORST_CASE = "Lower bound", "Worst case"
_ENOUGH_SEEDS = 5


class Results(Protocol):
    results: pd.DataFrame
    differences: pd.DataFrame
    rivals: str
    settings: Any
    bounded_teams: list[str]


class Score(NamedTuple):
    mean: float
    margin: float = math.nan
    bold: bool = False
    is_bound: bool = False

    def __str__(self) -> str:
        mean = "" if math.isnan(self.mean) else f"{AT_LEAST * self.is_bound}{self.mean:,.2f}"
        return mean if math.isnan(self.margin) else f"{mean} ± {self.margin:,.2f}"


class Table(NamedTuple):
    columns: list[tuple[str, str]]
    """The map and the evader of each. A map's worst cases follow its evaders."""
    rows: dict[str, list[Score]]
    bounds: list[Score]
    """The least lower bound in each column, or an empty list if none is known."""

    def all_rows(self) -> list[tuple[str, list[Score]]]:
        return [*self.rows.items(), *([(LOWER_BOUND, self.bounds)] if self.bounds else [])]

    def maps(self) -> dict[str, int]:
        """The number of columns under each map."""
        names = [name for name, _ in self.columns]
        return {name: names.count(name) for name in names}

    def headings(self) -> list[str]:
        several = len(self.maps()) > 1
        return [f"{evader} on {name}" if several else evader for name, evader in self.columns]


def table_of(comparison: Results) -> Table:
    columns, rows, bounds, contested = [], {}, [], len(comparison.differences) > 0
    for name, on_map in _by(comparison.results.to_dict("records"), "map").items():
        for evader, cells in _by(on_map, "evader").items():
            columns.append((name, evader))
            known = [cell["lower_bound"] for cell in cells if not math.isnan(cell["lower_bound"])]
            bounds.append(min(known, default=math.nan))
            for cell in cells:
                entry = _entry(cell, "mean_steps")._replace(bold=contested and cell["among_best"])
                rows.setdefault(cell["pursuer"], []).append(entry)
        worst = _by([cell for cell in on_map if cell.get("worst_like") == cell["evader"]], "evader")
        for evader, cells in worst.items():
            columns.append((name, f"{WORST_CASE} like {evader}" if len(worst) > 1 else WORST_CASE))
            bounds.append(math.nan)
            for cell in cells:
                entry = _entry(cell, "worst_steps")._replace(is_bound=not cell["worst_exact"])
                rows[cell["pursuer"]].append(entry)
    return Table(columns, rows, [] if all(map(math.isnan, bounds)) else [*map(Score, bounds)])


def _by(cells: list[dict[Any, Any]], column: str) -> dict[str, list[dict[Any, Any]]]:
    groups: dict[str, list[dict[Any, Any]]] = {}
    for cell in cells:
        groups.setdefault(cell[column], []).append(cell)
    return groups


def _entry(cell: dict[Any, Any], name: str) -> Score:
    mean = cell[name]
    return Score(mean, max(cell[f"{name}_high"] - mean, mean - cell[f"{name}_low"]))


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
    if teams := comparison.bounded_teams:
        sentences.append(
            f"Against {_in_words(teams)} it is the value of the game for two pursuers."
        )
    return sentences + (_about_worst_cases(results) if "worst_steps" in results else [])


def _about_worst_cases(results: pd.DataFrame) -> list[str]:
    sentences = ["The worst case is the mean against the pursuer's best answer, over all starts."]
    if len({*results["worst_like"]}) > 1:
        sentences.append(
            "That answer has the number and the speeds of the evaders that it is like."
        )
    inexact = [cell for cell in results.to_dict("records") if not cell["worst_exact"]]
    if inexact:
        sentences.append(f"{AT_LEAST}marks a bound: the true worst case is at least as bad.")
    for why, cells in _by(inexact, "why_not_exact").items():
        sentences.append(f"For {_in_words([*_by(cells, 'pursuer')])}, that is because {why}.")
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


def _row(name: str, entries: list[Score], escaped: Callable[[str], str], bold: str) -> list[str]:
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
