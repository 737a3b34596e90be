"""Who plays: the part of the model that agents call as they are made, changed and removed."""

from typing import Any, cast

import numpy as np
from mesa import Agent, Model

from ..agents.errors import InputError
from ..agents.evader import EvaderAgent
from ..agents.learners.learner import Learner, Task
from ..agents.player import PlayerAgent
from ..agents.pursuer import PursuerAgent
from ..agents.states.encoding import StateEncoding
from ..agents.strategies.strategy import ExternalStrategy
from ..agents.support.cloning import clone
from ..agents.support.overrides import built_in, overridden
from ..agents.wall import FIXED_WALLS, WallAgent
from .assignments import BuiltFrom, EncodedState, refuse_settings_on
from .collector import EpisodeCollector, History
from .episode import Episode
from .grid import WalledGrid
from .mesa_compat import forget_id_counter
from .settings.declaration import Settings
from .settings.factory import build, describe, encoding_for
from .settings.kinds import as_kinds
from .settings.setup import Setup
from .settings.trained import trained_as

_RULES = {
    *("reward", "reward_for", "is_terminal", "pursuers_won", "is_decided"),
    *("move", "capture", "catches", "captors_of"),
}


@built_in
class TeamModel(Model):
    """A walled grid with two teams on it. `PursuitModel` adds the game."""

    episodes_done: int
    settings: Settings = cast(Settings, BuiltFrom())

    def __init__(self, setup: Setup) -> None:
        super().__init__(rng=setup.settings.seed)
        self._setup, self.settings, self.board = setup, setup.settings, setup.board
        self.start_cells = setup.starts
        self.history = History()
        self.spotted: dict[PlayerAgent, bool] = {}
        """Whether the pursuers together see each evader. It holds until anyone moves or glances."""
        self._agents_made = 0
        self._assembled = self._in_step = False
        self.datacollector = self._own_record = EpisodeCollector()
        self.episode = Episode(self.settings.gamma, [], [], over=True)
        self.grid = WalledGrid(self, self.board)
        self.pursuers: list[PursuerAgent] = []
        self.evaders: list[EvaderAgent] = []

    @property
    def players(self) -> list[PlayerAgent]:
        """The pursuers and then the evaders: the order in which they act and draw numbers."""
        return [*self.pursuers, *self.evaders]

    @property
    def episode_record(self) -> EpisodeCollector:
        """The rows of the episodes: `datacollector`, unless a user has put another kind there.

        Such a collector is the user's, and the model adds no rows to it.
        """
        collector = self.datacollector
        return collector if isinstance(collector, EpisodeCollector) else self._own_record

    def start_record(self, record: EpisodeCollector) -> None:
        """Collect the episodes in an empty record from now on."""
        if self.datacollector is self.episode_record:
            self.datacollector = record
        self._own_record = record
        self._track_captures()

    def _track_captures(self) -> None:
        if len(self.players) > 2:
            self.episode_record.track_captures(len(self.evaders))

    def register_agent(self, agent: Agent) -> None:
        if isinstance(agent, WallAgent) and hasattr(self, "pursuers"):
            raise InputError(FIXED_WALLS)
        super().register_agent(agent)
        agent.unique_id = self._agents_made = self._agents_made + 1
        forget_id_counter(self)

    def deregister_agent(self, agent: Agent) -> None:
        if isinstance(agent, WallAgent):
            raise InputError(FIXED_WALLS)
        if isinstance(agent, PlayerAgent) and agent in self._team(agent.role):
            self._dismiss(agent)
        super().deregister_agent(agent)

    def enrol(self, agent: Any, strategy: Any) -> None:
        team = self._team(agent.role)
        agent.number = len(team) + 1
        try:
            if not self.episode.over and self.episode.steps:
                raise InputError("Agents can join only between episodes. Call run_episode() first.")
            if strategy is None:
                kind = self.settings.team(agent.role)[-1]
                named = isinstance(kind, str | type)
                strategy = kind if named else clone(kind, [self])
            self.equip(agent, strategy)
        except InputError:
            self.deregister_agent(agent)
            raise
        team.append(agent)
        self.episode.over = True
        self._track_captures()

    def _dismiss(self, agent: PlayerAgent) -> None:
        """Take an agent out of the game. An episode in progress is dropped."""
        if self._in_step:
            raise InputError(
                "Agents can be removed only between steps. A caught evader leaves the grid by "
                "itself, and comes back for the next episode."
            )
        self._note_change(f"{agent.role} {agent.number} was removed")
        team = self._team(agent.role)
        team.remove(agent)
        if agent.pos is not None:
            self.grid.remove_agent(agent)
        for number, mate in enumerate(team, start=1):
            mate.number = number
        self.episode.over = True

    def equip(self, agent: Any, strategy: Any) -> None:
        """Give an agent a strategy and, if that is a learner that needs one, a new Q-table."""
        settings, role = self.settings, agent.role
        if isinstance(strategy, str | type) or self._assembled:
            strategy = build(settings, role, as_kinds(role, strategy), agent.number)
        if self._assembled:
            self.check_memory(newcomer=(agent, strategy))
        old, trained = agent._strategy, trained_as(strategy)
        if strategy is not old:
            how = "joined as" if old is None else f"changed from {_name_of(old)} to"
            self._note_change(f"{role} {agent.number} {how} {_name_of(strategy)}")
        if (
            trained
            or agent.frozen
            or isinstance(old, ExternalStrategy)
            or not isinstance(strategy, Learner)
        ):
            agent.encoding = agent.q_table = agent.visits = None
        agent._strategy, agent.plan, is_new = strategy, None, agent.encoding is None
        agent.frozen = trained is not None
        if isinstance(strategy, Learner):
            if trained:
                agent.encoding = encoding_for(trained.settings, role)
            self._prepare_learner(agent, strategy)
        elif isinstance(strategy, ExternalStrategy):
            own = strategy.state and build(Settings.create(), "state", strategy.state)
            agent.encoding = clone(own or self._setup.encodings[role], [self])
        if trained:
            trained.fill(agent)
        if agent.opponents and not self.episode.over:
            if is_new:
                agent.start_afresh()
            else:  # its state has seen this situation already
                strategy.reset()

    def _prepare_learner(self, agent: PlayerAgent, strategy: Learner) -> None:
        settings, role = self.settings, agent.role
        agent.encoding = agent.encoding or self._encoding_for(role)
        task = Task(
            role, self.board, agent.encoding, settings, self.rng, self.has_plain_rules(agent)
        )
        strategy.prepare(task)
        states, actions = agent.encoding.shape(self.board), len(self.board.actions)
        shape = tuple(strategy.table_shape(states, actions))
        if agent.q_table is not None and agent.q_table.shape == shape:
            return
        agent.q_table = None
        alike = (p for p in self.pursuers if p.q_table is not None and p.q_table.shape == shape)
        owner = next((mate for mate in alike if not mate.frozen), None)
        if owner and role == "pursuer" and settings.share_q and not agent.frozen:
            agent.q_table, agent.visits = owner.q_table, owner.visits
            return
        agent.q_table = table = np.zeros(shape)
        agent.visits = np.zeros(states, np.int64) if shape == (*states, actions) else None
        if not agent.frozen:
            strategy.initialise(table, task)

    def _note_change(self, what: str) -> None:
        """Once play has begun, the settings alone no longer tell the run's story."""
        if self.steps:
            sentence = f"After {self.episodes_done:,} episodes, {what}."
            self.history = self.history._replace(changes=(*self.history.changes, sentence))

    def has_plain_rules(self, *agents: PlayerAgent) -> bool:
        """Whether the settings alone say how agents move, catch and are paid."""
        parts = (self, *self.players, *agents)
        return not any(_RULES.intersection(overridden(part)) for part in parts)

    def _encoding_for(self, role: str) -> StateEncoding:
        """A state object of the agent's own, since it may remember things."""
        given = self._setup.encodings[role]
        taken = any(agent.encoding is given for agent in self.players)
        return clone(given, [self]) if taken else given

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

    def _team(self, role: str) -> list[Any]:
        return self.pursuers if role == "pursuer" else self.evaders


_NEW_STRATEGY = "Give an agent another strategy, as in model.{}s[0].strategy = 'random'."
refuse_settings_on(
    TeamModel,
    besides=("alpha", "epsilon", "learning"),
    pursuer=_NEW_STRATEGY.format("pursuer"),
    evader=_NEW_STRATEGY.format("evader"),
)
refuse_settings_on(
    PlayerAgent,
    besides=("state",),
    alpha="All learners share one rate, so assign model.alpha.",
    epsilon="All learners share one rate, so assign model.epsilon.",
)
PlayerAgent.state = cast(Any, EncodedState())


def _name_of(strategy: object) -> str:
    trained = trained_as(strategy)
    return trained.name.label if trained else type(strategy).__name__
