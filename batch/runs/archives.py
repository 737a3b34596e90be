"""Open a checkpoint's arrays, in a folder or in a zipped run, within `max_memory`.

A checkpoint is itself a zip. Both say how large their contents are, and a small file can claim or
unpack to any size, so all is measured before anything is read whole.
"""

import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from ...agents.errors import InputError
from ...model.settings.memory import GIB, too_much_memory

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError)
"""What reading a damaged zip raises."""
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks the others without a limit
_ENCRYPTED = 0x1
_JSON_GROWTH = 30  # a byte of the header takes up to about this many once it is read
_ARRAY_HEADER = 2**14  # bytes; NumPy reads no longer one


@contextmanager
def unzipped(path: Path, name: str, max_memory: float) -> Iterator[IO[bytes]]:
    """A temporary copy of the one file called `name`, wherever it is in a zip.

    Its folders may be parted by either slash. Nothing else is unpacked,
    and no path in the zip is ever written to.
    """
    with TemporaryFile() as copy:
        try:
            with zipfile.ZipFile(path) as zipped:
                found = [e for e in zipped.infolist() if PureWindowsPath(e.filename).name == name]
                if len(found) != 1:
                    raise InputError(
                        f"a zipped run has one {name}; this has {len(found)}.", about=path
                    )
                _require_readable(path, found)
                _require_room(path, found[0].file_size, max_memory)
                with zipped.open(found[0]) as source:
                    shutil.copyfileobj(source, copy)
        except InputError:
            raise
        except (*DAMAGE, ValueError) as error:
            raise InputError(
                f"this is not a zipped run, or it is damaged ({error}).", about=path
            ) from error
        yield copy


@contextmanager
def open_arrays(file: IO[bytes], path: Path, max_memory: float) -> Iterator[Any]:
    """The NumPy archive in `file`, which is `path` or was unzipped from it.

    One that lies unpacked in its folder, as we write it, is as large as it looks, and has no limit.
    """
    file.seek(0)
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
        zipped: Any = arrays.zip
        _require_readable(path, entries := zipped.infolist())
        sizes = [(entry.filename, entry.file_size) for entry in entries]
        if path.suffix != ".npz" or sum(size for _, size in sizes) > path.stat().st_size:
            grown = (size * (_JSON_GROWTH if n.startswith("header") else 1) for n, size in sizes)
            _require_room(path, sum(grown), max_memory)
        if faulty := zipped.testzip():
            raise ValueError(f"{faulty} fails its checksum")
        for entry in entries:
            _require_room(path, _hollow_size(zipped, entry), max_memory)
        yield arrays


def _hollow_size(zipped: zipfile.ZipFile, entry: zipfile.ZipInfo) -> int:
    """Refuse an array that has other bytes than its shape says, since NumPy believes the shape.

    One without bytes may still have any number of rows. Returns that number, or else 0.
    """
    with zipped.open(entry) as file:
        start = io.BytesIO(file.read(_ARRAY_HEADER))
    is_first_version = npy.read_magic(start) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(start)
    size = entry.file_size - start.tell()
    if dtype.hasobject or size != prod(shape) * dtype.itemsize:
        raise ValueError(f"{entry.filename} does not hold the numbers that it claims")
    return 0 if size else 8 * prod(length for length in shape if length)


def _require_readable(path: Path, entries: list[zipfile.ZipInfo]) -> None:
    for entry in entries:
        if entry.flag_bits & _ENCRYPTED:
            raise InputError(f"{entry.filename} has a password. Unzip it first.", about=path)
        if entry.compress_type not in _BOUNDED:
            raise InputError(
                f"{entry.filename} is damaged, or is compressed by a method such as bzip2 "
                "or LZMA, which cannot be unpacked within max_memory. Unzip it first, or zip it "
                "with the usual method, Deflate.",
                about=path,
            )


def _require_room(path: Path, size: int, max_memory: float) -> None:
    if size > max_memory * GIB:
        raise too_much_memory(f"{path}, once unpacked,", size, max_memory, "Use a smaller run")
