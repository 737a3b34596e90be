"""A small state that means the same on every map."""

from typing import Any

from ..board import Board
from ..errors import InputError
from ..geometry import ACTIONS
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .encoding import State, StateEncoding

REACH = 9  # offsets are exact up to here, which covers the thesis's map, and clipped beyond
SPAN = 2 * REACH + 1
WALL_PATTERNS = 16


@built_in
class Relative(StateEncoding):
    """The offset to the last-seen cell, the sight flag, and which neighbours are walls."""

    compiled = True
    portable = True

    def shape(self, board: Board) -> tuple[int, ...]:
        if board.is_graph:
            raise InputError("`relative` needs a grid, and this map is a graph.", about="state")
        return SPAN, SPAN, 2, WALL_PATTERNS

    def encode(self, knowledge: Knowledge) -> State:
        board, cell, target = knowledge.board, knowledge.cell, knowledge.target
        east, north = board.offset(cell, target.cell)
        walls = wall_pattern(board, cell)
        return offset_index(east), offset_index(north), int(target.in_sight), walls

    def terminal(self, board: Board) -> Any:
        return offset_index(0), offset_index(0), 1


def offset_index(offset: int) -> int:
    return min(max(offset, -REACH), REACH) + REACH


def wall_pattern(board: Board, cell: int) -> int:
    """A bit for each of north, east, south and west that leads nowhere."""
    pattern = 0
    for action in range(len(ACTIONS)):
        pattern |= int(board.moves[cell, action] == cell) << action
    return pattern
