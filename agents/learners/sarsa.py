"""SARSA, the thesis's learner: equation 6.7 of Sutton and Barto (2018)."""

from ..support.overrides import built_in
from .learner import Learner, QTable, Transition, values_in


@built_in
class Sarsa(Learner):
    """Learns towards the value of the action that it takes next.

    Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)]
    """

    compiled = True

    def update(self, q: QTable, step: Transition) -> None:
        onward = 0.0 if step.terminal else self.onward(values_in(q, step.next_state), step)
        error = step.reward + step.gamma * onward - q[step.state][step.action]
        q[step.state][step.action] += step.alpha * error

    def onward(self, values: list[float], step: Transition) -> float:
        return values[step.next_action]
