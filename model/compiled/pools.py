"""The compiled loop for a game with pools, in which a player's member changes with the episode."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.player import guesses, is_told
from ...agents.pool import holders, label_of_members
from ...agents.strategies.strategy import sample
from .loop import World
from .state import Player


class PoolPlayer(Player):
    """In such a game all the players are of this class, and a plain one is a pool of one."""

    _CHANGING = (*Player._CHANGING, "member", "learns", "tracks", "omniscient")

    def __init__(self, agent: Any, teammates: int, opponents: int) -> None:
        super().__init__(agent, teammates, opponents)
        self.has_pool = bool(agent._members)
        self.weights = np.array([member.weight for member in agent._members] or [1.0])
        flags = [(h.encoding is not None, guesses(h), is_told(h)) for h in holders([agent])]
        self.flags = np.array(flags, bool)


class Pools(World):
    """`members` has a row for each episode of the record, with each player's member."""

    def __init__(self, model: Any, players: list[Player], shared: Any, episodes: int) -> None:
        super().__init__(model, players, shared, episodes)
        self.members = np.zeros((episodes, len(players)), np.int16)

    @property
    def has_pools(self) -> bool:
        return True

    def draw_lots(self, rng: np.random.Generator) -> None:
        self._draw_lot(self.pursuers, rng)
        self._draw_lot(self.evaders, rng)

    def _draw_lot(self, team: Any, rng: np.random.Generator) -> None:
        for player in team:
            if player.has_pool:
                team[0].lot = rng.random()
                return

    def take_members(self) -> None:
        players: Any = self.players
        for player in players:
            lot = self.pursuers[0].lot if player.is_pursuer else self.evaders[0].lot
            player.member = sample(player.weights, lot)
            flags = player.flags[player.member]
            player.learns, player.tracks, player.omniscient = flags[0], flags[1], flags[2]

    def _end_episode(self, is_decided: bool) -> None:
        for place, player in enumerate(self.players):
            self.members[self.finished - self.first, place] = player.member
        super()._end_episode(is_decided)


def member_labels(model: Any, role: str, members: NDArray[np.int16]) -> NDArray[np.object_]:
    """A side's column of the record, from the rows of `Pools.members`."""
    pooled = {p: a for p, a in enumerate(model.players) if a.role == role and a._members}
    # One lot picks for the whole side, so rows with the same sum are the same.
    _, first, which = np.unique(members[:, [*pooled]].sum(axis=1), True, True)
    rows = ([agent._members[row[p]] for p, agent in pooled.items()] for row in members[first])
    return np.array([*map(label_of_members, rows)], object)[which]
