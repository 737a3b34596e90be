"""Cops and robbers: the classical game, whose rules differ from this project's.

Everyone sees everything. The cops choose their cells, and then the robber chooses its own. The
sides move in turn, cops first, and anyone may stand still.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..settings.memory import GIB, too_much_memory
from ..settings.settings import Settings
from ..settings.setup import board_for

_PLANAR_BOUND = 3  # three cops always win on a planar graph (Aigner and Fromme, 1984)
_BLOCK = 2**20  # positions that are worked on at once


class CopNumber(NamedTuple):
    cop_number: int
    capture_time: int | None
    """The rounds needed against the best robber. None if three cops' table passes `max_memory`."""


def cop_number(**settings: Any) -> CopNumber:
    """The fewest cops that guarantee capture. Only `map`, `diagonal` and `max_memory` matter."""
    checked = Settings.create(**settings)
    moves = board_for(checked).moves
    # Without diagonals a grid is planar. It also has no triangles, so one cop wins only on a tree.
    is_tree = (moves != np.arange(len(moves))[:, None]).sum() == 2 * (len(moves) - 1)
    for cops in itertools.count(1 if is_tree or checked.diagonal else 2):
        positions = len(moves) ** (cops + 1)
        needed = 2 * positions + 4 * min(positions, _BLOCK + len(moves) ** cops)
        if needed > checked.max_memory * GIB:
            if cops == _PLANAR_BOUND and not checked.diagonal:
                break
            what = f"the game with {cops} cops on {len(moves):,} cells"
            raise too_much_memory(what, needed, checked.max_memory, "Use a smaller map")
        if (rounds := capture_time(moves, cops)) is not None:
            return CopNumber(cops, rounds)
    return CopNumber(_PLANAR_BOUND, None)


def capture_time(moves: NDArray[np.int64], cops: int) -> int | None:
    """The rounds that so many cops need from their best cells, or None if the robber escapes."""
    cells = len(moves)
    # won[robber, cop, …]: the cops, to move, win within `rounds`.
    won, earlier = (np.zeros((cells,) * (cops + 1), dtype=bool) for _ in range(2))
    # Short calls of NumPy let Ctrl-C be heard, and their copies are small.
    blocks = np.array_split(np.arange(cells), min(cells, 1 + won.size // _BLOCK))
    rounds, known = 0, 0
    while True:
        everywhere, count = np.ones(won.shape[1:], dtype=bool), 0
        for robbers in blocks:
            won[robbers] = block = _won(earlier, robbers, moves, rounds)
            everywhere &= block.all(axis=0)
            count += np.count_nonzero(block)
        if everywhere.any():
            return rounds
        if count == known:
            return None
        won, earlier, rounds, known = earlier, won, rounds + 1, count


def _won(
    earlier: NDArray[np.bool_], robbers: NDArray[Any], moves: NDArray[Any], rounds: int
) -> NDArray[np.bool_]:
    """For some cells of the robber, where the cops win with one round more than in `earlier`."""
    block = earlier[robbers]
    for step in moves[robbers].T:  # whatever the robber does next…
        block &= earlier[step]
    for axis in range(1, block.ndim):  # …or at once, by standing on it…
        np.moveaxis(block, axis, 1)[np.arange(len(robbers)), robbers] = True
    for axis in range(1, block.ndim) if rounds else ():  # …after some move of each cop
        before = block.copy()
        for step in moves.T:
            block |= before.take(step, axis=axis)
    return block
