"""Compiled classes that plan, share and watch the others."""

import numpy as np

from pursuit.agents import Sarsa, Strategy, best_of


class Peeking(Strategy):
    """Tries each action once against a random reply."""

    compiled = omniscient = True

    def prepare(self, task):
        self.rules, self.rng = task.rules, task.rng

    def probabilities(self, knowledge):
        cells, scores = self.rules.cells_known(knowledge), []
        for action in knowledge.board.actions:
            after = self.rules.draw(cells, (action, self.rng.integers(0, 4)), self.rng)
            gap = knowledge.board.distances[after.cells[0], after.cells[1]]
            scores.append(0 if after.is_over else -gap)
        return best_of(scores)


class Marking(Strategy):
    """Goes where its side has been least."""

    compiled = True

    def prepare(self, task):
        self.marks = task.shared.setdefault("marks", np.zeros(task.board.cells))

    def probabilities(self, knowledge):
        self.marks[knowledge.cell] += 1
        return best_of(-self.marks[knowledge.board.moves[knowledge.cell]])


class Tallying(Sarsa):
    """Counts the others' actions, with a row for each place in the lists."""

    compiled = True

    def prepare(self, task):
        self.counts = np.zeros((3, 4), np.int64)

    def update(self, q, step):
        super().update(q, step)
        self.counts[0, step.teammate_actions[0]] += 1
        for place, action in enumerate(step.opponent_actions):
            self.counts[1 + place, action] += 1
