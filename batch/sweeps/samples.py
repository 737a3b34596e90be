"""Read a sweep's points from a CSV file."""

import re
from itertools import zip_longest
from pathlib import Path

from ...agents.errors import InputError
from ...agents.registry import REGISTRIES
from ...model.settings.declaration import SETTINGS
from ...model.settings.keys import Key, tidy_name
from ...model.settings.settings import checked_as, read_setting_number
from ...model.text_input import (
    Line,
    LineError,
    Row,
    decimal_mark,
    decode,
    filled_lines,
    is_number,
    read_bytes,
    split_cells,
    split_lines,
)
from .plan import MOST_COMBINATIONS, check_varied_name

_MOST_BYTES = 8 * 2**20
_SEPARATORS = ",;\t| "
_MOST_LINES_OF_TITLE = 50
_LONGEST_HEADER = 2000  # characters, which is enough to know one by
_RULE = re.compile(r"(?=.*---)[|:\s-]*")  # the line under the header of a table with |
_PLAIN_VALUES = SETTINGS.keys() - {"map", *REGISTRIES}


def read_samples(path: Path) -> list[dict[str, str]]:
    """A point for each row below the one that names the settings."""
    text = decode(read_bytes(path, _MOST_BYTES), str(path))
    try:
        points = _points(text)
        numbers = (point[name] for _, point in points for name in point if _may_be_number(name))
        decimal = decimal_mark(set(numbers))
        return [
            {name: _value(name, cell, decimal, line) for name, cell in point.items()}
            for line, point in points
        ]
    except LineError as fault:
        raise fault.within(path) from None


def _points(text: str) -> list[tuple[int, dict[str, str]]]:
    """Each point's line, and its cells by their settings."""
    lines, stated = filled_lines(split_lines(text))
    lines = [(number, line) for number, line in lines if not _RULE.fullmatch(line)]
    if len(lines) > MOST_COMBINATIONS + _MOST_LINES_OF_TITLE:
        raise LineError(f"it has {len(lines):,} rows. The limit is {MOST_COMBINATIONS:,} points.")
    missing = LineError("expected a row of settings' names, and a row for each point.")
    if not lines:
        raise missing
    separator, top = _find_header(lines[:_MOST_LINES_OF_TITLE], stated or _SEPARATORS)
    *titles, header = split_cells(lines[: top + 1], separator)
    names = _checked_names(header)
    body = [line for line in lines[top + 1 :] if not line[1].startswith("# ")]
    points = [(row[0], _point(names, row)) for row in split_cells(body, separator)]
    if not points:
        raise missing
    for title in titles:
        _require_title(title, names, points[0][1])
    return points


def _find_header(lines: list[Line], separators: str) -> tuple[str, int]:
    """The separator and the line that name the most settings, and best fit the lines below."""
    fits, lines = {}, [(number, text[:_LONGEST_HEADER]) for number, text in lines]
    for separator in separators:
        rows = [cells for _, cells in split_cells(lines, separator)]
        for top, cells in enumerate(rows):
            names = [*filter(None, map(_name, cells))]
            if known := sum(_is_setting(name) for name in names if name[0].isalpha()):
                is_wide_enough = not any(any(row[len(cells) :]) for row in rows[top:])
                fits[separator, top] = known - (len(names) - known) / 2, is_wide_enough
    return max(fits, key=fits.__getitem__, default=(max(separators[:3], key=lines[0][1].count), 0))


def _name(cell: str) -> str:
    """A column's setting. NumPy starts a header with #, and pandas calls a blank one Unnamed."""
    words = re.sub(r"^#|^Unnamed: \d+$", "", cell).split()
    return tidy_name("_".join(words))


def _is_setting(name: str) -> bool:
    try:
        check_varied_name(name)
    except InputError:
        return False
    return True


def _checked_names(header: Row) -> list[str]:
    line, cells = header
    names = [_name(cell) for cell in cells[cells[0] == "#" :]]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise LineError(f"{name} is given twice.", line)
        try:
            check_varied_name(name)
        except InputError as error:
            advice = "the first row must name settings, so rename or delete this column"
            raise LineError(f"{advice}: {error}", line) from None
    return names


def _point(names: list[str], row: Row) -> dict[str, str]:
    """A column without a name is passed over if it is empty, or is first and holds an index."""
    line, cells = row
    for column, (name, cell) in enumerate(zip_longest(names, cells, fillvalue="")):
        if name and not cell:
            raise LineError(f"there is no value for {name}. Give one, or delete the row.", line)
        if cell and not name and not (column == 0 and cell.isdigit()):
            raise LineError(
                f"{cell!r} is in a column without a name. Name the column, or put quotes round "
                "a value that has the separator in it.",
                line,
            )
    return {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _require_title(row: Row, names: list[str], point: dict[str, str]) -> None:
    """A row above the header is passed over only if it can be neither a point nor a setting."""
    line, cells = row
    is_like_a_point = all(
        is_number(cell) if is_number(point[name]) else len(cell.split()) == 1
        for name, cell in zip_longest(names, cells, fillvalue="")
        if name
    )
    if is_like_a_point or (any(cells[1:]) and _is_setting(_name(cells[0]))):
        raise LineError(
            f"{cells[0]!r} stands above the row of names. Move it into the table, or delete it.",
            line,
        )


def _may_be_number(name: str) -> bool:
    return name in _PLAIN_VALUES or bool(Key(name).owner)


def _value(name: str, cell: str, decimal: str | None, line: int) -> str:
    """Only its class knows a parameter's type, so it is left alone unless decimals are commas."""
    try:
        if name in _PLAIN_VALUES and not is_number(cell):
            checked_as(name, name, cell)
        elif name in _PLAIN_VALUES or (Key(name).owner and decimal == ","):
            return read_setting_number(name, cell, decimal)
    except InputError as error:
        raise LineError(str(error), line) from None
    return cell
