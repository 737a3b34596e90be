"""Maps, and the three file formats that they are read from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...agents.errors import InputError, suggestion
from .text import decode, read_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_SIDE = 512
MAX_CELLS = 65_000  # distances are stored in 16 bits
MAX_FILE_BYTES = 8 * 2**20
_FOLDER = Path(__file__).with_name("built_in")
BUILT_IN = ("thesis", "open", "rooms", "maze", "ring")

_DRAWN = {".": ".", "P": "P", "E": "E"} | dict.fromkeys("#*X@", "#")
_MOVING_AI = dict.fromkeys(".GS", ".") | dict.fromkeys("@OTW", "#")
_NUMERIC = {"0": ".", "1": "#"}
_HEADER = re.compile(r"\s*(?:(type|height|width)[\s:=]+(\S.*?)|(map))\s*", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?(e[+-]?\d+)?", re.IGNORECASE)

Line = tuple[int, str]  # its number in the file, and its text


@dataclass(frozen=True)
class Map:
    """Rows of marks, north first. Maps with the same rows are equal.

    `#` is wall and `.` is floor. `P` and `E` are floor on which pursuers and evaders start.
    """

    rows: tuple[str, ...]
    name: str = field(default="custom", compare=False)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    @cached_property
    def walls(self) -> "NDArray[np.bool_]":
        """`walls[x, y]`. Floor outside the largest connected region counts as wall."""
        import numpy as np
        from scipy.ndimage import label

        floor = np.array([[mark != "#" for mark in row] for row in self.rows])
        regions = np.empty(floor.shape, dtype=np.int32)
        label(floor, output=regions)  # numbered in reading order, which settles a tie
        largest = 1 + np.bincount(regions.ravel(), minlength=2)[1:].argmax()
        return np.ascontiguousarray((regions != largest)[::-1].T)

    @cached_property
    def pursuer_starts(self) -> tuple[tuple[int, int], ...]:
        """The positions marked `P`, by x and then y."""
        return self._marked("P")

    @cached_property
    def evader_starts(self) -> tuple[tuple[int, int], ...]:
        """The positions marked `E`, by x and then y."""
        return self._marked("E")

    def _marked(self, mark: str) -> tuple[tuple[int, int], ...]:
        rows = enumerate(reversed(self.rows))
        return tuple(sorted((at.start(), y) for y, row in rows for at in re.finditer(mark, row)))

    @property
    def free_cells(self) -> int:
        return int((~self.walls).sum())

    @property
    def cut_off_cells(self) -> int:
        """Floor that is not played, since it cannot be reached from the largest region."""
        return sum(len(row) - row.count("#") for row in self.rows) - self.free_cells

    @property
    def cut_off_note(self) -> str | None:
        count = self.cut_off_cells
        note = f"{self.name} has floor that is cut off from the rest, and counts as wall"
        return f"{note}: {count:,} {'cell' if count == 1 else 'cells'}." if count else None

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN and self == load_map(self.name)

    def text(self) -> str:
        """The map as a file in the drawn format."""
        return "\n".join(self.rows) + "\n"

    def toggled(self, x: int, y: int) -> "Map":
        """This map with one wall added or removed."""
        rows = [list(row) for row in self.rows]
        rows[-1 - y][x] = "." if rows[-1 - y][x] == "#" else "#"
        name = self.name.removesuffix(" (edited)") + " (edited)"
        return Map(tuple("".join(row) for row in rows), name)


def load_map(source: str | Path, folder: Path | None = None) -> Map:
    """A built-in map by name, or a file. A relative path starts from `folder`."""
    name = str(source).strip().lower()
    if isinstance(source, str) and name in BUILT_IN:
        return parse_map((_FOLDER / f"{name}.txt").read_text(encoding="utf-8"), name)
    path = (folder or Path()) / Path(source).expanduser()
    if not path.exists():
        hint = "" if path.suffix else f" {suggestion(name, BUILT_IN)}"
        raise InputError(f"map: {path} is neither a built-in map nor a file.{hint}")
    return parse_map(read_text(path, MAX_FILE_BYTES), path.name, where=str(path))


def map_from_bytes(data: bytes, name: str) -> Map:
    """A map from the contents of a file, such as an upload."""
    return parse_map(decode(data, name, MAX_FILE_BYTES), name)


def parse_map(text: str, name: str = "custom", where: str | None = None) -> Map:
    """Read a drawn, numeric or Moving AI map. `where` names the source in messages."""
    where = where or name
    lines = _without_title(_trimmed(list(enumerate(text.splitlines(), start=1))))
    if not lines:
        raise InputError(f"{where}: the map is empty.")
    if len(lines) > 2 * MAX_SIDE + 8:
        raise _too_large(where)
    try:
        if _HEADER.fullmatch(lines[0][1]):
            rows = _moving_ai(lines)
        elif lines[len(lines) // 2][1].strip(' \t,;"')[:1].isdigit():
            rows = _numeric(lines)
        else:
            rows = _drawn(lines)
    except _BadLine as fault:
        raise InputError(f"{where}, line {fault.args[0]}: {fault.args[1]}") from None
    if max(len(rows), len(rows[0])) > MAX_SIDE:
        raise _too_large(where)
    if not any(row.strip("#") for row in rows):
        raise InputError(f"{where}: the map has no floor.")
    game_map = Map(tuple(rows), name)
    for x, y in (*game_map.pursuer_starts, *game_map.evader_starts):
        if game_map.walls[x, y]:
            raise InputError(
                f"{where}: the start mark {rows[-1 - y][x]} in row {len(rows) - y}, column {x + 1} "
                "is cut off from the largest region of floor, which is the one that is played."
            )
    return game_map


class _BadLine(Exception):
    """Carries a line's number, and what is wrong with it."""


