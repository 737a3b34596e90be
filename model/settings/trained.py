"""A player of a saved run, as a kind of pursuer or evader. It plays frozen.

Its name is `run:FOLDER` or, in full, `run:FOLDER#2@my.py`: the side's second player, whose classes
are in that file. `#2.3` is the third member of that player's pool.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from ...agents.errors import InputError
from ...agents.pool import Pool
from ...agents.registry import service

PREFIX = "run:"
_CODE = r"(?:@(?:[^@]+?\.py|__main__))*"
_PARTS = re.compile(rf"{PREFIX}(.*?)(?:#([1-9]\d*)(?:\.([1-9]\d*))?)?({_CODE})", re.DOTALL)
WEIGHT = r"-?[\d.]+(?:e[-+]?\d+)?"
_NEXT_RUN = rf"[+,|]\s*(?:{WEIGHT}\s*\*\s*)?{PREFIX}"
IN_A_TEAM = rf"{PREFIX}(?:(?!{_NEXT_RUN}).)*?#\d+(?:\.\d+)?{_CODE}|{PREFIX}[^+,|]*"
"""One member of a team's text. A numbered name's folder may have +, | or a comma in it."""
TRAINED = "_trained_as"
"""The attribute by which a strategy or a learner points to the `Trained` that made it."""


class RunName(NamedTuple):
    folder: Path
    number: int | None
    """The player's place on its side, or None for the whole side."""
    code: tuple[str, ...]
    """The files, or `__main__`, in which the user says that the run's own classes are."""
    member: int | None = None
    """Its place in the player's pool, from 1, if that had one."""

    @classmethod
    def read(cls, text: str, base: Path | None = None) -> Self:
        """The parts of a name, with its paths made absolute."""

        def absolute(path: str) -> Path:
            return ((base or Path()) / Path(path).expanduser()).resolve()

        parts = _PARTS.fullmatch(text.strip())
        if not (parts and parts[1]):
            raise InputError(f"{text!r}: name the run's folder too, as in run:my_run.")
        files = [f if f == "__main__" else str(absolute(f)) for f in parts[4].split("@")[1:]]
        number, member = (int(part) if part else None for part in parts.group(2, 3))
        return cls(absolute(parts[1]), number, tuple(files), member)

    def __str__(self) -> str:
        number = f"#{self.number}" if self.number else ""
        number += f".{self.member}" if self.member else ""
        return "@".join([f"{PREFIX}{self.folder}{number}", *self.code])

    @property
    def label(self) -> str:
        """How it is shown: without the path that leads to it."""
        number = f"#{self.number}" if (self.number or 1) > 1 else ""
        number = f"#{self.number}.{self.member}" if self.member else number
        return f"{PREFIX}{self.folder.name}{number}"

    def without_code(self) -> Self:
        return self._replace(code=())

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


def players_in(role: str, text: str, base: Path | None = None) -> list[str | Pool]:
    """The numbered name of each player that a name stands for. A numbered one opens no file."""
    if (name := RunName.read(text, base)).number:
        return [str(name)]
    players: list[str | Pool] = []
    for number, recipe in enumerate(service("runs").recipes_of(name.folder, role), start=1):
        player, weights = name._replace(number=number), recipe.get("weights", [])
        members = [str(player._replace(member=place + 1)) for place in range(len(weights))]
        players.append(Pool(members, weights) if members else str(player))
    return players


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
