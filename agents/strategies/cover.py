"""Pursuers that shrink the floor which the evader reaches first (after Isaza and others, 2008)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..knowledge import Knowledge
from ..support.overrides import built_in
from ..task import Task
from .strategy import Strategy

_NEARNESS = 0.15  # what each move between a pursuer and the evader counts for
_BOREDOM = 0.5  # and each time that the position has come up in this episode
_SLOTS = 65_521  # among which positions are counted


@built_in
class Cover(Strategy):
    """Takes its part of the joint move with the least M^⅓ + 0.15 × distances + 0.5 × repeats.

    M adds up, over all cells, by how many moves the evader is there before any pursuer. Teammates
    plan in pairs, in the order of their numbers, and each works out the same plan for itself.
    """

    compiled = tracks = True

    def prepare(self, task: Task) -> None:
        self.rules, self.repeats = task.rules, np.zeros(_SLOTS, np.int32)

    def reset(self) -> None:
        self.repeats[:] = 0

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        team, place, action = np.array([knowledge.cell, *knowledge.teammates]), self.rules.place, 0
        team[:place], team[place] = team[1 : place + 1].copy(), knowledge.cell
        for first in range(0, place + 1, 2):
            action = self._plan(knowledge, team, first)[place % 2]
        self.repeats[_slot(team, knowledge.target.cell)] += 1
        return [float(each == action) for each in knowledge.board.actions]

    def _plan(self, knowledge: Knowledge, team: Any, first: int) -> tuple[int, int]:
        """Move two of the team to their best cells, and return their actions."""
        board, evader, last = knowledge.board, knowledge.target.cell, min(first + 1, len(team) - 1)
        ours, theirs = board.moves[team[first]], board.moves[team[last]]
        to_evader = board.distances[evader]
        lead = np.full(board.cells, board.cells, np.int32)  # of the evader over all the others
        for place in range(len(team)):
            if not first <= place <= last:
                lead = np.minimum(lead, board.distances[team[place]] - to_evader)
        leads = [np.minimum(lead, board.distances[cell] - to_evader) for cell in ours]
        least, best = np.inf, (0, 0)
        for other in range(len(theirs) if last > first else 1):
            lead = board.distances[theirs[other]] - to_evader if last > first else lead
            for one in range(len(ours)):
                team[last], team[first] = theirs[other], ours[one]
                cost = np.maximum(np.minimum(leads[one], lead), 0).sum() ** (1 / 3)
                cost += _NEARNESS * to_evader[team].sum()
                cost += _BOREDOM * self.repeats[_slot(team, evader)]
                if cost < least - 1e-9:
                    least, best = cost, (one, other)
        team[last], team[first] = theirs[best[1]], ours[best[0]]
        return best


def _slot(team: Any, evader: int) -> int:
    slot = evader
    for cell in team:
        slot = (slot * 1009 + cell) % _SLOTS
    return slot
