"""The strategy: an object that turns what an agent knows into probabilities over the actions."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from .errors import InputError
from .jit import shared
from .knowledge import Knowledge

Probabilities = tuple[float, float, float, float]


class Distribution(tuple[float, float, float, float]):
    """Probabilities that are known to be sound, and need no check at every step."""


class Strategy:
    """Subclass this and write `probabilities`. Constructor arguments are its parameters."""

    pure: ClassVar[bool] = False
    """Set this in the class that defines `probabilities` if the result depends only on the board,
    the agent's own cell and `knowledge.target`. The compiled engine and the solver need it."""

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        """The chances of north, east, south and west."""
        raise NotImplementedError(f"{type(self).__name__} must define probabilities(knowledge)")

    def reset(self) -> None:
        """Called at the start of each episode: the place to clear any memory."""


def best_of(scores: Iterable[float]) -> list[float]:
    """Probabilities that choose the action with the highest score, ties being equally likely."""
    scores = list(scores)
    best = max(scores)
    return [(score == best) / scores.count(best) for score in scores]


def checked_probabilities(strategy: Strategy, knowledge: Knowledge) -> Probabilities:
    """Ask a strategy, and refuse an answer that is not a distribution over the four actions."""
    answer = strategy.probabilities(knowledge)
    if type(answer) is Distribution:
        return answer
    try:
        north, east, south, west = map(float, answer)
    except (TypeError, ValueError):
        fault = "is not four numbers"
    else:
        total = north + east + south + west
        if not (north >= 0.0 and east >= 0.0 and south >= 0.0 and west >= 0.0):
            fault = "has a negative or NaN probability"
        elif not 0.999999 < total < 1.000001:
            fault = f"sums to {total:g}, not 1"
        else:
            return north, east, south, west
    raise InputError(
        f"{type(strategy).__name__}.probabilities returned {answer!r} at {knowledge.pos}, "
        f"which {fault}."
    )


@shared
def sample(chances: Sequence[float], uniform: float) -> int:
    """The action that a uniform number in [0, 1) selects."""
    north = chances[0]
    east = north + chances[1]
    south = east + chances[2]
    point = uniform * (south + chances[3])
    return (point >= north) + (point >= east) + (point >= south)
