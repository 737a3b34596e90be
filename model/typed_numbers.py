"""Read numbers as people and spreadsheets write them, wherever they are written."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from ..agents.errors import InputError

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
    if accounted := re.fullmatch(r"\((.+)\)|(.+)-", text):  # as accounts show a negative number
        text = f"-{accounted[1] or accounted[2]}"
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
