"""Expected SARSA: equation 6.9 of Sutton and Barto (2018)."""

from ..support.overrides import built_in
from .equations import expected_value
from .learner import Learner, Transition


@built_in
class ExpectedSarsa(Learner):
    """Learns towards the mean value of the next state under its own ε-greedy policy π.

    Q(S, A) ← Q(S, A) + α [R + γ Σₐ π(a | S′) Q(S′, a) − Q(S, A)]
    """

    compiled = True

    def onward(self, values: list[float], step: Transition) -> float:
        return expected_value(values, step.epsilon)
