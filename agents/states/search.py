"""A search for a hidden target, whose cost for a step does not grow with the map."""

import numpy as np
from numpy.typing import NDArray

from ..board import Board
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .encoding import State, StateEncoding

MOST_CELLS = 400  # on which the target is thought to be
_SLOTS = 4099  # for adding chances up by cell: more than all that nine actions can lead to
_LINGER = 0.1  # the chance given to staying put
_OVERLOOK = 0.001  # what is left of the chance of a cell in view, as sight may fail
_FAINTEST = 1e-6  # of the chances that are kept, beside the highest
_FAR = 25  # moves. Further off, the goal stands, so that the way there is worked out only once.


@built_in
class Search(StateEncoding):
    """The state is one cell, the *goal*: the target's if it is in sight, or else where to look.

    As `guess` does, it keeps the chance that the target is on each cell, spreads that as a random
    walk would, and rules out what is in view. But it keeps only the likeliest cells, which are the
    first `count` of `cells` and `chances`, and it counts its teammates' views too.
    """

    compiled = True
    portable = True

    def __init__(self) -> None:
        self.cells, self.chances = np.zeros(_SLOTS, np.int64), np.zeros(_SLOTS)
        self.reset()

    def shape(self, board: Board) -> tuple[int, ...]:
        return (board.cells,)

    def reset(self) -> None:
        self.count, self.last_seen, self.goal = 0, -1, 0

    def encode(self, knowledge: Knowledge) -> State:
        target = knowledge.target
        if target.in_sight or self.last_seen not in [other.cell for other in knowledge.opponents]:
            self.count, self.cells[0], self.chances[0] = 1, target.cell, 1.0
            self.goal = self.last_seen = target.cell
        else:
            self._spread(knowledge.board)
            self._rule_out(knowledge)
            self._keep_likeliest()
            if knowledge.board.distances[knowledge.cell, self.goal] <= _FAR:
                self.goal = self._best_cell(knowledge)
        return (self.goal,)

    def _spread(self, board: Board) -> None:
        cells, chances = self.cells[: self.count].copy(), self.chances[: self.count].copy()
        places, self.count = np.full(_SLOTS, -1, np.int16), 0
        for place in range(len(cells)):
            self._add(places, cells[place], chances[place] * _LINGER)
            for cell in board.moves[cells[place]]:
                self._add(places, cell, chances[place] * (1 - _LINGER) / len(board.actions))

    def _add(self, places: NDArray[np.int16], cell: int, chance: float) -> None:
        """`places` is a hash table, which finds a cell among those listed so far."""
        slot = cell % _SLOTS
        while places[slot] >= 0 and self.cells[places[slot]] != cell:
            slot = (slot + 1) % _SLOTS
        if places[slot] < 0:
            places[slot], self.cells[self.count], self.chances[self.count] = self.count, cell, 0.0
            self.count += 1
        self.chances[places[slot]] += chance

    def _rule_out(self, knowledge: Knowledge) -> None:
        cells, sees = self.cells[: self.count], knowledge.board.sees
        in_view = sees[knowledge.cell, cells]
        for mate in knowledge.teammates:
            in_view = in_view | sees[mate, cells]
        for place in range(self.count):
            self.chances[place] *= _OVERLOOK if in_view[place] else 1.0

    def _keep_likeliest(self) -> None:
        chances, kept = self.chances[: self.count], 0
        most = chances.max()
        least = most * _FAINTEST
        while (chances >= least).sum() > MOST_CELLS and 2 * least < most:
            least *= 2
        for place in range(self.count):
            if chances[place] >= least and kept < MOST_CELLS:
                self.cells[kept], self.chances[kept] = self.cells[place], chances[place] / most
                kept += 1
        self.count = kept

    def _best_cell(self, knowledge: Knowledge) -> int:
        """The cell that is likeliest for its distance."""
        moves = knowledge.board.distances[self.cells[: self.count], knowledge.cell]
        return int(self.cells[(self.chances[: self.count] / (moves + 1)).argmax()])
