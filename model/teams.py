"""Who plays: the part of the model that agents call as they are made, changed and removed."""

from collections.abc import Iterable
from typing import Any, cast

from mesa import Agent, Model

from ..agents.errors import InputError
from ..agents.evader import EvaderAgent
from ..agents.player import PlayerAgent
from ..agents.pool import Pool, for_each_member, holders, members_of
from ..agents.pursuer import PursuerAgent
from ..agents.strategies.scripted import RandomWalk
from ..agents.support.cloning import clone
from ..agents.support.contents import are_the_same
from ..agents.support.overrides import built_in, overridden
from ..agents.wall import FIXED_WALLS, WallAgent
from .assignments import BuiltFrom, EncodedState, refuse_settings_on
from .collector import EpisodeCollector, History
from .compiled.rules import Rules
from .episode import Episode
from .equipment import hand_over, play_on, restoring
from .exact.solver import Solver
from .grid import WalledGrid
from .mesa_compat import forget_id_counter
from .settings.declaration import Settings
from .settings.describing import Teams, describe, own_settings
from .settings.factory import build, build_given
from .settings.keys import OWN
from .settings.kinds import ROLES, as_kinds
from .settings.setup import Setup
from .settings.trained import trained_as
from .tailoring import assign, checked_for, follow_settings, tailor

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
        self._shared: dict[str, dict[str, Any]] = {role: {} for role in ROLES}
        self._shared_as_saved: dict[Any, list[Any]] = {}  # what trained teammates have brought
        self._rules, self._sides = Rules(), setup.sides(setup.teams)
        self._rules.follow(self.settings, self.board, self._sides)
        self._solver = Solver(self)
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
        self._track_columns()

    def _track_columns(self) -> None:
        for role in ROLES:
            if any(agent._members for agent in self._team(role)):
                self.episode_record.track_members(role)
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

    def assemble_teams(self, players: Iterable[tuple[type[PlayerAgent], Any]]) -> None:
        """Make the agents that the settings count, from a class and a strategy for each."""
        self._assembled = False
        for agent in self.players:
            agent.remove()
        for cls, strategy in players:
            cls(self, strategy)
        self._assembled = True
        sizes = len(self.pursuers), len(self.evaders)
        if any(a._given for a in self.players) or sizes != tuple(map(len, self._sides.values())):
            follow_settings(self)  # a subclass's constructor may have had a say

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
            agent._rules = Rules()
            early = vars(agent).get("_given", {})
            agent._given = build_given(self.settings, role, agent.number)
            agent._given |= {name: checked_for(agent, name, early[name]) for name in early}
            if self._assembled:  # before the others are told of it
                self.check_memory(newcomer=(agent, RandomWalk(), agent._given))
            team.append(agent)
            if self._assembled:
                follow_settings(self)
            else:  # the others may not be there yet, so the settings speak for them
                tailor(agent, *self._sides[role][min(agent.number, len(self._sides[role])) - 1])
            self.equip(agent, strategy)
        except BaseException:
            if agent in team:
                team.remove(agent)
                follow_settings(self)
            self.deregister_agent(agent)
            raise
        self.episode.over = True
        self._track_columns()

    def _require_states_fit(self, others: list[PlayerAgent], verb: str) -> None:
        """Refuse to have one agent join or leave these, if a table would no longer fit."""
        count, board = len(others) + (verb == "join"), self.board
        for agent in holders(others) if self._assembled else ():
            state = agent.encoding
            if state and state.for_players(count).shape(board) != state.shape(board):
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
        self.note_change(agent, "was removed", "changed")
        team = self._team(agent.role)
        team.remove(agent)
        if agent.pos is not None:
            self.grid.remove_agent(agent)
        for number, mate in enumerate(team, start=1):
            mate.number = number
        self.episode.over = True
        follow_settings(self)

    def equip(self, agent: Any, strategy: Any) -> None:
        """Give an agent a strategy or a pool, with any new Q-tables that it needs."""
        settings, role = self.settings, agent.role
        if isinstance(strategy, str | type) or self._assembled:
            strategy = build(settings, role, as_kinds(role, strategy), agent.number)
        if self._assembled:
            self.check_memory(newcomer=(agent, strategy, agent._given))
        old, encoding = agent.strategy, agent.encoding
        with restoring(agent):
            hand_over(agent, strategy)
        if not are_the_same([*members_of(strategy)], [*members_of(old)]):
            how = "joined as" if old is None else f"changed from {_name_of(old)} to"
            self.note_change(agent, f"{how} {_name_of(strategy)}", "changed")
        self._track_columns()
        play_on(agent, encoding)

    def take_members(self) -> None:
        """Let those members play that each side's lot picks."""
        for team in self.pursuers, self.evaders:
            for agent in team:
                if agent._members:
                    agent.take_member(team[0]._lot)

    def give_own_setting(self, agent: PlayerAgent, name: str, value: Any) -> None:
        assign(agent, name, value)

    def note_change(self, agent: PlayerAgent, what: str, in_general: str) -> None:
        """Once play has begun, the settings alone no longer tell the run's story."""
        if self.steps:
            who = f"{agent.role} {agent.number}"
            self.history = self.history.with_change(self.episodes_done, who, what, in_general)

    def has_plain_rules(self) -> bool:
        """Whether the settings alone say how agents move, catch and are paid."""
        parts = (self, *self.players)
        return not any(_RULES.intersection(overridden(part)) for part in parts)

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
        return describe(self.settings, self._teams(), self._setup.encodings["pursuer"])

    def own_settings(self) -> dict[str, Any]:
        """Those among `current_settings` that are sides' and agents' own."""
        sides = (own_settings(self.settings, *side) for side in self._teams().items())
        return {key: value for side in sides for key, value in side.items()}

    def _teams(self) -> Teams:
        return {role: [(a.strategy, a._given) for a in self._team(role)] for role in ROLES}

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


def _name_of(strategy: object) -> str:
    if isinstance(strategy, Pool):
        return str(for_each_member(_name_of, strategy))
    trained = trained_as(strategy)
    return trained.name.label if trained else type(strategy).__name__
