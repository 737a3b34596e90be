"""The compiled loop for a game in turns. It keeps to the order of `TurnSchedule`."""

from ...agents import rules
from ...agents.position import NO_ACTION
from .loop import World
from .state import Player


class Turns(World):
    def resume(self) -> None:
        """An evader's next transition starts from what it knew when it last decided."""
        for player in self.players:
            is_behind = rules.has_decided(self.settings, player, self.shared.is_halfway)
            if is_behind:
                rules.swap_back(self.evaders)
            if not (self.shared.over or player.caught):
                self._gather_knowledge(player)
            if is_behind:
                rules.swap_back(self.evaders)

    def start_episode(self) -> None:
        for evader in self.evaders:
            evader.action = NO_ACTION  # as it may be caught before it acts
        super().start_episode()

    def half_step(self) -> None:
        shared = self.shared
        self._open_step()
        self._decide(self.pursuers)
        self._move(self.pursuers)
        self._capture()
        shared.is_halfway, shared.out_of_time = True, False
        rules.glance(self.settings, self.evaders, self.pursuers, shared.rng)
        for evader in self.evaders:
            if not evader.caught:
                self._observe(evader)
        for evader in self.evaders:
            if not evader.caught:
                self._close_transition(evader)

    def _stages(self) -> None:
        shared = self.shared
        if not shared.is_halfway:
            self.half_step()
        for evader in self.evaders:
            evader.was_caught = evader.caught
        self._decide(self.evaders)
        self._move(self.evaders)
        shared.is_halfway, shared.out_of_time = False, shared.steps >= self.settings.step_limit
        self._capture()
        self._settle()
        for evader in self.evaders:
            evader.owed += self.reward_for(evader) if rules.takes_part(evader) else 0.0
        rules.glance(self.settings, self.pursuers, self.evaders, shared.rng)
        is_last = shared.out_of_time or self._is_decided()
        if is_last:
            rules.glance(self.settings, self.evaders, self.pursuers, shared.rng)
        for player in self.players:
            if player.is_pursuer or player.caught or is_last:
                self._observe(player)
        self._end_for_all()
        for pursuer in self.pursuers:
            self._learn(pursuer, self.reward_for(pursuer))
        for evader in self.evaders:
            if evader.caught or is_last:
                self._close_transition(evader)

    def _close_transition(self, evader: Player) -> None:
        if evader.planned_action != NO_ACTION:
            self._learn(evader, evader.owed)
        elif evader.learns and evader.has_plans and not evader.terminal:
            evader.decide()
        evader.owed = 0.0
