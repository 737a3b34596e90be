"""Read users' text files, within a limit on their size."""

import tomllib
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ..typed_numbers import parse_float

MAX_TOML_BYTES = 8 * 2**20  # a run's settings hold its map


def check_length(data: bytes, where: str, limit: int) -> None:
    if len(data) > limit:
        raise InputError(f"{where}: the file is larger than the limit of {limit // 2**20} MiB.")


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
        raise InputError(f"{path}: {error.strerror}.") from None
    check_length(data, str(path), limit)
    return data


def read_toml(path: Path) -> tuple[dict[str, Any], list[str]]:
    """A TOML file's contents, and its lines, for messages."""
    lines = decode(read_bytes(path, MAX_TOML_BYTES), str(path)).splitlines()
    try:
        return tomllib.loads("\n".join(lines), parse_float=parse_float), lines
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path}: {error}. In TOML, text goes in quotes, decimals take a point, "
            "and a title starts with #."
        ) from None
