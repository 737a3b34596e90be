"""Many games, played in turn by one `World`, for agents that act from outside.

A game at rest is a few rows of numbers. It is put on the world, stepped by the world's own stages,
and taken off again, which keeps a thousand games within the processor's cache.
"""

from typing import Any

import numpy as np

from .engine import World
from .players import Moment, Player
from .seats import StateSeat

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


class Shelf:
    """All that the rules carry from one step to the next, for each game."""

    _FIXED_WIDTH = ("clocks", "figures", "poses", "sightings")

    def __init__(self, games: int, pursuers: int, evaders: int, believed_cells: int) -> None:
        players = pursuers + evaders
        self.clocks = np.zeros((games, 2), np.int64)
        self.figures = np.zeros((games, 4))
        self.poses = np.zeros((games, players, 5), np.int64)
        self.sightings = np.zeros((games, players, max(pursuers, evaders), 4), np.int32)
        self.beliefs = np.zeros((games, pursuers, evaders, believed_cells))  # only they can track

    def keep(self, game: int, world: World) -> None:
        moment, clock, figures = world.moment, self.clocks[game], self.figures[game]
        clock[0], clock[1] = moment.steps, moment.over
        figures[0], figures[1] = moment.alpha, moment.epsilon
        figures[2], figures[3] = moment.gamma, moment.reward
        for place, player in enumerate(world.players):
            pose = self.poses[game, place]
            pose[0], pose[1], pose[2] = player.cell, player.caught_by, player.caught_step
            pose[3], pose[4] = player.plan, player.plan_exploring
            for index in range(len(player.last_seen)):
                known = self.sightings[game, place, index]
                known[0], known[1] = player.last_seen[index], player.in_sight[index]
                if world.optional:
                    known[2], known[3] = player.never_noticed[index], player.has_belief[index]
                    for cell in range(player.beliefs.shape[1] * player.has_belief[index]):
                        self.beliefs[game, place, index, cell] = player.beliefs[index, cell]

    def fetch(self, game: int, world: World) -> None:
        moment, clock, figures = world.moment, self.clocks[game], self.figures[game]
        moment.steps, moment.over = clock[0], clock[1] != 0
        moment.alpha, moment.epsilon = figures[0], figures[1]
        moment.gamma, moment.reward = figures[2], figures[3]
        world.free = len(world.evaders)
        for place, player in enumerate(world.players):
            pose = self.poses[game, place]
            player.cell, player.caught_by, player.caught_step = pose[0], pose[1], pose[2]
            player.plan, player.plan_exploring, player.caught = pose[3], pose[4] != 0, pose[2] != 0
            world.free -= player.caught
            for index in range(len(player.last_seen)):
                known = self.sightings[game, place, index]
                player.last_seen[index], player.in_sight[index] = known[0], known[1] != 0
                if world.optional:
                    player.never_noticed[index] = known[2] != 0
                    player.has_belief[index] = known[3] != 0
                    for cell in range(player.beliefs.shape[1] * player.has_belief[index]):
                        player.beliefs[index, cell] = self.beliefs[game, place, index, cell]


class HallMoment(Moment):
    """It also says which game is on the world, and draws from that game's own chance."""

    _CHANGING = (*Moment._CHANGING, "rng", "game")

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.game = 0


class Hall:
    def __init__(self, world: World, shelf: Shelf, exchange: Exchange, layout: Any) -> None:
        self.world, self.shelf, self.exchange, self.layout = world, shelf, exchange, layout
        self.moment: Any = world.moment
        self.outsiders: list[Player] = []
        self.rngs: list[np.random.Generator] = []

    def __str__(self) -> str:
        return "the environment"

    def play(self) -> None:
        """Carry out each game's order."""
        world, moment, orders = self.world, self.moment, self.exchange.orders
        for game in range(len(orders)):
            order, orders[game] = orders[game], STEP
            if order == WAIT:
                continue
            moment.game, moment.rng = game, self.rngs[game]
            self.shelf.fetch(game, world)
            if order == STEP and not moment.over:
                self._step(game)
            else:
                self._start(game, order == START_AS_PLACED)
            self._report(game)
            self.shelf.keep(game, world)

    def _step(self, game: int) -> None:
        for slot, player in enumerate(self.outsiders):
            player.action = self.exchange.actions[game, slot]
        self.world.finished = 0  # no record is kept
        self.world.resume()
        self.world.step()

    def _start(self, game: int, as_placed: bool) -> None:
        if as_placed:
            for place, player in enumerate(self.world.players):
                player.cell = self.exchange.starts[game, place]
        else:
            self.world.draw_starts(self.moment.rng)
        self.world.start_episode()

    def _report(self, game: int) -> None:
        world, moment, exchange = self.world, self.moment, self.exchange
        for slot, player in enumerate(self.outsiders):
            out = exchange.observations[game, slot]
            gone = player.caught and player.caught_step < moment.steps
            terminated = exchange.terminated[game, slot] = player.caught or world.free == 0
            exchange.truncated[game, slot] = moment.over and not terminated
            paid = moment.steps > 0 and not gone
            exchange.rewards[game, slot] = world.reward_for(player) if paid else 0.0
            if gone:
                out[:] = 0
            else:
                team = world.pursuers if player.is_pursuer else world.evaders
                opponents = world.evaders if player.is_pursuer else world.pursuers
                self.layout.write(out, player, team, opponents)


class RemoteSeat:
    """For a player whose action has been given already."""

    def __init__(self, moment: Moment) -> None:
        self.moment = moment

    def __str__(self) -> str:
        return "the environment"

    def decide(self) -> None:
        self.moment.rng.random()  # as any strategy does, so that one seed gives one game

    def idle(self) -> None:
        pass


class NumberSeat(StateSeat):
    """Shows the agent outside its state, as its place in a flattened table."""

    moment: Any
    observations: Any
    slot: int

    def show(self) -> None:
        self.encode()
        state, number = self.states.now, 0
        for axis in range(len(state)):
            number = number * self.shape[axis] + state[axis]
        self.observations[self.moment.game, self.slot, 0] = number


class Callbacks:
    """Those that a player has at this moment."""

    def __init__(self, player: Player) -> None:
        self.reset, self.decide, self.learn = player.reset, player.decide, player.learn
        self.reset_state, self.encode = player.reset_state, player.encode


class Relay:
    """For a player that remembers things: each game has its own copy, in a seat of its own."""

    def __init__(self, games: list[Callbacks], moment: HallMoment) -> None:
        self.games, self.moment = games, moment

    def __str__(self) -> str:
        return "the environment"

    def reset(self) -> None:
        self.games[self.moment.game].reset()

    def decide(self) -> None:
        self.games[self.moment.game].decide()

    def learn(self) -> None:
        self.games[self.moment.game].learn()

    def reset_state(self) -> None:
        self.games[self.moment.game].reset_state()

    def encode(self) -> None:
        self.games[self.moment.game].encode()
