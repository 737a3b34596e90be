"""The learner of the preset `portable`: linear SARSA over features that suit any map.

Each feature combines a few small measures of the cell that an action leads to. Directions are taken
from the pursuer's line to its goal, so what is learned on one side of a target holds on the others.
No feature looks at the shapes of walls, which would learn the map and fail on the next one. But a
goal in a corridor has weights of its own, since what works in the open fails there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from ..board import Board
from ..knowledge import Knowledge
from ..states.encoding import State
from ..states.search import Search
from ..support.overrides import built_in
from ..task import Task
from .equations import best_value, epsilon_greedy, flat_index
from .learner import QTable, Transition
from .linear import LinearSarsa, weight_of

_BANDS = (0, 1, 2, 3, 4, 5, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8, 9)  # of distances
_NEAR = 30  # moves from the goal. What would take a long search to measure counts only within it.
_NOBODY = -1

# The table is four blocks of rows: u and v, and the same for corridors.
_ADVANTAGES, _VALUES, _CORRIDOR, _BLOCKS = 0, 1, 2, 4
_PULL = 0.5  # towards 0, so that an advantage that is seldom confirmed fades
_REMEMBERED = 12  # positions
_PRIME = 2**31 - 1  # which keeps a position's number within 64 bits

# How many values each measure in a feature takes. `_alone` and `_paired` list the measures.
_APPROACH, _OFFSET, _ANGLE, _REPLIES = (4, 3, 10, 2), (6, 4, 2, 2), (4, 3, 3, 10), (4, 5, 2, 10)
_PLACES, _PINCER, _PARTING = (5, 4, 9, 9, 2), (10, 10, 5, 2), (3, 3, 5, 2, 10, 2)
_TIMING, _ROOM = (10, 10, 2, 2, 2), (20, 10, 2)
_ALONE = _APPROACH, _OFFSET, _ANGLE, _REPLIES
_PAIRED = _PLACES, _PINCER, _PARTING, _TIMING, _ROOM


@built_in
@dataclass
class PortableSarsa(LinearSarsa):
    """Untrained, it takes a shortest path to its goal, which the state `search` gives it.

    It learns a state's value apart from its actions' advantages, as a dueling network does (Wang
    and others, 2016), and acts on the advantages alone. One set of weights for both would put the
    cost of a long chase on the actions that are taken most, and so favour the others.

    P(S, A) = guess(S, A) + Σᵢ uᵢ[featureᵢ(S, A)] is what it chooses by
    V(S) = maxₐ guess(S, a) + Σᵢ vᵢ[featureᵢ(S, standing still)]
    Q(S, A) = V(S) + P(S, A) − the mean of P(S, a) over the actions within `slack` / 2 of the best
    δ = R + V(S′) − Q(S, A), where γ discounts only the weights in V(S′)

    While it searches, it follows the guess alone. The goal is then only a place to look, and the
    advantages would learn to put off the news that the target is further away. It also follows the
    guess in a position that it has met lately, so that no weights can keep it waiting for ever.

    Attributes:
        slack: values closer than this may be taken in either order, even in frozen play. Without
            it, a pursuer and an evader that both act by rule can circle for ever, and the noise in
            the weights decides between equal ways. It should be less than the cost of a step.
    """

    slack: float = 0.9
    compiled = True

    def prepare(self, task: Task) -> None:
        self.searches = isinstance(task.encoding, Search)
        self.step_reward = task.settings.step_reward * (1 if task.role == "pursuer" else -1)
        self.recent = np.full(_REMEMBERED, -1, np.int64)  # positions, with the latest first
        self.position = -1

    def reset(self) -> None:
        self.recent[:] = self.position = -1

    def sizes(self) -> Sequence[int]:
        return [prod(shape) for shape in _ALONE] + [prod(shape) + 1 for shape in _PAIRED]

    def table_shape(self, states: tuple[int, ...], actions: int) -> tuple[int, ...]:
        rows, columns = super().table_shape(states, actions)
        return rows * _BLOCKS, columns

    def choose(
        self, values: list[float], epsilon: float, rng: np.random.Generator
    ) -> tuple[int, bool]:
        for place in range(_REMEMBERED - 1, 0, -1):
            self.recent[place] = self.recent[place - 1]
        self.recent[0] = self.position
        blurred = [value + self.slack * rng.random() for value in values]
        return epsilon_greedy(blurred, epsilon, rng.random())

    def guess(self, state: State, knowledge: Knowledge, action: int) -> float:
        board, goal = knowledge.board, self.goal(state, knowledge)
        return self.step_reward * int(board.distances[board.moves[knowledge.cell, action], goal])

    def goal(self, state: State, knowledge: Knowledge) -> int:
        """The cell to make for: the search's or, under any other state, the target's."""
        return state[0] if self.searches else knowledge.target.cell

    def features(self, state: State, knowledge: Knowledge, action: int) -> Sequence[int]:
        after = knowledge.board.moves[knowledge.cell, action]
        return _features(knowledge, after, self.goal(state, knowledge))

    def action_values(self, q: QTable, state: State, knowledge: Knowledge) -> list[float]:
        goal = self.goal(state, knowledge)
        self.position = _position(knowledge, goal)  # which counts as met only if `choose` follows
        # The latest is left out, so that to ask again after a choice gives the same values.
        if self._is_searching(knowledge) or (self.searches and self.position in self.recent[1:]):
            return self._guesses(state, knowledge)
        weights = _block(q, _ADVANTAGES, knowledge.board, goal)
        return super().action_values(weights, state, knowledge)

    def update(self, q: QTable, step: Transition) -> None:
        state, known, goal = step.state, step.before, self.goal(step.state, step.before)
        u, v = _block(q, _ADVANTAGES, known.board, goal), _block(q, _VALUES, known.board, goal)
        here, values = _features(known, known.cell, goal), self._guesses(state, known)
        error = step.reward + self._onward(q, step) - best_value(values) - weight_of(v, here)

        learned = 0 if self._is_searching(known) else len(values)  # actions whose u counts
        features = [self.features(state, known, action) for action in range(learned)]
        for action in range(learned):
            values[action] += weight_of(u, features[action])
        shares = _shares(values, step.action, self.slack / 2)
        for action, share in enumerate(shares):
            error -= share * values[action]

        for row, feature in enumerate(here):
            v[row, feature] += step.alpha * error
        for action in range(learned):
            change, pull = shares[action] * error, abs(shares[action]) * _PULL
            for row, feature in enumerate(features[action]):
                u[row, feature] += step.alpha * (change - pull * u[row, feature])

    def _onward(self, q: QTable, step: Transition) -> float:
        if step.terminal:
            return 0.0
        known, goal = step.after, self.goal(step.next_state, step.after)
        v, there = _block(q, _VALUES, known.board, goal), _features(known, known.cell, goal)
        return best_value(self._guesses(step.next_state, known)) + step.gamma * weight_of(v, there)

    def _guesses(self, state: State, known: Knowledge) -> list[float]:
        return [self.guess(state, known, action) for action in known.board.actions]

    def _is_searching(self, known: Knowledge) -> bool:
        return self.searches and not known.target.in_sight


def _shares(values: list[float], taken: int, margin: float) -> list[float]:
    """How much each action's value counts in the advantage of the one that was taken."""
    least, likely = best_value(values) - max(margin, 0.0), 0
    for value in values:
        likely += int(value >= least)
    return [(action == taken) - (values[action] >= least) / likely for action in range(len(values))]


