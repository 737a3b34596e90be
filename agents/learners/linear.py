"""SARSA with linear function approximation: section 10.1 of Sutton and Barto (2018)."""

from collections.abc import Sequence

from ..knowledge import Knowledge
from ..states.encoding import State
from ..support.overrides import built_in
from ..task import Task
from .learner import Learner, QTable, Transition


@built_in
class LinearSarsa(Learner):
    """Sums one weight for each feature of an action. Subclass it, and write `sizes` and `features`.

    Q(S, A) = guess(S, A) + Σᵢ wᵢ[featureᵢ(S, A)]
    δ = R + guess(S′, A′) + γ Σᵢ wᵢ[featureᵢ(S′, A′)] − Q(S, A), and each weight used gets α δ

    The guess is left undiscounted, so that the weights learn only what it misses, however large the
    map. Row i of the agent's `q_table` holds the weights wᵢ.
    """

    shrink: float = 0.0
    """How hard each update pulls the weights that it touches back towards 0."""

    def sizes(self) -> Sequence[int]:
        """How many values each feature can take."""
        raise NotImplementedError("A linear learner must define `sizes`.")

    def features(self, state: State, knowledge: Knowledge, action: int) -> Sequence[int]:
        """A whole number for each feature, from 0 to below its entry in `sizes`."""
        raise NotImplementedError("A linear learner must define `features`.")

    def guess(self, state: State, knowledge: Knowledge, action: int) -> float:
        """What an action is taken to be worth before anything is learned."""
        return 0.0

    def table_shape(self, states: tuple[int, ...], actions: int) -> tuple[int, ...]:
        return len(self.sizes()), max(self.sizes())

    def initialise(self, q: QTable, task: Task) -> None:
        q[:] = 0.0

    def action_values(self, q: QTable, state: State, knowledge: Knowledge) -> list[float]:
        return [
            self.guess(state, knowledge, action)
            + weight_of(q, self.features(state, knowledge, action))
            for action in knowledge.board.actions
        ]

    def update(self, q: QTable, step: Transition) -> None:
        onward = 0.0
        if not step.terminal:
            learned = weight_of(q, self.features(step.next_state, step.after, step.next_action))
            onward = (
                self.guess(step.next_state, step.after, step.next_action) + step.gamma * learned
            )
        features = self.features(step.state, step.before, step.action)
        value = self.guess(step.state, step.before, step.action) + weight_of(q, features)
        change = step.alpha * (step.reward + onward - value)
        for row, feature in enumerate(features):
            q[row, feature] += change - step.alpha * self.shrink * q[row, feature]


def weight_of(weights: QTable, features: Sequence[int]) -> float:
    total = 0.0
    for row, feature in enumerate(features):
        if feature < 0:
            raise IndexError("A feature is negative.")
        total += weights[row, feature]
    return total
