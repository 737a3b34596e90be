"""The name of a saved run's player: `run:FOLDER` or, in full, `run:FOLDER#2.3@my.py`.

That is the third member of the pool of the side's second player, whose classes are in that file.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ...agents.errors import InputError
from ...agents.support.paths import given_path
from ...agents.support.shell import quoted

PREFIX = "run:"
NUMBER = r"#([1-9]\d*)(?:\.([1-9]\d*))?"
CODE = r"@(.+?\.py|__main__)"
_AFTER_THE_FOLDER = re.compile(rf"(?:{NUMBER})?((?:{CODE})*)", re.DOTALL)


@dataclass(frozen=True)
class RunName:
    folder: Path
    number: int | None = None
    """The player's place on its side, or None for the whole side."""
    member: int | None = None
    """Its place in the player's pool, from 1, if that had one."""
    code: tuple[str, ...] = ()
    """The files, or `__main__`, in which the user says that the run's own classes are."""
    typed_as: str = field(default="", compare=False)
    """For one of a sweep's runs: the name that the user gave for the sweep."""

    @classmethod
    def read(cls, text: str, base: Path | None = None, as_stored: bool = False) -> Self:
        """A path may have # or @ in it, so the disk settles where the folder ends.

        A name that we have stored ends in a number, and is read so, since its folder may have gone.
        """
        readings = [*cls._readings(text, base)]
        if not readings:
            raise InputError(f"{text!r}: name the run's folder too, as in run:my_run.")
        found = [] if as_stored else [each for each in readings if os.path.lexists(each.folder)]
        found = [each for each in found if each._has_its_files()] or found
        if len(found) > 1:
            one, other = (f"{PREFIX}{each.folder}/{each._tail()}" for each in found[:2])
            raise InputError(f"{text} could be either of two runs. Write {one} or {other}.")
        return (found or [each for each in readings if each.number][-1:] or readings)[0]

    @classmethod
    def is_on_disk(cls, text: str, base: Path | None) -> bool:
        readings = cls._readings(text, base)
        return any(os.path.lexists(each.folder) and each._has_its_files() for each in readings)

    @classmethod
    def _readings(cls, text: str, base: Path | None) -> Iterator[Self]:
        """Each way to split a name, with absolute paths. The shortest folder comes first."""

        def absolute(path: str) -> str:
            return os.path.realpath(given_path(path, base))

        text = text.strip().removeprefix(PREFIX)
        for end in (mark.start() for mark in re.finditer(r"[#@]|\Z", text)):
            if end and (parts := _AFTER_THE_FOLDER.fullmatch(text, end)):
                files = re.findall(rf"{CODE}(?=@|\Z)", parts[3], re.DOTALL)
                code = tuple(file if file == "__main__" else absolute(file) for file in files)
                number, member = (int(part) if part else None for part in parts.group(1, 2))
                yield cls(Path(absolute(text[:end])), number, member, code)

    def _has_its_files(self) -> bool:
        return all(file == "__main__" or os.path.lexists(file) for file in self.code)

    def _tail(self) -> str:
        number = f"#{self.number}" if self.number else ""
        return "@".join([number + (f".{self.member}" if self.member else ""), *self.code])

    def __str__(self) -> str:
        return f"{PREFIX}{self.folder}{self._tail()}"

    @property
    def label(self) -> str:
        """How it is shown: without the path that leads to it."""
        is_numbered = self.member or (self.number or 1) > 1
        return f"{PREFIX}{self.folder.name}{self.without_code()._tail() if is_numbered else ''}"

    def without_code(self) -> Self:
        return replace(self, code=())

    def refusal(self, setting: str, spec: str) -> str:
        """What to say if its run needs a class from a file that this name leaves out."""
        source, _, cls = spec.rpartition(":")
        file = source if source.endswith(".py") or source == "__main__" else "FILE.py"
        return (
            f"{self.folder} was trained with your own {setting} {cls}, and opening a run never "
            "runs code that you have not named. If you trust it, name its file: "
            + quoted(f"{self.typed_as or self}@{file}")
        )


def is_run_name(text: object) -> bool:
    return isinstance(text, str) and text.lstrip().startswith(PREFIX)