def _block(q: QTable, kind: int, board: Board, goal: int) -> QTable:
    rows, block = len(q) // _BLOCKS, kind + _CORRIDOR * board.is_corridor(goal)
    return q[block * rows : (block + 1) * rows]


def _position(known: Knowledge, goal: int) -> int:
    """A number for where everyone is. In a corridor, a teammate is not worth waiting for."""
    position = known.cell * known.board.cells + goal
    if not known.board.is_corridor(goal):
        for mate in known.teammates:
            position = position % _PRIME * known.board.cells + mate
    return position


def _features(known: Knowledge, after: int, goal: int) -> tuple[int, ...]:
    mate = _nearest_mate(known, goal)
    if mate == _NOBODY or known.board.distances[known.cell, goal] > _NEAR:
        return (*_alone(known, after, goal, mate), 0, 0, 0, 0, 0)
    return (*_alone(known, after, goal, mate), *_paired(known, after, goal, mate))


def _alone(known: Knowledge, after: int, goal: int, mate: int) -> tuple[int, ...]:
    board, seen = known.board, int(known.target.in_sight)
    moves, gain = _moves_and_gain(known, after, goal)
    view = 2 * seen + int(board.sees[after, goal])
    ahead, aside = _offset(board, after, goal, after)
    was_ahead, was_aside = _offset(board, known.cell, goal, known.cell)
    straightens = _clipped(ahead - aside - (was_ahead - was_aside), 1)
    hits = escapes = 0  # among the target's replies
    for reply in board.moves[goal]:
        hits += int(reply == after)
        escapes += int(not (_touches(board, after, reply) or _touches(board, mate, reply)))
    return (
        flat_index((view, gain, _band(moves), moves % 2), _APPROACH),
        flat_index((min(ahead, 5), min(aside, 3), seen, int(ahead == aside)), _OFFSET),
        flat_index((view, straightens, gain, _band(moves)), _ANGLE),
        flat_index((min(hits, 3), min(escapes, 4), seen, _band(moves)), _REPLIES),
    )


