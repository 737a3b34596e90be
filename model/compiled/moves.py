"""Moving and catching, compiled: `move`, `PursuitModel.block`, `capture` and the rewards."""

from typing import Any

from ...agents.board import ACTIONS
from ...agents.player import swapped
from .state import GameState, Player, own_or_plain


class Moves(GameState):
    def _move(self) -> None:
        for player in self.players:
            player.captures = 0
            if not player.caught:
                player.previous_cell = player.cell
                if self._keeps_pace(player, self.shared.rng):
                    player.cell = self.moves[player.cell, player.action]
        if self.optional and self.rules.blocking:
            self._block()

    def _keeps_pace(self, player: Player, rng: Any) -> bool:
        return player.own.speed == 1 or rng.random() < player.own.speed

    def _block(self) -> None:
        any_clash = True
        while any_clash:
            any_clash = False
            for player in self.players:
                player.clashes = self._clashes(player)
                any_clash |= player.clashes
            for player in self.players:
                if player.clashes:
                    player.cell = player.previous_cell

    def _clashes(self, player: Player) -> bool:
        if player.caught or player.cell == player.previous_cell:
            return False
        for other in self.players:
            is_mate = other.is_pursuer == player.is_pursuer
            blocks = other.number != player.number if is_mate else self.rules.surround
            if (
                blocks
                and not other.caught
                and (player.cell == other.cell or swapped(player, other))
            ):
                return True
        return False

    def _capture(self) -> None:
        captures = 0
        for evader in self.evaders:
            if not evader.caught and self._is_held(evader):
                evader.caught, evader.caught_step, evader.captures = True, self.shared.steps, 1
                captures += 1
                for pursuer in self.pursuers:
                    if self._catches(pursuer, evader):
                        pursuer.captures += 1
                        evader.caught_by = evader.caught_by or pursuer.number
        self.free -= captures
        self.shared.captures, self.shared.all_caught = captures, self.free == 0

    def _settle(self) -> None:
        self.shared.last_reward, self.shared.won = self._pay(self.shared.captures), self.free == 0

    def _is_decided(self) -> bool:
        return self.free == 0

    def _is_held(self, evader: Player) -> bool:
        if self.optional and self.rules.surround:
            for action in ACTIONS:
                way_out = self.moves[evader.cell, action]
                closed = way_out == evader.cell
                for pursuer in self.pursuers:
                    closed |= pursuer.cell == way_out
                if not closed:
                    return False
            return True
        captors = 0
        for pursuer in self.pursuers:
            captors += self._catches(pursuer, evader)
        return captors >= (self.rules.captors if self.optional else 1)

    def _catches(self, pursuer: Player, evader: Player) -> bool:
        rules, own, other = self.rules, pursuer.cell, evader.cell
        if not self.optional:
            return own == other
        dx, dy = abs(self.xy[own, 0] - self.xy[other, 0]), abs(self.xy[own, 1] - self.xy[other, 1])
        if rules.surround:
            return dx + dy == 1
        if own == other or (rules.swap_captures and swapped(pursuer, evader)):
            return True
        reach = pursuer.own.capture_range
        return (
            max(dx, dy) <= reach
            and pursuer.sees[own, other]
            and self.distances[own, other] <= reach
        )

    def _pay(self, captures: int) -> float:
        return self.rules.capture_reward * captures if captures else self.rules.step_reward

    def reward_for(self, player: Player) -> float:
        reward = self.shared.last_reward
        if self.optional and not self.rules.shared_reward:
            reward = self._pay(player.captures)
        return reward if player.is_pursuer else -reward

    def _shaped_reward(self, player: Player) -> float:
        """What a learner's update is given."""
        rules, reward = self.rules, self.reward_for(player)
        if self.optional and rules.shaping and player.is_pursuer:
            then, now = player.before, player.now
            before = -rules.shaping * self.distances[then.cell, then.target]
            after = (
                0.0 if player.terminal else -rules.shaping * self.distances[now.cell, now.target]
            )
            reward += own_or_plain(player.gamma, self.shared.gamma) * after - before
        return reward
