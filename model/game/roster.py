"""Who plays in a model: agents join, leave, and get their strategies and settings through it."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any

from ...agents.base import other_side, side_of
from ...agents.board import Board
from ...agents.errors import InputError, TrainedElsewhere
from ...agents.natures import Nature
from ...agents.own_settings import OwnSettings
from ...agents.player import PlayerAgent
from ...agents.pool import for_each_member, members_of
from ...agents.position import RATES, Rates, Senses
from ...agents.registry import service
from ...agents.strategies.scripted import RandomWalk
from ...agents.strategies.strategy import sample
from ...agents.support.contents import are_the_same
from ..settings.declaration import nature_of
from ..settings.describing import own_keys_of, settings_of
from ..settings.factory import Recruit, make_state, make_strategy, trained_as, why_unused_by
from ..settings.keys import ROLES, Key
from ..settings.own import as_text, sides_under
from ..settings.settings import Settings, checked_own
from ..settings.setup import Setup
from .minds import adapt, minds_for, renew_states, require_perfect_rules
from .planning import Rules, follow

if TYPE_CHECKING:
    from ..exact.solver import Solver
    from ..pursuit_model import PursuitModel


class Roster:
    """Keeps every agent up to date with the settings that hold for it.

    Attributes:
        sides: for each side, each agent's settings and its board.
        rules, rules_for: what planners ask. Each agent has an object of its own.
        shared: each side's `task.shared`.
        shared_as_saved: what trained teammates have brought of theirs, by the run and the side.
        is_complete: false while the agents that the settings count are being made.
    """

    def __init__(self, model: PursuitModel, setup: Setup) -> None:
        self.model, self.setup = model, setup
        self.sides = sides_under(model.settings, model.board, setup.recruits)
        self.rules = Rules()
        follow(self.rules, model.settings, model.board, self.sides)
        self.rules_for: dict[PlayerAgent, Rules] = {}
        self.shared: dict[str, dict[str, Any]] = {role: {} for role in ROLES}
        self.shared_as_saved: dict[tuple[object, str], list[Any]] = {}
        self.solver: Solver = service("solver").Solver(model)
        self.is_complete = False

    def side(self, role: str) -> list[Any]:
        return self.model.pursuers if role == "pursuer" else self.model.evaders

    def make_agents(self, *classes: type[PlayerAgent]) -> None:
        """Make those that the settings count, from a class for each side."""
        recruits, self.setup.recruits = self.setup.recruits, {}
        self.assemble((cls, each.strategy) for cls in classes for each in recruits[cls.role])
        for note in self.notes():
            warnings.warn(note, TrainedElsewhere, stacklevel=3)

    def assemble(self, players: Iterable[tuple[type[PlayerAgent], Any]]) -> None:
        """Put agents of these classes, with these strategies, in the place of any there are."""
        self.is_complete = False
        for agent in self.model.players:
            agent.remove()
        for cls, strategy in players:
            cls(self.model, strategy)
        self.is_complete = True
        is_as_planned = all(len(self.side(role)) == len(self.sides[role]) for role in ROLES)
        if not is_as_planned or any(agent.given for agent in self.model.players):
            self.follow_settings()  # a subclass's constructor may have had a say
        self._renew_senses()

    def enrol(self, agent: PlayerAgent, strategy: Any) -> None:
        """Add an agent that has just been made to its side."""
        model, side = self.model, self.side(agent.role)
        agent.number = len(side) + 1
        try:
            if not model.episode.over and model.episode.steps:
                raise InputError("Agents can join only between episodes. Call run_episode() first.")
            self._require_states_fit(model.players, "join")
            early = vars(agent).get("given", {})
            agent.given = self.setup.given_to(agent.role, agent.number)
            agent.given |= {name: self._checked(agent, name, early[name]) for name in early}
            agent.rates = Rates(*(agent.given.get(n, getattr(model.rates, n)) for n in RATES))
            self.rules_for[agent] = Rules()
            if self.is_complete:  # before the others are told of it
                self.check_memory(changed={agent: Recruit(RandomWalk(), agent.given)})
            side.append(agent)
            if self.is_complete:
                self.follow_settings()
            else:  # the others may not be there yet, so the settings speak for them
                planned = self.sides[agent.role]
                self._take_settings(agent, *planned[min(agent.number, len(planned)) - 1])
            self.give_strategy(agent, strategy)
        except BaseException:
            if agent in side:
                side.remove(agent)
                self.follow_settings()
            model.deregister_agent(agent)
            raise
        model.episode.over = True

    def dismiss(self, agent: PlayerAgent) -> None:
        """Take an agent out of the game. An episode in progress is dropped."""
        model, side = self.model, self.side(agent.role)
        if model.is_in_step:
            raise InputError(
                "Agents can be removed only between steps. A caught evader leaves the grid by "
                "itself, and comes back for the next episode."
            )
        self._require_states_fit([other for other in model.players if other is not agent], "leave")
        self._note_change(agent, "was removed", "changed")
        side.remove(agent)
        del self.rules_for[agent]
        if agent.pos is not None:
            model.grid.remove_agent(agent)
        for number, mate in enumerate(side, start=1):
            mate.number = number
        model.episode.over = True
        self.follow_settings()

    def give_strategy(self, agent: PlayerAgent, kind: Any) -> None:
        """Give an agent a strategy or a pool, with any new Q-tables that it needs."""
        strategy = make_strategy(self.setup.descriptions, agent.role, agent.number, kind)
        if self.is_complete:
            self.check_memory(changed={agent: Recruit(strategy, agent.given)})
        require_perfect_rules(self.model, strategy)
        old, encoding = (agent.strategy, agent.encoding) if agent.minds else (None, None)
        agent.minds = minds_for(agent, strategy)
        if not are_the_same([*members_of(strategy)], [*members_of(old)]):
            how = "joined as" if old is None else f"changed from {_name_of(old)} to"
            self._note_change(agent, f"{how} {_name_of(strategy)}", "changed")
        self.add_columns()
        self._carry_on(agent, encoding, has_joined=old is None)

    def give_setting(self, agent: PlayerAgent, name: str, value: Any) -> None:
        """Change one of an agent's own settings."""
        model, value, before = self.model, self._checked(agent, name, value), agent.given
        if why := why_unused_by(agent.strategy, name, agent.role):
            raise InputError(why, about=Key.of(agent.role, agent.number, name))
        if nature_of(name) is not Nature.LEARNING:  # or else it cannot call for other tables
            self.check_memory(changed={agent: Recruit(agent.strategy, before | {name: value})})
        is_news = name in ("state", *RATES) or value != getattr(agent.own, name)
        try:
            agent.given = before | {name: value}
            self.follow_settings()
            if name == "state":
                agent.minds = renew_states(agent)
                self._carry_on(agent, None)
        except BaseException:  # such as Ctrl-C, while a perfect player has the new game solved
            agent.given = before
            self.follow_settings()
            raise
        if name in RATES:
            setattr(agent.rates, name, value)
        model.grid.disturbed |= name == "detection" and not model.episode.over
        if is_news:
            shown = type(value).__name__ if name == "state" else as_text(name, value)
            self._note_change(agent, f"was given the {name} {shown}", f"changed its {name}")

    def give_rate(self, name: str, rate: float) -> None:
        """Change α or ε for the model, and for every agent, whatever it had of its own."""
        model, rate = self.model, checked_own(name, rate)
        for owner in (model, *model.players):
            setattr(owner.rates, name, rate)
        if model.steps:
            self._note_change(None, f"was given the {name} {rate}", f"changed its {name}")
            return
        # Before play begins, it is the value with which the run starts.
        vars(model)["settings"] = model.settings.model_copy(update={name: rate})
        for agent in model.players:
            agent.given = agent.given | ({name: rate} if name in agent.given else {})
        self.follow_settings()

    def follow_settings(self) -> None:
        """Bring everyone up to date with the plain settings, and with each other's own."""
        model = self.model
        if not self.is_complete:
            return
        self.sides = sides_under(model.settings, model.board, {r: self.side(r) for r in ROLES})
        follow(self.rules, model.settings, model.board, self.sides)
        for agent, (own, board) in zip(model.players, chain(*self.sides.values()), strict=True):
            if agent.minds and (board, own.omniscient) != (agent.board, agent.own.omniscient):
                model.grid.disturbed |= not model.episode.over  # so that everyone looks again
            self._take_settings(agent, own, board)
        for agent in model.players:
            for mind in agent.minds:
                adapt(agent, mind)
        self._renew_senses()

    def pick_minds(self) -> None:
        """Let those members of the pools play that each side's draw picks."""
        for agent in self.model.players:
            if len(agent.minds) > 1:
                _pick_mind(agent)

    def add_columns(self) -> None:
        """Give the record the columns that pools and teams call for."""
        model = self.model
        for role in ROLES:
            if any(len(agent.minds) > 1 for agent in self.side(role)):
                model.episode_record.track_members(role)
        if len(model.players) > 2:
            model.episode_record.track_captures(len(model.evaders))

    def check_memory(
        self, episodes: int = 0, changed: dict[PlayerAgent, Recruit] | None = None
    ) -> int:
        """The bytes needed for `episodes` in all, if they fit once some agents are `changed`."""
        return self.setup.check(self._recruits(changed or {}), episodes)

    def current_settings(self) -> Settings:
        return settings_of(self.model.settings, self._recruits({}), self.setup.state)

    def own_keys(self) -> list[Key]:
        """Those among the current settings' names that are sides' and agents' own settings."""
        return own_keys_of(self.model.settings, self._recruits({}))

    def notes(self) -> list[str]:
        """A sentence for each rule under which a trained learner was not trained."""
        learners = (mind.strategy for mind in self.model.minds if mind.learner)
        trained, game = filter(None, map(trained_as, learners)), type(self.model).__name__
        found = [(each.name.label, each.other_rules(self.model.settings, game)) for each in trained]
        return [*{f"{who} {difference}": None for who, each in found for difference in each}]

    def _recruits(self, changed: dict[PlayerAgent, Recruit]) -> dict[str, list[Recruit]]:
        known = {a: Recruit(a.strategy, a.given) for a in self.model.players if a.minds} | changed
        return {role: [known[agent] for agent in known if agent.role == role] for role in ROLES}

    def _checked(self, agent: PlayerAgent, name: str, value: Any) -> Any:
        """An own setting's value, as the agent keeps it."""
        value = checked_own(Key.of(agent.role, agent.number, name), value)
        if name == "state":
            return make_state(self.setup.descriptions, agent.role, agent.number, value)
        return value

    def _take_settings(self, agent: PlayerAgent, own: OwnSettings, board: Board) -> None:
        agent.own, agent.board = own, board
        place = agent.number - 1 + (0 if agent.is_pursuer else self.rules.n_pursuers)
        vars(self.rules_for[agent]).update(vars(self.rules), place=place)  # for those who hold them

    def _renew_senses(self) -> None:
        """Give each agent room for what it knows of as many opponents as it now has."""
        model = self.model
        for agent in model.players:
            cells = model.board.cells * any(mind.guesses for mind in agent.minds)
            count, old = len(other_side(agent)), agent.senses
            if len(old.last_seen) != count:
                agent.senses = Senses(count, cells)
            elif old.beliefs.shape[1] != cells:
                fresh = Senses(count, cells)
                old.beliefs, old.has_belief = fresh.beliefs, fresh.has_belief

    def _carry_on(self, agent: PlayerAgent, encoding: object, has_joined: bool = False) -> None:
        """Let an agent's new minds take over. `encoding` is the state that it had before."""
        _pick_mind(agent)
        agent.plan = None
        if self.is_complete:
            self._renew_senses()
        if not (has_joined or agent.caught or self.model.episode.over):
            if agent.encoding is None or agent.encoding is not encoding:
                agent.start_afresh()
            else:  # its state has seen this situation already
                agent.mind.strategy.reset()

    def _require_states_fit(self, others: list[PlayerAgent], verb: str) -> None:
        """Refuse to have one agent join or leave these, if a table would no longer fit."""
        count, board = len(others) + (verb == "join"), self.model.board
        for agent in others if self.is_complete else ():
            for state in filter(None, (mind.encoding for mind in agent.minds)):
                if state.for_players(count).shape(board) != state.shape(board):
                    raise InputError(
                        f"No agent can {verb}, since the state of {agent.role} {agent.number} has "
                        "a place for each player. Give it another state first."
                    )

    def _note_change(self, agent: PlayerAgent | None, what: str, in_general: str) -> None:
        """Once play has begun, the settings alone no longer tell the run's story."""
        model, who = self.model, f"{agent.role} {agent.number}" if agent else "the model"
        if model.steps:
            model.history = model.history.with_change(model.episodes_done, who, what, in_general)


def _pick_mind(agent: PlayerAgent) -> None:
    weights = [mind.weight for mind in agent.minds]
    mind = agent.minds[sample(weights, side_of(agent)[0].pool_draw)]
    if len(weights) > 1 and mind.encoding is not getattr(agent, "encoding", None):
        agent.state = ()
    agent.mind = mind


def _name_of(strategy: object) -> str:
    def name(member: object) -> str:
        trained = trained_as(member)
        return trained.name.label if trained else type(member).__name__

    return str(for_each_member(name, strategy))
