"""A user's classes, with which the folders beside this file were made."""

from dataclasses import dataclass

import numpy as np

from pursuit.agents import Learner, StateEncoding, Strategy, best_of


@dataclass
class Counting(Learner):
    """It keeps a table of its own beside the agent's, and its step shrinks with the count."""

    patience: float = 4.0

    def prepare(self, task):
        self.counts = np.zeros(task.encoding.shape(task.board))

    def update(self, q, step):
        self.counts[step.state] += 1
        rate = step.alpha * self.patience / (self.patience + self.counts[step.state])
        onward = 0.0 if step.terminal else q[step.next_state].max()
        error = step.reward + step.gamma * onward - q[step.state][step.action]
        q[step.state][step.action] += rate * error


@dataclass
class Coarse(StateEncoding):
    bins: int = 2

    def shape(self, board):
        return board.cells, self.bins

    def encode(self, knowledge):
        return knowledge.cell, knowledge.target.cell % self.bins


class Scout(Strategy):
    """It holds the game's rules, its team's marks and two lambdas. `speed` is its own parameter."""

    def __init__(self, speed=1):
        self.speed = speed
        self.orders = [sorted(range(4), key=lambda action: -action) for _ in range(2)]
        self.liking = lambda marks: -marks

    def prepare(self, task):
        self.rules, self.own = task.rules, task.own
        self.marks = task.shared.setdefault("marks", np.zeros(task.board.cells))

    def probabilities(self, knowledge):
        self.marks[knowledge.cell] += self.speed + self.rules.place + self.own.speed
        return best_of(self.liking(self.marks[knowledge.board.moves[knowledge.cell]]))
