"""Write files so that nothing is lost: whole or not at all, and by one command at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from filelock import FileLock, Timeout

from ..agents.support.errors import InputError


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
        raise InputError("another command is writing to this folder.", about=folder) from None
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot be used as a folder. {error.strerror}.", about=folder) from None
    try:
        yield
    finally:
        lock.release()


def write_csv(frame: pd.DataFrame, file: BinaryIO, header: bool = True) -> None:
    """Write a table in which no text can be taken for a spreadsheet's formula."""
    frame = frame.rename(columns=_as_text)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(_as_text, na_action="ignore")
    if header:
        frame.iloc[:0].to_csv(file, index=False, lineterminator="\n")
    rows = pa.Table.from_pandas(frame, preserve_index=False)  # ten times as fast as pandas
    pyarrow.csv.write_csv(rows, file, pyarrow.csv.WriteOptions(include_header=False))


def save_csv(frame: pd.DataFrame, path: Path) -> None:
    with atomic(path) as file:
        write_csv(frame, file)


def _as_text(value: object) -> str:
    text = str(value)
    is_formula = isinstance(value, str) and text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


def check_version(version: object, supported: int, path: Path) -> None:
    if not isinstance(version, int) or version < 1:
        raise InputError("the file is damaged; it has no format version.", about=path)
    if version > supported:
        raise InputError(
            f"format version {version} is newer than this release, which reads up to "
            f"{supported}. Upgrade sarsa-pursuit to open it.",
            about=path,
        )
