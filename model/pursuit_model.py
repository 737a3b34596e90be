"""The Mesa model of the game: the readable reference for its rules."""

import copy
import itertools
import secrets
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from mesa import Agent, Model
from mesa.space import MultiGrid

from ..agents.board import Position
from ..agents.built_in import built_in
from ..agents.errors import InputError, PursuitWarning
from ..agents.evader import EvaderAgent
from ..agents.learners.learner import Learner, Task
from ..agents.player import PlayerAgent
from ..agents.pursuer import PursuerAgent
from ..agents.rewards import STEP_REWARD
from ..agents.states.encoding import StateEncoding
from ..agents.wall import WallAgent
from .collector import EpisodeCollector
from .compiled.training import slow_note, train_in_batches
from .decay import decayed
from .episode import Episode
from .mesa_versions import forget_id_counter
from .schedule import StagedSchedule
from .settings.declaration import Settings, as_kinds
from .settings.kinds import build, describe
from .settings.setup import Setup, collect_old_models


@built_in
class PursuitModel(Model):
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

    def __init__(self, *, rng: Any = None, **kwargs: Any) -> None:
        # `seed` stays among the keywords: if it is named here, Mesa 3.5's batch_run overwrites it.
        self._setup = Setup(seeded_settings(rng, kwargs))
        self.settings = settings = self._setup.settings
        collect_old_models(self._setup.bytes)
        super().__init__(rng=settings.seed)
        self._agent_ids = itertools.count(1)
        self.board = self._setup.board
        self.alpha, self.epsilon = settings.alpha, settings.epsilon
        self.learning = True
        self.episodes_done = 0
        self.start_rng: np.random.Generator | None = None  # frozen play's stream of starting cells
        self.engine_used: str | None = None
        self.engine_reason: str | None = None
        self.datacollector = EpisodeCollector()
        self.schedule = StagedSchedule(self.random)
        self.episode = Episode(settings.gamma, [], [], over=True)

        self.grid = MultiGrid(self.board.width, self.board.height, torus=False)
        for x, y in np.argwhere(self.board.walls).tolist():
            self.grid.place_agent(WallAgent(self), (x, y))
        for note in self.notes():
            warnings.warn(note, PursuitWarning, stacklevel=2)

        self.pursuers: list[PursuerAgent] = []
        self.evaders: list[EvaderAgent] = []
        self._assembled = False
        for strategy in self._setup.teams.pop("pursuer"):
            self.pursuer_class(self, strategy)
        for strategy in self._setup.teams.pop("evader"):
            self.evader_class(self, strategy)
        self._assembled = True
        self.start_episode()

    @property
    def players(self) -> list[PlayerAgent]:
        """The pursuers and then the evaders: the order in which they act and draw chance."""
        return [*self.pursuers, *self.evaders]

    # Playing

    def step(self) -> None:
        """Make one simultaneous move. If the episode on the grid is over, start the next first."""
        if self.episode.over:
            self.start_episode()
        episode, settings = self.episode, self.settings
        episode.steps += 1
        episode.last_reward = STEP_REWARD
        self.schedule.step()
        episode.reward += episode.last_reward
        if episode.steps > settings.gamma_decay_after:
            episode.gamma = decayed(episode.gamma, settings.gamma_decay, 0.0)
        if episode.last_reward > 0:
            self.line_up()
        if episode.steps >= settings.step_limit or (episode.last_reward > 0 and episode.caught):
            self.end_episode()

    def reward_for(self, agent: PlayerAgent) -> float:
        """What the last step paid an agent."""
        return self.episode.last_reward if agent.role == "pursuer" else -self.episode.last_reward

    def start_episode(self, positions: Sequence[Position] | None = None) -> None:
        """Set up an episode, dropping any in progress. `positions` follows `players`."""
        if not (self.pursuers and self.evaders):
            raise InputError("An episode needs at least one pursuer and one evader.")
        players = self.players
        if positions is None:
            positions = self._draw_positions(len(players))
        elif len({*positions} & self.board.cell_at.keys()) != len(players) or (
            len(positions) != len(players)
        ):
            raise InputError(f"The {len(players)} agents need a floor cell each, not {positions}.")
        self.episode = Episode(
            self.settings.gamma, [0] * len(self.evaders), [0] * len(self.evaders)
        )
        for agent, position in zip(players, positions, strict=True):
            self.put(agent, position)
        self.line_up()
        for agent in players:
            agent.begin()

    def end_episode(self) -> None:
        """Record the episode, and decay α and ε."""
        self.episode.over = True
        self.episodes_done += 1
        self.running = self.episodes_done < self.settings.episodes
        self.datacollector.collect(self)
        if self.learning:
            settings = self.settings
            self.alpha = decayed(self.alpha, settings.alpha_decay, settings.alpha_min)
            self.epsilon = decayed(self.epsilon, settings.epsilon_decay, settings.epsilon_min)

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
        return train_in_batches(self, episodes, batch)

    def put(self, agent: PlayerAgent, position: Position, caught: bool = False) -> None:
        """Put an agent on the grid or, if it was caught there, take it off."""
        if agent.pos is not None:
            self.grid.remove_agent(agent)
        self.grid.place_agent(agent, position)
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

    def _draw_positions(self, count: int) -> list[Position]:
        rng, drawn = self.start_rng or self.rng, {}
        while len(drawn) < count:
            drawn[self.board.positions[int(rng.random() * self.board.cells)]] = None
        return list(drawn)

    # Who plays. Agents call these as they are made, changed and removed.

    def register_agent(self, agent: Agent) -> None:
        if isinstance(agent, WallAgent) and hasattr(self, "pursuers"):
            raise InputError("Walls come from the map. Make a new model with another map.")
        super().register_agent(agent)
        agent.unique_id = next(self._agent_ids)
        forget_id_counter(self)

    def enrol(self, agent: Any, strategy: Any) -> None:
        team = self._team(agent.role)
        agent.number = len(team) + 1
        try:
            if not self.episode.over and self.episode.steps:
                raise InputError("Agents can join only between episodes. Call run_episode() first.")
            if strategy is None:
                kind = self.settings.team(agent.role)[-1]
                named = isinstance(kind, str | type)
                strategy = kind if named else copy.deepcopy(kind)
            self.equip(agent, strategy)
        except InputError:
            self.deregister_agent(agent)
            raise
        team.append(agent)
        self.episode.over = True
        if len(self.players) > 2 and isinstance(self.datacollector, EpisodeCollector):
            self.datacollector.track_captures(len(self.evaders))

    def dismiss(self, agent: Any) -> None:
        """Take an agent out of the game. An episode in progress is dropped."""
        team = self._team(agent.role)
        if agent in team:
            team.remove(agent)
        if agent.pos is not None:
            self.grid.remove_agent(agent)
        for number, mate in enumerate(team, start=1):
            mate.number = number
        self.episode.over = True

    def equip(self, agent: Any, strategy: Any) -> None:
        """Give an agent a strategy and, if that is its first learner, a Q-table."""
        settings, role = self.settings, agent.role
        if isinstance(strategy, str | type) or self._assembled:
            strategy = build(settings, role, as_kinds(role, strategy), agent.number)
        if self._assembled:
            self.check_memory(newcomer=(agent, strategy))
        agent._strategy, agent.plan, is_new = strategy, None, agent.encoding is None
        if not isinstance(strategy, Learner):
            agent.encoding = agent.q_table = agent.visits = None
        else:
            self._prepare_learner(agent, strategy)
        if agent.opponents and not self.episode.over:
            if is_new:
                agent.start_afresh()
            else:  # its state has seen this situation already
                strategy.reset()

    def _prepare_learner(self, agent: PlayerAgent, strategy: Learner) -> None:
        settings, role = self.settings, agent.role
        agent.encoding = agent.encoding or self._encoding_for(role)
        task = Task(role, self.board, agent.encoding, settings, self.rng)
        strategy.prepare(task)
        if agent.q_table is None:
            owner = next((mate for mate in self.pursuers if mate.q_table is not None), None)
            if owner and role == "pursuer" and settings.share_q:
                agent.q_table, agent.visits = owner.q_table, owner.visits
            else:
                agent.visits = np.zeros(agent.encoding.shape(self.board), dtype=np.int64)
                agent.q_table = np.zeros((*agent.visits.shape, len(self.board.actions)))
                strategy.initialise(agent.q_table, task)

    def _encoding_for(self, role: str) -> StateEncoding:
        """A state object of the agent's own, since it may remember things."""
        given = self._setup.encodings[role]
        taken = any(agent.encoding is given for agent in self.players)
        return copy.deepcopy(given, {id(self): self}) if taken else given

    def check_memory(self, episodes: int = 0, newcomer: tuple[Any, Any] | None = None) -> int:
        """The bytes needed for `episodes` in all, or with an agent's new strategy, if they fit."""
        strategies = {agent: agent.strategy for agent in self.players}
        strategies |= dict([newcomer] if newcomer else [])
        teams: dict[str, list[Any]] = {"pursuer": [], "evader": []}
        for agent, strategy in strategies.items():
            teams[agent.role].append(strategy)
        return self._setup.check(teams, episodes)

    def current_settings(self) -> Settings:
        """The settings, with the agents as they are now, each kind named in text."""
        objects = {
            "pursuer": [agent.strategy for agent in self.pursuers],
            "evader": [agent.strategy for agent in self.evaders],
            "state": [self._setup.encodings["pursuer"]],
        }
        return describe(self.settings, objects)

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

    def _team(self, role: str) -> list[Any]:
        return self.pursuers if role == "pursuer" else self.evaders


def seeded_settings(rng: Any, keywords: dict[str, Any]) -> Settings:
    """Settings whose `seed` repeats the run, be it given, drawn, or taken from Mesa's `rng`."""
    seed = keywords.get("seed")
    if rng is not None:
        if seed is not None:
            raise InputError("seed: give either seed or Mesa's rng, not both.")
        whole = isinstance(rng, int | np.integer)
        seed = rng if whole else np.random.default_rng(rng).integers(2**53)
    return Settings.create(**keywords | {"seed": secrets.randbits(32) if seed is None else seed})
