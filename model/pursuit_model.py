"""The Mesa model of the game: the readable reference for its rules."""

import io
import secrets
import warnings
from collections.abc import Iterator, Sequence
from math import isfinite
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from ..agents.board import Position
from ..agents.errors import InputError, PursuitWarning
from ..agents.evader import EvaderAgent
from ..agents.own_settings import OwnSettings
from ..agents.player import PlayerAgent, swapped
from ..agents.pursuer import PursuerAgent
from ..agents.support.overrides import built_in
from .drawing.images import draw_board
from .episode import Episode, decayed, plain_number
from .schedule import StagedSchedule
from .settings.declaration import Settings
from .settings.kinds import ROLES
from .settings.setup import Setup, collect_old_models
from .teams import TeamModel
from .tracking import track
from .training import Engines, slow_note


@built_in
class PursuitModel(TeamModel):
    """Pursuers chase evaders on a walled grid. The keywords are the settings; `rng` is Mesa's.

    Attributes:
        pursuers, evaders: the agents, in the order in which they were made.
        episode: the episode on the grid.
        alpha, epsilon: the learning rate and the chance of exploring, as they have decayed.
        learning: turn it off to play frozen, with no updates and ε = 0.
        engine_used, engine_reason: what last trained, and why it was not the compiled engine.
    """

    pursuer_class: ClassVar[type[PursuerAgent]] = PursuerAgent
    evader_class: ClassVar[type[EvaderAgent]] = EvaderAgent
    compiled: ClassVar[bool] = False
    """Set this to have a subclass's `reward`, `pursuers_won` and `is_terminal` compiled."""
    track = staticmethod(track)

    def __init__(self, *, rng: Any = None, **kwargs: Any) -> None:
        # `seed` stays among the keywords: if it is named here, Mesa 3.5's batch_run overwrites it.
        setup = Setup(seeded_settings(rng, kwargs))
        collect_old_models(setup.bytes)
        super().__init__(setup)
        self.alpha, self.epsilon = self.settings.alpha, self.settings.epsilon
        self.learning = True
        self.episodes_done = 0
        self.start_rng: np.random.Generator | None = None  # frozen play's stream of starting cells
        self.engine_used: str | None = None
        self.engine_reason: str | None = None
        self.engines = Engines()
        self.schedule = StagedSchedule(self.random, {"move": self.block, "capture": self.settle})
        for note in self.notes():
            warnings.warn(note, PursuitWarning, stacklevel=2)

        classes = {"pursuer": self.pursuer_class, "evader": self.evader_class}
        self.assemble_teams(
            [(classes[role], s) for role in ROLES for s, _ in setup.teams.pop(role)]
        )
        self.start_episode()

    def step(self) -> None:
        """Make one simultaneous move. If the episode on the grid is over, start the next first."""
        self.notice_changes()
        if self.episode.over:
            self.start_episode()
        episode, settings = self.episode, self.settings
        episode.steps += 1
        for agent in (players := self.players):
            agent.captures = 0
        self._play_stages()
        episode.reward = plain_number(episode.reward + episode.last_reward)
        if episode.steps > settings.gamma_decay_after:
            episode.gamma = decayed(episode.gamma, settings.gamma_decay, 0.0)
        for agent in players:
            if "gamma" in agent._rates and episode.steps > agent._own.gamma_decay_after:
                agent._rates["gamma"] = decayed(agent._rates["gamma"], agent._own.gamma_decay, 0.0)
        if episode.steps in episode.caught_step:
            self.line_up()
        if episode.steps >= settings.step_limit or self.is_decided():
            self.end_episode()

    def block(self) -> None:
        """Once all have moved: put back any two that may not share or swap cells, until none do."""
        settings = self.settings
        while settings.blocking:
            clashing = [
                agent
                for agent in self.schedule.active
                for other in agent.teammates + (agent.opponents if settings.surround else [])
                if agent.cell != agent.previous_cell
                and (agent.cell == other.cell or swapped(agent, other))
            ]
            if not clashing:
                return
            for agent in clashing:
                self.grid.move_agent(agent, self.board.positions[agent.previous_cell])

    def settle(self) -> None:
        """Once the captures are made: the step's reward, who has won, and who will notice whom."""
        episode, reward = self.episode, self.reward()
        if not ((type(reward) in (int, float) or isinstance(reward, Real)) and isfinite(reward)):
            raise InputError(f"{type(self).__name__}.reward returned {reward!r}, not a number.")
        episode.last_reward = plain_number(float(reward))
        if (won := bool(self.pursuers_won())) != episode.all_caught:
            episode.verdict = won
        for agent in self.schedule.active:
            if not agent.caught:
                agent.glance()

    def reward(self) -> float:
        """What the step pays the pursuers as a team. Override this for a reward of your own."""
        return self._pay(self.episode.captures)

    def reward_for(self, agent: PlayerAgent) -> float:
        """What the last step paid one agent. The evaders get the negative of the pursuers' pay."""
        reward = self.episode.last_reward
        if not self.settings.shared_reward:  # whatever a subclass has added is still shared
            reward = self._pay(agent.captures) + (reward - self._pay(self.episode.captures))
        return reward if agent.role == "pursuer" else -reward

    def is_terminal(self) -> bool:
        """Whether the step has decided the game. Override this to add another way for it to end."""
        return bool(self.episode.caught)

    def pursuers_won(self) -> bool:
        """Whether the step has won the pursuers the game. Override this for another way to win."""
        return self.episode.all_caught

    def is_decided(self) -> bool:
        """Whether the pursuers have won, no evader is left, or `is_terminal` says so."""
        episode = self.episode
        return bool(episode.verdict or all(episode.caught_by) or self.is_terminal())

    def _pay(self, captures: int) -> float:
        return self.settings.capture_reward * captures if captures else self.settings.step_reward

    def _play_stages(self) -> None:
        self._in_step = True
        try:
            self.schedule.step()
        except BaseException:
            self.episode.over = True  # it cannot go on from half a step
            raise
        finally:
            self._in_step = self.grid.disturbed = False

    def notice_changes(self) -> None:
        """Between steps, let everyone look again if an agent has been moved on the grid."""
        if self.episode.over:
            return
        positions, is_caught_by_hand = self.board.positions, False
        for agent in self.players:
            is_caught_by_hand |= agent.caught and agent in self.schedule.active
            if agent._pos != (None if agent.caught else positions[agent.cell]):
                raise InputError(
                    f"The grid and the game disagree about {agent.role} {agent.number}. Move an "
                    "agent with grid.move_agent, and take one out of the game with agent.remove()."
                )
        if is_caught_by_hand:
            raise InputError("An evader can be caught only in a step, by a pursuer's `capture`.")
        if self.grid.disturbed:
            self.line_up()
            for agent in self.schedule.active:
                agent.glance()
            for agent in self.schedule.active:
                agent.plan = None
                agent.look()

    def start_episode(self, positions: Sequence[Position] | None = None) -> None:
        """Set up an episode, dropping any in progress. `positions` follows `players`."""
        if not (self.pursuers and self.evaders):
            raise InputError("An episode needs at least one pursuer and one evader.")
        players = self.players
        if positions is None:
            positions = self._draw_positions()
        elif len({*positions} & self.board.cell_at.keys()) != len(players) or (
            len(positions) != len(players)
        ):
            raise InputError(f"The {len(players)} agents need a floor cell each, not {positions}.")
        else:
            for team in self.pursuers, self.evaders:
                if any(agent._members for agent in team):
                    team[0]._lot = (self.start_rng or self.rng).random()
        self.take_members()
        self.episode = Episode(
            self.settings.gamma, [0] * len(self.evaders), [0] * len(self.evaders)
        )
        for agent, position in zip(players, positions, strict=True):
            self.put(agent, position)
            if "gamma" in agent._rates:
                agent._rates["gamma"] = agent._own.gamma
        self.line_up()
        for agent in players:
            agent.glance()
        for agent in players:
            agent.begin()

    def end_episode(self) -> None:
        """Say how the episode has ended, and record it."""
        episode, settings = self.episode, self.settings
        episode.over = True
        if not episode.caught:
            episode.escaped = episode.steps < settings.step_limit or self.is_decided()
        self.record_episode()

    def record_episode(self) -> None:
        """Add the row of the episode that has ended, and decay α and ε."""
        settings = self.settings
        self.episodes_done += 1
        self.running = self.episodes_done < settings.episodes
        try:
            self.episode_record.collect(self)
        finally:  # the episode has been played, even if a user's reporter fails
            if self.learning:
                self.alpha = decayed(self.alpha, settings.alpha_decay, settings.alpha_min)
                self.epsilon = decayed(self.epsilon, settings.epsilon_decay, settings.epsilon_min)
                for agent in self.players:
                    _decay_own_rates(agent._rates, agent._own)

    def run_episode(self) -> Episode:
        """Step to the end of the episode in progress, or through a new one."""
        self.step()
        while not self.episode.over:
            self.step()
        return self.episode

    def train(self, episodes: int) -> None:
        """Finish this many more episodes, counting one in progress, on the chosen engine."""
        for _ in self.training(episodes):
            pass

    def training(self, episodes: int, batch: int | None = None) -> Iterator[int]:
        """`train`, yielding `episodes_done` several times a second, and every `batch` episodes."""
        return self.engines.train(self, episodes, batch)

    def put(self, agent: PlayerAgent, position: Position, caught: bool = False) -> None:
        """Put an agent on the grid or, if it was caught there, take it off."""
        self.grid.put(agent, position)
        agent.caught = caught
        if caught:
            self.grid.remove_agent(agent)

    def line_up(self) -> None:
        """Tell the schedule, and each agent, who is in play."""
        free = [evader for evader in self.evaders if not evader.caught]
        for team, others in (self.pursuers, free), (free, self.pursuers):
            for agent in team:
                agent.teammates = [mate for mate in team if mate is not agent]
                agent.opponents = [*others]
        self.schedule.activate([*self.pursuers, *free])
        self.grid.disturbed = False

    def _draw_positions(self) -> list[Position]:
        rng, drawn = self.start_rng or self.rng, {}
        for place, agent in enumerate(self.players):
            cells = self.start_cells[agent.role]
            while len(drawn) == place:
                # What the cell leaves of the number is uniform again, so a pool needs no draw.
                index, agent._lot = divmod(rng.random() * len(cells), 1)
                drawn[self.board.positions[cells[int(index)]]] = None
        return list(drawn)

    def notes(self) -> list[str]:
        """What the user should be told: floor that is not played, and why training is slow."""
        notes = [
            self.settings.map.cut_off_note,
            self.engine_reason and slow_note(self.engine_reason),
        ]
        return [note for note in notes if note]

    def release(self) -> None:
        """Free the tables now, without waiting for the garbage collector. The model is spent."""
        for part in (*self.players, self):
            vars(part).clear()

    def _repr_png_(self) -> bytes:
        """A notebook shows a model as its board."""
        draw_board(self).save(file := io.BytesIO(), "png")
        return file.getvalue()


def _decay_own_rates(rates: dict[str, float], own: OwnSettings) -> None:
    if "alpha" in rates:
        rates["alpha"] = decayed(rates["alpha"], own.alpha_decay, own.alpha_min)
    if "epsilon" in rates:
        rates["epsilon"] = decayed(rates["epsilon"], own.epsilon_decay, own.epsilon_min)


def seeded_settings(rng: Any, keywords: dict[str, Any]) -> Settings:
    """Settings whose `seed` repeats the run, be it given, drawn, or taken from Mesa's `rng`."""
    seed = keywords.get("seed")
    if rng is not None:
        if seed is not None:
            raise InputError("give either seed or Mesa's rng, not both.", about="seed")
        whole = isinstance(rng, int | np.integer)
        seed = rng if whole else np.random.default_rng(rng).integers(2**53)
    return Settings.create(**keywords | {"seed": secrets.randbits(32) if seed is None else seed})
