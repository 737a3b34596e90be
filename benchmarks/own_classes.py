"""Classes as a user writes them, for `compiling.py` to time."""

import numpy as np

from pursuit.agents import Learner, StateEncoding, Strategy, best_of


class TwoTables(Learner):
    """Double Q-learning."""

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


class Bearing(StateEncoding):
    compiled = True

    def shape(self, board):
        return 3, 3

    def encode(self, knowledge):
        (x, y), (tx, ty) = knowledge.pos, knowledge.target.pos
        return (tx >= x) + (tx > x), (ty >= y) + (ty > y)


class Restless(Strategy):
    compiled = True

    def reset(self):
        self.clock = 0

    def probabilities(self, knowledge):
        self.clock += 1
        if knowledge.target.in_sight:
            return 0.25, 0.25, 0.25, 0.25
        return (0.5, 0.5, 0.0, 0.0) if self.clock % 8 < 4 else (0.0, 0.0, 0.5, 0.5)


class Tiring(Restless):
    """It makes new arrays and lists at every step."""

    compiled = True

    def probabilities(self, knowledge):
        self.clock += 1
        board, effort = knowledge.board, 1 / self.clock
        away = best_of(board.distances[board.moves[knowledge.cell], knowledge.target.cell])
        return [effort * chance + (1 - effort) / len(away) for chance in away]
