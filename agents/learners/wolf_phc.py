"""WoLF-PHC (Bowling and Veloso, 2002): "win or learn fast" policy hill-climbing."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..knowledge import Knowledge
from ..states.encoding import State
from ..support.overrides import built_in
from ..task import Task
from .equations import best_value
from .learner import QTable, Transition
from .mixed import MixedLearner

VALUES, POLICY, POLICY_SUM = range(3)


@built_in
@dataclass
class WolfPhc(MixedLearner):
    """Learns Q as Q-learning does, and moves a mixed policy π a little towards the best action.

    Q(S, A) ← Q(S, A) + α [R + γ maxₐ Q(S′, a) − Q(S, A)]
    δ = win_step if Σₐ π(a) Q(S, a) > Σₐ π̄(a) Q(S, a), and else lose_step; π̄ is the mean π so far
    Each other action gives min(π(a), δ / (actions − 1)) of its chance to the best one.

    `q[state]` has three rows: `VALUES` is Q, `POLICY` is π, and `POLICY_SUM` sums π for its mean.

    Attributes:
        win_step: how far the policy moves while it does better than its mean.
        lose_step: how far it moves otherwise. It should be the larger.
    """

    win_step: float = 0.0025
    lose_step: float = 0.01
    compiled = True

    def __post_init__(self) -> None:
        if not (0 <= self.win_step <= 1 and 0 <= self.lose_step <= 1):
            raise ValueError("win_step and lose_step must be from 0 to 1.")

    def table_shape(self, states: tuple[int, ...], actions: int) -> tuple[int, ...]:
        return *states, 3, actions

    def initialise(self, q: QTable, task: Task) -> None:
        q[..., VALUES, :] = -task.rng.random(q[..., VALUES, :].shape)
        q[..., POLICY, :] = 1 / q.shape[-1]

    def probabilities(self, q: QTable, state: State, knowledge: Knowledge) -> Sequence[float]:
        return q[state][POLICY].tolist()

    def action_values(self, q: QTable, state: State, knowledge: Knowledge) -> list[float]:
        return q[state][VALUES].tolist()

    def update(self, q: QTable, step: Transition) -> None:
        onward = 0.0 if step.terminal else best_value(q[step.next_state][VALUES])
        values, policy, summed = (
            q[step.state][VALUES],
            q[step.state][POLICY],
            q[step.state][POLICY_SUM],
        )
        values[step.action] += step.alpha * (
            step.reward + step.gamma * onward - values[step.action]
        )
        now = so_far = visits = 0.0
        for action in range(len(values)):
            summed[action] += policy[action]
            now += policy[action] * values[action]
            so_far, visits = so_far + summed[action] * values[action], visits + summed[action]
        delta, best = self.win_step if now > so_far / visits else self.lose_step, values.argmax()
        for action in range(len(values)):
            given = min(policy[action], delta / (len(values) - 1)) if action != best else 0.0
            policy[action] -= given
            policy[best] += given
