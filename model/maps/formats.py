"""Find the grid of marks in a text: drawn, in a table, in lines, or under a Moving AI header."""

import re
from itertools import cycle, takewhile

from ..text_input import Line, filled_lines, split_cells, split_lines
from .labels import MOVING_AI_HEADER, NAME, is_title, without_labels, without_title
from .map import MapError, check_size
from .marks import DRAWN, MICROMOUSE, MOVING_AI, NUMERIC, Grid, mark_of, translate

_NUMBERS = re.compile(r'[\s"]*([a-z]\s+)*([+−-]?\d|true|false)', re.IGNORECASE)
_POSTS = re.compile(r"[o+](?:(?:---|   )[o+])+")
_BETWEEN_POSTS = re.compile(r"[| ](?: [ A-Z] [| ])+")
_MOST_LINES = 20_000  # with the blank ones


def read_rows(text: str, walls: str | None) -> tuple[str, ...]:
    """A map's rows from a text in any of the formats."""
    raw = split_lines(text, _MOST_LINES)
    filled, separator = filled_lines(raw)
    if not filled:
        raise MapError("the map is empty.")
    refuse_structured([line for _, line in filled[:100]])
    if len(filled[0][1]) != len(filled[-1][1]):
        refuse_header(filled)
    try:
        if filled[-1][0] > _MOST_LINES:
            check_size(filled[-1][0])
        lines = without_title(filled, walls)
        if MOVING_AI_HEADER.fullmatch(lines[0][1]):
            return _moving_ai(lines, walls)
        if walls is None and (maze := _micromouse(lines)):
            return translate(maze, None, MICROMOUSE)
        if separator := separator or _separator(lines):
            return translate(_table(lines, separator, walls), walls)
        return translate(_drawing(lines, raw, walls), walls)
    except MapError:
        refuse_header(filled)
        refuse_words([line[:1000] for _, line in filled[:20]])
        raise


