"""Take a checkpoint out of a zipped run, such as the page's download, within `max_memory`."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ..agents.errors import InputError
from ..model.settings.setup import GIB, too_much_memory

# RuntimeError is for a password, and NotImplementedError for an unknown compression.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)
_HEADER_GROWTH = 30  # a byte of JSON takes up to about this many once it is read


@contextmanager
def unzipped(archive: Path, name: str, max_memory: float) -> Iterator[Path]:
    """A temporary copy of the one file called `name`, wherever it is in the archive.

    Nothing else is unpacked, and no path in the archive is ever written to.
    """
    with TemporaryDirectory() as folder:
        copy = Path(folder, name)
        try:
            _extract(archive, copy, max_memory)
            with zipfile.ZipFile(copy) as arrays:  # which may be compressed in their turn
                size = sum(
                    entry.file_size * (_HEADER_GROWTH if entry.filename.startswith("header") else 1)
                    for entry in arrays.infolist()
                )
        except _DAMAGE as error:
            raise InputError(f"{archive}: this is not a zipped run, or it is damaged.") from error
        _require_room(archive, size, max_memory)
        try:
            yield copy
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(archive))) from error


def _extract(archive: Path, copy: Path, max_memory: float) -> None:
    with zipfile.ZipFile(archive) as zipped:
        found = [e for e in zipped.infolist() if PurePosixPath(e.filename).name == copy.name]
        if len(found) != 1:
            raise InputError(f"{archive}: a zipped run has one {copy.name}; this has {len(found)}.")
        _require_room(archive, found[0].file_size, max_memory)  # zipfile reads no more than this
        with zipped.open(found[0]) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)


def _require_room(archive: Path, size: int, max_memory: float) -> None:
    if size > max_memory * GIB:
        raise too_much_memory(f"{archive}, once unpacked,", size, max_memory, "Use a smaller run")
