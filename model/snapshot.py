"""A model's position in the game as plain data: all that changes, but for tables and generators.

It is the one form in which a position travels: into a checkpoint, to the compiled loop and back,
and out of an environment's store of games.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from ..agents.board import Board, Position
from ..agents.knowledge import sighting_at
from ..agents.player import PlayerAgent
from .episode import Episode
from .mesa_compat import set_clock


class Playable(Protocol):
    """What snapshots and the engines need of `PursuitModel`, so that imports run one way."""

    settings: Any
    board: Board
    start_cells: dict[str, Any]
    episode: Episode
    datacollector: Any
    schedule: Any
    rng: np.random.Generator
    start_rng: np.random.Generator | None
    learning: bool
    history: Any
    engines: Any
    grid: Any
    steps: int
    running: bool
    episodes_done: int
    alpha: float
    epsilon: float
    engine_used: str | None
    engine_reason: str | None

    @property
    def pursuers(self) -> Sequence[PlayerAgent]: ...
    @property
    def evaders(self) -> Sequence[PlayerAgent]: ...
    @property
    def players(self) -> list[PlayerAgent]: ...

    @property
    def episode_record(self) -> Any: ...

    def step(self) -> None: ...
    def start_episode(self) -> None: ...
    def put(self, agent: PlayerAgent, position: Position, caught: bool = False) -> None: ...
    def notice_changes(self) -> None: ...
    def record_episode(self) -> None: ...
    def line_up(self) -> None: ...
    def take_members(self) -> None: ...
    def check_memory(self, episodes: int = 0) -> int: ...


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
    state: Sequence[int] | None = None
    """A learner's. It is kept, since an encoding with a memory must not be asked twice."""
    never_noticed: Sequence[int] = ()
    captures: int = 0
    rates: dict[str, float] | None = None
    """Its α, ε and γ, as far as it has its own."""
    lot: float = 0.0


@dataclass
class Snapshot:
    steps: int
    episodes_done: int
    alpha: float
    epsilon: float
    episode: Episode
    players: list[PlayerSnapshot]
    disturbed: bool = False
    """Whether a change between steps has left everyone to look again."""

    @classmethod
    def of(cls, model: Playable) -> Self:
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
                agent.state or None,
                sorted(place[o] for o in agent.never_noticed if o in place),
                agent.captures,
                dict(agent._rates) or None,
                agent._lot,
            )
            for agent in place
        ]
        clock = model.steps, model.episodes_done, model.alpha, model.epsilon
        return cls(*clock, model.episode, players, model.grid.disturbed)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        players = [PlayerSnapshot(*player) for player in data["players"]]
        data = data | {name: float(data[name]) for name in ("alpha", "epsilon")}
        return cls(**data | {"episode": Episode(**data["episode"]), "players": players})

    def restore(self, model: Playable) -> None:
        if any(saved.plan and saved.plan[0] not in model.board.actions for saved in self.players):
            raise ValueError("a planned action is out of range")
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
                players[other]: sighting_at(model.board, cell, in_sight)
                for other, cell, in_sight in saved.sightings
            }
            agent.never_noticed = {players[other] for other in saved.never_noticed}
            agent.captures, agent._lot = saved.captures, float(saved.lot)
            for name in agent._rates.keys() & (saved.rates or ()):
                agent._rates[name] = float((saved.rates or {})[name])
            agent.beliefs = {players[other]: np.array(belief) for other, belief in saved.beliefs}
        model.take_members()
        model.line_up()
        model.grid.disturbed = self.disturbed
        for agent, saved in zip(players, self.players, strict=True):
            in_play = agent.opponents and not agent.caught
            if in_play and agent.sightings.keys() >= {*agent.opponents}:
                agent.gather_knowledge()
                if saved.state is None:
                    agent.encode_state()
            if saved.state is not None:
                agent.state = tuple(saved.state)
