"""Extensions as users write them, each of which asks to be compiled."""

import math
from dataclasses import dataclass

import numpy as np

from pursuit.agents import Flee, Learner, Sarsa, StateEncoding, Strategy, best_of

WEIGHTS = [0.9, 0.1]


def blend(values, weights=None):
    return WEIGHTS[0] * max(values) + WEIGHTS[1] * min(values)


class TwoTables(Learner):
    """Double Q-learning as it is in the book."""

    compiled = True

    def prepare(self, task):
        self.a = np.zeros((*task.encoding.shape(task.board), len(task.board.actions)))
        self.b = np.zeros_like(self.a)

    def update(self, q, step):
        a, b = (self.a, self.b) if step.rng.random() < 0.5 else (self.b, self.a)
        s, after = step.state, step.next_state
        onward = 0.0 if step.terminal else b[after][a[after].argmax()]
        a[s][step.action] += step.alpha * (step.reward + step.gamma * onward - a[s][step.action])
        q[s][step.action] = (a[s][step.action] + b[s][step.action]) / 2


class Tally:
    def __init__(self):
        self.count = 0

    def add(self, amount=1):
        self.count += amount


class Bookkeeper(Sarsa):
    """Changes its attributes in every way: a count, a total that starts whole, arrays, a part."""

    compiled = True
    calls = 0

    def prepare(self, task):
        self.total, self.last, self.tally = 0, (0, 0), Tally()
        self.old, self.new, self.fading = np.zeros(2), np.ones(2), np.zeros(4)

    @property
    def share(self):
        return 1 / (1 + self.calls % 3)

    @staticmethod
    def halved(value):
        return value / 2

    def choose(self, values, epsilon, rng):
        if rng.random() < epsilon:
            return rng.integers(0, len(values)), True
        return values.index(max(values)), False

    def onward(self, values, step):
        self.calls += 1
        self.total += self.halved(step.reward)
        self.last = step.action, step.after.cell
        self.old, self.new = self.new, self.old
        self.old[0] += 1
        self.fading = self.fading * 0.5 + step.action
        self.tally.add(amount=len(step.before.opponents))
        return self.share * super().onward(values, step) + (1 - self.share) * blend(values)


class Age(StateEncoding):
    compiled = True

    def __init__(self):
        self.unseen = 0

    def reset(self):
        self.unseen = 0

    def shape(self, board):
        return 10, 3, 2

    def encode(self, knowledge):
        self.unseen = 0 if knowledge.target.in_sight else self.unseen + 1
        x, target_x = knowledge.pos[0], knowledge.target.pos[0]
        return min(self.unseen, 9), (target_x >= x) + (target_x > x), bool(knowledge.teammates)


@dataclass
class Restless(Strategy):
    """Reads all of its knowledge, remembers, and answers in three different types."""

    period: int = 8
    compiled = True

    def reset(self):
        self.clock = 0

    def probabilities(self, knowledge):
        self.clock += 1
        board, (x, y) = knowledge.board, knowledge.pos
        if self.clock % self.period == 0 and (x, y + 1) in board.cell_at:
            assert board.positions[board.cell_at[x, y + 1]] == (x, y + 1)
            assert not board.walls[x, y + 1]
            return 0.5, 0.5, 0, 0
        if knowledge.teammates and knowledge.cell in knowledge.teammates:
            return np.full(4, 0.25)
        gaps = np.zeros(len(board.actions))
        for opponent in knowledge.opponents:
            gaps += board.distances[board.moves[knowledge.cell], opponent.cell]
        seen = sum([opponent.in_sight for opponent in knowledge.opponents])
        return best_of([math.floor(gap / (1 + seen)) for gap in gaps])


class Sluggish(Flee):
    compiled = True

    def probabilities(self, knowledge):
        return [0.5 * chance + 0.125 for chance in super().probabilities(knowledge)]
