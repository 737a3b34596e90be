"""Mesa's grid, which refuses what would put it at odds with the map."""

from typing import Any

import numpy as np
from mesa import Agent
from mesa.space import MultiGrid
from numpy.typing import NDArray

from ...agents.board import Board
from ...agents.errors import InputError
from ...agents.player import PlayerAgent
from ...agents.support.overrides import built_in
from ...agents.wall import FIXED_WALLS, WallAgent
from .assignments import SetOnce


@built_in
class WalledGrid(MultiGrid):
    """Walls stay where the map has them, and a player stands on one floor cell."""

    width: Any = SetOnce()
    height: Any = SetOnce()
    torus: Any = SetOnce()
    _grid: Any  # Mesa's lists of the agents on each cell

    def __init__(self, model: Any, board: Board) -> None:
        super().__init__(board.width, board.height, torus=board.torus)
        self.disturbed = False
        """Whether a player has been placed since the model last cleared this."""
        self._board = board
        for x, y in np.argwhere(board.walls).tolist():
            super().place_agent(WallAgent(model), (x, y))

    def place_agent(self, agent: Agent, pos: Any) -> None:
        self._check(agent, pos)
        if isinstance(agent, PlayerAgent) and agent.pos is not None:
            raise InputError(f"The {agent.role} is on the grid already. Use grid.move_agent.")
        self.disturbed |= isinstance(agent, PlayerAgent)
        super().place_agent(agent, pos)

    def move_agent(self, agent: Agent, pos: Any) -> None:
        cell = self._board.cell_at.get(pos) if type(pos) is tuple else None
        old = agent._pos if isinstance(agent, PlayerAgent) else None
        if cell is None or old is None or self._empties_built:
            self._check(
                agent, self.torus_adj(pos) if self.torus else pos
            )  # before Mesa takes the agent off the grid
            return super().move_agent(agent, pos)
        # A player goes from floor to floor, which leaves nothing to check.
        player: Any = agent
        self._grid[old[0]][old[1]].remove(player)
        x, y = player._pos = self._board.positions[cell]
        self._grid[x][y].append(player)
        player.cell = cell
        self.disturbed = True

    def put(self, agent: PlayerAgent, pos: Any) -> None:
        """Stand a player on a cell. This is no move, so a user's `move_agent` has no say in it."""
        if agent.pos is None:
            self.place_agent(agent, pos)
        else:
            WalledGrid.move_agent(self, agent, pos)

    @property
    def empty_mask(self) -> NDArray[np.bool_]:
        """Which cells are empty. It is worked out on request, so that no move need keep it."""
        return np.array([[not cell for cell in column] for column in self._grid])

    def swap_pos(self, agent_a: Agent, agent_b: Agent) -> None:
        for agent, other in (agent_a, agent_b), (agent_b, agent_a):
            self._check(agent, other.pos)
        super().swap_pos(agent_a, agent_b)

    def remove_agent(self, agent: Agent) -> None:
        self._check(agent, None)
        super().remove_agent(agent)

    def _check(self, agent: Agent, pos: Any) -> None:
        if isinstance(agent, WallAgent):
            raise InputError(FIXED_WALLS)
        if pos is None or not isinstance(agent, PlayerAgent):
            return
        if self.out_of_bounds(pos) or self._board.walls[pos[0], pos[1]]:
            raise InputError(f"{tuple(pos)} is not floor, so no pursuer or evader can stand there.")
