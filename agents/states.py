"""State encodings: what a Q-table is indexed by."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .board import EAST, NORTH, SOUTH, WEST, Board
from .errors import InputError
from .jit import shared
from .knowledge import Knowledge
from .stock import stock

State = tuple[int, ...]
ALONE = 4  # in place of a direction: there is no teammate
DIRECTIONS = 5
WALL_PATTERNS = 16


class StateEncoding:
    """Subclass this and write `shape` and `encode`. The Q-table's shape is `(*shape, 4)`."""

    omniscient: ClassVar[bool] = False
    """If true, the agent's knowledge holds opponents' true cells in place of last-seen ones."""
    tracks: ClassVar[bool] = False
    """If true, the agent's knowledge holds its best guess at each hidden opponent's cell."""
    portable: ClassVar[bool] = False
    """If true, a table that was learned on one map means something on another."""

    def shape(self, board: Board) -> tuple[int, ...]:
        """How many values each part of a state can take."""
        raise NotImplementedError(f"{type(self).__name__} must define shape(board)")

    def encode(self, knowledge: Knowledge) -> State:
        """The state: a tuple of whole numbers, each from 0 to below its entry in `shape`."""
        raise NotImplementedError(f"{type(self).__name__} must define encode(knowledge)")

    def terminal(self, board: Board) -> Any:
        """An index of the states that mean "caught", whose values start at 0."""
        return slice(0)


def checked_state(encoding: StateEncoding, knowledge: Knowledge) -> State:
    """Encode, and refuse a state that NumPy would misread, such as one with a negative part."""
    answer, shape = encoding.encode(knowledge), encoding.shape(knowledge.board)
    try:
        state = tuple(int(part) for part in answer)
        if all(0 <= part < size for part, size in zip(state, shape, strict=True)) and (
            state == tuple(answer)
        ):
            return state
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"{type(encoding).__name__}.encode returned {answer!r} at {knowledge.pos}, which is not "
        f"a tuple of whole numbers within the shape {shape}."
    )


@stock
class LastSeen(StateEncoding):
    """The thesis's state: own cell, the target's last-seen cell, and whether it is in sight."""

    def shape(self, board: Board) -> tuple[int, ...]:
        return board.cells, board.cells, 2

    def encode(self, knowledge: Knowledge) -> State:
        target = knowledge.target
        return knowledge.cell, target.cell, 1 if target.in_sight else 0

    def terminal(self, board: Board) -> Any:
        return np.arange(board.cells), np.arange(board.cells), 1


@stock
class Full(LastSeen):
    """The target's true cell in place of the last-seen one."""

    omniscient = True


@stock
class Guess(LastSeen):
    """A guess at a hidden target's cell, from the cells seen empty, in place of the last seen."""

    tracks = True


@stock
class Team(LastSeen):
    """`last_seen`, plus the side of the target on which the nearest teammate stands."""

    def shape(self, board: Board) -> tuple[int, ...]:
        return *super().shape(board), DIRECTIONS

    def encode(self, knowledge: Knowledge) -> State:
        x, y = knowledge.target.pos
        mates = (knowledge.board.positions[cell] for cell in knowledge.teammates)
        offsets = [(mate_x - x, mate_y - y) for mate_x, mate_y in mates]
        nearest = min(offsets, key=lambda offset: offset[0] ** 2 + offset[1] ** 2, default=None)
        return *super().encode(knowledge), ALONE if nearest is None else direction(*nearest)


@stock
class Relative(StateEncoding):
    """The offset to the last-seen cell, the sight flag, and which neighbours are walls."""

    portable = True

    def shape(self, board: Board) -> tuple[int, ...]:
        return SPAN, SPAN, 2, WALL_PATTERNS

    def encode(self, knowledge: Knowledge) -> State:
        (x, y), target = knowledge.pos, knowledge.target
        return (
            offset_index(target.pos[0] - x),
            offset_index(target.pos[1] - y),
            int(target.in_sight),
            wall_pattern(knowledge.board.moves, knowledge.cell),
        )

    def terminal(self, board: Board) -> Any:
        return offset_index(0), offset_index(0), 1


BUILT_IN_STATES = frozenset({LastSeen, Full, Guess, Team, Relative})
REACH = 9  # offsets are exact up to here, which covers the thesis's map, and clipped beyond
SPAN = 2 * REACH + 1


@shared
def offset_index(offset: int) -> int:
    return min(max(offset, -REACH), REACH) + REACH


@shared
def wall_pattern(moves: NDArray[np.uint32], cell: int) -> int:
    """A bit for each action that leads nowhere."""
    pattern = 0
    for action in range(4):
        if moves[cell, action] == cell:
            pattern |= 1 << action
    return pattern


@shared
def direction(dx: int, dy: int) -> int:
    """The compass point nearest to an offset; north or south on a tie."""
    if abs(dx) > abs(dy):
        return EAST if dx > 0 else WEST
    return NORTH if dy >= 0 else SOUTH
