"""Read a sweep's points from a CSV file."""

import csv
import io
from pathlib import Path

from ...agents.errors import InputError
from ...model.maps.text import decode, read_bytes
from ...model.settings.declaration import tidy_name
from .plan import check_varied_name

_MOST_BYTES = 8 * 2**20


def read_samples(path: Path) -> list[dict[str, str]]:
    """A point for each row but the first, which names the settings.

    A column without a name is passed over if it is empty, or is first and holds pandas's index.
    """
    text = decode(read_bytes(path, _MOST_BYTES), str(path))
    first = next(iter(text.strip().splitlines()), "")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=first.count))
    try:
        lines = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from None
    rows = {line: row for line, row in lines if any(row)}
    if len(rows) < 2:
        raise InputError(f"{path}: expected a row of settings' names, and a row for each point.")
    names = _names(rows.pop(top := min(rows)), f"{path}, line {top}")
    points = []
    for line, row in rows.items():
        cells = [*row, *[""] * (len(names) - len(row))]
        for column, cell in enumerate(cells):
            name = names[column] if column < len(names) else ""
            if name and not cell:
                raise InputError(f"{path}, line {line}: there is no value for {name}.")
            if cell and not name and not (column == 0 and cell.isdigit()):
                raise InputError(f"{path}, line {line}: {cell!r} is in a column without a name.")
        points.append({name: cell for name, cell in zip(names, cells, strict=False) if name})
    return points


def _names(header: list[str], where: str) -> list[str]:
    names = [tidy_name(cell) for cell in header]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise InputError(f"{where}: {name} is given twice.")
        try:
            check_varied_name(name)
        except InputError as error:
            raise InputError(f"{where}: the first row must name settings. {error}") from None
    return names
