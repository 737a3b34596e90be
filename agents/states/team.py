"""A state for pursuers that work together."""

from ..board import EAST, NORTH, SOUTH, WEST, Board
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .encoding import State
from .last_seen import LastSeen

ALONE = 4  # in place of a direction: there is no teammate


@built_in
class Team(LastSeen):
    """`last_seen`, plus the side of the target on which the nearest teammate stands."""

    compiled = True

    def shape(self, board: Board) -> tuple[int, ...]:
        return *super().shape(board), ALONE + 1

    def encode(self, knowledge: Knowledge) -> State:
        x, y = knowledge.target.pos
        side, nearest = ALONE, 0
        for cell in knowledge.teammates:
            mate_x, mate_y = knowledge.board.positions[cell]
            dx, dy = mate_x - x, mate_y - y
            if side == ALONE or dx * dx + dy * dy < nearest:
                side, nearest = direction(dx, dy), dx * dx + dy * dy
        own, target, in_sight = super().encode(knowledge)
        return own, target, in_sight, side


def direction(dx: int, dy: int) -> int:
    """The compass point nearest to an offset; north or south on a tie."""
    if abs(dx) > abs(dy):
        return EAST if dx > 0 else WEST
    return NORTH if dy >= 0 else SOUTH
