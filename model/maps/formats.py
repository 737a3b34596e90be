"""Find the grid of marks in a text: drawn, in a table, or under a Moving AI header."""

import re
from collections.abc import Sequence

from .map import MapError, check_size
from .marks import DRAWN, MOVING_AI, NUMBER, NUMERIC, Grid, mark_of, translate

Line = tuple[int, str]  # its number in the file, and its text

_HEADER = re.compile(r"\s*(?:(type|height|width)[\s:=]+(\S.*?)|(map))\s*", re.IGNORECASE)
_NUMBERS = re.compile(r'[\s"]*([a-z]\s+)*([+-]?\d|true|false)', re.IGNORECASE)
_NAME = re.compile(r"(?!TRUE$|FALSE$)[A-Z_][\w .:]*")
_CONTENT = re.compile(r'[^\s,;"`\x1a]')
_CELLS = {*".#*X@"}
_MOST_LINES = 20_000  # with the blank ones


def read_rows(text: str, walls: str | None) -> tuple[str, ...]:
    """A map's rows from a text in any of the formats."""
    raw = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    raw = raw.split("\n", _MOST_LINES)
    filled = [(n, line.rstrip()) for n, line in enumerate(raw, 1) if _CONTENT.search(line)]
    if not filled:
        raise MapError("the map is empty.")
    try:
        if filled[-1][0] > _MOST_LINES:
            check_size(filled[-1][0])
        lines = _without_title(filled)
        if _HEADER.fullmatch(lines[0][1]):
            return _moving_ai(lines, walls)
        is_table = _NUMBERS.match(lines[len(lines) // 2][1]) or any(
            separator in line.lstrip() for _, line in lines for separator in ",;\t"
        )
        return translate(_table(lines) if is_table else _drawing(lines, raw, walls), walls)
    except MapError:
        _refuse_what_is_no_map([line[:1000] for _, line in filled[:20]])
        raise


def _refuse_what_is_no_map(lines: list[str]) -> None:
    """Say what a text is, in place of what would be wrong with it as a map."""
    if len(lines) < 2:
        return
    if lines[0].lower().startswith("version") and (named := re.search(r"\S+\.map", lines[1])):
        raise MapError(f"this is a scenario, not a map. It lists routes on {named[0][:80]!r}.")
    names, figures = (list(map(mark_of, re.split("[,;\t]", line))) for line in lines[:2])
    is_named = len({*filter(_NAME.fullmatch, names)}) >= max(3, len(names) - 1)
    if is_named and len(figures) == len(names) and len({*figures} - NUMERIC.keys()) > 1:
        raise MapError(f"this is a table of figures, not a map. It begins {lines[0][:40]!r}.")
    if sum(_is_title(line, "") for line in lines) > max(len(lines) / 2, lines[-1].count("#")):
        raise MapError(f"this is text in words, not a map. It begins {lines[0][:40]!r}.")


def _without_title(lines: list[Line]) -> list[Line]:
    start = next((n for n, (_, text) in enumerate(lines) if not _is_title(text, lines[-1][1])), 0)
    return lines[start:]


def _is_title(text: str, last_row: str) -> bool:
    """Whether a line is plainly words. One that could be a spoilt row is kept, to be refused."""
    letters = {mark for mark in {*text.upper()} if mark.isalpha()}
    if len(letters) < 3 or letters <= {*"GSOTWX"} or _HEADER.fullmatch(text):
        return False
    fields = re.findall(r'[^\s,;"]+', text.removeprefix("# ").upper())
    cells = [field for field in fields if field in _CELLS or NUMBER.fullmatch(field)]
    return not (
        re.search(r"[.#*@%█]{2}|[01]{3}|#.*#.*#", text)
        or fields.count("TRUE") + fields.count("FALSE") >= 2
        or (len(cells) >= 2 or 2 * len(cells) >= len(fields))
        or (" " not in text and len(fields) == 1 and len(fields[0]) == len(last_row))
    )


def _drawing(lines: list[Line], raw: list[str], walls: str | None) -> Grid:
    """Rows with a character for each cell. Editors drop the spaces at the end of a row."""
    indent = min(len(text) - len(text.lstrip()) for _, text in lines)
    lines = [(number, text[indent:]) for number, text in lines]
    top, spaced = lines[0][1], [number for number, text in lines if " " in text]
    if not spaced:
        return lines
    dotted = any("." in text for _, text in lines)
    is_spread = not any(text[1::2].strip() for _, text in lines)
    if is_spread and (dotted or (len(top) > 3 and " " not in top[::2])):
        return _drawing([(n, text[::2]) for n, text in lines], [], walls)
    solid = {*(walls or "").upper(), "%", *(mark for mark in DRAWN if DRAWN[mark] == "#")}
    width = max(len(text) for _, text in lines)
    check_size(width)  # before any row is filled out to it
    sides = "".join(text[0] + text.ljust(len(top) - 1)[-1] for _, text in lines)
    edge = (top + lines[-1][1] + sides).upper()
    if sum(map(edge.count, solid)) >= 0.75 * len(edge):
        # A row that is one short and ends in the border has lost a cell, and has no opening.
        short = [n for n, text in lines if len(text) == len(top) - 1 and text[-1].upper() in solid]
        return [(n, text if n in short else text.ljust(len(top))) for n, text in lines]
    if dotted and walls is None:
        raise MapError("a space among dots is floor only inside a border of walls.", spaced[0])
    rows = dict(lines)
    for number in range(lines[0][0], lines[-1][0]):
        if number not in rows and not (raw and raw[number - 1].startswith(" " * width)):
            raise MapError(
                "this empty line could be a row of floor. Fill it with spaces, or delete it.",
                number,
            )
    return [(n, rows.get(n, "").ljust(width)) for n in range(lines[0][0], lines[-1][0] + 1)]


def _table(lines: list[Line]) -> Grid:
    """Separated rows, without the empty columns that spreadsheets leave at either side."""
    separator = next((s for s in ";\t," if any(s in text.lstrip() for _, text in lines)), None)
    table = [list(map(mark_of, text.split(separator))) for _, text in lines]
    margin = min(next((i for i, cell in enumerate(row) if cell), 0) for row in table)
    for row in table:
        while len(row) > margin + 1 and not row[-1]:
            row.pop()
        del row[:margin]
    grid = [(number, row) for (number, _), row in zip(lines, table, strict=True)]
    if all(len(row) == 1 and row[0] not in NUMERIC for row in table):
        return [(number, row[0]) for number, row in grid]
    return _without_labels(grid) if len(grid) > 1 else grid


def _without_labels(grid: list[tuple[int, list[str]]]) -> Grid:
    """A table without the header and the index that pandas writes."""
    (_, top), body = grid[0], grid[1:]
    has_corner = not top[0] or (top[0] not in NUMERIC and _counts(top[1:], least=2))
    if has_corner and _counts([row[0] for _, row in body], least=1):
        return [(number, row[1:]) for number, row in body]
    least = 1 if body[-1][1][-1] in ("TRUE", "FALSE") else 3  # 0 and 1 alone could be cells
    names = {*filter(_NAME.fullmatch, top)} - {*body[0][1]}
    grid = body if len(names) == len(top) == len(body[0][1]) > 2 or _counts(top, least) else grid
    is_indexed = _counts([row[0] for _, row in grid], least)
    return [(number, row[1:]) for number, row in grid] if is_indexed else grid


def _counts(cells: Sequence[str], least: int) -> bool:
    """Whether there are enough cells, and they count up from 0 or 1."""
    counted = [str(number) for number in range(len(cells) + 1)]
    return len(cells) >= least and cells in (counted[:-1], counted[1:])


def _moving_ai(lines: list[Line], walls: str | None) -> tuple[str, ...]:
    header: dict[str, Line] = {}
    while lines and (match := _HEADER.fullmatch(lines[0][1])):
        key, number = (match[1] or match[3]).lower(), lines.pop(0)[0]
        if key in header:
            raise MapError(f"{key!r} is given twice.", number)
        header[key] = number, match[2]
    end = max(number for number, _ in header.values())
    if missing := [key for key in ("height", "width", "map") if key not in header]:
        raise MapError(f"the header has no {missing[0]!r} line.", end)
    rows = translate([(number, text.strip()) for number, text in lines], walls, MOVING_AI)
    for key, found in ("height", len(rows)), ("width", len(rows[0]) if rows else 0):
        number, stated = header[key]
        if stated.lstrip("0") != str(found):
            raise MapError(f"the header says {key} {stated[:20]}, but the map has {found}.", number)
    return rows
