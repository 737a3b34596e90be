"""Tell whether a user's subclass plays other rules than the settings say."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...agents.natures import Nature
from ...agents.support.overrides import overridden

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

_METHODS = {
    Nature.MOVING: ("move", "block"),
    Nature.CATCHING: ("capture", "catches", "get_caught", "settle"),
    Nature.ENDING: ("is_terminal", "pursuers_won", "is_decided"),
    Nature.PAYING: ("reward", "reward_for"),
}
"""The methods of the model and of its agents in which a rule of each nature stands."""
OF_THE_VALUE = Nature.MOVING | Nature.CATCHING | Nature.ENDING
"""The natures of the rules on which the value of the game depends."""


def changed_rule(model: PursuitModel, natures: Nature | None = None) -> str | None:
    """A replaced method, as in "Tiring overrides `move`", that holds a rule of these natures.

    Without them, any will do: a subclass's `step` may change nothing, but that cannot be told.
    """
    wanted = {
        name for nature in _METHODS if natures and nature in natures for name in _METHODS[nature]
    }
    for part in (model, *model.players):
        for name in overridden(part, ignoring=("step",)):  # which Mesa wraps on each model
            if natures is None or name in wanted:
                return f"{type(part).__name__} overrides `{name}`"
    return None
