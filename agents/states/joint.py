"""A state that tells everyone's cells apart."""

import copy
from typing import Any, Self

import numpy as np

from ..board import Board
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .encoding import StateEncoding


@built_in
class Joint(StateEncoding):
    """Own cell, each teammate's, each opponent's as it is known, and whether the target is seen.

    Once an evader is caught, the places that are left over repeat the last opponent's cell.
    """

    compiled = True
    players = 2

    def for_players(self, players: int) -> Self:
        sized = copy.deepcopy(self)
        sized.players = players
        return sized

    def shape(self, board: Board) -> tuple[int, ...]:
        return *[board.cells] * self.players, 2

    def encode(self, knowledge: Knowledge) -> Any:
        parts = [knowledge.opponents[-1].cell] * (self.players + 1)
        parts[0], parts[-1] = knowledge.cell, int(knowledge.target.in_sight)
        for place, cell in enumerate(knowledge.teammates):
            parts[1 + place] = cell
        for place, sighting in enumerate(knowledge.opponents):
            parts[1 + len(knowledge.teammates) + place] = sighting.cell
        return parts

    def terminal(self, board: Board) -> Any:
        return np.arange(board.cells), ..., np.arange(board.cells), 1, slice(None)
