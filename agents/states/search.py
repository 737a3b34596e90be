"""A search for a hidden target, whose cost for a step does not grow with the map."""

import numpy as np
from numpy.typing import NDArray

from ..board import Board
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .encoding import State, StateEncoding

MOST_CELLS = 400  # on which the target is thought to be
_SLOTS = 4099  # in the list: more than all the cells that those can lead to
_UNLISTED = _SLOTS  # which is beyond any place in it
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
            self._keep_likeliest(min(MOST_CELLS, _SLOTS // (len(knowledge.board.actions) + 1) - 1))
            if knowledge.board.distances[knowledge.cell, self.goal] <= _FAR:
                self.goal = self._best_cell(knowledge)
        return (self.goal,)

    def _spread(self, board: Board) -> None:
        """List each cell and those that it leads to, in the order in which they are met."""
        cells, chances = self.cells[: self.count].copy(), self.chances[: self.count].copy()
        places = np.empty(board.cells, np.int16)  # in the new list. Only those to be read are set.
        for cell in cells:
            places[cell] = _UNLISTED
            for onward in board.moves[cell]:
                places[onward] = _UNLISTED
        count, actions = 0, len(board.actions)
        for old in range(len(cells)):
            cell = cells[old]
            stays, leaves = chances[old] * _LINGER, chances[old] * (1 - _LINGER) / actions
            for action in range(-1, actions):  # staying put comes first
                onward, share = (cell, stays) if action < 0 else (board.moves[cell, action], leaves)
                place = places[onward] = min(int(places[onward]), count)
                is_new = place == count  # a branch on this would often be mispredicted
                self.cells[place] = onward
                self.chances[place] = self.chances[place] * (not is_new) + share
                count += is_new
        self.count = count

    def _rule_out(self, knowledge: Knowledge) -> None:
        cells, sees = self.cells[: self.count], knowledge.board.sees
        in_view = sees[knowledge.cell, cells]
        for mate in knowledge.teammates:
            in_view = in_view | sees[mate, cells]
        for place in range(self.count):
            self.chances[place] *= _OVERLOOK if in_view[place] else 1.0

    def _keep_likeliest(self, room: int) -> None:
        chances, kept = self.chances[: self.count], 0
        most = chances.max()
        least = most * _FAINTEST
        for factor in (2.0**16, 2.0**8, 2.0**4, 2.0**2, 2.0):  # double it until few enough are left
            if factor * least < most and _count_from(chances, factor / 2 * least) > room:
                least *= factor
        for place in range(self.count):
            if chances[place] >= least and kept < room:
                self.cells[kept], self.chances[kept] = self.cells[place], chances[place] / most
                kept += 1
        self.count = kept

    def _best_cell(self, knowledge: Knowledge) -> int:
        """The cell that is likeliest for its distance."""
        board, own, cells = knowledge.board, knowledge.cell, self.cells[: self.count]
        chances = self.chances[: self.count]
        # Measuring the way is slow, so it is done only for those that could win without walls.
        at_best = chances.copy()
        for place in range(self.count):
            at_best[place] /= board.least_moves(cells[place], own) + 1
        favourite = at_best.argmax()
        to_beat = chances[favourite] / (board.distances[cells[favourite], own] + 1)
        rivals = np.flatnonzero(at_best >= to_beat)
        moves = board.distances[cells[rivals], own]
        return int(cells[rivals[(chances[rivals] / (moves + 1)).argmax()]])


def _count_from(chances: NDArray[np.float64], least: float) -> int:
    return int(np.count_nonzero(chances >= least))
