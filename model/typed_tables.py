"""Split a table's text into cells, as people and spreadsheets save it."""

import csv
import re
from collections.abc import Iterator, Sequence

from ..agents.errors import InputError

Line = tuple[int, str]
"""Its number in the file, and its text."""
Row = tuple[int, list[str]]
"""Its line in the file, and its cells."""

_CONTENT = re.compile(r'[^\s,;"`\x1a]')
_STATED = re.compile(r'"?sep=([^\w"])"?[,;\t]*', re.IGNORECASE)


class LineError(InputError):
    """A fault in a file, told without the file's name."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def within(self, where: object) -> InputError:
        return InputError(f"{where}, line {self.line}: {self}" if self.line else f"{where}: {self}")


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
