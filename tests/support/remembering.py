"""Extensions that remember things, in the ways that users write them."""

import random
import threading
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

import numpy as np

from pursuit.agents import Learner, StateEncoding, Strategy


class Tally:
    def __init__(self):
        self.calls = 0

    def __call__(self):
        self.calls += 1
        return self.calls


class Habit(Strategy):
    def __init__(self):
        self.seen = Counter()
        self.tally = Tally()
        self.dice = random.Random(1)

    def probabilities(self, knowledge):
        self.seen[knowledge.target.cell] += 1
        turn = self.seen[knowledge.target.cell] + self.tally() // 7 + self.dice.randrange(2)
        return np.eye(4)[turn % 4]


class Numbering(StateEncoding):
    def __init__(self):
        self.index = {}

    def shape(self, board):
        return (400,)

    def encode(self, knowledge):
        (x, y), (tx, ty) = knowledge.pos, knowledge.target.pos
        return (self.index.setdefault((tx - x, ty - y), len(self.index)),)


@dataclass
class Cooling(Learner):
    temperature: float = 1.0

    def onward(self, values, step):
        self.temperature *= 0.9999
        return (1 - self.temperature) * max(values) + self.temperature * min(values)


class Hindsight(Learner):
    """It holds whole steps, rows of the Q-table, the model's generator and a lambda."""

    def prepare(self, task):
        self.rng, self.pick = task.rng, np.max
        self.recent = deque(maxlen=3)
        self.bonus = defaultdict(lambda: np.zeros(4))

    def update(self, q, step):
        self.recent.append((step, q[step.state]))
        self.bonus[step.state][step.action] += self.rng.random()
        for earlier, row in self.recent:
            row[earlier.action] += 0.1 * (step.reward - self.pick(self.bonus[earlier.state]))


@dataclass
class Namesake(Strategy):
    gamma: float = 3.0
    wander: float = 0.0
    log: list = field(default_factory=list)

    def probabilities(self, knowledge):
        self.log[:] = [knowledge.cell]
        return np.array([self.gamma, 1, 1, 1]) / (self.gamma + 3)


class Bold(Strategy):
    def __init__(self, fear=1.0):
        self.fear, self.chances = fear, [fear, 1 - fear, 0, 0]
        self.calls = 0

    def probabilities(self, knowledge):
        self.calls += 1
        return self.chances


class Locking(Strategy):
    def __init__(self):
        self.lock = threading.Lock()

    def probabilities(self, knowledge):
        raise AssertionError("it has begun to train")


class LockingLater(Strategy):
    def probabilities(self, knowledge):
        self.lock = threading.Lock()
        return [0.25] * 4
