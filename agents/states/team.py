"""A state for pursuers that work together."""

from ..board import Board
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
        own, target, in_sight = super().encode(knowledge)
        board, side, nearest = knowledge.board, ALONE, 0
        for cell in knowledge.teammates:
            gap = board.gap(target, cell)
            if side == ALONE or gap < nearest:
                side, nearest = board.heading(target, cell), gap
        return own, target, in_sight, side
