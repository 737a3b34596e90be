"""The settings in which one agent can differ from the others."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar, cast

T = TypeVar("T")

RATES = ("alpha", "epsilon", "gamma")
"""These change in play. The settings that say how are named after them."""


class OwnSettings(NamedTuple):
    """What holds for one agent: its own value, or else its side's, or else the plain setting."""

    speed: float
    sight_range: float | None
    detection: float
    capture_range: int
    omniscient: bool
    alpha: float
    alpha_decay: float
    alpha_min: float
    epsilon: float
    epsilon_decay: float
    epsilon_min: float
    gamma: float
    gamma_decay: float
    gamma_decay_after: int


class Own(Generic[T]):
    """One of these settings as an attribute of an agent. Assigning it has its effect."""

    def __init__(self, read: Callable[[Any], T] | None = None) -> None:
        """`read` gives its value, if there is more to that than the setting."""
        self._read = read

    def __set_name__(self, cls: type, name: str) -> None:
        self.name = name

    def __get__(self, agent: Any, cls: type | None = None) -> T:
        if agent is None:
            return cast(T, self)
        return self._read(agent) if self._read else getattr(agent._own, self.name)

    def __set__(self, agent: Any, value: T) -> None:
        if "_own" in vars(agent):
            agent.model.give_own_setting(agent, self.name, value)
        else:  # a subclass's constructor has not yet called ours
            vars(agent).setdefault("_given", {})[self.name] = value


def own_rate(name: str) -> Own[float]:
    """It reads as it has decayed so far, as the model's attribute of that name does."""
    return Own(lambda agent: agent._rates.get(name, getattr(agent.model, name)))
