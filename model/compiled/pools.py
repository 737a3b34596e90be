"""The compiled loop for a game with pools, in which a player's member changes with the episode."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...agents.mind import label_of_minds
from ...agents.player import PlayerAgent
from ...agents.strategies.strategy import sample
from .loop import World
from .state import Player, SharedState

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel


class PoolPlayer(Player):
    """In such a game all the players are of this class, and a plain one is a pool of one."""

    _CHANGING = (*Player._CHANGING, "member", "learns", "guesses", "is_told")

    def __init__(self, agent: PlayerAgent) -> None:
        super().__init__(agent)
        self.weights = np.array([mind.weight for mind in agent.minds])
        flags = [(mind.encoding is not None, mind.guesses, mind.is_told) for mind in agent.minds]
        self.flags = np.array(flags, bool)


class Pools(World):
    """`members` has a row for each episode of the record, with each player's member."""

    def __init__(
        self, model: PursuitModel, players: list[Player], shared: SharedState, episodes: int
    ) -> None:
        super().__init__(model, players, shared, episodes)
        self.members = np.zeros((episodes, len(players)), np.int16)

    def draw_for_pools(self, rng: np.random.Generator) -> None:
        self._draw_for(self.pursuers, rng)
        self._draw_for(self.evaders, rng)

    def _draw_for(self, side: Any, rng: np.random.Generator) -> None:
        for player in side:
            if len(player.weights) > 1:
                side[0].pool_draw = rng.random()
                return

    def pick_minds(self) -> None:
        players: Any = self.players
        for player in players:
            player.member = sample(player.weights, self.side_of(player)[0].pool_draw)
            flags = player.flags[player.member]
            player.learns, player.guesses, player.is_told = flags[0], flags[1], flags[2]

    def _end_episode(self, is_decided: bool) -> None:
        for place, player in enumerate(self.players):
            self.members[self.finished - self.first, place] = player.member
        super()._end_episode(is_decided)


def member_labels(
    model: PursuitModel, role: str, members: NDArray[np.int16]
) -> NDArray[np.object_]:
    """A side's column of the record, from the rows of `Pools.members`."""
    pooled = {p: a for p, a in enumerate(model.players) if a.role == role and len(a.minds) > 1}
    # One draw picks for the whole side, so rows with the same sum are the same.
    _, first, which = np.unique(members[:, [*pooled]].sum(axis=1), True, True)
    rows = ([agent.minds[row[p]] for p, agent in pooled.items()] for row in members[first])
    return np.array([*map(label_of_minds, rows)], object)[which]
