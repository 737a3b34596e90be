"""The staged schedule, which makes moves simultaneous."""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any

from mesa.agent import Agent, AgentSet

from ..agents.support.overrides import built_in

STAGES = ("decide", "move", "capture", "observe", "learn")


@built_in
class StagedSchedule:
    """Every agent finishes one stage before any agent starts the next."""

    def __init__(self, random: Random, after: dict[str, Callable[[], None]]) -> None:
        self.after = after
        """What the model does for everyone at once, when a stage is over."""
        self.stages: tuple[str, ...] = STAGES
        self.random = random
        self.activate([])

    def activate(self, agents: Iterable[Agent]) -> None:
        """Set who acts. The order is fixed, so that one seed gives one run."""
        self.agents: Any = AgentSet(agents, random=self.random)

    def step(self) -> None:
        for stage in self.stages:
            self.agents.do(stage)
            if stage in self.after:
                self.after[stage]()
