"""Ask the game's own `Rules` where very many joint moves lead, for the exact solvers.

A *position* is everyone's cell, as one number: the digits of the cells in the base `board.cells`.
"""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.own_settings import OwnSettings
from ...agents.rules import is_on_the_beat
from ..game.planning import CAUGHT, NO_MOVE, Rules
from ..jit.call import Call
from ..jit.errors import CannotCompile
from ..jit.hooks import trust
from ..settings.settings import Settings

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


def joint_moves(rules: Rules, places: Sequence[int], waiting: int = 0) -> Numbers:
    """All that the players in these places can end up doing. Others have `waiting` in each row.

    A player's moves are the actions and last, if it is slow, `NO_MOVE`.
    """
    actions = range(rules.moves.shape[1])
    options = [
        [*actions, *[NO_MOVE] * bool(speed < 1)] if place in places else [waiting]
        for place, speed in enumerate(rules.speeds)
    ]
    return np.array([*itertools.product(*options)])


def paces_of(settings: Settings, players: Sequence[OwnSettings]) -> NDArray[np.float64]:
    """For each step of a cycle that repeats, the chance that each player's move is carried out."""
    if not settings.steady:
        return np.array([[own.speed for own in players]])
    cycle = math.lcm(*(Fraction(f"{own.speed:.12f}").denominator for own in players))
    steps = range(1, min(cycle, settings.step_limit) + 1)
    return np.array([[is_on_the_beat(own.speed, step) for own in players] for step in steps], float)


def carried_out(actions: int, pace: float, is_slow: bool) -> NDArray[np.float64]:
    """By a player's action, the chance of each of its moves."""
    return np.hstack([np.eye(actions) * pace, np.full((actions, int(is_slow)), 1 - pace)])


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
