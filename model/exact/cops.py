"""Cops and robbers: the classical game, whose rules differ from this project's.

Everyone sees everything. The cops choose their cells, and then the robber chooses its own. The
sides move in turn, cops first, and anyone may stand still.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np

from ...agents.board import Board
from ..settings.memory import GIB, too_much_memory
from ..settings.settings import Settings
from ..settings.setup import board_for
from .solver import watching
from .turn_solving import NO_LENGTHS, grasps_on
from .won_bits import Chase, keep_won, packed, rounds, words_for

_PLANAR_BOUND = 3  # three cops always win on a planar graph (Aigner and Fromme, 1984)


class CopNumber(NamedTuple):
    cop_number: int
    capture_time: int | None
    """The rounds needed against the best robber. None if three cops' table passes `max_memory`."""


def cop_number(**settings: Any) -> CopNumber:
    """The fewest cops that guarantee capture. Only the board and `max_memory` matter."""
    checked = Settings.create(**settings).model_copy(update={"stay": True, "capture_range": 0})
    board = board_for(checked)
    is_planar = not (board.is_graph or board.torus or checked.diagonal)
    for cops in itertools.count(1):
        needed = 16 * board.cells**cops * words_for(board.cells)
        if needed > checked.max_memory * GIB:
            if cops == _PLANAR_BOUND and is_planar:
                break
            what = f"the game with {cops} cops on {board.cells:,} cells"
            raise too_much_memory(what, needed, checked.max_memory, "Use a smaller map")
        if (time := capture_time(board, cops)) is not None:
            return CopNumber(cops, time)
    return CopNumber(_PLANAR_BOUND, None)


def capture_time(board: Board, cops: int) -> int | None:
    """The rounds that so many cops need from their best cells, or None if the robber escapes."""
    if board.cells <= cops:
        return 0
    grasps, beats = np.stack([grasps_on(board)] * cops), np.ones((1, cops + 1), bool)
    chase, progress = Chase(board.moves, grasps, beats, cops == 2), watching()
    anywhere = np.tile(packed(np.ones(board.cells, bool)), board.cells ** (cops - 1))
    for time, won in enumerate(rounds(chase, NO_LENGTHS), start=1):
        progress(f"Trying {cops}", time, 0)
        starts, spare = anywhere.copy(), np.empty_like(anywhere)
        for robber in range(board.cells):
            keep_won(chase, won[robber], robber, starts, spare)
            if not starts.any():
                break
        else:
            return time
    return None
