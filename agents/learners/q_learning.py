"""Q-learning: equation 6.8 of Sutton and Barto (2018)."""

from ..support.overrides import built_in
from .equations import best_value
from .learner import Learner, Transition


@built_in
class QLearning(Learner):
    """Learns towards the best value of the next state.

    Q(S, A) ← Q(S, A) + α [R + γ maxₐ Q(S′, a) − Q(S, A)]
    """

    compiled = True

    def onward(self, values: list[float], step: Transition) -> float:
        return best_value(values)
