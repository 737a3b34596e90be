"""Make an agent's minds: give each strategy its state and its Q-table, and let it prepare."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.mind import Mind
from ...agents.natures import Nature
from ...agents.player import PlayerAgent
from ...agents.pool import Pool, members_of
from ...agents.states.encoding import StateEncoding
from ...agents.strategies.perfect import Perfect
from ...agents.strategies.strategy import ExternalStrategy, Strategy
from ...agents.support.cloning import clone
from ...agents.task import Task
from ..settings.descriptions import Kind
from ..settings.factory import trained_as, why_unused_by
from ..settings.kinds import kinds_label
from .changed_rules import OF_THE_VALUE, changed_rule

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel


def minds_for(agent: PlayerAgent, strategy: Any) -> list[Mind]:
    """The minds with which an agent would play a strategy or a pool. Its own stay as they are.

    An object that it already has keeps its tables, whether it joins or leaves a pool. A learner
    that takes a plain agent over goes on with the table of the one before.
    """
    held = {id(mind.strategy): mind for mind in agent.minds}
    if not isinstance(strategy, Pool):
        before = agent.minds[0] if len(agent.minds) == 1 else held.get(id(strategy))
        return [_prepared(agent, strategy, None, before)]
    minds, names = [], _names_in(strategy, agent.role)
    for place, member in enumerate(strategy.members):
        mind = held.pop(id(member), None) or _prepared(agent, member, place)
        minds.append(replace(mind, name=names[place], weight=strategy.weights[place]))
    return minds


def renew_states(agent: PlayerAgent) -> list[Mind]:
    """An agent's minds with the state that it has just been given, and so with new tables."""
    minds = [*agent.minds]
    for place, mind in enumerate(minds):
        if not why_unused_by(mind.strategy, "state", agent.role):
            new = _prepared(agent, mind.strategy, place if len(minds) > 1 else None)
            minds[place] = replace(new, name=mind.name, weight=mind.weight)
    return minds


def adapt(agent: PlayerAgent, mind: Mind) -> None:
    """Tell a mind that the settings may have changed."""
    mind.omniscient = _is_omniscient(agent, mind.strategy)
    if type(mind.strategy).adapt not in (Strategy.adapt, Learner.adapt):
        mind.strategy.adapt(task_for(agent, mind))


def task_for(agent: PlayerAgent, mind: Mind) -> Task:
    model, roster = agent.model, agent.model.roster
    return Task(
        role=agent.role,
        board=agent.board,
        encoding=mind.encoding,  # pyright: ignore[reportArgumentType]
        settings=model.settings,
        rng=model.rng,
        plain_rules=not changed_rule(model, OF_THE_VALUE | Nature.PAYING),
        own=agent.own._replace(omniscient=mind.omniscient),
        rules=roster.rules_for[agent],
        shared=roster.shared[agent.role],
        solver=roster.solver,
    )


def require_perfect_rules(model: PursuitModel, newcomer: Any) -> None:
    """Refuse `perfect` in a game that is not the one which the solver would solve for it."""
    everyone = *members_of(newcomer), *(mind.strategy for mind in model.minds)
    if any(isinstance(each, Perfect) and not each.any_rules for each in everyone) and (
        changed := changed_rule(model, OF_THE_VALUE)
    ):
        raise InputError(
            f"it is perfect only under the built-in rules, and {changed}. To have it play all the "
            "same, subclass PerfectEvader or PerfectPursuer with `any_rules = True`.",
            about="perfect",
        )


def _prepared(
    agent: PlayerAgent, strategy: Strategy | Learner, place: int | None, before: Mind | None = None
) -> Mind:
    """A new mind, at this place in the agent's pool if it has one."""
    trained = trained_as(strategy)
    mind = Mind(strategy, frozen=bool(trained), omniscient=_is_omniscient(agent, strategy))
    if mind.learner and before and before.learner and not (trained or before.frozen):
        mind.encoding, mind.q_table, mind.visits = before.encoding, before.q_table, before.visits
    if isinstance(strategy, Learner | ExternalStrategy):
        mind.encoding = mind.encoding or _new_encoding(agent, strategy, place)
    strategy.prepare(task := task_for(agent, mind))
    if learner := mind.learner:
        _provide_table(agent, mind, place, learner, task)
    if trained:
        trained.fill(agent, mind)
        adapt(agent, mind)  # what it remembers is of another game
    return mind


def _is_omniscient(agent: PlayerAgent, strategy: object) -> bool:
    """A trained player brings this along, as it does its state, unless its agent says otherwise."""
    trained = trained_as(strategy)
    given = {**(trained.description.own if trained else {}), **agent.given}
    return given.get("omniscient", False)


def _names_in(pool: Pool, role: str) -> list[str]:
    """Members that are called alike are told apart by their places."""
    kinds = (Kind(type(member), trained=trained_as(member)) for member in pool.members)
    names = [kinds_label(kind.name(role)) for kind in kinds]
    return [f"{n} ({place})" if names.count(n) > 1 else n for place, n in enumerate(names, start=1)]


def _new_encoding(agent: PlayerAgent, strategy: object, place: int | None) -> StateEncoding:
    """A state object of the mind's own, since it may remember things."""
    model = agent.model
    players = model.roster.rules.n_players
    state = model.roster.setup.encoding_for(agent.role, strategy, agent.given, players)
    is_taken = any(mind.encoding is state for mind in model.minds)
    needs_a_copy = is_taken or isinstance(strategy, ExternalStrategy) or place is not None
    return clone(state, [model]) if needs_a_copy else state


def _provide_table(
    agent: PlayerAgent, mind: Mind, place: int | None, learner: Learner, task: Task
) -> None:
    states, actions = tuple(task.encoding.shape(task.board)), len(task.board.actions)
    shape = tuple(learner.table_shape(states, actions))
    if mind.q_table is not None and mind.q_table.shape == shape:
        return
    if mate := _sharing_mate(agent, mind, place, shape):
        mind.q_table, mind.visits = mate.q_table, mate.visits
        return
    mind.q_table = np.zeros(shape)
    mind.visits = np.zeros(states, np.int64) if shape == (*states, actions) else None
    if not mind.frozen:
        learner.initialise(mind.q_table, task)


def _sharing_mate(
    agent: PlayerAgent, mind: Mind, place: int | None, shape: tuple[int, ...]
) -> Mind | None:
    """Under `share_q`: another pursuer's mind with the same state and the same place in a pool."""
    if agent.is_pursuer and agent.model.settings.share_q and not mind.frozen:
        for mate in agent.model.pursuers:
            for index, other in enumerate(mate.minds if mate is not agent else ()):
                is_in_place = place == (index if len(mate.minds) > 1 else None)
                is_alike = other.is_in_training and type(other.encoding) is type(mind.encoding)
                if is_in_place and is_alike and other.table.shape == shape:
                    return other
    return None
