"""The strategy: an object that turns what an agent knows into probabilities over the actions."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ..board import Board
from ..errors import InputError
from ..knowledge import Knowledge
from ..part import Part
from ..support.overrides import built_in
from ..task import Task

if TYPE_CHECKING:
    from ..base import BaseAgent


@built_in
class Strategy(Part):
    """Subclass this and write `probabilities`. Constructor arguments are its parameters."""

    pure: ClassVar[bool] = False
    """Set this in the class that defines `probabilities` if the result depends only on the board,
    the agent's own cell and `knowledge.target`. The solver needs it."""

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        """A chance for each of `board.actions`, or for north, east, south and west alone."""
        raise NotImplementedError(f"{type(self).__name__} must define probabilities(knowledge)")

    def prepare(self, task: Task) -> None:
        """Called once, when an agent takes this strategy: the place to get ready to plan."""

    def adapt(self, task: Task) -> None:
        """Called whenever, after `prepare`, the rules or anyone's settings change."""

    def reset(self) -> None:
        """Called at the start of each episode: the place to clear any memory."""


def best_of(scores: Iterable[float]) -> list[float]:
    """Probabilities that choose the action with the highest score, ties being equally likely."""
    listed = [float(score) for score in scores]
    best = max(listed)
    share = 1 / listed.count(best)
    return [share if score == best else 0.0 for score in listed]


def is_distribution(chances: Sequence[float], board: Board) -> bool:
    total, sound = 0.0, len(chances) == len(board.actions) or len(chances) == board.ways
    for chance in chances:
        total += chance
        sound &= chance >= 0
    return sound and 0.999999 < total < 1.000001


def checked_probabilities(strategy: Strategy, knowledge: Knowledge) -> tuple[float, ...]:
    return checked_answer(strategy, strategy.probabilities(knowledge), knowledge)


def checked_answer(strategy: object, answer: Any, knowledge: Knowledge) -> tuple[float, ...]:
    """Refuse an answer of `probabilities` that is not a distribution over the actions."""
    ways, actions = knowledge.board.ways, len(knowledge.board.actions)
    try:
        chances = tuple(map(float, answer))
    except (TypeError, ValueError):
        chances = ()
    if is_distribution(chances, knowledge.board):
        return chances
    if len(chances) not in (actions, ways):
        fault = f"is not {ways} numbers" + (f", or {actions}" if actions > ways else "")
    elif all(chance >= 0 for chance in chances):
        fault = f"sums to {sum(chances):g}, not 1"
    else:
        fault = "has a negative or NaN probability"
    raise InputError(
        f"{type(strategy).__name__}.probabilities returned {answer!r} at {knowledge.pos}, "
        f"which {fault}."
    )


def sample(chances: Sequence[float], uniform: float) -> int:
    """The action that a uniform number in [0, 1) selects."""
    total = 0.0
    for chance in chances:
        total += chance
    point, so_far, passed = uniform * total, 0.0, 0
    for chance in chances:
        so_far += chance
        passed += point >= so_far
    return passed if passed < len(chances) else len(chances) - 1


class ExternalStrategy(Strategy):
    """Its agent has a state, as a learner's does, and that decides what it knows."""

    state: Any = None
    """That state, if it is not the one that the settings give to its side."""
    function: Any = None
    """What it acts through. That may hold a large network, and is never copied."""

    def chances_for(self, agent: "BaseAgent") -> Sequence[float]:
        """A chance for each of the actions in force."""
        raise NotImplementedError
