"""The base of learners whose policy is mixed: it gives each action a chance."""

from collections.abc import Sequence

from ..knowledge import Knowledge
from ..states.encoding import State
from ..strategies.strategy import sample
from ..support.overrides import built_in
from .equations import pick
from .learner import Learner, QTable


@built_in
class MixedLearner(Learner):
    """Write `probabilities` and `update`. Actions are drawn from the policy, in frozen play too."""

    def probabilities(self, q: QTable, state: State, knowledge: Knowledge) -> Sequence[float]:
        """The policy: a chance for each of `board.actions`. It must change nothing."""
        raise NotImplementedError("A mixed learner must define `probabilities`.")


def epsilon_mixed(chances: Sequence[float], epsilon: float, uniform: float) -> tuple[int, bool]:
    """An action, and whether it was exploring. One uniform number decides both."""
    if uniform < epsilon:
        return pick(len(chances), uniform / epsilon), True
    return sample(chances, (uniform - epsilon) / (1 - epsilon)), False
