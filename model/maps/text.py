"""Read users' text files, within a limit on their size."""

import tomllib
from pathlib import Path
from typing import Any

from ...agents.errors import InputError

MAX_TOML_BYTES = 2**20


def decode(data: bytes, where: str, limit: int) -> str:
    if len(data) > limit:
        raise InputError(f"{where}: the file is larger than the limit of {limit // 2**20} MiB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{where}, line {line}: this is not UTF-8 text. Save it as that."
        ) from None


def read_text(path: Path, limit: int) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(limit + 1), str(path), limit)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def read_toml(path: Path) -> tuple[dict[str, Any], list[str]]:
    """A TOML file's contents, and its lines, for messages."""
    lines = read_text(path, MAX_TOML_BYTES).splitlines()
    try:
        return tomllib.loads("\n".join(lines)), lines
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path}: {error}. In TOML, text goes in quotes, decimals take a point, "
            "and a title starts with #."
        ) from None
