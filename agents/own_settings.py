"""The settings in which one agent can differ from the others."""

from typing import Any, Generic, NamedTuple, TypeVar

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

    def __set_name__(self, cls: type, name: str) -> None:
        self.name = name

    def __get__(self, agent: Any, cls: type | None = None) -> T:
        return getattr(agent._own, self.name)

    def __set__(self, agent: Any, value: T) -> None:
        if "_own" in vars(agent):
            agent.model.assign(agent, self.name, value)
        else:  # a subclass's constructor has not yet called ours
            vars(agent).setdefault("_given", {})[self.name] = value


class OwnRate(Own[float]):
    """It reads as it has decayed so far, as the model's attribute of that name does."""

    def __get__(self, agent: Any, cls: type | None = None) -> float:
        return agent._rates.get(self.name, getattr(agent.model, self.name))
