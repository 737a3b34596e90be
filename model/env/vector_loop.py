"""Many games, played in turn by one `World`, for agents that act from outside.

A game at rest is a row of numbers. It is put on the world, stepped by the world's own stages,
and taken off again, which keeps a thousand games within the processor's cache.
"""

from typing import Any

import numpy as np

from ...agents.rules import draw_starts, is_out, takes_part
from ..compiled.adapters import Relay, StateAdapter
from ..compiled.loop import World
from ..compiled.state import Player, SharedState
from ..jit.hooks import trust
from ..pursuit_model import PursuitModel
from .game_store import GameStore

trust(__name__)

STEP, WAIT, START, START_AS_PLACED = range(4)
"""What a game is to do next. One that is over takes `STEP` to mean `START`."""


class Exchange:
    """What passes between the games and the agents outside. Each row belongs to one game."""

    def __init__(self, games: int, agents: int, players: int, size: int, dtype: Any) -> None:
        self.halts = self.leads = False
        """In turns: whether play halts for evaders outside, and whether the pursuers are inside."""
        self.orders = np.full(games, STEP, np.uint8)
        self.starts = np.zeros((games, players), np.int64)
        self.actions = np.zeros((games, agents), np.int64)
        self.observations = np.zeros((games, agents, size), dtype)
        self.rewards = np.zeros((games, agents))
        self.terminated = np.zeros((games, agents), bool)
        self.truncated = np.zeros((games, agents), bool)


class VectorState(SharedState):
    """It also says which game is on the world, and draws from that game's own generator."""

    _CHANGING = (*SharedState._CHANGING, "rng", "game")

    def __init__(self, model: PursuitModel) -> None:
        super().__init__(model)
        self.game = 0


class VectorLoop:
    def __init__(self, world: World, store: GameStore, exchange: Exchange, layout: Any) -> None:
        self.world, self.store, self.exchange, self.layout = world, store, exchange, layout
        self.shared: Any = world.shared
        self.remotes: list[Player] = []
        self.rngs: list[np.random.Generator] = []

    def __str__(self) -> str:
        return "the environment"

    def play(self) -> None:
        """Carry out each game's order."""
        world, shared, orders = self.world, self.shared, self.exchange.orders
        for game in range(len(orders)):
            order, orders[game] = orders[game], STEP
            if order == WAIT:
                continue
            shared.game, shared.rng = game, self.rngs[game]
            self.store.fetch(game, world)
            steps, exchange = order == STEP and not shared.over, self.exchange
            for slot in range(len(self.remotes)):
                exchange.rewards[game, slot] = 0.0
                exchange.terminated[game, slot] &= steps
            if steps:
                self._step(game)
            else:
                self._start(game, order == START_AS_PLACED)
            self._report(game)
            self.store.keep(game, world)

    def _step(self, game: int) -> None:
        for slot, player in enumerate(self.remotes):
            player.action = self.exchange.actions[game, slot]
        self.world.finished = 0  # no record is kept
        world, shared, exchange = self.world, self.shared, self.exchange
        world.resume()
        while True:  # until an agent outside has to decide
            if exchange.halts and not shared.is_halfway:
                world.half_step()
                if shared.free:
                    return
            world.step()
            for slot, player in enumerate(self.remotes):
                exchange.rewards[game, slot] += world.reward_for(player) * takes_part(player)
            if shared.over or not exchange.leads:
                return

    def _start(self, game: int, as_placed: bool) -> None:
        if as_placed:
            for place, player in enumerate(self.world.players):
                player.cell = self.exchange.starts[game, place]
            self.world.draw_for_pools(self.shared.rng)
        else:
            draw_starts(self.world.players, self.shared.rng)
        self.world.start_episode()
        if self.exchange.leads:
            self.world.half_step()

    def _report(self, game: int) -> None:
        world, shared, exchange = self.world, self.shared, self.exchange
        for slot, player in enumerate(self.remotes):
            out = exchange.observations[game, slot]
            gone = exchange.terminated[game, slot]
            terminated = is_out(player, shared.is_halfway) or (shared.over and shared.free == 0)
            exchange.terminated[game, slot] = terminated
            exchange.truncated[game, slot] = shared.over and not terminated
            if gone:
                out[:] = 0
            else:
                self.layout.write(out, player, world.side_of(player), world.opponents_of(player))


class RemoteAdapter:
    """For a player whose action has been given already."""

    def __init__(self, shared: SharedState) -> None:
        self.shared = shared

    def __str__(self) -> str:
        return "the environment"

    def decide(self) -> None:
        self.shared.rng.random()  # as any strategy does, so that one seed gives one game

    def idle(self) -> None:
        pass


class NumberAdapter(StateAdapter):
    """Shows the agent outside its state, as its place in a flattened table."""

    shared: Any
    observations: Any
    slot: int

    def show(self) -> None:
        self.encode()
        state, number = self.states.now, 0
        for axis in range(len(state)):
            number = number * self.shape[axis] + state[axis]
        self.observations[self.shared.game, self.slot, 0] = number


class GameRelay(Relay):
    """For a player that remembers things: each game has its own copy, in an adapter of its own."""

    @property
    def turn(self) -> int:
        return self.chooser.game
