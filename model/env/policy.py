"""The way back in: what was trained in an environment, as a player of the model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...agents.base import BaseAgent
from ...agents.errors import InputError
from ...agents.strategies.strategy import ExternalStrategy, is_distribution
from ..settings.teams_as_text import as_kinds
from .inputs import as_action
from .observations import Observer

_ROUNDING = 0.01  # a network that works in half precision can miss a sum of 1 by nearly this


class Policy(ExternalStrategy):
    """A function from an observation to an action, or to a chance for each, as a player.

    `observation`, `window` and `state` are those of the environment in which it was trained.
    Without `state`, it has the model's. A subclass may set the three in its body, and define `act`
    in place of the function.
    """

    observation: str = "vector"
    window: int | None = None

    def __init__(
        self,
        function: Callable[[Any], Any] | None = None,
        observation: str | None = None,
        window: int | None = None,
        state: Any = None,
    ) -> None:
        if not callable(function) and type(self).act is Policy.act:
            raise InputError(f"Policy needs a function of the observation, not {function!r}.")
        self.function = function
        self.observation = self.observation if observation is None else observation
        self.window = self.window if window is None else window
        self.state = (state := state or self.state) and as_kinds("state", state)
        Observer(self.observation, self.window)

    def act(self, observation: Any) -> Any:
        """The action, or the chances of the actions."""
        assert self.function is not None
        return self.function(observation)

    def chances_for(self, agent: BaseAgent) -> Sequence[float]:
        actions = agent.model.board.actions
        answer = self.act(Observer(self.observation, self.window).observe(agent))
        if (chosen := as_action(answer, len(actions))) is not None:
            return [action == chosen for action in actions]
        if is_distribution(chances := _as_chances(answer), agent.board):
            return chances
        raise InputError(
            f"{type(self).__name__} returned {answer!r}, which is neither an action from 0 to "
            f"{actions[-1]} nor {len(actions)} chances that sum to 1."
        )


def _as_chances(answer: Any) -> list[float]:
    try:
        numbers = answer.tolist() if hasattr(answer, "tolist") else answer
        chances = np.asarray(numbers, float).ravel()
    except (TypeError, ValueError):
        return []
    total = chances.sum()
    return (chances / total if abs(total - 1) < _ROUNDING else chances).tolist()
