"""What the marks in a grid mean: a little table for each format."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

from ...agents.errors import InputError
from ..text_input import read_number
from .map import MapError, check_size

Legend = dict[str, str]
"""For each of a format's marks, in upper case, the mark that stands for it in a `Map`."""
Grid = Sequence[tuple[int, Sequence[str]]]
"""For each row, its line in the file and its cells."""

_STARTS = {"P": "P", "E": "E"}
DRAWN = dict.fromkeys(". ", ".") | dict.fromkeys("#*X@█", "#") | _STARTS
NUMERIC = {"0": ".", "1": "#", "FALSE": ".", "TRUE": "#"} | _STARTS
MOVING_AI = dict.fromkeys(".GSE", ".") | dict.fromkeys("@OTW", "#")
PAC_MAN = dict.fromkeys(". O1234", ".") | {"%": "#", "G": "P", "P": "E"}
MICROMOUSE = dict.fromkeys(f" {ascii_uppercase}", ".") | dict.fromkeys("+-|", "#") | _STARTS

_MOST_LISTED = 12
_MOST_WALL = 0.8  # of the cells


@lru_cache(maxsize=1024, typed=True)
def mark_of(cell: object) -> str:
    """A table's cell without its quotes, and with a whole number written plainly."""
    text = as_text(cell).strip(' \t"').upper()
    if text.isascii() and text.isdigit():
        return text  # it may be a whole row, such as 0010
    number = read_number(text, most=999)
    return number if number.removeprefix("-").isdigit() else text


def as_text(value: object) -> str:
    """Arrays of characters, such as FrozenLake's, hold bytes."""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


class MarksInDoubt(MapError):
    """It has a guess at the `walls`, and the `counts` of the marks."""

    walls: str
    counts: Counter[str]

    def within(self, where: object) -> InputError:
        located = super().within(where)
        self.about, self.args = located.about, located.args
        return self


def translate(grid: Grid, walls: str | None, legend: Legend | None = None) -> tuple[str, ...]:
    """A map's rows. Where `walls` is given it lists the walls, and all other marks are floor."""
    check_size(len(grid), *(len(cells) for _, cells in grid))
    found = set[str]().union(*(cells for _, cells in grid))
    marks = {mark.upper() for mark in found}
    if legend is None:
        legend = _legend_for(marks)
        legend = legend | dict.fromkeys(_places(grid, marks, legend), ".")
    if walls is not None:
        if not (named := named_walls(walls, marks)) & marks:
            raise MapError(f"walls is {walls!r}, but the map's marks are {_listed(marks)}.")
        floor = {mark: legend.get(mark, ".").replace("#", ".") for mark in marks - {""}}
        legend = floor | dict.fromkeys(named, "#")
    meaning = {mark: legend[mark.upper()] for mark in found if mark.upper() in legend}
    rows = []
    for line, cells in grid:
        try:
            rows.append("".join(map(meaning.__getitem__, cells)))
        except KeyError as unknown:
            raise _unknown(unknown.args[0], line, grid, legend) from None
        if len(rows[-1]) != len(rows[0]):
            first = f"line {grid[0][0]} has {len(rows[0])}"
            raise MapError(f"this row has {len(rows[-1])} cells, but {first}.", line)
    return tuple(rows)


def _legend_for(marks: set[str]) -> Legend:
    if "%" in marks and "#" not in marks:
        return PAC_MAN
    is_numeric = marks & (NUMERIC.keys() - _STARTS) and not marks & {".", "#"}
    return NUMERIC if is_numeric else DRAWN


def _places(grid: Grid, marks: set[str], legend: Legend) -> set[str]:
    """The letters that name places on the floor, such as a maze's start and goal.

    One that is repeated may be a wall, if it is one in another format or there is no other wall.
    Letters that spell something are no places either.
    """
    letters = (marks & {*ascii_uppercase}) - legend.keys() - {"X"}
    if not letters or legend is PAC_MAN:
        return letters
    rows = ["".join(cell[:1] for cell in row) if isinstance(row, list) else row for _, row in grid]
    text = "\n".join(map(str, rows)).upper()
    has_walls = any(legend.get(mark) == "#" for mark in marks)
    doubtful = letters & {*"OTW"} if has_walls else letters
    words = "".join(re.findall(r"[A-WYZ]{3,}|\A[A-WYZ]+\n", text))
    return letters - {*words} - {letter for letter in doubtful if text.count(letter) > 1}


def named_walls(walls: str | None, marks: set[str]) -> set[str]:
    """The marks that `walls` lists: single ones side by side, or any between commas."""
    named = set[str]()
    for part in (walls or "").upper().split(","):
        named |= {mark_of(part)} if mark_of(part) in marks - {""} else {*(part.strip() or part)}
    return named


def _listed(marks: set[str]) -> str:
    shown = [repr(mark[:20]) for mark in sorted(marks - {""})[:_MOST_LISTED]]
    return " ".join(shown) + (" and more" if len(marks) > _MOST_LISTED else "")


def _likely_walls(marks: set[str], legend: Legend) -> set[str]:
    """The marks to show in an example of `walls`."""
    if {"-", "|"} <= marks:  # a maze in lines, whose letters are places
        return marks & {*"+-|O"}
    if {"F", "H"} <= marks <= {*"SFHG"}:  # FrozenLake
        return {"H"}
    if "-1" in marks and "100" not in marks:  # Tiled's empty cell, and not ROS's unknown one
        return marks - {"-1"}
    return {mark for mark in marks if legend.get(mark, "#") == "#"}


def _walls_by_their_places(grid: Grid, counts: Counter[str]) -> set[str]:
    """A mark that runs all round, and leaves room inside. Failing that, all but the commonest."""
    sides = (end for _, row in grid for end in (*row[:1], *row[-1:]))
    border = {mark.upper() for mark in (*grid[0][1], *grid[-1][1], *sides)}
    if len(border) == 1 and counts[min(border)] < _MOST_WALL * counts.total():
        return border
    return {*[mark for mark, _ in counts.most_common() if mark not in _STARTS][1:]}


def _unknown(mark: str, line: int, grid: Grid, legend: Legend) -> MapError:
    if not mark:
        advice = "Give each cell a mark, such as 0 for floor and 1 for wall."
        return MapError(f"a cell is empty. {advice}", line)
    if re.fullmatch(r"\d+[, ][\d, ]+", mark):
        advice = "It has a fraction, or a second separator. Write 0 or 1."
        return MapError(f"{mark[:20]!r} is no mark. {advice}", line)
    counts = Counter(each.upper() for _, row in grid for each in row)
    walls = _likely_walls((marks := {*counts}) - {""}, legend)
    if not marks - walls - {"", *_STARTS}:
        walls = _walls_by_their_places(grid, counts)
    example = ("," if any(len(m) > 1 or m.isdigit() for m in walls) else "").join(sorted(walls))
    shown = f' "{example}"' if re.fullmatch(r"[\w,.#*@%+|=█-]{1,30}", example) else " MARKS"
    doubt = MarksInDoubt(
        f"{mark[:20]!r} could be floor or wall. The map's marks are {_listed(marks)}. "
        f"List all that are wall, as in --walls{shown} (in Python, walls=)."
        + (" If this line is a title, delete it." if line == grid[0][0] else ""),
        line,
    )
    doubt.walls, doubt.counts = ",".join(sorted(walls)), counts
    return doubt
