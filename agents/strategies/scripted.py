"""The simple built-in strategies. Each scores the actions, and takes the best."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..knowledge import Knowledge
from ..support.overrides import built_in
from .strategy import Strategy, best_of


@built_in
class Scripted(Strategy):
    """Takes its best-scoring action. Seeing nobody, it takes any with the chance `wander`."""

    pure = True
    wander: float = 0.0

    def _score(self, knowledge: Knowledge, action: int) -> float:
        raise NotImplementedError

    def _best(self, knowledge: Knowledge) -> list[float]:
        return best_of([self._score(knowledge, action) for action in knowledge.board.actions])

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        if not 0 <= self.wander <= 1:
            raise InputError("it must be from 0 to 1.", about="wander")
        best, loose = self._best(knowledge), 0.0 if knowledge.target.in_sight else self.wander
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
    """Runs straight away along the axis on which the two are further apart, even into a wall.

    On a graph, it takes the edge that points most nearly away.
    """

    wander: float = 0.5
    compiled = True

    def _best(self, knowledge: Knowledge) -> list[float]:
        away = knowledge.board.away(knowledge.cell, knowledge.target.cell)
        return [1.0 if action == away else 0.0 for action in knowledge.board.actions]


@built_in
@dataclass
class Dodge(Scripted):
    """Moves to the cell that is furthest from the pursuer: in a straight line, or along edges."""

    wander: float = 0.5
    compiled = True

    def _score(self, knowledge: Knowledge, action: int) -> float:
        board = knowledge.board
        return board.gap(board.moves[knowledge.cell, action], knowledge.target.cell)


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
