"""A model's position in the game as plain data: all that changes, but for tables and chance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..agents.board import ACTIONS
from .episode import Episode
from .mesa_versions import set_clock

if TYPE_CHECKING:
    from .pursuit_model import PursuitModel


class PlayerSnapshot(NamedTuple):
    cell: int
    previous_cell: int
    caught: bool
    action: int | None
    exploring: bool
    plan: tuple[int, bool] | None
    sightings: list[tuple[int, int, bool]]
    """For each opponent: its place in `model.players`, its last-seen cell, and "in sight"."""
    beliefs: list[tuple[int, list[float]]]


@dataclass
class Snapshot:
    steps: int
    episodes_done: int
    alpha: float
    epsilon: float
    episode: Episode
    players: list[PlayerSnapshot]

    @classmethod
    def of(cls, model: PursuitModel) -> Snapshot:
        place = {agent: index for index, agent in enumerate(model.players)}
        players = [
            PlayerSnapshot(
                agent.cell,
                agent.previous_cell,
                agent.caught or agent.pos is None,
                agent.action,
                agent.exploring,
                agent.plan and (int(agent.plan[0]), bool(agent.plan[1])),
                [(place[o], s.cell, s.in_sight) for o, s in agent.sightings.items() if o in place],
                [(place[o], belief.tolist()) for o, belief in agent.beliefs.items() if o in place],
            )
            for agent in place
        ]
        return cls(
            model.steps, model.episodes_done, model.alpha, model.epsilon, model.episode, players
        )

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Snapshot:
        players = [PlayerSnapshot(*player) for player in data["players"]]
        if any(player.plan and player.plan[0] not in ACTIONS for player in players):
            raise ValueError("a planned action is out of range")
        return cls(**data | {"episode": Episode(**data["episode"]), "players": players})

    def restore(self, model: PursuitModel) -> None:
        set_clock(model, self.steps)
        model.episodes_done, model.episode = self.episodes_done, self.episode
        model.running = self.episodes_done < model.settings.episodes
        model.alpha, model.epsilon = self.alpha, self.epsilon
        players, positions = model.players, model.board.positions
        for agent, saved in zip(players, self.players, strict=True):
            model.put(agent, positions[saved.cell], saved.caught)
            agent.previous_cell = saved.previous_cell
            agent.trail.clear()
            agent.trail.append(saved.cell)
            agent.action, agent.exploring = saved.action, saved.exploring
            agent.plan = saved.plan and (saved.plan[0], saved.plan[1])
            agent.sightings = {
                players[other]: model.board.sightings[cell][in_sight]
                for other, cell, in_sight in saved.sightings
            }
            agent.beliefs = {players[other]: np.array(belief) for other, belief in saved.beliefs}
        model.line_up()
        for agent in players:
            if (
                not agent.caught
                and agent.opponents
                and agent.sightings.keys() >= {*agent.opponents}
            ):
                agent.take_stock()
