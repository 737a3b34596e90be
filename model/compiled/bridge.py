"""Connect a model's agents to the compiled loop, play a batch, and hand the model back."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...agents.base import side_of
from ...agents.player import PlayerAgent
from ...agents.states.encoding import State
from ...agents.support.class_records import as_defined
from ...agents.support.contents import are_the_same
from ...agents.support.digest import digest_of
from ...agents.support.flags import declared_compiled, is_scripted
from ...agents.support.inspection import is_ours
from ..game.snapshot import Snapshot
from ..settings.factory import parameters_at_start
from ..settings.keys import ROLES
from .adapters import States
from .eligibility import Unsupported, require_known_rules
from .logging_loop import Logging, VisitsReader
from .loop import COLUMNS, snapshot_of
from .own_rules import OwnAttributes, OwnRules, RulesAdapter
from .players import PlayerMaker, Tables, blamed, linked, users_parts
from .pools import member_labels
from .state import SharedState

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

_MOST_NUMBERS = 500_000  # in the record of one batch, which bounds its memory


class Needs(NamedTuple):
    """What a batch has to do besides playing."""

    own_rules: bool
    reporters: bool
    log: bool


class Batch(PlayerMaker):
    """The compiled loop, joined to a model. Making it may compile code, so it is used again.

    Attributes:
        users_parts: the strategies, learners and states that are not built in, and the model if it
            has rules of its own.
        code: a digest of all the code that it runs.
        is_new: whether the model is not as this batch last left it, as far as can be told quickly.
        has_failed: whether compiled code has raised an error.
    """

    def __init__(self, model: PursuitModel, needs: Needs, tables: Tables) -> None:
        model.notice_changes()
        super().__init__(model, SharedState(model), tables)
        self._needs, self._left_at, self.is_new, self.has_failed = needs, None, True, False
        players = [self.connect(agent, self.player_for(agent)) for agent in model.players]
        extras = [Logging] * needs.log + [OwnRules] * needs.own_rules
        room = max(1, _MOST_NUMBERS // (len(COLUMNS) + 2 * len(model.evaders)))
        self.world: Any = self.world_for(players, room, *extras)
        self.world.decays, self.own_attributes = not needs.reporters, None
        if needs.own_rules:
            self.own_attributes = OwnAttributes(model, RulesAdapter(model, self.world))
        if needs.reporters or (self.own_attributes and self.own_attributes.reads_lists):
            for player in players:
                player.reads_lists = True
        self._most_steps = sys.maxsize
        if needs.log:
            readers = [
                [VisitsReader(self.states.get(mind), mind.visits) for mind in agent.minds]
                for agent in model.players
            ]
            self._most_steps = self.world.prepare_log(readers)
        self._call = linked(self.world.play)
        self.users_parts = users_parts(model) + [model] * needs.own_rules
        tabulated = (type(part) for part in self.tabulated if not is_ours(type(part)))
        self.code = " ".join([self._call.digest, *{as_defined(cls).code: 0 for cls in tabulated}])
        self._parts = _parts_of(model)

    def __del__(self) -> None:
        """Its parts refer to each other, and would hold the tables until the collector came by."""
        world, call = vars(self).get("world"), vars(self).get("_call")
        for part in filter(None, [*getattr(world, "players", ()), world, call]):
            vars(part).clear()

    @classmethod
    def ready_for(cls, model: PursuitModel, old: Batch | None = None, tables: Any = None) -> Batch:
        """A batch that holds the model exactly as it is now.

        The old one serves if it still fits, and runs no code of the user's. Theirs may read a
        global or a helper that has since been changed, so it is looked at afresh.
        """
        if not (model.pursuers and model.evaders):
            model.start_episode()  # which says what is missing
        fitting = old if old and old.is_ready() else None
        if fitting and not fitting.users_parts:
            return fitting
        batch = cls(model, _needs_of(model), old.tables if old else tables or {})
        batch._take_position()
        if fitting and fitting.code == batch.code:
            batch.is_new, batch._left_at = fitting.is_new, fitting._left_at
        return batch

    def is_ready(self) -> bool:
        """Take up the model's position, unless a change to it calls for a new batch."""
        with suppress(Unsupported):  # which a new batch would raise again
            if self._fits():
                self._take_position()
                return True
        return False

    def parameters(self) -> str:
        """A digest of the parameters with which the user's classes began."""
        return digest_of([parameters_at_start(part) for part in self.users_parts])

    def failed(self) -> Any:
        """What was running when `play` raised an error."""
        return self._call.failed()

    def play(self, episodes: int, stretches: Iterable[int]) -> None:
        """Make so many steps, and so many more, until the episodes are played or its room is full.

        If the record has a user's reporters, it has room for one episode.
        """
        model, world = self.model, self.world
        world.played, world.finished, world.first = model.steps, *[model.episodes_done] * 2
        world.goal = world.first + min(episodes, 1 if self._needs.reporters else len(world.rows))
        self._call.copy_in(world)
        try:
            for steps in stretches:
                if not self._run(steps):
                    break
        except Exception as error:
            self.has_failed = True
            raise blamed(error, self._call) from None
        finally:
            self._hand_back()
        self.is_new, self._left_at = False, _progress_of(model)

    def _run(self, steps: int) -> bool:
        """Returns whether there is more to play."""
        world = self.world
        while steps:
            world.steps_left[0] = now = min(steps, self._most_steps)
            self._call.run()
            if self._needs.log:
                world.empty_into(self.model.datacollector.step_log)
            if world.steps_left[0]:
                return False
            steps -= now
        return True

    def _fits(self) -> bool:
        return (
            _needs_of(self.model) == self._needs
            and not self.has_failed
            and are_the_same(_parts_of(self.model), self._parts)
            and self._call.is_current()
            and (not self.own_attributes or self.own_attributes.are_current())
        )

    def _take_position(self) -> None:
        model, world = self.model, self.world
        self.is_new |= model.grid.disturbed or self._left_at != _progress_of(model)
        model.notice_changes()
        self.shared.take_from(model)
        self._call.copy_in(self.shared, self.shared.rates)
        for agent, player in zip(model.players, world.players, strict=True):
            vars(player.rates).update(vars(agent.rates))
            self._call.copy_in(player.rates)
        if not model.episode.over:
            for agent, player in zip(model.players, world.players, strict=True):
                player.pool_draw = side_of(agent)[0].pool_draw
            world.pick_minds()
            for agent, player in zip(model.players, world.players, strict=True):
                player.take_from(agent)
                if (states := self.states.get(agent.mind)) and agent in model.schedule.active:
                    states.now = states.before = _checked_state(agent)
            self._call.copy_in(*world.players, *self.states.values())

    def _hand_back(self) -> None:
        model, world = self.model, self.world
        self._call.copy_back()
        self.shared.over |= self.has_failed  # an episode cannot go on from half a step
        if self.own_attributes:
            self.own_attributes.give_back()
        states = [each.now if each else None for each in self._playing_states()]
        position = snapshot_of(world, states, has_own_rules=bool(self.own_attributes))
        if self._needs.reporters:
            return self._report(position)
        self._record()
        position.restore(model)

    def _playing_states(self) -> list[States | None]:
        """For each player, those of the learner that plays."""
        pairs = zip(self.model.players, self.world.players, strict=True)
        return [self.states.get(agent.minds[player.member]) for agent, player in pairs]

    def _record(self) -> None:
        model, world = self.model, self.world
        count = world.finished - world.first
        columns: dict[str, Any] = dict(zip(COLUMNS, world.rows[:count].T, strict=True))
        columns["episode"] = np.arange(world.first + 1, world.finished + 1)
        for number, captures in enumerate(world.captures[:count].transpose(1, 2, 0), 1):
            columns[f"evader_{number}_caught_by"] = captures[0]
            columns[f"evader_{number}_caught_step"] = captures[1]
        for role in ROLES if self.has_pools else ():
            columns[f"{role}_member"] = member_labels(model, role, world.members[:count])
        episode = model.episode
        started_at = model.steps - (0 if episode.over else episode.steps - episode.is_halfway)
        model.datacollector.extend(columns, started_at + columns["steps"].cumsum())

    def _report(self, position: Snapshot) -> None:
        """Have the model record an episode's end, so that reporters find all as Mesa leaves it."""
        model = self.model
        has_ended = position.episodes_done > model.episodes_done
        gone = (
            []
            if model.episode.over
            else [a for a in model.evaders if a not in model.schedule.active]
        )
        position.episodes_done = model.episodes_done
        position.restore(model)
        everyone = zip(model.players, self.world.players, self._playing_states(), strict=True)
        for agent, player, states in everyone:
            if agent not in gone:
                agent.knowledge = agent.previous_knowledge = player.now.in_python(agent.board)
                if player.before is not player.now:
                    agent.previous_knowledge = player.before.in_python(agent.board)
                agent.previous_state = states.before if states else ()
        if has_ended:
            model.record_episode()


