"""The Mesa model of the game. Start at `step`."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ..agents import rules
from ..agents.evader import EvaderAgent
from ..agents.geometry import Position
from ..agents.player import PlayerAgent
from ..agents.pursuer import PursuerAgent
from ..agents.support.overrides import built_in
from .game.base import GridModel
from .game.episode import Episode, checked_reward, plain_number
from .game.schedule import StagedSchedule
from .game.turns import TurnSchedule


@built_in
class PursuitModel(GridModel):
    """Pursuers chase evaders on a walled grid. The keywords are the settings; `rng` is Mesa's.

    Attributes:
        pursuers, evaders: the agents, in the order in which they were made.
        episode: the episode on the grid.
        alpha, epsilon: the learning rate and the chance of exploring, as they have decayed.
        learning: turn it off to play frozen, with no updates and ε = 0.
    """

    pursuer_class: ClassVar[type[PursuerAgent]] = PursuerAgent
    evader_class: ClassVar[type[EvaderAgent]] = EvaderAgent
    compiled: ClassVar[bool] = False
    """Set this to have a subclass's `reward`, `pursuers_won` and `is_terminal` compiled."""

    def __init__(self, *, rng: Any = None, **kwargs: Any) -> None:
        # `seed` stays among the keywords: if it is named here, Mesa 3.5's batch_run overwrites it.
        super().__init__(rng, kwargs)
        after = {"move": self.block, "capture": self.settle}
        in_turns = self.settings.turns
        self.schedule = (
            TurnSchedule(self, after) if in_turns else StagedSchedule(self.random, after)
        )
        self.roster.make_agents(self.pursuer_class, self.evader_class)
        self.start_episode()

    def step(self) -> None:
        """Make one step. If the episode on the grid is over, start the next first."""
        self.open_step()
        self.play_stages(self.schedule.step)  # all decide, move, capture, observe and learn

        episode = self.episode
        episode.reward = plain_number(episode.reward + episode.last_reward)
        self.decay_gamma()
        if episode.captures:
            self.line_up()
        if self.is_out_of_time() or self.is_decided():
            self.end_episode()

    def open_step(self) -> None:
        """Count the step that is about to be made, unless its first half has been."""
        if self.episode.awaits_evaders:
            return
        self.notice_changes()
        if self.episode.over:
            self.start_episode()
        self.episode.steps += 1
        for agent in self.players:
            agent.captures = 0

    def block(self) -> None:
        """Once all have moved: under the rule `blocking`, put back any that have collided."""
        if self.settings.blocking:
            rules.block(self.settings, self.players, self.episode.is_halfway)
            for agent in self.players:
                if agent.pos not in (None, position := self.board.positions[agent.cell]):
                    self.grid.move_agent(agent, position)

    def settle(self) -> None:
        """Once the captures are made: the step's reward, who has won, and who sees whom."""
        episode = self.episode
        episode.last_reward = checked_reward(self.reward(), self)
        if (won := bool(self.pursuers_won())) != episode.all_caught:
            episode.verdict = won
        for agent in filter(rules.takes_part, self.players):
            agent.trail.append(agent.cell)
        if not self.settings.turns:  # in which each side looks at its own time
            self.glance()

    def glance(self) -> None:
        """Work out which opponents each agent has in sight."""
        rules.glance(self.settings, self.pursuers, self.evaders, self.rng)
        rules.glance(self.settings, self.evaders, self.pursuers, self.rng)

    def reward(self) -> float:
        """What the step pays the pursuers as a team. Override this for a reward of your own."""
        return rules.pay(self.settings, self.episode.captures)

    def reward_for(self, agent: PlayerAgent) -> float:
        """What the last step paid one agent. The evaders get the negative of the pursuers' pay."""
        return rules.share_of(self.settings, agent, self.episode.last_reward, self.episode.captures)

    def pursuers_won(self) -> bool:
        """Whether the step has won the pursuers the game. Override this for another way to win."""
        return self.episode.all_caught

    def is_terminal(self) -> bool:
        """Whether the step has decided the game. Override this to add another way for it to end."""
        return bool(self.episode.caught)

    def is_decided(self) -> bool:
        """Whether the pursuers have won, no evader is left, or `is_terminal` says so."""
        if self.episode.is_halfway:  # a step is judged once it is whole
            return False
        return bool(self.episode.verdict or self.episode.all_caught or self.is_terminal())

    def is_out_of_time(self) -> bool:
        return self.episode.steps >= self.settings.step_limit and not self.episode.is_halfway

    def start_episode(self, positions: Sequence[Position] | None = None) -> None:
        """Set up an episode, dropping any in progress. `positions` follows `players`."""
        self.place_players(positions)
        evaders = len(self.evaders)
        self.episode = Episode(self.settings.gamma, [0] * evaders, [0] * evaders)
        self.rates.gamma = self.settings.gamma
        self.glance()
        for agent in self.players:
            agent.begin()

    def end_episode(self) -> None:
        """Say how the episode has ended, and record it."""
        episode = self.episode
        episode.over = True
        if not episode.caught:
            episode.escaped = episode.steps < self.settings.step_limit or self.is_decided()
        self.record_episode()

    def record_episode(self) -> None:
        """Add the row of the episode that has ended, and decay α and ε."""
        self.episodes_done += 1
        self.running = self.episodes_done < self.settings.episodes
        try:
            self.episode_record.collect(self)
        finally:  # the episode has been played, even if a user's reporter fails
            if self.learning:
                self.rates.after_episode(self.settings)
                for agent in self.players:
                    agent.rates.after_episode(agent.own)

    def decay_gamma(self) -> None:
        """The thesis lets γ fall in the late steps of an episode."""
        self.rates.after_step(self.settings, self.episode.steps)
        self.episode.gamma = self.rates.gamma
        for agent in self.players:
            agent.rates.after_step(agent.own, self.episode.steps)

    def run_episode(self) -> Episode:
        """Step to the end of the episode in progress, or through a new one."""
        self.step()
        while not self.episode.over:
            self.step()
        return self.episode
