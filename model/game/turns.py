"""The schedule of a game in turns, which has the same stages in another order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ...agents import rules
from ...agents.evader import EvaderAgent
from ...agents.support.overrides import built_in
from .schedule import StagedSchedule

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel


@built_in
class TurnSchedule(StagedSchedule):
    """The pursuers decide and move. Then the evaders observe, learn, decide and move.

    Captures are looked for after each side's move. The pursuers observe and learn at the end of
    the step, which is just before they next decide. So does an evader whose episode ends there.
    """

    def __init__(self, model: PursuitModel, after: dict[str, Callable[[], None]]) -> None:
        super().__init__(model.random, after)
        self.model = model

    def first_half(self) -> None:
        """Play up to the point where the evaders decide."""
        model, (acting, sensing) = self.model, self._around_capture()
        pursuers, evaders = self._sides()
        self._run(acting, pursuers)
        self._capture()
        model.episode.is_halfway = True
        rules.glance(model.settings, model.evaders, model.pursuers, model.rng)
        self._run(sensing, [evader for evader in evaders if not evader.caught])

    def step(self) -> None:
        model, (acting, sensing) = self.model, self._around_capture()
        if not model.episode.is_halfway:
            self.first_half()
        pursuers, evaders = self._sides()
        for evader in model.evaders:
            evader.was_caught = evader.caught
        self._run(acting, [evader for evader in evaders if not evader.caught])
        model.episode.is_halfway = False
        self._capture()
        self.after["capture"]()
        for evader in evaders:
            evader.owed += model.reward_for(evader)
        rules.glance(model.settings, model.pursuers, model.evaders, model.rng)
        if model.is_out_of_time() or model.is_decided():
            rules.glance(model.settings, model.evaders, model.pursuers, model.rng)
        else:
            evaders = [evader for evader in evaders if evader.caught]
        self._run(sensing, [*pursuers, *evaders])

    def _around_capture(self) -> tuple[Sequence[str], Sequence[str]]:
        place = self.stages.index("capture")
        return self.stages[:place], self.stages[place + 1 :]

    def _sides(self) -> tuple[list[Any], list[Any]]:
        """Any other agent that a user has scheduled acts with the pursuers."""
        evaders = [agent for agent in self.active if isinstance(agent, EvaderAgent)]
        return [agent for agent in self.active if not isinstance(agent, EvaderAgent)], evaders

    def _capture(self) -> None:
        for agent in tuple(self.active):
            agent.capture()

    def _run(self, stages: Iterable[str], agents: Sequence[Any]) -> None:
        for stage in stages:
            for agent in agents:
                getattr(agent, stage)()
            if stage in self.after:
                self.after[stage]()
