"""A state for a player that wants to know what its opponent believes."""

from ..board import Board
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .encoding import State, StateEncoding


@built_in
class Watched(StateEncoding):
    """Own cell, the target's true cell, and the cell where the target last had it in view."""

    compiled = omniscient = True
    seen = -1

    def shape(self, board: Board) -> tuple[int, ...]:
        return board.cells, board.cells, board.cells

    def reset(self) -> None:
        self.seen = -1

    def encode(self, knowledge: Knowledge) -> State:
        cell, target = knowledge.cell, knowledge.target.cell
        if self.seen < 0 or knowledge.board.sees[target, cell]:
            self.seen = cell
        return cell, target, self.seen