def _paired(known: Knowledge, after: int, goal: int, mate: int) -> tuple[int, ...]:
    """Each is one more than its index, since 0 stands for "no teammate is near"."""
    board, seen = known.board, int(known.target.in_sight)
    moves, gain = _moves_and_gain(known, after, goal)
    mates_moves, apart = int(board.distances[mate, goal]), int(board.distances[after, mate])
    lead = _clipped(mates_moves - moves, 2)
    parts = _clipped(apart - int(board.distances[known.cell, mate]), 1)
    detour = moves + mates_moves - apart  # 0 if the goal lies between the two
    ahead, aside = _offset(board, after, goal, after)
    mate_ahead, mate_aside = _offset(board, mate, goal, after)
    places = min(ahead, 4), min(aside, 3), _clipped(mate_ahead, 4), _clipped(mate_aside, 4), seen
    room = (
        1 + int(2 * _room(board, goal, after, mate) ** 0.5) if min(moves, mates_moves) < 12 else 0
    )
    return (
        1 + flat_index(places, _PLACES),
        1 + flat_index((_band(detour), _band(moves), lead, seen), _PINCER),
        1 + flat_index((parts, gain, lead, seen, _band(apart), int(moves > 4)), _PARTING),
        1
        + flat_index((_band(moves), _band(mates_moves), moves % 2, mates_moves % 2, seen), _TIMING),
        1 + flat_index((room, _band(moves), seen), _ROOM),
    )


def _nearest_mate(known: Knowledge, goal: int) -> int:
    nearest, least = _NOBODY, _NEAR + 1
    for cell in known.teammates:
        if _is_within(known.board, cell, goal, least - 1):
            nearest, least = cell, int(known.board.distances[cell, goal])
    return nearest


def _is_within(board: Board, cell: int, other: int, moves: int) -> bool:
    """It saves the search for a way that would be too long even without walls."""
    return board.least_moves(cell, other) <= moves and board.distances[cell, other] <= moves


def _moves_and_gain(known: Knowledge, after: int, goal: int) -> tuple[int, int]:
    moves = int(known.board.distances[after, goal])
    return moves, _clipped(int(known.board.distances[known.cell, goal]) - moves, 1)


def _offset(board: Board, cell: int, goal: int, pursuer: int) -> tuple[int, int]:
    """From a cell to the goal: along the axis on which the pursuer is further off, and across."""
    (east, north), (dx, dy) = board.offset(cell, goal), board.offset(pursuer, goal)
    across, up = east * (1 if dx >= 0 else -1), north * (1 if dy >= 0 else -1)
    return (across, up) if abs(dx) > abs(dy) else (up, across)


def _touches(board: Board, pursuer: int, cell: int) -> bool:
    return pursuer != _NOBODY and (pursuer == cell or cell in board.moves[pursuer])


def _room(board: Board, goal: int, one: int, other: int) -> int:
    """How many of the 9 × 9 cells round the goal the target can reach before both pursuers."""
    room = 0
    for east in range(-4, 5):
        for north in range(-4, 5):
            cell = board.shifted(goal, east, north)
            if cell >= 0:
                moves = int(board.distances[cell, goal])
                if not _is_within(board, cell, one, moves):
                    room += int(not _is_within(board, cell, other, moves))
    return room


def _band(moves: int) -> int:
    return _BANDS[min(moves, len(_BANDS) - 1)]


def _clipped(value: int, most: int) -> int:
    """A value from −`most` to `most`, as one from 0 to twice that."""
    return min(max(value, -most), most) + most
