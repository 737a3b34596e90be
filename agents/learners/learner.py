"""The interface that every learner has, the built-in ones included."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..knowledge import Knowledge
from ..part import Part
from ..states.encoding import State
from ..support.overrides import built_in
from ..task import Task
from .equations import epsilon_greedy

QTable = NDArray[np.float64]


class Transition(NamedTuple):
    """One step as a learner lived it. `q[state][action]` is Q(S, A)."""

    state: State
    action: int
    reward: float
    next_state: State
    next_action: int
    terminal: bool
    """True if the game is over for this agent, so `next_state` and `next_action` mean nothing."""
    alpha: float
    gamma: float
    epsilon: float
    before: Knowledge
    after: Knowledge
    rng: np.random.Generator
    truncated: bool = False
    """True on the last step that the limit allows. The next state is still worth something."""
    teammate_actions: tuple[int, ...] = ()
    """The action that each of `before.teammates` chose, whether or not it was carried out."""
    opponent_actions: tuple[int, ...] = ()
    """The same for each of `before.opponents`, in sight or not."""


def values_in(q: QTable, state: State) -> list[float]:
    """The Q-values of a state, one for each action. Compiled code may return only a `copy()`."""
    return q[state].tolist()


@built_in
class Learner(Part):
    """A temporal-difference learner. Override `onward`, or `update` for a different kind of rule.

    The agent holds the Q-table. Constructor arguments are the learner's parameters.
    """

    def choose(
        self, values: list[float], epsilon: float, rng: np.random.Generator
    ) -> tuple[int, bool]:
        """The action for a state with these values, and whether it is exploring."""
        return epsilon_greedy(values, epsilon, rng.random())

    def choose_frozen(self, values: list[float], rng: np.random.Generator) -> tuple[int, bool]:
        """It takes the place of `choose` in frozen play."""
        return self.choose(values, 0.0, rng)

    def action_values(self, q: QTable, state: State, knowledge: Knowledge) -> list[float]:
        """The value of each action, as `choose` is given them."""
        return values_in(q, state).copy()

    def table_shape(self, states: tuple[int, ...], actions: int) -> tuple[int, ...]:
        """The shape of the Q-table. A learner that approximates values keeps its weights there."""
        return *states, actions

    def onward(self, values: list[float], step: Transition) -> float:
        """What the next state is worth, given its values."""
        raise NotImplementedError("A learner must define `onward` or `update`.")

    def update(self, q: QTable, step: Transition) -> None:
        """Change the table in place: Q(S, A) ← Q(S, A) + α [R + γ · onward − Q(S, A)]."""
        onward = 0.0 if step.terminal else self.onward(values_in(q, step.next_state), step)
        values = q[step.state]
        values[step.action] += step.alpha * (
            step.reward + step.gamma * onward - values[step.action]
        )

    def initialise(self, q: QTable, task: Task) -> None:
        """Fill a new table: uniform in (−1, 0), and 0 in terminal states."""
        np.negative(task.rng.random(out=q), out=q)
        q[task.encoding.terminal(task.board)] = 0.0

    def prepare(self, task: Task) -> None:
        """Called once, when an agent takes this learner: the place to make any arrays."""

    def adapt(self, task: Task) -> None:
        """Called whenever, after `prepare`, the rules or anyone's settings change."""

    def bytes_needed(self, states: int, step_limit: int) -> int:
        """The size of what `prepare` will make for four actions, to count against `max_memory`."""
        return 0

    def reset(self) -> None:
        """Called at the start of each episode."""