def _needs_of(model: PursuitModel) -> Needs:
    own_rules, record = require_known_rules(model), model.datacollector
    return Needs(own_rules, bool(record.additions()), record.step_log is not None)


def _parts_of(model: PursuitModel) -> list[Any]:
    """The objects that a batch is joined to."""
    parts = [model.settings, model.rng, model.start_rng, model.learning, len(model.pursuers)]
    parts += len(model.datacollector.model_vars), *model.start_cells.values()
    for agent in model.players:
        parts += agent, agent.own, agent.board, agent.slip_chance
    for mind in model.minds:
        parts += mind, mind.q_table, mind.visits, mind.frozen, mind.guesses, mind.is_told
        for part in mind.parts:
            parts += (
                part,
                declared_compiled(part),
                *(vars(part).values() if is_scripted(part) else ()),
            )
    return parts


def _progress_of(model: PursuitModel) -> tuple[Any, ...]:
    episode = model.episode
    return model.steps, model.alpha, model.epsilon, id(episode), episode.over, episode.gamma


def _checked_state(agent: PlayerAgent) -> State:
    """The adapters index a table with it, and make no check."""
    assert agent.encoding
    state, shape = tuple(map(int, agent.state)), agent.encoding.shape(agent.board)
    if len(state) != len(shape) or not all(map(range.__contains__, map(range, shape), state)):
        raise Unsupported(f"a {agent.role}'s `state` is outside its table")
    return state
