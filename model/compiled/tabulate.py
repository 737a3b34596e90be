"""Write down a pure strategy's answers as a table, for the compiled engine and the exact solver."""

import itertools
import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.board import Board, row_blocks
from ...agents.errors import InputError
from ...agents.knowledge import Knowledge, Sighting, sighting_at
from ...agents.strategies.strategy import Strategy, checked_probabilities
from ...agents.support.class_records import as_defined
from ...agents.support.cloning import clone
from ...agents.support.digest import digest_of
from ...agents.support.flags import declared_compiled, declared_pure, is_scripted
from ..jit.cache import recall, remember
from ..jit.call import Call
from ..jit.linking import compiler_digest
from .adapters import ask
from .state import KnowledgeBuffer

_KEPT = 8  # tables of built-in strategies, for each board
_ASKED, _ASKED_AT_FIRST = 500, 20_000  # situations in which a table is held to Python's answers
_RECENT = 64  # answers, among which an equal one is looked for


class NotPure(InputError):
    """A strategy cannot be tabulated."""


class StrategyTable(NamedTuple):
    """`chances[outcomes[own, other, in_sight]]` are the probabilities of the actions."""

    outcomes: NDArray[np.uint32]
    chances: NDArray[np.float64]


class _PureKnowledge(Knowledge):
    """Knowledge that objects when asked for more than a pure strategy may use."""

    def _refuse(self) -> Any:
        raise NotPure("reads `teammates` or `opponents`")

    teammates = opponents = property(_refuse)  # pyright: ignore[reportAssignmentType, reportIncompatibleVariableOverride]


def tabulate(strategy: Strategy, board: Board, meetings: bool = False) -> StrategyTable:
    """Ask a strategy about every situation, as it behaves at this moment.

    Unless there are `meetings`, to be on one cell and in sight is a capture, and is left out.
    """
    name = type(strategy).__name__
    if not declared_pure(strategy):
        raise NotPure(f"the strategy {name} is not declared pure")
    if is_scripted(strategy):
        kept, key = board.derived.setdefault(StrategyTable, {}), digest_of(strategy)
        table = kept.pop(key, None) or _ask_compiled(strategy, board, True)
        kept[key] = table or _ask_in_python(strategy, board, True)
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
        return kept[key]
    strategy = clone(strategy)  # a false promise must not change it, nor use the run's generator
    try:
        # Asking first in Python finds a false promise before compiled code can act on it.
        is_known = recall(verdict := f"table {compiler_digest()} {as_defined(type(strategy)).code}")
        is_new_code = declared_compiled(strategy) and not is_known
        answers = _some_answers(strategy, board, _ASKED_AT_FIRST if is_new_code else _ASKED)
        strategy.reset()
        if (table := _ask_compiled(strategy, board, meetings)) and _has(table, answers):
            if is_new_code:
                remember(verdict, b"yes")
        elif not _has(table := _ask_in_python(strategy, board, meetings), answers):
            raise NotPure("gave two answers in the same situation")
    except NotPure as fault:
        raise NotPure(f"the strategy {name} is declared pure, but it {fault}") from None
    return table


def _some_answers(strategy: Strategy, board: Board, count: int) -> dict[Any, Any]:
    shape = board.cells, board.cells, 2
    drawn = np.random.default_rng(0).choice(math.prod(shape), min(count, math.prod(shape)), False)
    situations = np.column_stack(np.unravel_index(drawn, shape)).tolist()
    return {tuple(s): _answer(strategy, board, *s) for s in situations if s[0] != s[1]}


def _has(table: StrategyTable, answers: dict[Any, Any]) -> bool:
    return all(
        math.dist(table.chances[table.outcomes[situation], : len(answer)], answer) <= 1e-12
        for situation, answer in answers.items()
    )


def _answer(strategy: Strategy, board: Board, own: int, other: int, in_sight: int) -> Any:
    target = sighting_at(board, other, bool(in_sight))
    try:
        return checked_probabilities(
            strategy, _PureKnowledge(board, own, board.positions[own], (), (), target)
        )
    except InputError:
        raise
    except Exception as error:
        seen = "in sight" if in_sight else "last seen"
        where = f"on {board.positions[own]} with its target {seen} on {target.pos}"
        raise NotPure(f"raised {type(error).__name__} ({error}) when asked {where}") from error


def _ask_compiled(strategy: Strategy, board: Board, meetings: bool) -> StrategyTable | None:
    if declared_compiled(strategy):
        maker = _TableMaker(strategy, board, meetings)
        with suppress(Exception):  # Python is asked instead, which can say where the fault is
            for rows in row_blocks(board.cells):
                maker.first, maker.last = rows.start, min(rows.stop, board.cells)
                call = Call(maker.ask_block)
                call.run()
                call.copy_back()
            return StrategyTable(maker.outcomes, maker.chances[: maker.answers].copy())
    return None


def _ask_in_python(strategy: Strategy, board: Board, meetings: bool) -> StrategyTable:
    maker, cells = _TableMaker(strategy, board, meetings), range(board.cells)
    rows, recent = 0, {}
    for situation in itertools.product(cells, cells, (0, 1)):
        if meetings or not (situation[2] and situation[0] == situation[1]):
            answer = _answer(strategy, board, *situation)
            if answer not in recent:
                if len(recent) > 10_000:
                    recent.clear()
                maker.chances[rows] = (*answer, *[0] * (len(board.actions) - len(answer)))
                recent[answer], rows = rows, rows + 1
            maker.outcomes[situation] = recent[answer]
    return StrategyTable(maker.outcomes, maker.chances[:rows])


class _TableMaker:
    """Asks a compiled strategy about the situations in which it is on cells `first` to `last`."""

    _CHANGING = ("answers",)

    def __init__(self, strategy: Strategy, board: Board, meetings: bool) -> None:
        self.meetings = meetings
        self.strategy, self.board, self.nobody = strategy, board, KnowledgeBuffer(0, 0)
        self.outcomes = np.zeros((board.cells, board.cells, 2), np.uint32)
        # Pages that are never written take no memory.
        self.chances = np.zeros((self.outcomes.size, len(board.actions)))
        self.first = self.last = self.answers = 0

    def __str__(self) -> str:
        return type(self.strategy).__name__

    def ask_block(self) -> None:
        board, nobody = self.board, self.nobody
        for own in range(self.first, self.last):
            for other in range(board.cells):
                for in_sight in range(2 if self.meetings or own != other else 1):
                    target = Sighting(other, board.positions[other], in_sight == 1)
                    known = Knowledge(
                        board, own, board.positions[own], nobody.teammates, nobody.opponents, target
                    )
                    self.outcomes[own, other, in_sight] = self._note(ask(self.strategy, known))

    def _note(self, answer: Any) -> int:
        """The row that holds an answer. Equal answers share one, which keeps the table small."""
        for row in range(self.answers - 1, max(-1, self.answers - _RECENT), -1):
            for action in range(self.chances.shape[1]):
                if self.chances[row, action] != (answer[action] if action < len(answer) else 0):
                    break
            else:
                return row
        for action in range(len(answer)):
            self.chances[self.answers, action] = answer[action]
        self.answers += 1
        return self.answers - 1
