"""A player of a saved run, as a kind of pursuer or evader. It plays frozen.

Its name is `run:FOLDER` or, in full, `run:FOLDER#2@my.py`: the side's second player, whose classes
are in that file.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from ...agents.errors import InputError
from ...agents.registry import service

PREFIX = "run:"
_CODE = r"(?:@(?:[^@]+?\.py|__main__))*"
_PARTS = re.compile(rf"{PREFIX}(.*?)(?:#([1-9]\d*))?({_CODE})", re.DOTALL)
IN_A_TEAM = rf"{PREFIX}(?:(?![+,]\s*{PREFIX}).)*?#\d+{_CODE}|{PREFIX}[^+,]*"
"""One member of a team's text. A numbered name's folder may have + or a comma in it."""
TRAINED = "_trained_as"
"""The attribute by which a strategy or a learner points to the `Trained` that made it."""


class RunName(NamedTuple):
    folder: Path
    number: int | None
    """The player's place on its side, or None for the whole side."""
    code: tuple[str, ...]
    """The files, or `__main__`, in which the user says that the run's own classes are."""

    @classmethod
    def read(cls, text: str, base: Path | None = None) -> Self:
        """The parts of a name, with its paths made absolute."""

        def absolute(path: str) -> Path:
            return ((base or Path()) / Path(path).expanduser()).resolve()

        parts = _PARTS.fullmatch(text.strip())
        if not (parts and parts[1]):
            raise InputError(f"{text!r}: name the run's folder too, as in run:my_run.")
        files = [f if f == "__main__" else str(absolute(f)) for f in parts[3].split("@")[1:]]
        return cls(absolute(parts[1]), int(parts[2]) if parts[2] else None, tuple(files))

    def __str__(self) -> str:
        number = f"#{self.number}" if self.number else ""
        return "@".join([f"{PREFIX}{self.folder}{number}", *self.code])

    @property
    def label(self) -> str:
        """How it is shown: without the path that leads to it."""
        number = f"#{self.number}" if (self.number or 1) > 1 else ""
        return f"{PREFIX}{self.folder.name}{number}"

    def refusal(self, setting: str, spec: str) -> str:
        """What to say if its run needs a class from a file that this name leaves out."""
        source, _, cls = spec.rpartition(":")
        file = source if source.endswith(".py") or source == "__main__" else "FILE.py"
        return (
            f"{self.folder} was trained with your own {setting} {cls}, and opening a run never "
            f"runs code that you have not named. If you trust it, name its file: {self}@{file}"
        )


def names_run(kind: Any) -> bool:
    return isinstance(kind, str) and kind.lstrip().startswith(PREFIX)


def members(role: str, text: str, base: Path | None = None) -> list[str]:
    """The numbered name of each player that a name stands for. A numbered one opens no file."""
    name = RunName.read(text, base)
    numbers = (
        [name.number] if name.number else range(1, service("runs").side_size(name.folder, role) + 1)
    )
    return [str(name._replace(number=number)) for number in numbers]


@dataclass(frozen=True, eq=False, slots=True)
class Trained:
    name: RunName
    role: str
    recipe: dict[str, Any]
    """What makes the player again, as JSON. A run that uses the player keeps it, and the tables."""
    settings: Any
    """Those under which it was trained, with its own class as its side's kind."""
    fill: Callable[[Any], None]
    """Gives an agent the player's tables and memory."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


def trained_kind(role: str, kind: Any) -> Trained | None:
    """The trained player that a kind is or names, if it does."""
    if names_run(kind):
        return service("runs").read_player(RunName.read(kind), role)
    return kind if isinstance(kind, Trained) else None


def trained_as(strategy: object) -> Trained | None:
    return vars(strategy).get(TRAINED)
