"""What several learners share. `values` are the Q-values of one state, one for each action.

Numbers refer to Sutton and Barto, Reinforcement Learning: An Introduction, 2nd edition (2018).
"""

from collections.abc import Sequence


def best_value(values: Sequence[float]) -> float:
    """The maximum over a of Q(S, a)."""
    best = values[0]
    for value in values:
        best = value if value > best else best
    return best


def expected_value(values: Sequence[float], epsilon: float) -> float:
    """The mean of Q(S, ·) under the ε-greedy policy, as in equation 6.9."""
    total = 0.0
    for value in values:  # `sum` rounds differently from one Python to the next
        total += value
    return epsilon * (total / len(values)) + (1 - epsilon) * best_value(values)


def epsilon_greedy(values: Sequence[float], epsilon: float, uniform: float) -> tuple[int, bool]:
    """An action, and whether it was exploring. Ties for the best are broken at random.

    One uniform number decides it all: within either part of [0, 1) it is uniform again.
    """
    if uniform < epsilon:
        return pick(len(values), uniform / epsilon), True
    action, best, ties = 0, values[0], 0
    for candidate, value in enumerate(values):
        action, best = (candidate, value) if value > best else (action, best)
    for value in values:
        ties += value >= best
    if ties > 1:
        skip = pick(ties, (uniform - epsilon) / (1 - epsilon))
        for candidate, value in enumerate(values):
            if value == best:
                action, skip = candidate if skip == 0 else action, skip - 1
    return action, False


def pick(choices: int, uniform: float) -> int:
    choice = int(uniform * choices)
    return choice if choice < choices else choices - 1


def flat_index(state: Sequence[int], shape: Sequence[int]) -> int:
    """A state's row in a table of this shape, once the table has one row for each state."""
    index = 0
    for axis in range(len(state)):
        index = index * shape[axis] + state[axis]
    return index
