"""A model's position in the game as plain data: all that changes, but for minds and generators.

It is the form in which a position travels: into a checkpoint, and back from the compiled loop.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...agents.position import NO_ACTION, position_of, take_position
from ...agents.rules import has_decided, swap_back
from .episode import Episode
from .mesa_compat import set_clock

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel


@dataclass
class Snapshot:
    steps: int
    episodes_done: int
    alpha: float
    epsilon: float
    episode: Episode
    players: list[dict[str, Any]]
    """The fields of each one's position, and its `state`, which must not be encoded twice."""
    disturbed: bool = False
    """Whether a change between steps has left everyone to look again."""

    @classmethod
    def of(cls, model: PursuitModel) -> Self:
        players = [
            position_of(agent) | {"caught": agent.pos is None, "state": agent.state or None}
            for agent in model.players
        ]
        clock = model.steps, model.episodes_done, model.alpha, model.epsilon
        return cls(*clock, model.episode, players, model.grid.disturbed)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = data | {"episode": Episode(**data["episode"])}
        return cls(**fields)

    def restore(self, model: PursuitModel) -> None:
        actions = NO_ACTION, *model.board.actions
        if any(saved["planned_action"] not in actions for saved in self.players):
            raise ValueError("a planned action is out of range")
        set_clock(model, self.steps)
        model.episodes_done, model.episode = self.episodes_done, self.episode
        model.running = self.episodes_done < model.settings.episodes
        model.rates.alpha, model.rates.epsilon = float(self.alpha), float(self.epsilon)
        model.rates.gamma = self.episode.gamma
        for agent, saved in zip(model.players, self.players, strict=True):
            model.put(agent, model.board.positions[saved["cell"]], saved["caught"])
            take_position(agent, saved)
            agent.start_trail()
        model.roster.pick_minds()
        model.line_up()
        model.grid.disturbed = self.disturbed
        for agent, saved in zip(model.players, self.players, strict=True):
            if (
                has_decided(model.settings, agent, self.episode.is_halfway)
                and not self.episode.over
            ):
                swap_back(model.evaders)
                if not agent.caught:
                    agent.gather_knowledge()
                swap_back(model.evaders)
            elif agent.opponents and not agent.caught:
                agent.gather_knowledge()
                if saved["state"] is None:
                    agent.encode_state()
            if saved["state"] is not None:
                agent.state = tuple(saved["state"])
