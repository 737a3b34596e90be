"""The actions in force, as the page names and draws them."""

from typing import NamedTuple

from ...agents.board import Board


class Action(NamedTuple):
    name: str
    dx: int
    dy: int


_MOVES = (
    Action("north", 0, 1),
    Action("east", 1, 0),
    Action("south", 0, -1),
    Action("west", -1, 0),
    Action("north-east", 1, 1),
    Action("south-east", 1, -1),
    Action("south-west", -1, -1),
    Action("north-west", -1, 1),
)


def actions_of(board: Board) -> tuple[Action, ...]:
    """Four moves or eight, and then staying put if there is one more action."""
    count = board.moves.shape[1]
    return _MOVES[: count - count % 4] + (Action("stay", 0, 0),) * (count % 4)
