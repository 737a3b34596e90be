"""An environment's games on the compiled engine: set a `Hall` up, and carry a game back out."""

import copy
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.player import PlayerAgent
from ...agents.promises import is_scripted
from ...agents.states.encoding import StateEncoding
from ..compiled.agreement import FIRST_DUE, GROWTH
from ..compiled.bridge import Seating, Tables, blamed, linked, users_parts
from ..compiled.engine import world_for
from ..compiled.hall import (
    Callbacks,
    Exchange,
    Hall,
    HallMoment,
    NumberSeat,
    Relay,
    RemoteSeat,
    Shelf,
)
from ..compiled.mirror.call import Call
from ..compiled.obstacles import require_built_in_rules, require_compiled
from ..compiled.players import NO_ACTION, Player
from ..compiled.seats import States, TableSeat
from ..episode import Episode, plain_number
from ..play.games import subclasses_in
from ..pursuit_model import PursuitModel
from ..settings.origins import is_ours
from ..snapshot import PlayerSnapshot, Snapshot
from .engine_check import require_agreement
from .mesa_games import Remote, outsiders_in
from .observing import Observer
from .seeding import ModelMaker

_GENERATOR, _PAIR = 6000, 32  # bytes


class CompiledGames:
    """Making it raises `Unsupported` if the compiled engine cannot play the model.

    Attributes:
        casts: for each player that may remember things, an agent for each game. The first game's
            is the model's own agent.
    """

    def __init__(self, maker: ModelMaker, exchange: Exchange, observer: Observer) -> None:
        require_built_in_rules(model := maker.first)
        self.model, self.exchange, self.observer = model, exchange, observer
        games = len(exchange.orders)
        self.shelf = Shelf(games, len(model.pursuers), len(model.evaders), _believed_cells(model))
        self.shelf.figures[:, :2] = model.alpha, model.epsilon
        self.has_played = False
        self.rngs = [model.rng]
        self.casts = {agent: [agent] for agent in model.players if self._may_remember(agent)}
        if self.casts or subclasses_in(model):
            for other in maker.others():
                self._add_game(other)
        else:  # a new model would differ only in its generator, and is twenty times slower to make
            self.rngs += [_generator_of_new(model, seed) for seed in maker.seeds[1:]]
        self._states: dict[PlayerAgent, States] = {}
        self._call: Call | None = self._link()
        self._steps, self._check_due = 0, FIRST_DUE // GROWTH if users_parts(model) else math.inf
        if users_parts(model):
            require_agreement(model, observer.kind == "discrete")

    def check_engines(self) -> None:
        """At growing intervals, raise `Unsupported` if the engines now differ in the first game."""
        self._steps += 1
        if self._steps >= self._check_due:
            require_agreement(self.hand_back(), self.observer.kind == "discrete")
            self._check_due *= GROWTH

    @staticmethod
    def bytes_for_a_game(model: PursuitModel) -> int:
        beliefs = 8 * len(model.pursuers) * len(model.evaders) * _believed_cells(model)
        return _GENERATOR + _PAIR * len(model.players) ** 2 + beliefs

    def reseed(self, game: int, seed: int) -> None:
        self.rngs[game].bit_generator.state = np.random.PCG64(seed).state

    def play(self) -> None:
        """Carry out each game's order."""
        call = self._call = self._call or self._link()
        self.has_played = True
        try:
            call.run()
        except Exception as error:
            error = blamed(error, call)
            self.unlink()  # so that the next fault is not laid at this one's door
            raise error from None

    def truth(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Each player's cell, whether it is in play, and each game's steps."""
        poses = self.shelf.poses
        return poses[..., 0], poses[..., 2] == 0, self.shelf.clocks[:, 0]

    def shown(self, game: int) -> PursuitModel:
        """A model in which a game can be drawn."""
        self._snapshot(game, [agent.state for agent in self.model.players]).restore(self.model)
        return self.model

    def hand_back(self) -> PursuitModel:
        """The model, ready to go on with the first game."""
        self.unlink()
        states: list[Any] = [agent.state for agent in self.model.players]
        for slot, agent in enumerate(outsiders_in(self.model)):
            state = None
            if self.observer.kind == "discrete":
                shape = agent.encoding.shape(self.model.board)
                state = [*map(int, np.unravel_index(self.exchange.observations[0, slot, 0], shape))]
            states[self.model.players.index(agent)] = state
        self._snapshot(0, states).restore(self.model)
        return self.model

    def unlink(self) -> None:
        """Give the players what they have come to remember. The next step links them again."""
        if self._call:
            self._call.copy_back()
        for agent, states in self._states.items():
            agent.state = states.now
        self._call, self._states = None, {}

    def _link(self) -> Call:
        model, moment = self.model, HallMoment(self.model)
        seating = Seating(model, moment, Tables())
        players = [seating.player_for(agent) for agent in model.players]
        outsiders = outsiders_in(model)
        for agent, player in zip(model.players, players, strict=True):
            slot = outsiders.index(agent) if agent in outsiders else None
            self._seat(seating, agent, player, slot)
            cast = self.casts.get(agent, ())
            if len(cast) > 1 and not isinstance(getattr(player.decide, "__self__", 0), TableSeat):
                seats = [Callbacks(self._seat(seating, twin, player, slot)) for twin in cast]
                relay = Relay(seats, moment)
                player.reset, player.decide, player.learn = relay.reset, relay.decide, relay.learn
                player.reset_state, player.encode = relay.reset_state, relay.encode
        self._states = seating.states
        world = world_for(model, players, moment, episodes=1)
        hall = Hall(world, self.shelf, self.exchange, self.observer.layout(model.board))
        hall.outsiders = [players[model.players.index(agent)] for agent in outsiders]
        hall.rngs = self.rngs
        return linked(hall.play)

    def _seat(self, seating: Seating, agent: Any, player: Player, slot: int | None) -> Player:
        """`slot` is the agent's place among those outside, if it is one of them."""
        if slot is None:
            seating.seat(agent, player)
            if agent in seating.states:
                seating.states[agent].now = agent.state
            return player
        remote = RemoteSeat(seating.moment)
        player.reset, player.decide, player.learn = remote.idle, remote.decide, remote.idle
        player.reset_state, player.encode = remote.idle, remote.idle
        player.learns = self.observer.kind == "discrete"
        if player.learns:
            require_compiled(agent.encoding)
            seat = NumberSeat(agent.encoding, player, seating.moment, self.model.board)
            seat.shape = tuple(map(int, agent.encoding.shape(self.model.board)))
            seat.states, seat.slot = States((0,) * len(seat.shape)), slot
            seat.observations = self.exchange.observations
            player.reset_state, player.encode = seat.reset, seat.show
        return player

    def _may_remember(self, agent: PlayerAgent) -> bool:
        if not isinstance(agent.strategy, Remote):
            return not is_scripted(agent.strategy)
        state = type(agent.encoding)
        is_forgetful = is_ours(state) and getattr(state, "reset", None) is StateEncoding.reset
        return self.observer.kind == "discrete" and not is_forgetful

    def _add_game(self, other: PursuitModel) -> None:
        """Keep a model's generator, and what its players remember."""
        self.rngs.append(other.rng)
        for agent, theirs in zip(self.model.players, other.players, strict=True):
            if agent in self.casts:
                self.casts[agent].append(twin := copy.copy(agent))
                for name in ("_strategy", "encoding", "_q_table", "visits"):
                    setattr(twin, name, getattr(theirs, name))

    def _snapshot(self, game: int, states: list[Any]) -> Snapshot:
        model, shelf, pursuers = self.model, self.shelf, len(self.model.pursuers)
        (steps, over), poses = shelf.clocks[game].tolist(), shelf.poses[game]
        alpha, epsilon, gamma, reward = shelf.figures[game].tolist()
        caught_by, caught_step = poses[pursuers:, 1:3].T.tolist()
        episode = Episode(gamma, caught_by, caught_step, steps, plain_number(reward), 0, bool(over))
        players = []
        for place, (cell, _, caught, plan, exploring) in enumerate(poses.tolist()):
            others = range(pursuers, len(poses)) if place < pursuers else range(pursuers)
            known = list(zip(others, shelf.sightings[game, place].tolist(), strict=False))
            saved = PlayerSnapshot(
                cell=cell,
                previous_cell=cell,
                caught=bool(caught),
                action=None,
                exploring=False,
                plan=None if plan == NO_ACTION else (plan, bool(exploring)),
                sightings=[(other, row[0], bool(row[1])) for other, row in known],
                beliefs=[
                    (other, shelf.beliefs[game, place, other - pursuers].tolist())
                    for other, row in known
                    if row[3]
                ],
                state=states[place],
                never_noticed=[other for other, row in known if row[2]],
            )
            players.append(saved)
        return Snapshot(model.steps, model.episodes_done, alpha, epsilon, episode, players)


def _generator_of_new(model: PursuitModel, seed: int) -> np.random.Generator:
    """That of a model just made with this seed, if only its first start has drawn from it."""
    own, model.rng = model.rng, (rng := np.random.default_rng(seed))
    model.start_episode()
    model.rng = own
    return rng


def _believed_cells(model: PursuitModel) -> int:
    tracks = any(agent.encoding and agent.encoding.tracks for agent in model.pursuers)
    return model.board.cells * tracks
