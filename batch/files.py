"""Write files so that nothing is lost.

A file is written whole or not at all, by one command at a time, and never over one of the user's.
"""

import itertools
import os
import re
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import jinja2
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from filelock import FileLock, Timeout
from PIL import Image

from ..agents.errors import InputError, PursuitWarning


class InUse(OSError):
    """A file could not be replaced. What was to take its place is kept beside it."""


@contextmanager
def atomic(path: Path, patience: float = 60) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on the disk.

    Windows cannot replace a file that a program has open. That is waited out for so many seconds.
    """
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    for tenths in range(1 + int(10 * patience)):
        with suppress(PermissionError):
            draft.replace(path)
            return
        if tenths == 10:
            warnings.warn(f"Waiting for another program to close {path}.", PursuitWarning, 1)
        time.sleep(0.1)
    raise InUse(f"{path} is open in another program. Close it, and rename {draft} to that name.")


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


def require_free_folder(
    folder: Path,
    refusal: Callable[[str], str],
    names: Iterable[str] | None = None,
    *,
    besides: Iterable[str] = (),
    about: str | None = None,
) -> None:
    """Refuse a folder that has any of `names` or, without those, anything that is not hidden.

    `refusal` makes the message from the name of the first file that is in the way.
    """
    if names is None:
        found = sorted({path.name for path in folder.glob("[!.]*")}.difference(besides))
    else:
        found = [name for name in names if (folder / name).exists()]
    if found:
        raise InputError(refusal(found[0]), about=about)


def require_free_file(
    path: Path, suffixes: str, command: str | None = None, about: str = "--out"
) -> None:
    """Refuse a file that could not be written, or that would replace another.

    `suffixes` lists those that are allowed, as in ".png or .pdf". A `command` may replace a picture
    that has its signature.
    """
    if path.suffix.lower() not in re.findall(r"\.\w+", suffixes) or not path.parent.is_dir():
        raise InputError(f"{path} must be a {suffixes} file in a folder that exists.", about=about)
    if not _is_free(path, command):
        rule = f", and {command} replaces only a picture of its own" if command else ""
        raise InputError(
            f"{path} exists{rule}. Choose another name, or delete the file.", about=about
        )


def first_free(path: Path, command: str) -> Path:
    """The path or, if another's file has it, the same with a number."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if _is_free(each, command))


def signature(command: str) -> str:
    """The comment in a command's pictures, by which it knows those that it may replace."""
    return f"Written by pursuit {command}"


def _is_free(path: Path, command: str | None) -> bool:
    """Whether there is no such file, or only a picture that this command wrote."""
    if command is None or path.is_symlink() or not path.is_file():
        return not (path.is_symlink() or path.exists())
    if path.suffix.lower() in (".pdf", ".svg"):
        signed = rf"/Subject \({signature(command)}\)|<dc:description>{signature(command)}<"
        return re.search(signed.encode(), path.read_bytes()) is not None
    try:
        with Image.open(path, formats=["GIF", "PNG"]) as picture:
            comment = picture.info.get("comment") or picture.info.get("Comment")
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return comment in (signature(command), signature(command).encode())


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
    save_csv_blocks([frame], path)


def save_csv_blocks(blocks: Iterable[pd.DataFrame], path: Path) -> None:
    """Save a table that comes a block of rows at a time."""
    with atomic(path) as file:
        for number, block in enumerate(blocks):
            write_csv(block, file, header=number == 0)


def _as_text(value: object) -> str:
    text = str(value)
    is_formula = isinstance(value, str) and text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


def save_report(template: Path, path: Path, /, **values: Any) -> None:
    """Fill in an HTML template, in which no text can be taken for markup, and save the page."""
    source = template.read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    write_bytes(path, page.render(values).encode())


def check_version(version: object, supported: int, path: Path) -> None:
    if not isinstance(version, int) or version < 1:
        raise InputError("the file is damaged; it has no format version.", about=path)
    if version > supported:
        raise InputError(
            f"format version {version} is newer than this release, which reads up to "
            f"{supported}. Upgrade sarsa-pursuit to open it.",
            about=path,
        )
