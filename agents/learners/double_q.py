"""Double Q-learning (van Hasselt, 2010): equation 6.10 of Sutton and Barto (2018)."""

import numpy as np

from ..support.overrides import built_in
from ..task import Task
from .learner import Learner, QTable, Transition


@built_in
class DoubleQ(Learner):
    """Keeps two estimates. A coin picks one to update. It picks the action, the other values it.

    Q₁(S, A) ← Q₁(S, A) + α [R + γ Q₂(S′, argmaxₐ Q₁(S′, a)) − Q₁(S, A)]

    The agent's table holds their mean, by which it acts, and they lie `gap` above and below it. So
    they follow a table that is replaced, or that teammates write to as well.
    """

    compiled = True

    def prepare(self, task: Task) -> None:
        self.gap = np.zeros((*task.encoding.shape(task.board), len(task.board.actions)))

    def bytes_needed(self, states: int, step_limit: int) -> int:
        return 32 * states

    def update(self, q: QTable, step: Transition) -> None:
        side = 1.0 if step.rng.random() < 0.5 else -1.0  # Q₁ is q + side · gap, and Q₂ the other
        onward = 0.0
        if not step.terminal:
            mean, gap, best = q[step.next_state], self.gap[step.next_state], 0
            for action in range(len(mean)):
                if mean[action] + side * gap[action] > mean[best] + side * gap[best]:
                    best = action
            onward = mean[best] - side * gap[best]
        mean, gap = q[step.state], self.gap[step.state]
        estimate = mean[step.action] + side * gap[step.action]
        change = step.alpha * (step.reward + step.gamma * onward - estimate)
        mean[step.action] += change / 2
        gap[step.action] += side * change / 2
