"""Write files so that nothing is lost: whole or not at all, and by one command at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd
from filelock import FileLock, Timeout

from ..agents.errors import InputError

_CSV_BLOCK = 100_000


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on the disk."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with atomic(path) as file:
        file.write(data)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder if need be, and keep other commands out. A killed command leaves no lock."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another command is writing to this folder.") from None
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{folder}: cannot be used as a folder. {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def write_csv(frame: pd.DataFrame, file: BinaryIO) -> None:
    """Write a table in which no text can be taken for a spreadsheet's formula."""
    for start in range(0, max(1, len(frame)), _CSV_BLOCK):
        block = frame.iloc[start : start + _CSV_BLOCK].rename(columns=_as_text)
        for name in block.select_dtypes(exclude=["number", "bool"]):
            block[name] = block[name].map(_as_text)
        block.to_csv(file, index=False, header=start == 0, lineterminator="\n")


def _as_text(value: object) -> object:
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def check_version(version: object, supported: int, path: Path) -> None:
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{path}: the file is damaged; it has no format version.")
    if version > supported:
        raise InputError(
            f"{path}: format version {version} is newer than this release, which reads up to "
            f"{supported}. Upgrade sarsa-pursuit to open it."
        )
