"""A user's classes, with which the folders beside this file were made. An edit would be noticed."""

from collections import Counter, deque
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np

from pursuit.agents import Learner, PursuerAgent, StateEncoding, Strategy, best_of
from pursuit.model import PursuitModel

TEMPER = SimpleNamespace(fear=0.75)
alpha = 0.25  # no class reads this, though Recalling reads `step.alpha`


def mixed(chance, fear):
    return fear * chance + (1 - fear) / 4


softened = partial(mixed, fear=0.5)


class Ledger:
    def __init__(self):
        self.cells = Counter()

    def enter(self, cell):
        self.cells[cell] += 1
        return self.cells[cell]


class Wary(Strategy):
    """It holds an array, a view of it, a Knowledge, a Sighting and a helper."""

    def __init__(self):
        self.heat = np.zeros((10, 4))
        self.first_row = self.heat[0]
        self.ledger = Ledger()
        self.known = self.seen = None

    def probabilities(self, knowledge):
        turn = self.ledger.enter(knowledge.cell)
        if self.known is not None:
            turn += self.known.cell + self.seen.cell
        self.heat[turn % 2, turn % 3] += 1
        self.known, self.seen = knowledge, knowledge.target
        return np.eye(4)[int(self.first_row.sum() + turn) % 4]


class Timid(Strategy):
    """It reads a global SimpleNamespace and a partial."""

    pure = True

    def probabilities(self, knowledge):
        board = knowledge.board
        away = best_of(board.distances[board.moves[knowledge.cell], knowledge.target.cell])
        return [softened(mixed(chance, TEMPER.fear)) for chance in away]


@dataclass
class Recalling(Learner):
    """It holds whole steps with their rows of the Q-table, and a parameter that cools."""

    warmth: float = 1.0

    def prepare(self, task):
        self.recent = deque(maxlen=3)

    def update(self, q, step):
        self.warmth *= 0.99
        self.recent.append((step, q[step.state]))
        for earlier, row in self.recent:
            row[earlier.action] += step.alpha * self.warmth * (step.reward - row[earlier.action])


class Shaped(Strategy):
    """Its parameter is a function, which a sweep knows by a digest."""

    def __init__(self, shape=None):
        self.shape = shape

    def probabilities(self, knowledge):
        return [self.shape(chance) for chance in (1.0, 0.0, 0.0, 0.0)]


class Numbering(StateEncoding):
    def __init__(self):
        self.index = {}

    def shape(self, board):
        return (40,)

    def encode(self, knowledge):
        (x, y), (tx, ty) = knowledge.pos, knowledge.target.pos
        return (self.index.setdefault((tx - x, ty - y), len(self.index)),)


class Counting(PursuerAgent):
    moves_made = 0

    def move(self):
        self.moves_made += 1
        if self.moves_made % 5:
            super().move()


class Tiring(PursuitModel):
    pursuer_class = Counting

    def __init__(self, **settings):
        self.toll = np.zeros(2)
        super().__init__(**settings)

    def reward(self):
        self.toll += 1
        return super().reward() - self.toll[0] % 3
