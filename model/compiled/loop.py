"""The game's loop, which is compiled. Each stage does what the agents' method of that name does.

Random numbers are drawn in the same order as there, which makes the two engines agree.
"""

from functools import cache
from typing import Any

import numpy as np

from ...agents.learners.equations import pick
from ..collector import ESCAPED
from ..episode import decayed
from ..jit.sequences import empty, put_last
from .moves import Moves
from .senses import Senses
from .state import NO_ACTION, OPTIONAL_RULES, PLAIN, Player, SharedState

COLUMNS: tuple[str, ...] = ("reward", "steps", "caught", "epsilon_now", "alpha_now", ESCAPED)


class World(Moves, Senses):
    """A game, with room for the record of so many episodes.

    Attributes:
        played, finished: the model's steps and episodes in all.
        first, goal: the record starts after episode `first`, and play stops after `goal`.
    """

    def __init__(
        self, model: Any, players: list[Player], shared: SharedState, episodes: int
    ) -> None:
        super().__init__(model, players, shared)
        self.start_rng = model.start_rng or model.rng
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
                self.draw_starts(self.start_rng)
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
        shared, rules = self.shared, self.rules
        shared.steps += 1
        shared.out_of_time = shared.steps >= rules.step_limit
        self._decide()
        self._move()
        self._capture()
        self._settle()
        self._glance()
        self._observe()
        self._learn()
        shared.reward += shared.last_reward
        if shared.steps > rules.gamma_decay_after:
            shared.gamma = decayed(shared.gamma, rules.gamma_decay, 0.0)
        if self.own_rates:
            self._decay_own_gammas()
        is_decided = self._is_decided()
        if is_decided or shared.out_of_time:
            self._end_episode(is_decided)

    def draw_starts(self, rng: np.random.Generator) -> None:
        players, placed = self.players, 0
        while placed < len(players):
            cells = players[placed].start_cells
            point = rng.random() * len(cells)
            cell = players[placed].cell = cells[int(point)]
            players[placed].lot = point - int(point)
            taken = False
            for earlier in range(placed):
                taken |= players[earlier].cell == cell
            placed += not taken

    def start_episode(self) -> None:
        """Begin, with everyone on its starting cell."""
        shared, players = self.shared, self.players
        shared.over, shared.steps, shared.reward, shared.gamma = False, 0, 0.0, self.rules.gamma
        self.free, shared.last_reward = len(self.evaders), 0.0
        self.take_members()
        for player in players:
            player.caught_by = player.caught_step = 0
            player.caught, player.exploring, player.plan = False, False, NO_ACTION
            player.gamma = PLAIN if player.gamma == PLAIN else player.own.gamma
        self._glance()
        for player in players:
            self._begin(player)
            if player.learns:
                player.reset_state()
                player.encode()
            player.reset()

    def _end_episode(self, is_decided: bool) -> None:
        rules, shared, place = self.rules, self.shared, self.finished - self.first
        row = self.rows[place]
        row[0], row[1], row[2] = shared.reward, shared.steps, shared.won
        row[5] = is_decided and not shared.won
        for index in range(self.captures.shape[1]):
            self.captures[place, index, 0] = self.evaders[index].caught_by
            self.captures[place, index, 1] = self.evaders[index].caught_step
        if shared.learning:
            row[3], row[4] = shared.epsilon, shared.alpha
            shared.alpha = decayed(shared.alpha, rules.alpha_decay, rules.alpha_min)
            shared.epsilon = decayed(shared.epsilon, rules.epsilon_decay, rules.epsilon_min)
            if self.own_rates:
                self._decay_own_rates()
        shared.over = True
        self.finished += 1

    def _decay_own_gammas(self) -> None:
        for player in self.players:
            if player.gamma != PLAIN and self.shared.steps > player.own.gamma_decay_after:
                player.gamma = decayed(player.gamma, player.own.gamma_decay, 0.0)

    def _decay_own_rates(self) -> None:
        for player in self.players:
            own = player.own
            if player.alpha != PLAIN:
                player.alpha = decayed(player.alpha, own.alpha_decay, own.alpha_min)
            if player.epsilon != PLAIN:
                player.epsilon = decayed(player.epsilon, own.epsilon_decay, own.epsilon_min)

    def _decide(self) -> None:
        for player in self.players:
            if player.plan == NO_ACTION and not player.caught:
                player.decide()
            if player.plan != NO_ACTION:
                player.action, player.exploring = player.plan, player.plan_exploring
            if self.optional and player.random_moves:
                uniform = self.shared.rng.random()
                player.exploring = uniform < player.random_moves
                if player.exploring:
                    player.action = pick(self.moves.shape[1], uniform / player.random_moves)

    def _learn(self) -> None:
        for player in self.players:
            if player.learns and not (player.caught and player.caught_step < self.shared.steps):
                player.reward = self._shaped_reward(player)
                if player.reads_lists:
                    self._write_actions(player)
                player.learn()

    def _write_actions(self, player: Player) -> None:
        empty(player.teammate_actions)
        empty(player.opponent_actions)
        for other in self.players:
            is_mate = other.is_pursuer == player.is_pursuer
            is_gone = other.caught and other.caught_step < self.shared.steps
            if not (is_gone or (is_mate and other.number == player.number)):
                actions = player.teammate_actions if is_mate else player.opponent_actions
                put_last(actions, len(actions), other.action)


class PlainWorld(World):
    """The same loop, from which the compiler drops the code of the optional rules."""

    @property
    def optional(self) -> bool:
        return False


def world_for(
    model: Any, players: list[Player], shared: SharedState, episodes: int, *extras: type[World]
) -> World:
    """`extras` are subclasses that add to the loop. Only a game that needs one pays for it."""
    all_off = all(getattr(model.settings, name) == off for name, off in OPTIONAL_RULES.items())
    is_plain = all_off and not any(map(_needs_optional_code, players))
    return _combined(PlainWorld if is_plain else World, *extras)(model, players, shared, episodes)


def _needs_optional_code(player: Player) -> bool:
    has_reach = player.is_pursuer and player.own.capture_range > 0
    return (
        player.beliefs.size > 0 or player.own.detection < 1 or has_reach or player.random_moves > 0
    )


@cache
def _combined(base: type[World], *extras: type[World]) -> type[World]:
    name = "".join(cls.__name__ for cls in (*extras, base))
    return type(name, (*extras, base), {"__module__": __name__}) if extras else base
