"""The equations of learning. Both engines call these.

Numbers refer to Sutton and Barto, Reinforcement Learning: An Introduction, 2nd edition (2018).
`values` are the four Q-values of one state.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .jit import shared

Values = Any  # a list in Python, where that is quicker; a row of the table in compiled code

STEP_REWARD = -1  # for a step without a capture
CAPTURE_REWARD = 10  # for each evader caught

_NEGLIGIBLE = 1e-100  # below this a rate does nothing, and would become a slow subnormal float
_FAINTEST_TRACE = 1e-12


@shared
def td_update(value: float, alpha: float, reward: float, gamma: float, onward: float) -> float:
    """Q(S, A) + α [R + γ · onward − Q(S, A)]. SARSA's `onward` is Q(S′, A′): equation 6.7."""
    return value + alpha * (reward + gamma * onward - value)


@shared
def best_value(values: Values) -> float:
    """Q-learning's `onward`, the maximum over a of Q(S′, a): equation 6.8."""
    first = values[0] if values[0] > values[1] else values[1]  # in Python, quicker than max()
    second = values[2] if values[2] > values[3] else values[3]
    return first if first > second else second


@shared
def expected_value(values: Values, epsilon: float) -> float:
    """Expected SARSA's `onward`, the mean of Q(S′, ·) under the ε-greedy policy: equation 6.9."""
    mean = (values[0] + values[1] + values[2] + values[3]) / 4
    return epsilon * mean + (1 - epsilon) * best_value(values)


@shared
def epsilon_greedy(values: Values, epsilon: float, uniform: float) -> tuple[int, bool]:
    """An action, and whether it was exploring. Ties for the best are broken at random.

    One uniform number decides it all: within either part of [0, 1) it is uniform again.
    """
    if uniform < epsilon:
        return int(uniform / epsilon * 4) & 3, True
    best = best_value(values)
    north, east, south = values[0] == best, values[1] == best, values[2] == best
    ties = north + east + south + (values[3] == best)
    skip = int((uniform - epsilon) / (1 - epsilon) * ties) % ties if ties > 1 else 0
    return (north <= skip) + (north + east <= skip) + (north + east + south <= skip), False


@shared
def trace_update(
    q: NDArray[np.float64],
    traces: NDArray[np.float64],
    count: int,
    pair: int,
    alpha: float,
    error: float,
    fade: float,
) -> int:
    """One step of SARSA(λ) with replacing traces: section 12.7. Returns the new `count`.

    `q` is flat, and `pair` indexes (S, A) in it. The first `count` rows of `traces` hold a pair
    and its trace z. After z(S, A) ← 1, every pair gets Q ← Q + α δ z and z ← γ λ z.
    """
    traces[count, 0], traces[count, 1] = pair, 1.0
    kept = 0
    for row in range(count + 1):
        index, trace = int(traces[row, 0]), traces[row, 1]
        if index == pair and row < count:
            continue  # replaced by the new trace
        q[index] += alpha * error * trace
        if trace * fade > _FAINTEST_TRACE:
            traces[kept, 0], traces[kept, 1] = index, trace * fade
            kept += 1
    return kept


@shared
def decayed(rate: float, factor: float, floor: float) -> float:
    """A rate after one decay. It stops at the floor; one that started below it stays put."""
    lower = rate * factor
    if lower > floor:
        return lower if lower > _NEGLIGIBLE else floor
    return min(rate, floor)
