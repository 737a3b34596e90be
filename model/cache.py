"""The cache on disk, of compiled code and of solved games. Whatever goes wrong costs only time."""

import hashlib
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

_MOST_FILES, _MOST_BYTES = 2000, 2**30
_CHECKSUM = 32  # bytes, at the start of a file


class DiskCache:
    """Bytes under keys, in the first of some folders that takes them."""

    def __init__(self, folders: Callable[[], list[Path]]) -> None:
        self._folders = folders

    def recall(self, key: str) -> memoryview | None:
        """What was remembered under a key, if its file is there and whole."""
        for folder in self._folders():
            with suppress(OSError):
                data = memoryview((folder / _file_name(key)).read_bytes())
                if data[:_CHECKSUM] == hashlib.sha256(data[_CHECKSUM:]).digest():
                    return data[_CHECKSUM:]
        return None

    def remember(self, key: str, data: bytes | memoryview) -> None:
        for folder in self._folders():
            draft = folder / f"{uuid.uuid4().hex}.kept"
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                with draft.open("wb") as file:
                    file.writelines([hashlib.sha256(data).digest(), data])
                draft.replace(folder / _file_name(key))
                return prune(folder)
            with suppress(OSError):
                draft.unlink()

    @contextmanager
    def working_on(self, key: str) -> Iterator[None]:
        """Let one process at a time in, so that one works an answer out and the others read it."""
        from filelock import FileLock  # which would slow the start of every command

        with ExitStack() as stack:
            with suppress(OSError):
                stack.enter_context(FileLock(self._folders()[0] / f"{_file_name(key)}.lock"))
            yield


def prune(folder: Path, most_files: int = _MOST_FILES, most_bytes: int = _MOST_BYTES) -> None:
    """Drop the files that were read longest ago, once there are too many or they are too large."""
    with suppress(OSError):  # another process may be at the same job
        files, size = {file: file.stat() for file in folder.glob("*.kept")}, 0
        for count, file in enumerate(sorted(files, key=lambda file: -files[file].st_atime)):
            size += files[file].st_size
            if count and (count >= most_files or size > most_bytes):
                file.unlink()


def _file_name(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32] + ".kept"


def _folders_for_code() -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "sarsa-pursuit")]
    return [Path(__file__).with_name("__pycache__"), user_cache_path("sarsa-pursuit") / "compiled"]


COMPILED = DiskCache(_folders_for_code)
SOLVED = DiskCache(lambda: [user_cache_path("sarsa-pursuit") / "solved"])
