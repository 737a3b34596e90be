"""A player of a saved run, as a kind of pursuer or evader. It plays frozen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from .run_names import RunName, names_run, reader

TRAINED = "_trained_as"
"""The attribute by which a strategy or a learner points to the `Trained` that made it."""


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
        return reader().read_player(RunName.read(kind), role)
    return kind if isinstance(kind, Trained) else None


def trained_as(strategy: object) -> Trained | None:
    return vars(strategy).get(TRAINED)
