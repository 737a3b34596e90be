"""Read what people type or save: files within a limit on their size, tables, and numbers."""

import csv
import math
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..agents.errors import InputError

MAX_TOML_BYTES = 8 * 2**20  # a run's settings hold its map


def check_length(data: bytes, where: str, limit: int) -> None:
    if len(data) > limit:
        raise InputError(f"the file is larger than the limit of {limit // 2**20} MiB.", about=where)


def decode(data: bytes, where: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{where}, line {line}: this is not UTF-8 text. Save it as that."
        ) from None


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}.", about=path) from None
    check_length(data, str(path), limit)
    return data


def read_toml(path: Path) -> tuple[dict[str, Any], list[str]]:
    """A TOML file's contents, and its lines, for messages."""
    lines = decode(read_bytes(path, MAX_TOML_BYTES), str(path)).splitlines()
    try:
        return tomllib.loads("\n".join(lines), parse_float=parse_float), lines
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = _odd_character(str(error), lines) or (
            "In TOML, text goes in quotes (single ones, if it has a \\), "
            "decimals take a point, a title starts with #, "
            'and "evader.speed" needs its quotes beside `evader`.'
        )
        raise InputError(f"{error}. {advice}", about=path) from None


def _odd_character(error: str, lines: list[str]) -> str | None:
    """Name what a parser has stopped at, if it is a sign that only looks like a plain one."""
    place = re.search(r"line (\d+), column (\d+)", error)
    sign = lines[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if sign.isascii() or sign.isalpha():
        return None
    name = unicodedata.name(sign, "control character").lower()
    return f"That is a {name} (U+{ord(sign):04X}). Delete it, and type the plain sign."


_PLAIN_SIGNS = str.maketrans("−–‐‑－＋．，％’\u00a0\u2009\u202f", "-----+.,%'   ")
_MOST_CHARACTERS = 100


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"(?!0)\d{{1,3}}(?P<gap>[{thousands}' ])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(
        rf"(?P<sign>[+-]?)(?=[{decimal}]?\d)(?P<whole>{grouped}|\d+(?:_\d+)*|)"
        rf"(?:[{decimal}](?P<fraction>\d*))?(?P<power>[eE][+-]?\d{{1,3}})? ?(?P<percent>%?)"
    )


_BY_DECIMAL_MARK = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def read_number(
    text: str, whole: bool = False, most: float = math.inf, decimal: str | None = None
) -> str:
    """A number in Python's spelling. A text that is no number comes back as it is.

    The mark in `10.000` or `10,000` may stand before decimals or between thousands. What is
    known may settle that: whether a `whole` number is wanted, the `most` that it can be, and the
    `decimal` mark of the numbers around it. If it does not, the number is refused.
    """
    readings = _readings(text)
    if not readings:
        return text
    small, large = min(readings.values(), key=abs), max(readings.values(), key=abs)
    if small == large or abs(large) > most:
        return _spelt(small)
    mark = "." if readings["."] == small else ","
    if decimal is None and whole and mark == ",":
        decimal = "."
    if decimal is None and not whole and mark == "." and large % 10:
        decimal = "."  # 1.414 is an ordinary decimal, but few would end one in a zero
    if decimal is None or (whole and decimal == mark):
        raise InputError(
            f"{text.strip()!r} could be {_spelt(small)} or {_spelt(large)}. Write one of those."
        )
    return _spelt(readings[decimal])


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of some numbers, if those that can be read in only one way agree on it."""
    marks = {mark for found in map(_readings, texts) if len(found) == 1 for mark in found}
    return marks.pop() if len(marks) == 1 else None


def is_number(text: str) -> bool:
    return bool(_readings(text))


class Doubtful(float):
    """A float that a TOML file wrote as in `10.000`. As a count, it may mean ten thousand."""

    def __str__(self) -> str:
        return f"{self:.3f}"


def parse_float(text: str) -> float:
    return Doubtful(text) if text.endswith(".000") else float(text)


def without_doubt(value: Any) -> Any:
    """A value from a TOML file, with only plain floats in it."""
    if type(value) is list:
        return [without_doubt(item) for item in value]
    if type(value) is dict:
        return {key: without_doubt(item) for key, item in value.items()}
    return float(value) if isinstance(value, Doubtful) else value


def _readings(text: str) -> dict[str, Decimal]:
    """The number's value under each decimal mark with which it makes sense."""
    if len(text) > _MOST_CHARACTERS:
        return {}
    text = text.strip().translate(_PLAIN_SIGNS)
    readings = {}
    for mark, grammar in _BY_DECIMAL_MARK.items():
        if parts := grammar.fullmatch(text):
            digits = re.sub(r"\D", "", parts["whole"])
            value = Decimal(
                f"{parts['sign']}0{digits}.{parts['fraction'] or ''}{parts['power'] or ''}"
            )
            readings[mark] = value / 100 if parts["percent"] else value
    return readings


def _spelt(value: Decimal) -> str:
    is_whole = value == value.to_integral_value() and value.adjusted() < _MOST_CHARACTERS
    return str(int(value)) if is_whole else repr(float(value))


Line = tuple[int, str]
"""Its number in the file, and its text."""
Row = tuple[int, list[str]]
"""Its line in the file, and its cells."""

_CONTENT = re.compile(r'[^\s,;"\x1a]')
_STATED = re.compile(r'"?sep=([^\w"])"?[,;\t]*', re.IGNORECASE)


class LineError(InputError):
    """A fault in a file, told without the file's name."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def within(self, where: object) -> InputError:
        return InputError(self.reason, about=f"{where}, line {self.line}" if self.line else where)


def split_lines(text: str, most: int = -1) -> list[str]:
    """With any of the usual line ends. What follows the first `most` lines is left in one piece."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n", most)


def filled_lines(lines: list[str]) -> tuple[list[Line], str | None]:
    """The lines that hold something, and the separator if Excel's line `sep=;` states one."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if _CONTENT.search(line)]
    stated = _STATED.fullmatch(filled[0][1].strip(" ")) if filled else None
    kept = [(number, line.rstrip()) for number, line in filled[1 if stated else 0 :]]
    return kept, stated[1] if stated else None


def split_cells(lines: Sequence[Line], separator: str) -> Iterator[Row]:
    """A row for each line, without its quotes. A space as the separator stands for any gap."""
    for number, text in lines:
        if text.count('"') == 2 and text[0] == text[-1] == '"':
            text = text[1:-1]  # a spreadsheet that expects another separator quotes whole rows
        if '"' not in text:
            cells = text.split(None if separator == " " else separator)
        else:
            try:
                cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise LineError(f"{error}.", number) from None
        yield number, list(map(str.strip, cells))
