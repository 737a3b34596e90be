"""Many games, played in turn by one `World`, for agents that act from outside.

A game at rest is a few rows of numbers. It is put on the world, stepped by the world's own stages,
and taken off again, which keeps a thousand games within the processor's cache.
"""

from typing import Any

import numpy as np

from ...agents.own_settings import RATES
from ...agents.player import TRAIL, guesses
from ...agents.pool import holders
from ..compiled.adapters import Relay, StateAdapter
from ..compiled.loop import World
from ..compiled.state import PLAIN, Player, SharedState
from ..jit.hooks import trust

trust(__name__)

STEP, WAIT, START, START_AS_PLACED = range(4)
"""What a game is to do next. One that is over takes `STEP` to mean `START`."""


class Exchange:
    """What passes between the games and the agents outside. Each row belongs to one game."""

    def __init__(self, games: int, agents: int, players: int, size: int, dtype: Any) -> None:
        self.orders = np.full(games, STEP, np.uint8)
        self.starts = np.zeros((games, players), np.int64)
        self.actions = np.zeros((games, agents), np.int64)
        self.observations = np.zeros((games, agents, size), dtype)
        self.rewards = np.zeros((games, agents))
        self.terminated = np.zeros((games, agents), bool)
        self.truncated = np.zeros((games, agents), bool)


def beliefs_shape(model: Any) -> tuple[int, int, int]:
    """Room for the beliefs of one game's players, up to the last that guesses."""
    guessing = [any(map(guesses, holders([agent]))) for agent in model.players]
    players = max([place + 1 for place, does in enumerate(guessing) if does], default=0)
    return players, max(len(model.pursuers), len(model.evaders)), model.board.cells


class GameStore:
    """All that the rules carry from one step to the next, for each game."""

    _FIXED_WIDTH = ("clocks", "rates", "poses", "sightings")

    def __init__(self, games: int, model: Any) -> None:
        pursuers, evaders, players = len(model.pursuers), len(model.evaders), len(model.players)
        self.clocks = np.zeros((games, 2), np.int64)
        self.rates = np.zeros((games, 4))
        self.rates[:, :2] = model.alpha, model.epsilon
        own = [[agent._rates.get(name, PLAIN) for name in RATES] for agent in model.players]
        self.own_rates = np.tile(own, (games, 1, 1))
        self.lots = np.tile([agent._lot for agent in model.players], (games, 1))
        self.poses = np.zeros((games, players, 5), np.int64)
        self.sightings = np.zeros((games, players, max(pursuers, evaders), 4), np.int32)
        self.beliefs = np.zeros((games, *beliefs_shape(model)))
        # A single game also has each player's latest cells, for a picture. Each row is a ring.
        self.trails = np.zeros((players if games == 1 else 0, TRAIL), np.int64)

    def keep(self, game: int, world: World) -> None:
        shared, clock, rates = world.shared, self.clocks[game], self.rates[game]
        clock[0], clock[1] = shared.steps, shared.over
        rates[0], rates[1] = shared.alpha, shared.epsilon
        rates[2], rates[3] = shared.gamma, shared.reward
        for place in range(len(self.trails)):
            if world.players[place].caught_step in (0, shared.steps):
                self.trails[place, shared.steps % TRAIL] = world.players[place].cell
        for place, player in enumerate(world.players):
            pose = self.poses[game, place]
            pose[0], pose[1], pose[2] = player.cell, player.caught_by, player.caught_step
            pose[3], pose[4] = player.plan, player.plan_exploring
            if world.has_pools:
                self.lots[game, place] = player.lot
            if world.own_rates:
                own = self.own_rates[game, place]
                own[0], own[1], own[2] = player.alpha, player.epsilon, player.gamma
            for index in range(len(player.last_seen)):
                known = self.sightings[game, place, index]
                known[0], known[1] = player.last_seen[index], player.in_sight[index]
                if world.optional:
                    known[2], known[3] = player.never_noticed[index], player.has_belief[index]
                    for cell in range(player.beliefs.shape[1] * player.has_belief[index]):
                        self.beliefs[game, place, index, cell] = player.beliefs[index, cell]

    def fetch(self, game: int, world: World) -> None:
        shared, clock, rates = world.shared, self.clocks[game], self.rates[game]
        shared.steps, shared.over = clock[0], clock[1] != 0
        shared.alpha, shared.epsilon = rates[0], rates[1]
        shared.gamma, shared.reward = rates[2], rates[3]
        world.free = len(world.evaders)
        if world.has_pools:
            for place, player in enumerate(world.players):
                player.lot = self.lots[game, place]
            world.take_members()
        for place, player in enumerate(world.players):
            pose = self.poses[game, place]
            player.cell, player.caught_by, player.caught_step = pose[0], pose[1], pose[2]
            player.plan, player.plan_exploring, player.caught = pose[3], pose[4] != 0, pose[2] != 0
            world.free -= player.caught
            if world.own_rates:
                own = self.own_rates[game, place]
                player.alpha, player.epsilon, player.gamma = own[0], own[1], own[2]
            for index in range(len(player.last_seen)):
                known = self.sightings[game, place, index]
                player.last_seen[index], player.in_sight[index] = known[0], known[1] != 0
                if world.optional:
                    player.never_noticed[index] = known[2] != 0
                    player.has_belief[index] = known[3] != 0
                    for cell in range(player.beliefs.shape[1] * player.has_belief[index]):
                        player.beliefs[index, cell] = self.beliefs[game, place, index, cell]

    def trail(self, place: int) -> list[int]:
        """A player's latest cells. They end where it is, or where it was caught."""
        steps = self.poses[0, place, 2] or self.clocks[0, 0]
        latest = np.arange(max(0, steps + 1 - TRAIL), steps + 1)
        return self.trails[place, latest % TRAIL].tolist()


class VectorState(SharedState):
    """It also says which game is on the world, and draws from that game's own generator."""

    _CHANGING = (*SharedState._CHANGING, "rng", "game")

    def __init__(self, model: Any) -> None:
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
            if order == STEP and not shared.over:
                self._step(game)
            else:
                self._start(game, order == START_AS_PLACED)
            self._report(game)
            self.store.keep(game, world)

    def _step(self, game: int) -> None:
        for slot, player in enumerate(self.remotes):
            player.action = self.exchange.actions[game, slot]
        self.world.finished = 0  # no record is kept
        self.world.resume()
        self.world.step()

    def _start(self, game: int, as_placed: bool) -> None:
        if as_placed:
            for place, player in enumerate(self.world.players):
                player.cell = self.exchange.starts[game, place]
            self.world.draw_lots(self.shared.rng)
        else:
            self.world.draw_starts(self.shared.rng)
        self.world.start_episode()

    def _report(self, game: int) -> None:
        world, shared, exchange = self.world, self.shared, self.exchange
        for slot, player in enumerate(self.remotes):
            out = exchange.observations[game, slot]
            gone = player.caught and player.caught_step < shared.steps
            terminated = exchange.terminated[game, slot] = player.caught or world.free == 0
            exchange.truncated[game, slot] = shared.over and not terminated
            paid = shared.steps > 0 and not gone
            exchange.rewards[game, slot] = world.reward_for(player) if paid else 0.0
            if gone:
                out[:] = 0
            else:
                team = world.pursuers if player.is_pursuer else world.evaders
                opponents = world.evaders if player.is_pursuer else world.pursuers
                self.layout.write(out, player, team, opponents)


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
