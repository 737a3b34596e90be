"""Turn a pure strategy into a table, for the compiled engine and the exact solver."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .board import Board
from .errors import InputError
from .knowledge import Knowledge
from .scripted import OUTCOMES, Scripted, outcome_probabilities
from .stock import overridden
from .strategy import Probabilities, Strategy, checked_probabilities


class NotPure(InputError):
    """A strategy cannot be tabulated."""


class StrategyTable(NamedTuple):
    """`chances[outcomes[own, other, in_sight]]` are the probabilities of the four actions."""

    outcomes: NDArray[np.uint32]
    chances: NDArray[np.float64]


class _PureKnowledge(Knowledge):
    """Knowledge that objects when asked for more than a pure strategy may use."""

    def _refuse(self) -> Any:
        raise NotPure("reads `teammates` or `opponents`")

    teammates = opponents = property(_refuse)  # pyright: ignore[reportAssignmentType, reportIncompatibleVariableOverride]


def is_scripted(strategy: object) -> bool:
    """Whether this is a built-in strategy, with no method replaced."""
    return isinstance(strategy, Scripted) and not overridden(strategy)


def declared_pure(strategy: Strategy) -> bool:
    """Whether the promise covers today's methods. It does not pass to one that replaces them."""
    if isinstance(strategy, Scripted) and strategy.pure and is_scripted(strategy):
        return True
    for owner in (strategy, *type(strategy).__mro__):
        if owner is Scripted:
            return False
        if "pure" in vars(owner):
            return bool(strategy.pure)
        if "probabilities" in vars(owner):
            return False
    return False


def tabulate(strategy: Strategy, board: Board) -> StrategyTable:
    """Ask a strategy about every situation, as it behaves at this moment."""
    name = type(strategy).__name__
    if not declared_pure(strategy):
        raise NotPure(f"the strategy {name} is not declared pure")
    if isinstance(strategy, Scripted) and is_scripted(strategy):
        chances = [outcome_probabilities(outcome, strategy.wander) for outcome in range(OUTCOMES)]
        return StrategyTable(strategy.outcomes(board), np.array(chances))
    try:
        return _ask_about_everything(strategy, board)
    except NotPure as fault:
        raise NotPure(f"the strategy {name} is declared pure, but it {fault}") from None


def _ask_about_everything(strategy: Strategy, board: Board) -> StrategyTable:
    def ask(own: int, other: int, in_sight: int) -> Probabilities:
        target = board.sightings[other][in_sight]
        knowledge = _PureKnowledge(board, own, board.positions[own], (), (), target)
        return checked_probabilities(strategy, knowledge)

    cells = range(board.cells)
    outcomes = np.zeros((board.cells, board.cells, 2), dtype=np.uint32)
    chances = np.empty((outcomes.size, 4))  # pages that are never written take no memory
    rows, recent = 0, {}
    for situation in itertools.product(cells, cells, (0, 1)):
        if situation[2] and situation[0] == situation[1]:
            continue  # on one cell and in sight: that is a capture, so nobody is asked
        answer = ask(*situation)
        if answer not in recent:
            if len(recent) > 10_000:
                recent.clear()
            chances[rows], recent[answer] = answer, rows
            rows += 1
        outcomes[situation] = recent[answer]

    strategy.reset()
    for own, other, in_sight in np.random.default_rng(0).integers(outcomes.shape, size=(500, 3)):
        expected = tuple(chances[outcomes[own, other, in_sight]])
        if own != other and ask(int(own), int(other), in_sight) != expected:
            raise NotPure("gave two answers in the same situation")
    return StrategyTable(outcomes, chances[:rows])
