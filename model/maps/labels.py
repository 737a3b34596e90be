"""Tell a grid from what stands round it: a title, a header and an index.

What could be cells is never left out. It is kept, or the file is refused.
"""

import re
from collections.abc import Sequence

from ..text_input import Line, Row, is_number
from .map import MAX_SIDE, MapError
from .marks import NUMERIC, named_walls

MOVING_AI_HEADER = re.compile(r"\s*(?:(type|height|width)[\s:=]+(\S.*?)|(map))\s*", re.IGNORECASE)
NAME = re.compile(r"(?!TRUE$|FALSE$)[A-Z_][\w .:]*")
_FIELD = re.compile(r'[^\s,;"]+')
_CELLS = {*".#*X@"}


def without_title(lines: list[Line], walls: str | None) -> list[Line]:
    titles = (is_title(text, lines[-1][1], walls) for _, text in lines)
    return lines[next((n for n, title in enumerate(titles) if not title), 0) :]


def is_title(text: str, last_row: str = "", walls: str | None = None) -> bool:
    """Whether a line is plainly words. One that could be a spoilt row is kept, to be refused."""
    letters = {mark for mark in {*text.upper()} if mark.isalpha()}
    if len(letters) < 3 or letters <= {*"GSOTWX"} or MOVING_AI_HEADER.fullmatch(text):
        return False
    fields = _FIELD.findall(text.removeprefix("# ").upper())
    cells = [field for field in fields if field in _CELLS or is_number(field)]
    return not (
        re.search(r"[.#*@%█]{2}|[01]{3}|#.*#.*#", text)
        or fields.count("TRUE") + fields.count("FALSE") >= 2
        or (len(cells) >= 2 or 2 * len(cells) >= len(fields))
        or (len(fields) == 1 and len(fields[0]) == len(last_row))
        or _is_like(fields, _FIELD.findall(last_row.upper()), walls)
    )


def _is_like(fields: list[str], row: list[str], walls: str | None) -> bool:
    """Whether a line of letters has the shape of a row, or its marks."""
    if len(fields) != len(row):
        return False
    if len(row) == 1:
        return 2 * sum(map(fields[0].count, {*row[0][:MAX_SIDE]})) > len(fields[0])
    known = {*row} | named_walls(walls, {*fields})
    return all(len(field) == 1 for field in fields) or not known.isdisjoint(fields)


def without_labels(grid: list[Row], walls: str | None) -> list[Row]:
    """A table without the header and the index that pandas writes."""
    (line, top), body = grid[0], grid[1:]
    if _has_corner(top) and _counts([row[0] for _, row in body], least=1):
        return [(number, row[1:]) for number, row in body]
    least = 1 if body[-1][1][-1] in ("TRUE", "FALSE") else 3  # 0 and 1 alone could be cells
    if _are_names(top, body, walls) or (
        _counts(top, least) and _are_labels(top, [row for _, row in body], walls, "row", line)
    ):
        grid = body
    first = [row[0] for _, row in grid]
    if _counts(first, least):
        rest = [(number, row[1:]) for number, row in grid]
        if _are_labels(first, [row for _, row in rest], walls, "column", grid[0][0]):
            return rest
    return grid


def _has_corner(top: list[str]) -> bool:
    """Whether the first cell is no mark, and the others can name columns."""
    corner, *names = top
    if not corner:
        return _counts(names, least=1) or not {*names} <= NUMERIC.keys()
    is_name = corner not in NUMERIC and not is_number(corner)
    return is_name and _counts(names, least=2 if len(corner) > 1 else 3)


def _are_names(top: list[str], body: list[Row], walls: str | None) -> bool:
    names = {*filter(NAME.fullmatch, top)}
    if not len(names) == len(top) == len(body[0][1]) > 2:
        return False
    marks = set[str]().union(*(row for _, row in body))
    return not names & named_walls(walls, names | marks) and not names & marks - NUMERIC.keys()


def _counts(cells: Sequence[str], least: int) -> bool:
    """Whether there are enough cells, and they count up from 0 or 1."""
    counted = [str(number) for number in range(len(cells) + 1)]
    return len(cells) >= least and cells in (counted[:-1], counted[1:])


def _are_labels(
    counted: list[str], rest: list[list[str]], walls: str | None, side: str, line: int
) -> bool:
    """Whether a first row or column that counts up is labels. A tile set's numbers count too."""
    marks, numbers = set[str]().union(*rest), {*counted}
    named = named_walls(walls, marks | numbers)
    if numbers <= named:
        return False
    own = numbers - marks
    has_small_marks = {*filter(is_number, marks)} <= numbers | {"0"}
    if own - named and (has_small_marks or (len(marks) <= 2 and not own & named)):
        return True
    if walls is None:
        return False  # it has marks that need `walls`, and the message is to list them all
    raise MapError(
        f"the first {side} counts from {counted[0]} to {counted[-1]}, so it could be labels or "
        f"cells. Delete it if it is labels. If it is cells, put a {side} of walls before it.",
        line,
    )
