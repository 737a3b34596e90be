"""The staged schedule, which makes moves simultaneous."""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any

from mesa.agent import Agent, AgentSet

from ...agents.support.overrides import built_in

STAGES = ("decide", "move", "capture", "observe", "learn")


@built_in
class StagedSchedule:
    """Every agent finishes one stage before any agent starts the next."""

    def __init__(self, random: Random, after: dict[str, Callable[[], None]] | None = None) -> None:
        self.after = after or {}
        """What the model does for everyone at once, when a stage is over."""
        self.stages: tuple[str, ...] = STAGES
        self.random = random
        self.activate([])

    def activate(self, agents: Iterable[Agent]) -> None:
        """Set who acts. The order is fixed, so that one seed gives one run."""
        self.active: Any = tuple(agents)

    @property
    def agents(self) -> Any:
        """Those who act, as Mesa's `AgentSet`. It is slow to go through, so is made on request."""
        if not isinstance(self.active, AgentSet):
            self.active = AgentSet(self.active, random=self.random)
        return self.active

    @agents.setter
    def agents(self, agents: Iterable[Agent]) -> None:
        self.active = agents

    def step(self) -> None:
        for stage in self.stages:
            for agent in tuple(self.active):
                getattr(agent, stage)()
            if stage in self.after:
                self.after[stage]()
