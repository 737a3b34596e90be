"""The actions in force, as the page names and draws them."""

from typing import NamedTuple

from ...agents.board import Board


class Action(NamedTuple):
    name: str
    dx: int
    dy: int


def actions_of(board: Board) -> tuple[Action, ...]:
    return tuple(Action(n, *to) for n, to in zip(board.action_names, board.offsets, strict=True))
