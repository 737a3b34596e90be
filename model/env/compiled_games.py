"""An environment's games on the compiled engine: set the loop up, and carry a game back out."""

import copy
import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.base import TRAIL
from ...agents.mind import Mind
from ...agents.player import PlayerAgent
from ...agents.states.encoding import StateEncoding
from ...agents.support.cloning import clone
from ...agents.support.flags import is_scripted
from ...agents.support.inspection import is_ours
from ...agents.wall import WallAgent
from ..compiled.adapters import Callbacks, States, TableAdapter
from ..compiled.agreement import FIRST_DUE, GROWTH, LATER, compare
from ..compiled.bridge import Batch
from ..compiled.eligibility import Unsupported, require_compiled, require_known_rules
from ..compiled.loop import World, snapshot_of
from ..compiled.players import PlayerMaker, Tables, blamed, linked, users_parts
from ..compiled.state import Player
from ..jit.call import Call
from ..pursuit_model import PursuitModel
from ..subclasses import subclasses_in
from .game_store import GameStore, numbers_in
from .mesa_games import Remote, remote_agents
from .observations import Observer
from .seeding import ModelMaker
from .vector_loop import Exchange, GameRelay, NumberAdapter, RemoteAdapter, VectorLoop, VectorState


class CompiledGames:
    """Making it raises `Unsupported` if the compiled engine cannot play the model.

    Attributes:
        copies: for each player that may remember things, an agent for each game. The first game's
            is the model's own agent.
    """

    def __init__(self, maker: ModelMaker, exchange: Exchange, observer: Observer) -> None:
        if require_known_rules(model := maker.first) or model.datacollector.additions():
            what = "reporters" if model.datacollector.additions() else "a subclass's own rules"
            raise Unsupported(f"an environment cannot compile {what}")
        self.model, self.exchange, self.observer = model, exchange, observer
        games = len(exchange.orders)
        self.store = GameStore(games, _plain_world(model))
        self.has_played = False
        self.rngs = [model.rng]
        self.copies = {agent: [agent] for agent in model.players if self._may_remember(agent)}
        if self.copies or subclasses_in(model):
            for other in maker.others():
                self._add_game(other)
        else:  # a new model would differ only in its generator, and is twenty times slower to make
            self.rngs += [_generator_of_new(model, seed) for seed in maker.seeds[1:]]
        self._states: dict[Mind, States] = {}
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
        return 6000 + 8 * numbers_in(_plain_world(model))  # its generator, and its row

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
        return self.store.cells, self.store.in_play, self.store.steps

    def shown(self, game: int) -> PursuitModel:
        """A model in which a game can be drawn."""
        if self.has_played:
            self._restore(game, {})
        return self.model

    def hand_back(self) -> PursuitModel:
        """The model, ready to go on with the first game."""
        self.unlink()
        states: dict[PlayerAgent, Any] = {}
        for slot, agent in enumerate(remote_agents(self.model)):
            state = None
            if self.observer.kind == "discrete":
                shape = agent.encoding.shape(self.model.board)
                state = [*map(int, np.unravel_index(self.exchange.observations[0, slot, 0], shape))]
            states[agent] = state
        self._restore(0, states)
        return self.model

    def unlink(self) -> None:
        """Give the players what they have come to remember. The next step links them again."""
        if self._call:
            self._call.copy_back()
        self._call = None

    def _link(self) -> Call:
        model, shared = self.model, VectorState(self.model)
        maker = PlayerMaker(model, shared, Tables())
        players = [maker.player_for(agent) for agent in model.players]
        remotes = remote_agents(model)
        for agent, player in zip(model.players, players, strict=True):
            slot = remotes.index(agent) if agent in remotes else None
            self._connect(maker, agent, player, slot)
            twins = self.copies.get(agent, ())
            if len(twins) > 1 and not isinstance(
                getattr(player.decide, "__self__", 0), TableAdapter
            ):
                adapters = [Callbacks(self._connect(maker, twin, player, slot)) for twin in twins]
                GameRelay(adapters, shared).serve(player)
        for mind, states in self._states.items():
            maker.states[mind].now = states.now
        self._states = maker.states
        world = maker.world_for(players, episodes=1)
        loop = VectorLoop(world, self.store, self.exchange, self.observer.layout(model.board))
        loop.remotes = [players[model.players.index(agent)] for agent in remotes]
        loop.rngs = self.rngs
        return linked(loop.play)

    def _connect(self, maker: PlayerMaker, agent: Any, player: Player, slot: int | None) -> Player:
        """`slot` is the agent's place among those outside, if it is one of them."""
        if slot is None:
            return maker.connect(agent, player)
        remote = RemoteAdapter(maker.shared)
        player.reset, player.decide, player.learn = remote.idle, remote.decide, remote.idle
        player.reset_state, player.encode = remote.idle, remote.idle
        player.learns = self.observer.kind == "discrete"
        if player.learns:
            require_compiled(agent.encoding)
            adapter = NumberAdapter(agent.encoding, player, maker.shared, agent.board)
            adapter.shape = tuple(map(int, agent.encoding.shape(self.model.board)))
            adapter.states, adapter.slot = States((0,) * len(adapter.shape)), slot
            adapter.observations = self.exchange.observations
            player.reset_state, player.encode = adapter.reset, adapter.show
        return player

    def _may_remember(self, agent: PlayerAgent) -> bool:
        if not isinstance(agent.strategy, Remote):
            return not all(is_scripted(mind.strategy) for mind in agent.minds)
        state = type(agent.encoding)
        is_forgetful = is_ours(state) and getattr(state, "reset", None) is StateEncoding.reset
        return self.observer.kind == "discrete" and not is_forgetful

    def _add_game(self, other: PursuitModel) -> None:
        """Keep a model's generator, and what its players remember."""
        self.rngs.append(other.rng)
        for agent, theirs in zip(self.model.players, other.players, strict=True):
            if agent in self.copies:
                self.copies[agent].append(twin := copy.copy(agent))
                twin.minds, twin.mind = theirs.minds, theirs.mind

    def _restore(self, game: int, shown: dict[PlayerAgent, Any]) -> None:
        """Put the model where a game stands. `shown` has the states of the agents outside."""
        model, world = self.model, _plain_world(self.model)
        self.store.fetch(game, world)
        world.played, world.finished = model.steps, model.episodes_done
        states = []
        for agent, player in zip(model.players, world.players, strict=True):
            held = self._states.get(agent.minds[player.member])
            states.append(shown.get(agent, held.now if held else agent.state))
        snapshot_of(world, states).restore(model)
        ends = [*[0] * len(model.pursuers), *model.episode.caught_step]
        for place in range(len(self.store.trails)):
            trail = self.store.trail(place, ends[place] or model.episode.steps)
            model.players[place].trail = deque(trail, TRAIL)


