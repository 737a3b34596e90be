"""n-step SARSA: equations 7.4 and 7.5 of Sutton and Barto (2018)."""

from dataclasses import dataclass

import numpy as np

from ..support.overrides import built_in
from ..task import Task
from .equations import flat_index
from .learner import QTable, Transition, values_in
from .sarsa import Sarsa


@built_in
@dataclass
class NStepSarsa(Sarsa):
    """Waits for `n` rewards before it updates a step. An episode's end settles all that wait.

    G = R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ Q(Sₙ, Aₙ), and Q(S₀, A₀) ← Q(S₀, A₀) + α [G − Q(S₀, A₀)]

    `memory` is a ring of the last steps: each one's place in the flat table, its reward and its γ.
    """

    n: int = 4
    compiled = True

    def __post_init__(self) -> None:
        if not 1 <= self.n <= 10_000:
            raise ValueError("n must be from 1 to 10,000.")

    def prepare(self, task: Task) -> None:
        self.memory = np.zeros((self.n, 3))
        self.reset()

    def reset(self) -> None:
        self.seen = self.settled = 0

    def update(self, q: QTable, step: Transition) -> None:
        flat, ring, size = q.ravel(), self.memory, len(self.memory)
        newest = ring[self.seen % size]
        newest[0] = flat_index(step.state, q.shape) * q.shape[-1] + step.action
        newest[1], newest[2] = step.reward, step.gamma
        self.seen += 1
        may_wait = 0 if step.terminal or step.truncated else min(self.n, size) - 1
        while self.seen - self.settled > may_wait:
            target = 0.0 if step.terminal else self.onward(values_in(q, step.next_state), step)
            for time in range(self.seen - 1, self.settled - 1, -1):
                target = ring[time % size, 1] + ring[time % size, 2] * target
            pair = int(ring[self.settled % size, 0])
            flat[pair] += step.alpha * (target - flat[pair])
            self.settled += 1
