"""Seeing and knowing, compiled: `glance`, `begin`, `observe` and `gather_knowledge`."""

from ...agents.knowledge import Sighting, remoteness
from ..jit.sequences import empty, put_last
from ..tracking import track
from .state import GameState, Player, position


class Senses(GameState):
    def _glance(self) -> None:
        """Draw who overlooks whom, and then work out what the pursuers see together."""
        for player in self.players:
            detection = player.own.detection
            if self.optional and detection < 1:
                for index, other in enumerate(self._opponents(player)):
                    if not (player.caught or other.caught):
                        player.overlooked[index] = self.shared.rng.random() >= detection
        if self.rules.share_sight and len(self.pursuers) > 1:
            for index, evader in enumerate(self.evaders):
                spotted = False
                for pursuer in self.pursuers:
                    spotted |= self._notices(pursuer, index, evader)
                evader.spotted = spotted

    def _notices(self, player: Player, index: int, other: Player) -> bool:
        return player.sees[player.cell, other.cell] & (
            not (self.optional and player.overlooked[index])
        )

    def _sees(self, player: Player, index: int, other: Player) -> bool:
        if other.is_pursuer or len(self.pursuers) == 1 or not self.rules.share_sight:
            return self._notices(player, index, other)
        return other.spotted

    def _begin(self, player: Player) -> None:
        told = not self.optional or self.rules.known_start or player.omniscient
        for index, other in enumerate(self._opponents(player)):
            in_sight = player.in_sight[index] = self._sees(player, index, other)
            player.last_seen[index] = other.cell if in_sight or told else player.cell
            player.never_noticed[index], player.has_belief[index] = not (in_sight or told), False
        self._gather_knowledge(player)

    def _observe(self) -> None:
        for player in self.players:
            player.before, player.terminal = player.now, player.caught or self.free == 0
            player.has_looked = not player.terminal
            if player.terminal:
                continue
            player.now, player.spare = player.spare, player.now
            for index, other in enumerate(self._opponents(player)):
                if not other.caught:
                    self._locate(player, index, other)
            self._gather_knowledge(player)
            if player.learns:
                player.encode()

    def _locate(self, player: Player, index: int, other: Player) -> None:
        in_sight = player.in_sight[index] = self._sees(player, index, other)
        known = player.last_seen[index]
        if self.optional:
            if player.tracks and not in_sight:
                known = self._guess(player, index)
            player.has_belief[index] = player.tracks and not in_sight
            player.never_noticed[index] = player.never_noticed[index] and not in_sight
        # Arithmetic, where a branch on sight would often be mispredicted.
        player.last_seen[index] = known + (other.cell - known) * (in_sight | player.omniscient)

    def _guess(self, player: Player, index: int) -> int:
        belief, own = player.beliefs[index], player.cell
        if not player.has_belief[index]:
            for cell in range(len(belief)):
                belief[cell] = player.never_noticed[index] or cell == player.last_seen[index]
        return track(
            belief, self.moves, player.sees[own], self.distances[own], player.own.detection
        )

    def _gather_knowledge(self, player: Player) -> None:
        view, target = player.now, 0
        if player.reads_lists:
            self._write_lists(player)
        if len(self._opponents(player)) > 1:
            pos, nearest = position(self.xy, player.cell), 1 << 62
            for index, other in enumerate(self._opponents(player)):
                unknown = self.optional and player.never_noticed[index]
                rank = remoteness(self._sighting(player, index), pos, unknown)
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