def _separator(lines: list[Line]) -> str | None:
    """What separates the cells, unless they are drawn. A comma may be a decimal one."""
    found = [mark for mark in ";\t," if any(mark in text.lstrip() for _, text in lines)]
    if len(found) > 1 and len(lines) == 1:
        raise MapError("this line has two separators. Give each row a line.", lines[0][0])
    return next(iter(found), " " if _NUMBERS.match(lines[len(lines) // 2][1]) else None)


def _micromouse(lines: list[Line]) -> Grid:
    """A maze of posts and lines, if this is one. Every other character is a cell."""
    indent, width = len(lines[0][1]) - len(lines[0][1].lstrip()), len(lines[0][1])
    if len(lines) < 3 or not _POSTS.fullmatch(lines[0][1], indent):
        return []
    check_size(width // 2, len(lines))  # before any row is filled out
    rows = [(number, text.ljust(width)[indent:]) for number, text in lines]
    patterns = zip(cycle([_POSTS, _BETWEEN_POSTS]), rows)
    is_maze = all(pattern.fullmatch(text) for pattern, (_, text) in patterns)
    return [(number, text[::2].replace("o", "+")) for number, text in rows] if is_maze else []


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


def _table(lines: list[Line], separator: str, walls: str | None) -> Grid:
    """Separated rows, without the empty columns that spreadsheets leave at either side."""
    table = [list(map(mark_of, cells)) for _, cells in split_cells(lines, separator)]
    margin = min(next((i for i, cell in enumerate(row) if cell), 0) for row in table)
    for row in table:
        while len(row) > margin + 1 and not row[-1]:
            row.pop()
        del row[:margin]
    grid = [(number, row) for (number, _), row in zip(lines, table, strict=True)]
    if all(len(row) == 1 and row[0] not in NUMERIC for row in table):
        return [(number, row[0]) for number, row in grid]
    return without_labels(grid, walls) if len(grid) > 1 else grid


def _moving_ai(lines: list[Line], walls: str | None) -> tuple[str, ...]:
    header: dict[str, Line] = {}
    while lines and (match := MOVING_AI_HEADER.fullmatch(lines[0][1])):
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


_BY_FIRST_BYTES = {
    b"PK\x03\x04": "a workbook or another zip archive, not a map. Save a map's sheet as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook or a document, not a map. Save a map's sheet as CSV",
    b"\x93NUMPY": "a NumPy file, not a map file. In Python, give map=numpy.load(…)",
    b"PAR1": "a Parquet table, not a map",
    b"%PDF": "a PDF document, not a map",
    b"\x89PNG": "an image. To have it read as one, let its name end in .png",
}
_YAML_ENTRY = re.compile(r"^[ \t-]*(\w+):(?:[ \t]+(.*))?$", re.MULTILINE)
_FROM_TILED = "If it is from Tiled, export the layer of walls as CSV."


def refuse_binary(data: bytes) -> None:
    for start, what in _BY_FIRST_BYTES.items():
        if data.startswith(start):
            raise MapError(f"this is {what}.")


def refuse_structured(lines: list[str]) -> None:
    """Refuse YAML, JSON and XML, which `walls` could otherwise turn into a drawing."""
    text = "\n".join(line[:300] for line in lines).lstrip()
    entries = dict(_YAML_ENTRY.findall(text))
    if {"image", "resolution"} <= entries.keys():
        image = entries["image"].partition(" #")[0].strip("'\" ")
        is_negated = entries.get("negate", "").lower().startswith(("1", "true"))
        raise MapError(
            f"this is the YAML file that describes a ROS map. Give its image, {image!r}, as the map"
            + (", once you have inverted it so that free space is white." if is_negated else ".")
        )
    if {"dimensions", "obstacles"} <= entries.keys() or {"agents", "goal"} <= entries.keys():
        raise MapError(
            "this is a path-finding (MAPF) problem in YAML, not a grid. Give the .map file that it "
            "was made from or, in Python, an array with 1 at each of its obstacles and 0 elsewhere."
        )
    if re.match(r"<\?xml|<map\s", text):
        raise MapError(f"this is XML, not a grid. {_FROM_TILED}")
    if re.match(r'\{\s*"\w+"\s*:', text):
        raise MapError(f"this is JSON, not a grid. {_FROM_TILED}")


def refuse_header(lines: list[Line]) -> None:
    """Name the lines of numbers that stand above a drawing, as they do in warehouse maps."""
    header = [*takewhile(lambda line: re.fullmatch(r"\s*\d[\d\s,;x]*", line[1][:100]), lines)]
    rows = [text for _, text in lines[len(header) :]]
    if header and len(rows) > 1 and not any(re.search(r"[\d,;\t]", row) for row in rows):
        last = header[-1][0]
        raise MapError(f"the map starts after line {last}. Delete the numbers above it.", 1)


def refuse_words(lines: list[str]) -> None:
    """Say what a text is, in place of what would be wrong with it as a map."""
    if len(lines) < 2:
        return
    if lines[0].lower().startswith("version") and (named := re.search(r"\S+\.map", lines[1])):
        raise MapError(f"this is a scenario, not a map. It lists routes on {named[0][:80]!r}.")
    names, numbers = (list(map(mark_of, re.split("[,;\t]", line))) for line in lines[:2])
    is_named = len({*filter(NAME.fullmatch, names)}) >= max(3, len(names) - 1)
    is_named = is_named and not {*names} & {*numbers}
    if is_named and len(numbers) == len(names) and len({*numbers} - NUMERIC.keys()) > 1:
        raise MapError(f"this is a table of data, not a map. It begins {lines[0][:40]!r}.")
    in_words = sum(is_title(line) and not line.isupper() for line in lines)
    if in_words > max(len(lines) / 2, lines[-1].count("#")):
        raise MapError(f"this is text in words, not a map. It begins {lines[0][:40]!r}.")