def _plain_world(model: PursuitModel) -> World:
    """A model's world, for use as plain Python."""
    maker = PlayerMaker(model, VectorState(model), Tables())
    return maker.world_for([*map(maker.player_for, model.players)], episodes=0)


def _generator_of_new(model: PursuitModel, seed: int) -> np.random.Generator:
    """That of a model just made with this seed, if only its first start has drawn from it."""
    own, model.rng = model.rng, (rng := np.random.default_rng(seed))
    model.start_episode()
    model.rng = own
    return rng


def require_agreement(model: PursuitModel, shows_states: bool) -> None:
    """Raise `Unsupported` if the engines would play on differently from where the model is.

    It plays a copy, in which built-in players take the places of the agents outside.
    """
    walls = [agent for agent in model.agents if isinstance(agent, WallAgent)]
    twin = clone(model, [*walls, model.settings])
    for agent in remote_agents(twin):
        encoding = agent.encoding
        is_shown = shows_states and not is_ours(type(encoding))
        agent.strategy = "sarsa" if is_shown else "random"
        if is_shown:
            agent.encoding = encoding  # with what it remembers
    if (batch := Batch.ready_for(twin)).users_parts:
        twin.engines.check.admit(batch)
        if difference := compare(batch, LATER):
            raise Unsupported(difference)
