"""The built-in strategies. Each scores the four actions for many pairs of cells at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .board import ACTIONS, EAST, NORTH, SOUTH, WEST, Board, read_only, row_blocks
from .errors import InputError
from .knowledge import Knowledge
from .stock import stock
from .strategy import Distribution, Probabilities, Strategy

Cells = NDArray[np.intp]
OUTCOMES = 32  # a bit for each of the best actions, and one for "out of sight"
_UNSEEN = 16


@lru_cache(maxsize=1024)
def outcome_probabilities(outcome: int, wander: float) -> Probabilities:
    """Spread the probability over the best actions; out of sight, `wander` of it goes to all."""
    if not 0 <= wander <= 1:
        raise InputError(f"wander: {wander!r} is not allowed; it must be from 0 to 1.")
    best = [(outcome % _UNSEEN or 0b1111) >> action & 1 for action in ACTIONS]
    loose = wander if outcome & _UNSEEN else 0.0
    return Distribution(loose / 4 + (1 - loose) * bit / sum(best) for bit in best)


@stock
class Scripted(Strategy):
    """A pure strategy that takes its best-scoring action, and may wander when it sees nobody."""

    pure = True
    wander: float = 0.0

    def _scores(self, board: Board, own: Cells, other: Cells, in_sight: bool) -> NDArray[Any]:
        """Scores with the actions on the last axis; `own` and `other` broadcast together."""
        raise NotImplementedError

    def outcomes(self, board: Board) -> NDArray[np.uint32]:
        """For each `[own, other, in_sight]`, the argument for `outcome_probabilities`."""
        rule = type(self)._scores
        if rule not in board.derived:
            cells = np.arange(board.cells)
            table = np.empty((board.cells, board.cells, 2), dtype=np.uint32)
            for rows in row_blocks(board.cells):
                for in_sight in (False, True):
                    scores = self._scores(board, cells[rows, None], cells[None, :], in_sight)
                    columns = [scores[..., action] for action in ACTIONS]
                    best = np.maximum(np.maximum(*columns[:2]), np.maximum(*columns[2:]))
                    bits = sum((columns[a] == best) * np.uint8(1 << a) for a in ACTIONS)
                    table[rows, :, int(in_sight)] = bits + (0 if in_sight else _UNSEEN)
            board.derived[rule] = read_only(table)
        return board.derived[rule]

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        target = knowledge.target
        table = self.outcomes(knowledge.board)
        outcome = table.item(knowledge.cell, target.cell, 1 if target.in_sight else 0)
        return outcome_probabilities(outcome, self.wander)

    def reset(self) -> None:
        """There is no memory to clear. It stands here so that `stock` notices an override."""


@stock
class RandomWalk(Scripted):
    """Takes a uniform action."""

    def _scores(self, board: Board, own: Cells, other: Cells, in_sight: bool) -> NDArray[Any]:
        return np.zeros(len(ACTIONS))


@stock
class Chase(Scripted):
    """Takes a shortest path to the last-seen cell; standing on it, a uniform action.

    Where there are several paths, it takes the first of north, east, south and west.
    """

    def _scores(self, board: Board, own: Cells, other: Cells, in_sight: bool) -> NDArray[Any]:
        remaining = board.distances[board.moves[own], other[..., None]].astype(np.int32)
        return np.where((own == other)[..., None], 0, -4 * remaining - np.array(ACTIONS))


@stock
@dataclass
class Flee(Scripted):
    """Runs straight away along the axis on which the two are further apart, even into a wall."""

    wander: float = 0.5

    def _scores(self, board: Board, own: Cells, other: Cells, in_sight: bool) -> NDArray[Any]:
        x, y = board.xy.T
        dx, dy = x[own] - x[other], y[own] - y[other]
        sideways = abs(dx) > abs(dy)
        away = {
            NORTH: ~sideways & (dy >= 0),
            EAST: sideways & (dx > 0),
            SOUTH: ~sideways & (dy < 0),
            WEST: sideways & (dx < 0),
        }
        return np.stack([away[action] for action in ACTIONS], axis=-1)


@stock
@dataclass
class Dodge(Scripted):
    """Moves to the cell that is furthest from the pursuer in a straight line."""

    wander: float = 0.5

    def _scores(self, board: Board, own: Cells, other: Cells, in_sight: bool) -> NDArray[Any]:
        x, y = board.xy.T
        after, pursuer = board.moves[own], other[..., None]
        return (x[after] - x[pursuer]) ** 2 + (y[after] - y[pursuer]) ** 2


@stock
class Hide(Scripted):
    """Makes for the nearest cover, by a way round the pursuer, and stays there while it is unseen.

    In order of weight, it keeps out of the pursuer's reach, heads for cover, avoids dead ends
    and keeps its distance. Cover is floor that the pursuer cannot see, now or after one move.
    """

    def _scores(self, board: Board, own: Cells, other: Cells, in_sight: bool) -> NDArray[Any]:
        after, pursuer = board.moves[own], other[..., None]
        gap = board.distances[after, pursuer].astype(np.int64)
        exits = (board.moves != np.arange(board.cells)[:, None]).sum(axis=1)[after]
        safe = gap > board.capture_range + 1
        to_cover = _moves_to_cover(board)[pursuer, after].astype(np.int64)
        scale = board.cells + 1  # more than any of the four can be
        return ((safe * scale - to_cover) * 2 + (exits > 1)) * scale + gap


def _moves_to_cover(board: Board) -> NDArray[np.uint16]:
    """`[pursuer, cell]`: the moves from `cell` to cover, by a way that avoids the pursuer."""
    if _moves_to_cover not in board.derived:
        table = np.empty((board.cells, board.cells), dtype=np.uint16)
        for rows in row_blocks(board.cells):
            exposed = board.sees[rows] | board.sees[board.moves[rows]].any(axis=1)
            barred = board.distances[rows] <= min(board.capture_range + 1, board.cells)
            moves = np.where(exposed, board.cells, 0).astype(np.uint16)
            while True:
                onward = np.minimum.reduce([moves[:, step] for step in board.moves.T]) + 1
                shorter = (onward < moves) & ~barred
                if not shorter.any():
                    break
                moves[shorter] = onward[shorter]
            table[rows] = moves
        board.derived[_moves_to_cover] = read_only(table)
    return board.derived[_moves_to_cover]
