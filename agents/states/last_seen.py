"""The thesis's state, and two that differ from it only in where they put a hidden target."""

from typing import Any

import numpy as np

from ..board import Board
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .encoding import State, StateEncoding


@built_in
class LastSeen(StateEncoding):
    """The thesis's state: own cell, the target's last-seen cell, and whether it is in sight."""

    compiled = True

    def shape(self, board: Board) -> tuple[int, ...]:
        return board.cells, board.cells, 2

    def encode(self, knowledge: Knowledge) -> State:
        return knowledge.cell, knowledge.target.cell, int(knowledge.target.in_sight)

    def terminal(self, board: Board) -> Any:
        return np.arange(board.cells), np.arange(board.cells), 1


@built_in
class Full(LastSeen):
    """The target's true cell in place of the last-seen one."""

    omniscient = True


@built_in
class Guess(LastSeen):
    """A guess at a hidden target's cell, from the cells seen empty, in place of the last seen."""

    tracks = True
