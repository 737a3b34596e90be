"""The simple built-in strategies. Each scores the actions, and takes the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ..board import EAST, NORTH, SOUTH, WEST, Board
from ..errors import InputError
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .strategy import Strategy, best_of, checked_probabilities


@built_in
class Scripted(Strategy):
    """Takes its best-scoring action. Seeing nobody, it takes any with the chance `wander`."""

    pure = True
    wander: float = 0.0

    def _score(self, knowledge: Knowledge, action: int) -> float:
        raise NotImplementedError

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        if not 0 <= self.wander <= 1:
            raise InputError("it must be from 0 to 1.", about="wander")
        best = best_of([self._score(knowledge, action) for action in knowledge.board.actions])
        loose = 0.0 if knowledge.target.in_sight else self.wander
        return [loose / len(best) + (1 - loose) * chance for chance in best]


@built_in
class RandomWalk(Scripted):
    """Takes a uniform action."""

    compiled = True

    def _score(self, knowledge: Knowledge, action: int) -> float:
        return 0


@built_in
class Chase(Scripted):
    """Takes a shortest path to the last-seen cell; standing on it, a uniform action.

    Where there are several paths, it takes the first of the actions.
    """

    compiled = True

    def _score(self, knowledge: Knowledge, action: int) -> float:
        board, cell, goal = knowledge.board, knowledge.cell, knowledge.target.cell
        if cell == goal:
            return 0
        return -board.distances[board.moves[cell, action], goal] * len(board.actions) - action


@built_in
@dataclass
class Flee(Scripted):
    """Runs straight away along the axis on which the two are further apart, even into a wall."""

    wander: float = 0.5
    compiled = True

    def _score(self, knowledge: Knowledge, action: int) -> float:
        (x, y), (pursuer_x, pursuer_y) = knowledge.pos, knowledge.target.pos
        dx, dy = x - pursuer_x, y - pursuer_y
        if abs(dx) > abs(dy):
            return action == (EAST if dx > 0 else WEST)
        return action == (NORTH if dy >= 0 else SOUTH)


@built_in
@dataclass
class Dodge(Scripted):
    """Moves to the cell that is furthest from the pursuer in a straight line."""

    wander: float = 0.5
    compiled = True

    def _score(self, knowledge: Knowledge, action: int) -> float:
        board, (pursuer_x, pursuer_y) = knowledge.board, knowledge.target.pos
        x, y = board.positions[board.moves[knowledge.cell, action]]
        return (x - pursuer_x) ** 2 + (y - pursuer_y) ** 2


@built_in
class Hide(Scripted):
    """Makes for the nearest cover, by a way round the pursuer, and stays there while it is unseen.

    In order of weight, it keeps out of the pursuer's reach, heads for cover, avoids dead ends
    and keeps its distance.
    """

    compiled = True

    def _score(self, knowledge: Knowledge, action: int) -> float:
        board, pursuer = knowledge.board, knowledge.target.cell
        after = board.moves[knowledge.cell, action]
        gap, exits = int(board.distances[after, pursuer]), 0
        for onward in board.moves[after]:
            exits += int(onward != after)
        safe = gap > board.capture_range + 1
        scale = board.cells + 1  # more than any of the four can be
        return (
            (safe * scale - int(board.to_cover[after, pursuer])) * 2 + (exits > 1)
        ) * scale + gap


_AS_WRITTEN = {cls: (cls.probabilities, cls._score) for cls in Scripted.__subclasses__()}
_ANSWERS: WeakKeyDictionary[Board, dict[object, tuple[float, ...]]] = WeakKeyDictionary()
_MOST_ANSWERS = 2**14  # for each board, which comes to a few megabytes


def scripted_probabilities(strategy: Scripted, knowledge: Knowledge) -> tuple[float, ...]:
    """`checked_probabilities`, remembered. If any of the code is a user's, it is always asked."""
    cls, own = type(strategy), vars(strategy)
    is_as_written = _AS_WRITTEN.get(cls) == (cls.probabilities, cls._score)
    if not is_as_written or "probabilities" in own or "_score" in own:
        return checked_probabilities(strategy, knowledge)
    board, cell, pos, _, _, target = knowledge
    question = cls, strategy.wander, cell, pos, target
    try:
        return _ANSWERS[board][question]
    except KeyError:
        answers = _ANSWERS.setdefault(board, {})
    if len(answers) >= _MOST_ANSWERS:
        answers.clear()
    answer = answers[question] = checked_probabilities(strategy, knowledge)
    return answer
