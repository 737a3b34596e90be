"""The game's loop, which is compiled. Each stage does what the agents' method of that name does.

Chance is drawn in the same order as there, which is what makes the two engines agree.
"""

from typing import Any

import numpy as np

from ...agents.board import read_only
from ...agents.knowledge import Sighting, remoteness
from ...agents.rewards import CAPTURE_REWARD, STEP_REWARD
from ...agents.tracking import track
from ..decay import decayed
from .mirror.packing import Fixed
from .mirror.sequences import empty, put_last
from .players import NO_ACTION, Moment, Player, position

RULES = {
    "step_limit": int,
    "gamma": float,
    "gamma_decay": float,
    "gamma_decay_after": int,
    "alpha_decay": float,
    "alpha_min": float,
    "epsilon_decay": float,
    "epsilon_min": float,
    "evader_speed": float,
    "capture_range": int,
    "swap_captures": bool,
    "share_sight": bool,
}
"""The settings that the loop reads."""
COLUMNS: tuple[str, ...] = ("reward", "steps", "caught", "epsilon_now", "alpha_now")


class Rules:
    def __init__(self, settings: Any) -> None:
        vars(self).update({name: kind(getattr(settings, name)) for name, kind in RULES.items()})


class World:
    """A game, with room for the record of so many episodes."""

    _FIXED_WIDTH = ("xy",)
    _CHANGING = ("free", "finished", "played")

    def __init__(self, model: Any, players: list[Player], moment: Moment, episodes: int) -> None:
        board, pursuers = model.board, len(model.pursuers)
        self.rules: Any = Rules(model.settings)
        self.moment, self.start_rng = moment, model.start_rng or model.rng
        listed = Fixed if len(players) == 2 else list  # one against one gets a loop of its own
        self.players = listed(players)
        self.pursuers, self.evaders = listed(players[:pursuers]), listed(players[pursuers:])
        self.free = sum(not evader.caught for evader in self.evaders)
        self.xy, self.moves, self.sees, self.catches = (
            board.xy,
            board.moves,
            board.sees,
            board.catches,
        )
        tracking = any(player.tracks for player in players)
        self.distances = board.distances if tracking else read_only(np.zeros((0, 0), np.int32))
        self.rows = np.zeros((episodes, len(COLUMNS)))
        tracked = "evader_1_caught_by" in model.datacollector.model_vars
        self.captures = np.zeros((episodes, len(self.evaders) * tracked, 2), np.int64)
        self.finished = self.played = 0
        self.steps_left = np.zeros(1, np.int64)  # an array, so that Python can set it between calls

    def __str__(self) -> str:
        return "the game's rules"

    def play(self) -> None:
        """Play until the record is full, or the steps are spent."""
        moment, rules = self.moment, self.rules
        for player in self.players:
            if not (moment.over or player.caught):
                self._gather_knowledge(player)
        while self.finished < len(self.rows) and self.steps_left[0]:
            if moment.over:
                self._start_episode()
            moment.steps += 1
            self.played += 1
            self.steps_left[0] -= 1
            moment.out_of_time = moment.steps >= rules.step_limit
            self._decide()
            self._move()
            self._capture()
            self._observe()
            self._learn()
            moment.reward += moment.last_reward
            if moment.steps > rules.gamma_decay_after:
                moment.gamma = decayed(moment.gamma, rules.gamma_decay, 0.0)
            if moment.out_of_time or self.free == 0:
                self._end_episode()

    def _start_episode(self) -> None:
        moment, players, placed = self.moment, self.players, 0
        while placed < len(players):
            cell = players[placed].cell = int(self.start_rng.random() * len(self.moves))
            taken = False
            for earlier in range(placed):
                taken |= players[earlier].cell == cell
            placed += not taken
        moment.over, moment.steps, moment.reward, moment.gamma = False, 0, 0.0, self.rules.gamma
        self.free = len(self.evaders)
        for player in players:
            player.caught_by = player.caught_step = 0
            player.caught, player.exploring, player.plan = False, False, NO_ACTION
        self._share_sight()
        for player in players:
            for index, other in enumerate(self._opponents(player)):
                player.last_seen[index], player.has_belief[index] = other.cell, False
                player.in_sight[index] = self._sees(player, other)
            self._gather_knowledge(player)
            if player.learns:
                player.reset_state()
                player.encode()
            player.reset()

    def _end_episode(self) -> None:
        rules, moment, row = self.rules, self.moment, self.rows[self.finished]
        row[0], row[1], row[2] = moment.reward, moment.steps, self.free == 0
        for index in range(self.captures.shape[1]):
            self.captures[self.finished, index, 0] = self.evaders[index].caught_by
            self.captures[self.finished, index, 1] = self.evaders[index].caught_step
        if moment.learning:
            row[3], row[4] = moment.epsilon, moment.alpha
            moment.alpha = decayed(moment.alpha, rules.alpha_decay, rules.alpha_min)
            moment.epsilon = decayed(moment.epsilon, rules.epsilon_decay, rules.epsilon_min)
        moment.over = True
        self.finished += 1

    def _decide(self) -> None:
        for player in self.players:
            if player.plan == NO_ACTION and not player.caught:
                player.decide()
            if player.plan != NO_ACTION:
                player.action, player.exploring = player.plan, player.plan_exploring

    def _move(self) -> None:
        speed = self.rules.evader_speed
        for player in self.players:
            if not player.caught:
                player.previous_cell = player.cell
                if speed == 1 or player.is_pursuer or self.moment.rng.random() < speed:
                    player.cell = self.moves[player.cell, player.action]

    def _capture(self) -> None:
        moment, captures = self.moment, 0
        for pursuer in self.pursuers:
            for evader in self.evaders:
                if not evader.caught and self._catches(pursuer, evader):
                    evader.caught, evader.caught_step = True, moment.steps
                    evader.caught_by = pursuer.number
                    captures += 1
        self.free -= captures
        moment.last_reward = CAPTURE_REWARD * captures if captures else STEP_REWARD

    def _catches(self, pursuer: Player, evader: Player) -> bool:
        in_range = self.rules.capture_range > 0 and self.catches[pursuer.cell, evader.cell]
        return (
            in_range
            or pursuer.cell == evader.cell
            or (
                self.rules.swap_captures
                and pursuer.cell == evader.previous_cell
                and evader.cell == pursuer.previous_cell
            )
        )

    def _observe(self) -> None:
        self._share_sight()
        for player in self.players:
            player.before, player.terminal = player.now, player.caught or self.free == 0
            if player.terminal:
                continue
            player.now, player.spare = player.spare, player.now
            for index, other in enumerate(self._opponents(player)):
                if not other.caught:
                    self._locate(player, index, other)
            self._gather_knowledge(player)
            if player.learns:
                player.encode()

    def _learn(self) -> None:
        moment = self.moment
        for player in self.players:
            if player.learns and not (player.caught and player.caught_step < moment.steps):
                player.reward = moment.last_reward if player.is_pursuer else -moment.last_reward
                player.learn()

    def _opponents(self, player: Player) -> list[Player]:
        return self.evaders if player.is_pursuer else self.pursuers

    def _share_sight(self) -> None:
        if self.rules.share_sight and len(self.pursuers) > 1:
            for evader in self.evaders:
                spotted = False
                for pursuer in self.pursuers:
                    spotted |= self.sees[pursuer.cell, evader.cell]
                evader.spotted = spotted

    def _sees(self, player: Player, other: Player) -> bool:
        return self.sees[player.cell, other.cell] | (len(self.players) > 2 and other.spotted)

    def _locate(self, player: Player, index: int, other: Player) -> None:
        in_sight = player.in_sight[index] = self._sees(player, other)
        known, own = player.last_seen[index], player.cell
        if player.tracks:
            belief = player.beliefs[index]
            if not in_sight:
                if not player.has_belief[index]:
                    for cell in range(len(belief)):
                        belief[cell] = cell == known
                known = track(belief, self.moves, self.sees[own], self.distances[own])
            player.has_belief[index] = not in_sight
        # Arithmetic, where a branch on sight would often be mispredicted.
        player.last_seen[index] = known + (other.cell - known) * (in_sight | player.omniscient)

    def _gather_knowledge(self, player: Player) -> None:
        view, target = player.now, 0
        if player.reads_lists:
            self._write_lists(player)
        if len(self._opponents(player)) > 1:
            pos, nearest = position(self.xy, player.cell), 1 << 62
            for index, other in enumerate(self._opponents(player)):
                rank = remoteness(self._sighting(player, index), pos)
                is_nearer = (rank < nearest) & (not other.caught)
                target, nearest = index if is_nearer else target, rank if is_nearer else nearest
        view.cell, view.target = player.cell, player.last_seen[target]
        view.in_sight = player.in_sight[target]

    def _write_lists(self, player: Player) -> None:
        teammates, opponents = player.now.teammates, player.now.opponents
        empty(teammates)
        empty(opponents)
        for mate in self.pursuers if player.is_pursuer else self.evaders:
            if mate.number != player.number and not mate.caught:
                put_last(teammates, len(teammates), mate.cell)
        for index, other in enumerate(self._opponents(player)):
            if not other.caught:
                put_last(opponents, len(opponents), self._sighting(player, index))

    def _sighting(self, player: Player, index: int) -> Sighting:
        cell = player.last_seen[index]
        return Sighting(cell, position(self.xy, cell), player.in_sight[index])
