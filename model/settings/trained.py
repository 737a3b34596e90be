"""A player of a saved run, as a kind of pursuer or evader. It plays frozen."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...agents.natures import Nature
from ...agents.registry import service
from .declaration import DECLARED, UNLIMITED
from .run_names import RunName

if TYPE_CHECKING:
    from ...agents.mind import Mind
    from ...agents.player import PlayerAgent
    from .descriptions import Description
    from .settings import Settings


@dataclass(frozen=True, eq=False, slots=True)
class Trained:
    name: RunName
    recipe: dict[str, Any]
    """What makes the player again, as JSON. A run that uses the player keeps it, and the tables."""
    settings: Settings
    """Those under which it was trained, with its own class as its side's kind."""
    description: Description
    """As it was in that run, with its state even if that was the plain one."""
    fill: Callable[[PlayerAgent, Mind], None]
    """Gives a mind the player's tables and memory."""

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def other_rules(self, settings: Settings, game: str) -> Iterator[str]:
        """How a game differs from that of its training. Each completes a sentence about it."""
        from .own import bodies_that_differ  # which needs NumPy, as a command's start does not

        if (was := self.recipe["game"]) != game:
            yield f"was trained in {was}, and plays {game}."
        changed = self.settings.differences(settings, Nature.RULES & ~Nature.ENDING)
        shared = {n: pair for n, pair in changed.items() if n != "map" and not DECLARED[n].sides}
        for name, pair in (shared | bodies_that_differ(self.settings, settings)).items():
            then, now = (UNLIMITED if each is None else each for each in pair)
            yield f"was trained with {name} = {then}, and plays with {now}."


def trained_kind(role: str, kind: object) -> Trained | None:
    """The trained player that a kind is or names, if it does."""
    if isinstance(kind, RunName):
        return service("runs").read_player(kind, role)
    return kind if isinstance(kind, Trained) else None
