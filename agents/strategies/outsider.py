"""A player from outside, which is shown an environment's observations in place of `Knowledge`."""

from collections.abc import Sequence
from typing import Any

from .strategy import Strategy, checked_probabilities


class Outsider(Strategy):
    """Its agent has a state, as a learner's does, and that decides what it knows."""

    state: Any = None
    """That state, if it is not the one that the settings give to its side."""
    function: Any = None
    """What it acts through. That may hold a large network, and is never copied."""

    def chances_for(self, agent: Any) -> Sequence[float]:
        """A chance for each of the actions in force."""
        raise NotImplementedError


def chances_of(agent: Any) -> Sequence[float]:
    """How likely each action is, for an agent that does not learn."""
    if isinstance(agent.strategy, Outsider):
        return agent.strategy.chances_for(agent)
    return checked_probabilities(agent.strategy, agent.knowledge)
