"""Who plays: the part of the model that agents call as they are made, changed and removed."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
from mesa import Agent, Model

from ..agents.errors import InputError
from ..agents.evader import EvaderAgent
from ..agents.learners.learner import Learner, Task
from ..agents.own_settings import RATES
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
from .settings.declaration import OF_LEARNING, OWN, ROLES, Settings, checked_own
from .settings.describing import describe
from .settings.factory import build, build_given, build_own_state
from .settings.kinds import as_kinds
from .settings.own import as_text, boards_of, resolved, why_unused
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
    alpha: float
    epsilon: float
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

    def assemble(self, players: Iterable[tuple[type[PlayerAgent], Any]]) -> None:
        """Make the agents that the settings count, from a class and a strategy for each."""
        self._assembled = False
        for agent in self.players:
            agent.remove()
        for cls, strategy in players:
            cls(self, strategy)
        self._assembled = True
        self._follow_settings()

    def enrol(self, agent: Any, strategy: Any) -> None:
        team, role = self._team(agent.role), agent.role
        agent.number = len(team) + 1
        try:
            if not self.episode.over and self.episode.steps:
                raise InputError("Agents can join only between episodes. Call run_episode() first.")
            self._require_states_fit(self.players, "join")
            if strategy is None:
                kind = self.settings.team(role)[-1]
                named = isinstance(kind, str | type)
                strategy = kind if named else clone(kind, [self])
            early = vars(agent).get("_given", {})
            agent._given = build_given(self.settings, role, agent.number)
            agent._given |= {name: self._checked(agent, name, early[name]) for name in early}
            self._tailor(agent)
            self.equip(agent, strategy)
        except InputError:
            self.deregister_agent(agent)
            raise
        team.append(agent)
        self.episode.over = True
        self._track_captures()
        self._follow_settings()

    def _require_states_fit(self, others: list[PlayerAgent], verb: str) -> None:
        """Refuse to have one agent join or leave these, if a table would no longer fit."""
        count, board = len(others) + (verb == "join"), self.board
        for agent in others if self._assembled else ():
            if (state := agent.encoding) and state.for_players(count).shape(board) != state.shape(
                board
            ):
                raise InputError(
                    f"No agent can {verb}, since the state of {agent.role} {agent.number} has a "
                    "place for each player. Give it another state first."
                )

    def _dismiss(self, agent: PlayerAgent) -> None:
        """Take an agent out of the game. An episode in progress is dropped."""
        if self._in_step:
            raise InputError(
                "Agents can be removed only between steps. A caught evader leaves the grid by "
                "itself, and comes back for the next episode."
            )
        self._require_states_fit([other for other in self.players if other is not agent], "leave")
        self._note_change(agent, "was removed", "changed")
        team = self._team(agent.role)
        team.remove(agent)
        if agent.pos is not None:
            self.grid.remove_agent(agent)
        for number, mate in enumerate(team, start=1):
            mate.number = number
        self.episode.over = True
        self._follow_settings()

    def equip(self, agent: Any, strategy: Any) -> None:
        """Give an agent a strategy and, if that is a learner that needs one, a new Q-table."""
        settings, role = self.settings, agent.role
        if isinstance(strategy, str | type) or self._assembled:
            strategy = build(settings, role, as_kinds(role, strategy), agent.number)
        if self._assembled:
            self.check_memory(newcomer=(agent, strategy, agent._given))
        old, trained = agent._strategy, trained_as(strategy)
        if strategy is not old:
            how = "joined as" if old is None else f"changed from {_name_of(old)} to"
            self._note_change(agent, f"{how} {_name_of(strategy)}", "changed")
        if (
            trained
            or agent.frozen
            or isinstance(old, ExternalStrategy)
            or not isinstance(strategy, Learner)
        ):
            agent.encoding = agent.q_table = agent.visits = None
        agent._strategy, agent.plan, is_new = strategy, None, agent.encoding is None
        agent.frozen = trained is not None
        if isinstance(strategy, Learner | ExternalStrategy):
            agent.encoding = agent.encoding or self._encoding_for(agent, strategy)
        if isinstance(strategy, Learner):
            self._prepare_learner(agent, strategy)
        if trained:
            trained.fill(agent)
        if agent.opponents and not self.episode.over:
            if is_new:
                agent.start_afresh()
            else:  # its state has seen this situation already
                strategy.reset()

    def _prepare_learner(self, agent: Any, strategy: Learner) -> None:
        task, encoding = self._task_for(agent), agent.encoding
        strategy.prepare(task)
        states, actions = encoding.shape(self.board), len(self.board.actions)
        shape = tuple(strategy.table_shape(states, actions))
        if agent.q_table is not None and agent.q_table.shape == shape:
            return
        agent.q_table = None
        if agent.role == "pursuer" and self.settings.share_q and not agent.frozen:
            for mate in self.pursuers:
                is_alike = type(mate.encoding) is type(encoding) and not mate.frozen
                if is_alike and mate.q_table is not None and mate.q_table.shape == shape:
                    agent.q_table, agent.visits = mate.q_table, mate.visits
                    return
        agent.q_table = table = np.zeros(shape)
        agent.visits = np.zeros(states, np.int64) if shape == (*states, actions) else None
        if not agent.frozen:
            strategy.initialise(table, task)

    def _task_for(self, agent: Any) -> Task:
        is_plain = self.has_plain_rules(agent)
        around = self.settings, self.rng, is_plain, agent._own
        return Task(agent.role, agent._board, agent.encoding, *around)

    def assign(self, agent: Any, name: str, value: Any) -> None:
        """Change one of an agent's own settings."""
        value, strategy = self._checked(agent, name, value), agent.strategy
        if why := why_unused(name, agent.role, type(strategy), agent.frozen):
            raise InputError(why, about=f"{agent.role}.{agent.number}.{name}")
        if name not in ("speed", "detection", "omniscient", *OF_LEARNING):
            self.check_memory(newcomer=(agent, strategy, agent._given | {name: value}))
        if name == "state" or name in RATES or value != getattr(agent._own, name):
            shown = type(value).__name__ if name == "state" else as_text(name, value)
            self._note_change(agent, f"was given the {name} {shown}", f"changed its {name}")
        agent._given = agent._given | {name: value}
        if name in RATES:
            agent._rates[name] = value
        self._follow_settings()
        self.grid.disturbed |= name == "detection" and not self.episode.over
        if name == "state":
            agent.encoding = agent.q_table = agent.visits = None
            self.equip(agent, strategy)

    def _checked(self, agent: PlayerAgent, name: str, value: Any) -> Any:
        value = checked_own(f"{agent.role}.{agent.number}.{name}", value)
        if name == "state":
            return build_own_state(self.settings, agent.role, agent.number, value)
        return value

    def _tailor(self, agent: PlayerAgent) -> None:
        """Work out what holds for an agent. A rate that becomes its own starts from the model's."""
        agent._own = own = resolved(self.settings, agent.role, agent._given)
        if "_board" not in vars(agent):  # an evader's is put right once the pursuers are known
            agent._board = self.board.with_ranges(own.sight_range, own.capture_range)
        for rate in RATES:
            if rate not in agent._rates and any(name.startswith(rate) for name in agent._given):
                now = getattr(self.episode if rate == "gamma" else self, rate)
                agent._rates[rate] = agent._given.get(rate, now)

    def _follow_settings(self) -> None:
        """Bring everyone up to date with the plain settings, and with each other's own."""
        if not vars(self).get("_assembled"):
            return
        senses = [*map(_senses_of, self.players)]
        for agent in self.players:
            self._tailor(agent)
        sides = {role: [agent._own for agent in self._team(role)] for role in ROLES}
        for role, boards in boards_of(self.board, sides).items():
            for agent, board in zip(self._team(role), boards, strict=True):
                agent._board = board
        if senses != [*map(_senses_of, self.players)] and not self.episode.over:
            self.grid.disturbed = True  # so that everyone looks again
        for agent in self.players:
            if (
                isinstance(agent.strategy, Learner)
                and type(agent.strategy).adapt is not Learner.adapt
            ):
                agent.strategy.adapt(self._task_for(agent))

    def _note_change(self, agent: PlayerAgent, what: str, in_general: str) -> None:
        """Once play has begun, the settings alone no longer tell the run's story."""
        if self.steps:
            who = f"{agent.role} {agent.number}"
            self.history = self.history.with_change(self.episodes_done, who, what, in_general)

    def has_plain_rules(self, *agents: PlayerAgent) -> bool:
        """Whether the settings alone say how agents move, catch and are paid."""
        parts = (self, *self.players, *agents)
        return not any(_RULES.intersection(overridden(part)) for part in parts)

    def _encoding_for(self, agent: PlayerAgent, strategy: Any) -> StateEncoding:
        """A state object of the agent's own, since it may remember things."""
        players = len({*self.players, agent})
        if not self._assembled:
            players = self.settings.n_pursuers + self.settings.n_evaders
        given = self._setup.encoding_for(agent.role, strategy, agent._given, players)
        taken = any(other.encoding is given for other in self.players)
        return clone(given, [self]) if taken or isinstance(strategy, ExternalStrategy) else given

    def check_memory(self, episodes: int = 0, newcomer: tuple[Any, Any, Any] | None = None) -> int:
        """The bytes needed for `episodes` in all, if they fit.

        `newcomer` is an agent, with the strategy and the own settings that it is to have.
        """
        players = {agent: (agent.strategy, agent._given) for agent in self.players}
        players |= {newcomer[0]: newcomer[1:]} if newcomer else {}
        teams = {role: [players[a] for a in players if a.role == role] for role in ROLES}
        return self._setup.check(teams, episodes)

    def current_settings(self) -> Settings:
        """The settings, with the agents as they are now, each kind named in text."""
        teams = {role: [(a.strategy, a._given) for a in self._team(role)] for role in ROLES}
        return describe(self.settings, teams, self._setup.encodings["pursuer"])

    def _team(self, role: str) -> list[Any]:
        return self.pursuers if role == "pursuer" else self.evaders


_NEW_STRATEGY = "Give an agent another strategy, as in model.{}s[0].strategy = 'random'."
refuse_settings_on(
    TeamModel,
    besides=("alpha", "epsilon", "learning"),
    pursuer=_NEW_STRATEGY.format("pursuer"),
    evader=_NEW_STRATEGY.format("evader"),
)
refuse_settings_on(PlayerAgent, besides=OWN)
PlayerAgent.state = cast(Any, EncodedState())


def _senses_of(agent: PlayerAgent) -> tuple[Any, ...]:
    return agent._board, agent._own.omniscient


def _name_of(strategy: object) -> str:
    trained = trained_as(strategy)
    return trained.name.label if trained else type(strategy).__name__
