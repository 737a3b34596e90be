"""A row for the start and for each step of play, which either engine can write."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.rules import takes_part

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

NOTHING = -1
"""In place of an action that was not taken, or of the visits of an agent that counts none."""
EPISODE, STEP, REWARD = OF_THE_STEP = (0, 1, 2)
CELL, ACTION, CAUGHT, VISITS, TARGET = OF_A_PLAYER = (0, 1, 2, 3, 4)
"""From `TARGET` on come pairs of a cell and "in sight": the target's, then each opponent's."""


def width_for(pursuers: int, evaders: int) -> int:
    """How many numbers each player has in a row."""
    return TARGET + 2 * (1 + max(pursuers, evaders))


class Steps(NamedTuple):
    game: NDArray[np.float64]
    """Indexed by the row, and by a field `OF_THE_STEP`."""
    players: NDArray[np.int64]
    """Indexed by the row, by the player, and by a field `OF_A_PLAYER`."""


class StepLog:
    def __init__(self) -> None:
        self._steps: list[Any] = []
        self._players: list[Any] = []

    def __len__(self) -> int:
        """The number of its parts, which `truncate` can go back to."""
        return len(self._steps)

    def truncate(self, parts: int) -> None:
        del self._steps[parts:], self._players[parts:]

    def extend(self, steps: NDArray[Any], players: NDArray[Any]) -> None:
        self._steps.append(steps.copy())
        self._players.append(players.copy())

    def take(self) -> Steps:
        """All the rows so far, which it then forgets."""
        rows = Steps(np.concatenate(self._steps, dtype=float), np.concatenate(self._players))
        self.truncate(0)
        return rows

    def note(self, model: "PursuitModel") -> None:
        """Add the row of a Mesa model, whose episode has just started or made a step."""
        episode, rows = model.episode, []
        width = width_for(len(model.pursuers), len(model.evaders))
        for agent in model.players:
            has_acted = episode.steps and takes_part(agent) and not agent.was_caught
            action = agent.action if has_acted and agent.action is not None else NOTHING
            visits = NOTHING if agent.visits is None else agent.visits[agent.state]
            row = [agent.cell, action, agent.caught, visits]
            row += agent.knowledge.target.cell, agent.knowledge.target.in_sight
            for sighting in agent.sightings():
                row += sighting.cell, sighting.in_sight
            rows.append(row + [0] * (width - len(row)))
        self._steps.append(
            [[model.episodes_done + (not episode.over), episode.steps, episode.last_reward]]
        )
        self._players.append([rows])
