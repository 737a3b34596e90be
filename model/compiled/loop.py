"""The game's loop, which is compiled. It has the Mesa model's stages, and calls the same rules.

Random numbers are drawn in the same order as there, which makes the two engines agree.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, cast

import numpy as np

from ...agents import rules
from ...agents.knowledge import Sighting
from ...agents.position import NO_ACTION, position_of
from ...agents.states.encoding import State
from ..game.collector import ESCAPED
from ..game.snapshot import Snapshot
from ..game.tracking import track
from ..jit.packing import FixedList
from ..jit.sequences import empty, put_last
from ..settings.declaration import SETTINGS
from ..settings.settings import Settings
from .state import SWITCHES, DefaultSwitches, Player, RuleSettings, SharedState, position

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

COLUMNS: tuple[str, ...] = ("reward", "steps", "caught", "epsilon_now", "alpha_now", ESCAPED)


class World:
    """A game, with room for the record of so many episodes.

    Attributes:
        played, finished: the model's steps and episodes in all.
        first, goal: the record starts after episode `first`, and play stops after `goal`.
        decays: false if the model is to end each episode itself, and so to decay α and ε.
    """

    _CHANGING = ("finished", "played", "first", "goal")

    def __init__(
        self, model: PursuitModel, players: list[Player], shared: SharedState, episodes: int
    ) -> None:
        settings, pursuers = model.settings, len(model.pursuers)
        is_plain = all(getattr(settings, name) == SETTINGS[name].default for name in SWITCHES)
        self.settings = cast(Settings, (DefaultSwitches if is_plain else RuleSettings)(settings))
        # One against one gets a loop of its own, which is faster.
        listed = FixedList if is_plain and len(players) == 2 else list
        self.players: list[Player] = listed(players)
        self.pursuers: list[Player] = listed(players[:pursuers])
        self.evaders: list[Player] = listed(players[pursuers:])
        self.shared, self.start_rng, self.decays = shared, model.start_rng or model.rng, True
        self.rows = np.zeros((episodes, len(COLUMNS)))
        tracked = "evader_1_caught_by" in model.datacollector.model_vars
        self.captures = np.zeros((episodes, len(self.evaders) * tracked, 2), np.int64)
        self.finished = self.played = self.first = self.goal = 0
        self.steps_left = np.zeros(1, np.int64)  # an array, so that Python can set it between calls

    def __str__(self) -> str:
        return "the game's rules"

    def play(self) -> None:
        """Play until the goal is reached, or the steps are spent."""
        self.resume()
        while self.finished < self.goal and self.steps_left[0]:
            if self.shared.over:
                rules.draw_starts(self.players, self.start_rng)
                self.start_episode()
            self.played += 1
            self.steps_left[0] -= 1
            self.step()

    def resume(self) -> None:
        """Take up an episode whose players have been put where they stood."""
        for player in self.players:
            if not (self.shared.over or player.caught):
                self._gather_knowledge(player)

    def step(self) -> None:
        shared = self.shared
        self._stages()
        shared.reward += shared.last_reward
        shared.rates.after_step(self.settings, shared.steps)
        for player in self.players:
            player.rates.after_step(player.own, shared.steps)
        is_decided = self._is_decided()
        if is_decided or shared.out_of_time:
            self._end_episode(is_decided)

    def half_step(self) -> None:
        """Only a game in turns has one."""

    def _stages(self) -> None:
        self._open_step()
        self.shared.out_of_time = self.shared.steps >= self.settings.step_limit
        self._decide(self.players)
        self._move(self.players)
        self._capture()
        self._settle()
        self._glance()
        for player in self.players:
            self._observe(player)
        self._end_for_all()
        for player in self.players:
            if player.learns:
                self._learn(player, self.reward_for(player))

    def _open_step(self) -> None:
        self.shared.steps, self.shared.captures = self.shared.steps + 1, 0
        for player in self.players:
            player.captures = 0

    def start_episode(self) -> None:
        """Begin, with everyone on its starting cell."""
        shared = self.shared
        shared.over, shared.steps, shared.reward, shared.last_reward = False, 0, 0.0, 0.0
        shared.free, shared.rates.gamma = len(self.evaders), self.settings.gamma
        shared.is_halfway = False
        for index in range(len(self.evaders)):
            shared.caught_by[index] = shared.caught_step[index] = 0
        self.pick_minds()
        for player in self.players:
            player.previous_cell, player.caught, player.exploring = player.cell, False, False
            player.planned_action, player.rates.gamma = NO_ACTION, player.own.gamma
            player.was_caught, player.owed = False, 0.0
        self._glance()
        for player in self.players:
            rules.note_starts(self.settings, player, self.opponents_of(player))
            self._gather_knowledge(player)
            if player.learns:
                player.reset_state()
                player.encode()
            player.reset()

    def draw_for_pools(self, rng: np.random.Generator) -> None:
        """For an episode whose starting cells were not drawn."""

    def pick_minds(self) -> None:
        """Let those members of the pools play that each side's draw picks."""

    def side_of(self, player: Player) -> list[Player]:
        return self.pursuers if player.is_pursuer else self.evaders

    def opponents_of(self, player: Player) -> list[Player]:
        return self.evaders if player.is_pursuer else self.pursuers

    def reward_for(self, player: Player) -> float:
        return rules.share_of(self.settings, player, self.shared.last_reward, self.shared.captures)

    def _decide(self, movers: list[Player]) -> None:
        for player in movers:
            if not player.caught:
                if player.planned_action == NO_ACTION:
                    player.decide()  # a strategy sets the action, and a learner the plan
                if player.planned_action != NO_ACTION:
                    player.action, player.exploring = player.planned_action, player.plan_explores
                rules.slip(player, self.shared.rng)

    def _move(self, movers: list[Player]) -> None:
        for player in movers:
            if not player.caught:
                player.previous_cell = player.cell
                if rules.keeps_pace(self.settings, player, self.shared.steps, self.shared.rng):
                    player.cell = rules.destination(player)
        rules.block(self.settings, self.players, self.shared.is_halfway)

    def _capture(self) -> None:
        shared = self.shared
        for index, evader in enumerate(self.evaders):
            captor = 0 if evader.caught else rules.catch(self.settings, evader, self.pursuers)
            if captor:
                shared.caught_by[index], shared.caught_step[index] = captor, shared.steps
                shared.captures, shared.free = shared.captures + 1, shared.free - 1

    def _settle(self) -> None:
        shared = self.shared
        shared.last_reward, shared.won = rules.pay(self.settings, shared.captures), shared.free == 0

    def _is_decided(self) -> bool:
        return self.shared.free == 0

    def _glance(self) -> None:
        rules.glance(self.settings, self.pursuers, self.evaders, self.shared.rng)
        rules.glance(self.settings, self.evaders, self.pursuers, self.shared.rng)

    def _observe(self, player: Player) -> None:
        player.before, player.terminal = player.now, player.caught or self.shared.free == 0
        player.has_looked = not player.terminal
        if player.has_looked:
            player.now, player.spare = player.spare, player.now
            rules.note_sightings(self.settings, player, self.opponents_of(player), track)
            self._gather_knowledge(player)
            if player.learns:
                player.encode()

    def _end_for_all(self) -> None:
        """Make everyone's new state a terminal one, if a subclass's rules have decided the game."""

    def _learn(self, player: Player, reward: float) -> None:
        if player.learns and rules.takes_part(player):
            player.reward = reward
            if self.settings.shaping:
                before = player.before.knowledge(player.board)
                after = player.now.knowledge(player.board)
                player.reward += rules.shaping(
                    self.settings, player, before, after, player.terminal
                )
            if player.reads_lists:
                self._write_actions(player)
            player.learn()

    def _end_episode(self, is_decided: bool) -> None:
        shared, place = self.shared, self.finished - self.first
        row = self.rows[place]
        row[0], row[1], row[2] = shared.reward, shared.steps, shared.won
        row[5] = is_decided and not shared.won
        for index in range(self.captures.shape[1]):
            self.captures[place, index, 0] = shared.caught_by[index]
            self.captures[place, index, 1] = shared.caught_step[index]
        if shared.learning and self.decays:
            row[3], row[4] = shared.rates.epsilon, shared.rates.alpha
            shared.rates.after_episode(self.settings)
            for player in self.players:
                player.rates.after_episode(player.own)
        shared.over = True
        self.finished += 1

    def _gather_knowledge(self, player: Player) -> None:
        view, target = player.now, rules.target_of(player, self.opponents_of(player))
        view.cell, view.target = player.cell, player.senses.last_seen[target]
        view.in_sight = player.senses.in_sight[target]
        if player.reads_lists:
            self._write_lists(player)

    def _write_lists(self, player: Player) -> None:
        teammates, opponents = player.now.teammates, player.now.opponents
        empty(teammates)
        empty(opponents)
        for mate in self.side_of(player):
            if mate.number != player.number and not mate.caught:
                put_last(teammates, len(teammates), mate.cell)
        for index, other in enumerate(self.opponents_of(player)):
            if not other.caught:
                cell, in_sight = player.senses.last_seen[index], player.senses.in_sight[index]
                sighting = Sighting(cell, position(player.board.xy, cell), in_sight)
                put_last(opponents, len(opponents), sighting)

    def _write_actions(self, player: Player) -> None:
        empty(player.teammate_actions)
        empty(player.opponent_actions)
        for other in self.players:
            is_mate = other.is_pursuer == player.is_pursuer
            if rules.takes_part(other) and not (is_mate and other.number == player.number):
                actions = player.teammate_actions if is_mate else player.opponent_actions
                put_last(actions, len(actions), max(other.action, 0))


def snapshot_of(world: World, states: list[State | None], has_own_rules: bool = False) -> Snapshot:
    """A world's position, with these states of its players."""
    rates, episode = world.shared.rates, world.shared.episode(has_own_rules)
    players = [position_of(p) | {"state": s} for p, s in zip(world.players, states, strict=True)]
    return Snapshot(world.played, world.finished, rates.alpha, rates.epsilon, episode, players)


@cache
def world_with(*extras: type[World]) -> type[World]:
    """The loop with these subclasses' additions. Only a game that needs one pays for it."""
    name = "".join(cls.__name__ for cls in extras)
    return type(name, extras, {"__module__": __name__}) if extras else World
