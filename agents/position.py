"""All that changes about a player as it plays, but for what its `Mind` holds.

Each field is declared here and nowhere else. Both engines keep these very fields, and checkpoints
and environments copy them by name.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ..model.settings.settings import Settings
    from .board import Board
    from .own_settings import OwnSettings

NO_ACTION = -1
_NEGLIGIBLE = 1e-100  # below this a rate does nothing, and would become a slow subnormal float


@dataclass(eq=False, repr=False)
class Stance:
    cell: int = 0
    previous_cell: int = 0
    caught: bool = False
    captures: int = 0
    """How many it has made or suffered in this step."""
    action: int | None = None
    exploring: bool = False
    planned_action: int = NO_ACTION
    """A learner's A′."""
    plan_explores: bool = False
    pool_draw: float = 0.0
    """A uniform number. That of a side's first player picks the members of the side's pools."""
    was_caught: bool = False
    """For an evader in turns: whether it was out of the game when its side last moved."""
    owed: float = 0.0
    """For an evader in turns: what it has been paid since it last decided."""


@dataclass
class Rates:
    """α, ε and γ as they have decayed by now."""

    alpha: float
    epsilon: float
    gamma: float

    def after_step(self, settings: OwnSettings | Settings, steps: int) -> None:
        if steps > settings.gamma_decay_after:
            self.gamma = decayed(self.gamma, settings.gamma_decay, 0.0)

    def after_episode(self, settings: OwnSettings | Settings) -> None:
        self.alpha = decayed(self.alpha, settings.alpha_decay, settings.alpha_min)
        self.epsilon = decayed(self.epsilon, settings.epsilon_decay, settings.epsilon_min)


def decayed(rate: float, factor: float, least: float) -> float:
    """A rate after one decay. It stops at `least`; one that started below that stays put."""
    lower = rate * factor
    if lower > least:
        return lower if lower > _NEGLIGIBLE else least
    return min(rate, least)


class Senses:
    """What a player knows of its opponents. Each field has an entry for each, caught or not."""

    in_sight: list[bool]
    last_seen: list[int]
    """The cell on which it takes the opponent to be."""
    never_noticed: list[bool]
    has_belief: list[bool]
    beliefs: NDArray[np.float64]
    """For a player that guesses: the chance that the opponent is on each cell."""

    def __init__(self, opponents: int, guessed_cells: int) -> None:
        self.in_sight, self.never_noticed, self.has_belief = ([False] * opponents for _ in range(3))
        self.last_seen = [0] * opponents
        self.beliefs = np.zeros((opponents, guessed_cells))


class Piece(Stance):
    """A player as the rules see it. A Mesa agent is one, and so is a player of the compiled loop.

    Attributes:
        number: its place on its side, from 1.
        own, board: the settings that hold for it, and the board with its own ranges.
        is_told, guesses: whether it is told where hidden opponents are, or works that out.
        slip_chance: the share of its actions that frozen play replaces by random ones.
        is_blocked: whether its move is about to be taken back.
    """

    number: int
    is_pursuer: bool
    own: OwnSettings
    board: Board
    start_cells: NDArray[np.int64]
    rates: Rates
    senses: Senses
    is_told: bool
    guesses: bool
    slip_chance: float = 0.0
    is_blocked: bool = False

    def sees(self, other: Piece) -> bool:
        """Whether another player is in its own line of sight."""
        return bool(self.board.sees[self.cell, other.cell])


STANCE, RATES, SENSES = (tuple(part.__annotations__) for part in (Stance, Rates, Senses))


def position_of(player: Piece) -> dict[str, Any]:
    """A copy of every field, by its name."""
    senses = {name: getattr(player.senses, name).copy() for name in SENSES}
    return {name: getattr(player, name) for name in STANCE} | vars(player.rates) | senses


def take_position(player: Piece, position: Mapping[str, Any]) -> None:
    vars(player).update({name: position[name] for name in STANCE})
    player.action = None if player.action == NO_ACTION else player.action
    vars(player.rates).update({name: float(position[name]) for name in RATES})
    for name in SENSES:
        field, saved = getattr(player.senses, name), np.asarray(position[name])
        if np.size(field) and saved.size:  # only a player that guesses has beliefs
            field[:] = saved.reshape(np.shape(field)).tolist()