def _too_large(where: str) -> InputError:
    return InputError(f"{where}: the map is too large. The limit is {MAX_SIDE} cells a side.")


def _is_blank(text: str) -> bool:
    return not text.replace(",", "").replace(";", "").replace('"', "").strip()


def _trimmed(lines: list[Line]) -> list[Line]:
    """The lines with something on them. No format has a row that is all blank."""
    return [(number, text.rstrip()) for number, text in lines if not _is_blank(text)]


def _translate(lines: Sequence[tuple[int, Sequence[str]]], marks: dict[str, str]) -> list[str]:
    """Turn each line's marks into `.` and `#`, and insist on a rectangle."""
    rows = []
    for number, cells in lines:
        if unknown := [cell for cell in cells if cell.upper() not in marks]:
            floor, wall = (" ".join(m for m in marks if marks[m] == kind) for kind in ".#")
            title = " If this line is a title, delete it." if not rows else ""
            raise _BadLine(
                number,
                f"{unknown[0][:20]!r} is neither floor ({floor.strip()}) nor wall ({wall}).{title}",
            )
        rows.append("".join(marks[cell.upper()] for cell in cells))
        if len(rows[-1]) != len(rows[0]):
            raise _BadLine(
                number,
                f"this row has {len(rows[-1])} cells, but line {lines[0][0]} has {len(rows[0])}.",
            )
    return rows


def _without_title(lines: list[Line]) -> list[Line]:
    start = next((n for n, (_, text) in enumerate(lines) if not _is_title(text, lines[-1][1])), 0)
    return lines[start:]


def _is_title(text: str, last_row: str) -> bool:
    """Whether a line is plainly words. One that could be a spoilt row is kept, to be refused."""
    letters = [mark for mark in text.upper() if mark.isalpha()]
    fields = re.findall(r'[^\s,;"]+', text.removeprefix("# "))
    cells = [field for field in fields if field.upper() in _DRAWN or _NUMBER.fullmatch(field)]
    return not (
        len({*letters}) < 3
        or {*letters} <= {*_MOVING_AI, "X"}
        or _HEADER.fullmatch(text)
        or re.search(r"[.#*@]{2}|[01]{3}", text)
        or (len(cells) >= 2 or 2 * len(cells) >= len(fields))
        or (" " not in text and len(fields) == 1 and len(fields[0]) == len(last_row))
    )


def _drawn(lines: list[Line]) -> list[str]:
    if any(re.search(r"[,;\t]", text.strip()) for _, text in lines):
        return _translate(_fields(lines), _DRAWN)
    indent = min(len(text) - len(text.lstrip()) for _, text in lines)
    lines = [(number, text[indent:]) for number, text in lines]
    edge = lines[0][1] + lines[-1][1] + "".join(text[0] + text[-1] for _, text in lines)
    bordered = all(_DRAWN.get(mark.upper()) == "#" for mark in edge)
    for number, text in lines:
        if " " in text and not bordered:
            raise _BadLine(number, "a space is floor only inside a complete border of walls.")
    return _translate(lines, _DRAWN | ({" ": "."} if bordered else {}))


def _fields(lines: list[Line]) -> list[tuple[int, list[str]]]:
    """Split separated rows, without the empty columns that spreadsheets leave at either side."""
    whole = "\n".join(text.strip() for _, text in lines)
    separator = next((mark for mark in ";\t," if mark in whole), None)
    table = [[cell.strip(' \t"') for cell in text.split(separator)] for _, text in lines]
    margin = min(next(i for i, cell in enumerate(row) if cell) for row in table)
    for row in table:
        while not row[-1]:
            row.pop()
    return [(number, row[margin:]) for (number, _), row in zip(lines, table, strict=True)]


def _numeric(lines: list[Line]) -> list[str]:
    table = _fields(lines)
    if all(len(row) == 1 and row[0].isdigit() for _, row in table):
        return _translate([(number, row[0]) for number, row in table], _NUMERIC)
    for number, row in table:
        for column, cell in enumerate(row):
            if "," in cell or " " in cell:
                raise _BadLine(
                    number,
                    f"{cell[:20]!r} has a decimal comma, or a second separator. Write 0 or 1.",
                )
            if _NUMBER.fullmatch(cell) and not re.fullmatch(r"\d\d+", cell):
                row[column] = {0.0: "0", 1.0: "1"}.get(float(cell), cell)
    return _translate(table, _NUMERIC)


def _moving_ai(lines: list[Line]) -> list[str]:
    header: dict[str, Line] = {}
    while lines and (match := _HEADER.fullmatch(lines[0][1])):
        key, number = (match[1] or match[3]).lower(), lines.pop(0)[0]
        if key in header:
            raise _BadLine(number, f"{key!r} is given twice.")
        header[key] = number, match[2]
    end = max(number for number, _ in header.values())
    if missing := [key for key in ("height", "width", "map") if key not in header]:
        raise _BadLine(end, f"the header has no {missing[0]!r} line.")
    rows = _translate([(number, text.strip()) for number, text in lines], _MOVING_AI)
    for key, found in ("height", len(rows)), ("width", len(rows[0]) if rows else 0):
        number, stated = header[key]
        if stated.lstrip("0") != str(found):
            raise _BadLine(number, f"the header says {key} {stated[:20]}, but the map has {found}.")
    return rows
