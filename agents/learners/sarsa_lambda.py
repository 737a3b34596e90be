"""SARSA(λ) with replacing traces: section 12.7 of Sutton and Barto (2018)."""

from dataclasses import dataclass
from math import prod

import numpy as np

from ..support.overrides import built_in
from ..task import Task
from .equations import flat_index
from .learner import QTable, Transition, values_in
from .sarsa import Sarsa

_FAINTEST_TRACE = 1e-12


@built_in
@dataclass
class SarsaLambda(Sarsa):
    """Each error δ also corrects the earlier steps of the episode, fading by γλ a step.

    After z(S, A) ← 1, every pair gets Q ← Q + α δ z, and then z ← γ λ z.
    The first `count` rows of `memory` each hold a pair's place in the flat table, and its trace z.
    """

    trace_decay: float = 0.8
    compiled = True

    def prepare(self, task: Task) -> None:
        rows = self._rows(prod(task.encoding.shape(task.board)), task.settings.step_limit)
        self.memory = np.zeros((rows, 2))
        self.count = 0

    def bytes_needed(self, states: int, step_limit: int) -> int:
        return 16 * self._rows(states, step_limit)

    def _rows(self, states: int, step_limit: int) -> int:
        return min(step_limit, 4 * states) + 1

    def reset(self) -> None:
        self.count = 0

    def update(self, q: QTable, step: Transition) -> None:
        onward = 0.0 if step.terminal else self.onward(values_in(q, step.next_state), step)
        error = step.reward + step.gamma * onward - q[step.state][step.action]
        if self.count == len(self.memory):  # the episode is longer than was prepared for
            self.memory = np.concatenate((self.memory, self.memory))
        flat, traces, newest = q.ravel(), self.memory, self.count
        pair = flat_index(step.state, q.shape) * q.shape[-1] + step.action
        traces[newest, 0], traces[newest, 1] = pair, 1.0
        fade, kept = step.gamma * self.trace_decay, 0
        for row in range(newest + 1):
            index, trace = int(traces[row, 0]), traces[row, 1]
            if index == pair and row < newest:
                continue  # replaced by the new trace
            flat[index] += step.alpha * error * trace
            if trace * fade > _FAINTEST_TRACE:
                traces[kept, 0], traces[kept, 1] = index, trace * fade
                kept += 1
        self.count = kept
