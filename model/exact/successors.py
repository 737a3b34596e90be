"""Ask the game's own `Rules` where very many joint moves lead, for the exact solvers.

A *position* is everyone's cell, as one number: the digits of the cells in the base `board.cells`.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..game.planning import CAUGHT, NO_MOVE, Rules
from ..jit.call import Call
from ..jit.errors import CannotCompile
from ..jit.hooks import trust

trust(__name__)

Numbers = NDArray[np.int64]


def run(method: Any) -> None:
    """Call a method compiled if it can be, and otherwise as it is."""
    try:
        call = Call(method)
    except CannotCompile:
        return method()
    call.run()
    call.copy_back()


def positions_of(cells: Numbers, board_cells: int) -> Numbers:
    """From a last axis with each player's cell."""
    return cells @ board_cells ** np.arange(cells.shape[-1])[::-1]


def cells_of(positions: Numbers, board_cells: int, players: int) -> Numbers:
    return np.stack(np.unravel_index(positions, (board_cells,) * players), axis=-1)


def starting_cells(starts: dict[str, Any], pursuers: int) -> Numbers:
    """A row for each way in which an episode with one evader can start. All are equally likely."""
    axes = np.meshgrid(*[starts["pursuer"]] * pursuers, starts["evader"], indexing="ij")
    cells = np.stack(axes, axis=-1).reshape(-1, pursuers + 1)
    return cells[(np.diff(np.sort(cells), axis=1) != 0).all(axis=1)]


def joint_moves(rules: Rules, places: Sequence[int]) -> Numbers:
    """All that the players in these places can end up doing. Others have 0 in each row.

    A player's moves are the actions and last, if it is slow, `NO_MOVE`.
    """
    actions = range(rules.moves.shape[1])
    options = [
        [*actions, *[NO_MOVE] * bool(speed < 1)] if place in places else [0]
        for place, speed in enumerate(rules.speeds)
    ]
    return np.array([*itertools.product(*options)])


def successors(rules: Rules, cells: Numbers, moves: Numbers, replies: Numbers) -> Numbers:
    """For each row of `cells` and each of `replies`, the next position, or `CAUGHT`.

    The joint move is the sum of that row of `moves` and the reply.
    """
    asking = _Asking(
        rules, *(np.array(each, np.int64, order="C") for each in (cells, moves, replies))
    )
    run(asking.ask)
    return asking.answers


class _Asking:
    def __init__(self, rules: Rules, cells: Numbers, moves: Numbers, replies: Numbers) -> None:
        self.rules, self.cells, self.moves, self.replies = rules, cells, moves, replies
        self.answers = np.empty((len(cells), len(replies)), np.int64)

    def __str__(self) -> str:
        return "the solver's rules"

    def ask(self) -> None:
        rules = self.rules
        for row in range(len(self.cells)):
            for reply in range(len(self.replies)):
                for place, piece in enumerate(rules.players):
                    piece.cell, piece.caught = self.cells[row, place], False
                    piece.action = self.moves[row, place] + self.replies[reply, place]
                rules.resolve()
                position = 0
                for piece in rules.players:
                    position = position * len(rules.moves) + piece.cell
                self.answers[row, reply] = position if rules.free else CAUGHT
