"""The interface that every state encoding has, the built-in ones included."""

from typing import Any, ClassVar, Self

from ..board import Board
from ..errors import InputError
from ..knowledge import Knowledge
from ..part import Part
from ..support.overrides import built_in

State = tuple[int, ...]


@built_in
class StateEncoding(Part):
    """Subclass this and write `shape` and `encode`. The Q-table has one more axis, for the action.

    Each agent has an object of its own, so it may remember things.
    """

    portable: ClassVar[bool] = False
    """If true, a table that was learned on one map means something on another."""

    def for_players(self, players: int) -> Self:
        """The state for a game of so many players in all: a copy, if its shape depends on that."""
        return self

    def shape(self, board: Board) -> tuple[int, ...]:
        """How many values each part of a state can take."""
        raise NotImplementedError(f"{type(self).__name__} must define shape(board)")

    def encode(self, knowledge: Knowledge) -> State:
        """The state: a tuple of whole numbers, each from 0 to below its entry in `shape`."""
        raise NotImplementedError(f"{type(self).__name__} must define encode(knowledge)")

    def terminal(self, board: Board) -> Any:
        """An index of the states that mean "caught", whose values start at 0."""
        return slice(0)

    def reset(self) -> None:
        """Called at the start of each episode, before `encode`: the place to clear any memory."""


def checked_state(encoding: StateEncoding, knowledge: Knowledge) -> State:
    """Encode, and refuse a state that NumPy would misread, such as one with a negative part."""
    answer, shape = encoding.encode(knowledge), encoding.shape(knowledge.board)
    if type(answer) is tuple and len(answer) == len(shape):  # as it nearly always is
        for axis, part in enumerate(answer):
            if type(part) is not int or not 0 <= part < shape[axis]:
                break
        else:
            return answer
    try:
        state = tuple(map(int, answer))
        if state == tuple(answer) and all(
            0 <= part < size for part, size in zip(state, shape, strict=True)
        ):
            return state
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"{type(encoding).__name__}.encode returned {answer!r} at {knowledge.pos}, which is not "
        f"a tuple of whole numbers within the shape {shape}."
    )
