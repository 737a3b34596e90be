"""Cops and robbers: the classical game, whose rules differ from this project's.

Everyone sees everything. The cops choose their cells, and then the robber chooses its own. The
sides move in turn, cops first, and anyone may stand still.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..settings.declaration import Settings
from ..settings.setup import GIB, board_for, too_much_memory

_PLANAR_BOUND = 3  # three cops always win on a planar graph (Aigner and Fromme, 1984)
_TABLES = 3  # how many tables over all positions exist at once


class CopNumber(NamedTuple):
    cop_number: int
    capture_time: int | None
    """The rounds needed against the best robber. None if three cops' table passes `max_memory`."""


def cop_number(**settings: Any) -> CopNumber:
    """The fewest cops that guarantee capture. Only `map` and `max_memory` matter."""
    checked = Settings.create(**settings)
    moves = board_for(checked).moves
    # A grid has no triangles, so one cop wins exactly if it is a tree.
    is_tree = (moves != np.arange(len(moves))[:, None]).sum() == 2 * (len(moves) - 1)
    for cops in range(1 if is_tree else 2, _PLANAR_BOUND + 1):
        needed = _TABLES * len(moves) ** (cops + 1)
        if needed > checked.max_memory * GIB:
            if cops == _PLANAR_BOUND:
                break
            what = f"the game with {cops} cops on {len(moves):,} cells"
            raise too_much_memory(what, needed, checked.max_memory, "Use a smaller map")
        if (rounds := capture_time(moves, cops)) is not None:
            return CopNumber(cops, rounds)
    return CopNumber(_PLANAR_BOUND, None)


def capture_time(moves: NDArray[np.uint32], cops: int) -> int | None:
    """The rounds that so many cops need from their best cells, or None if the robber escapes."""
    cells = np.arange(len(moves))
    # won[robber, cop, …]: the cops, to move, win within `rounds`.
    won = np.zeros((len(cells),) * (cops + 1), dtype=bool)
    _mark_captures(won)
    rounds, known = 0, 0
    while not won.all(axis=0).any():
        if known == (known := np.count_nonzero(won)):
            return None
        _over_moves(np.logical_and, won, moves, axis=0)  # whatever the robber does next…
        _mark_captures(won)
        for axis in range(1, cops + 1):  # …after some move of each cop
            _over_moves(np.logical_or, won, moves, axis)
        rounds += 1
    return rounds


def _mark_captures(won: NDArray[np.bool_]) -> None:
    cells = np.arange(len(won))
    for axis in range(1, won.ndim):
        np.moveaxis(won, axis, 1)[cells, cells] = True


def _over_moves(combine: np.ufunc, won: NDArray[np.bool_], moves: NDArray[Any], axis: int) -> None:
    """Combine, in place, each position with those that one player's move leads to."""
    before = won.copy()
    for step in moves.T:
        combine(won, before.take(step, axis=axis), out=won)
