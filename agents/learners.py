"""Learners: how an agent chooses from its Q-table, and how it updates the table."""

from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .board import Board
from .knowledge import Knowledge
from .rules import best_value, epsilon_greedy, expected_value, td_update, trace_update
from .states import State, StateEncoding
from .stock import stock

QTable = NDArray[np.float64]


class Transition(NamedTuple):
    """One step as a learner lived it. `q[state][action]` is Q(S, A)."""

    state: State
    action: int
    reward: float
    next_state: State
    next_action: int
    terminal: bool
    """True after this agent's last capture, when `next_state` and `next_action` mean nothing.
    Running out of steps is not terminal."""
    alpha: float
    gamma: float
    epsilon: float
    before: Knowledge
    after: Knowledge
    rng: np.random.Generator


class Task(NamedTuple):
    """What a learner is about to learn."""

    role: str
    board: Board
    encoding: StateEncoding
    settings: Any
    rng: np.random.Generator


@stock
class Learner:
    """A temporal-difference learner. Override `onward`, or `update` for a different kind of rule.

    The agent holds the Q-table. Constructor arguments are the learner's parameters.
    """

    def choose(
        self, values: list[float], epsilon: float, rng: np.random.Generator
    ) -> tuple[int, bool]:
        """The action for a state with these four values, and whether it is exploring."""
        return epsilon_greedy(values, epsilon, rng.random())

    def onward(self, values: list[float], step: Transition) -> float:
        """What the next state is worth, given its four values."""
        raise NotImplementedError(f"{type(self).__name__} must define onward or update")

    def update(self, q: QTable, step: Transition) -> None:
        """Change the table in place."""
        onward = 0.0 if step.terminal else self.onward(q[step.next_state].tolist(), step)
        pair = (*step.state, step.action)
        q[pair] = td_update(q.item(pair), step.alpha, step.reward, step.gamma, onward)

    def initialise(self, q: QTable, task: Task) -> None:
        """Fill a new table: uniform in (−1, 0), and 0 in terminal states."""
        np.negative(task.rng.random(out=q), out=q)
        q[task.encoding.terminal(task.board)] = 0.0

    def prepare(self, task: Task) -> None:
        """Called once, when an agent takes this learner: the place to make any arrays."""

    def bytes_needed(self, states: int, step_limit: int) -> int:
        """The size of what `prepare` will make, to be counted against `max_memory`."""
        return 0

    def reset(self) -> None:
        """Called at the start of each episode."""


@stock
class Sarsa(Learner):
    """Learns towards the value of the action that it takes next."""

    def onward(self, values: list[float], step: Transition) -> float:
        return values[step.next_action]


@stock
class ExpectedSarsa(Learner):
    """Learns towards the mean value of the next state under its own ε-greedy policy."""

    def onward(self, values: list[float], step: Transition) -> float:
        return expected_value(values, step.epsilon)


@stock
class QLearning(Learner):
    """Learns towards the best value of the next state."""

    def onward(self, values: list[float], step: Transition) -> float:
        return best_value(values)


@stock
@dataclass
class SarsaLambda(Sarsa):
    """SARSA(λ): each error also corrects the earlier steps of the episode, fading by γλ a step."""

    trace_decay: float = 0.8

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
        onward = 0.0 if step.terminal else self.onward(q[step.next_state].tolist(), step)
        pair = int(np.ravel_multi_index((*step.state, step.action), q.shape))
        error = step.reward + step.gamma * onward - q.item(pair)
        fade = step.gamma * self.trace_decay
        self.count = trace_update(
            q.reshape(-1), self.memory, self.count, pair, step.alpha, error, fade
        )
