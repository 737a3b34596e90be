"""Give an agent its strategy or its pool, with the states and the Q-tables that go with them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..agents.learners.learner import Learner
from ..agents.pool import HELD, Member, Pool, holders
from ..agents.states.encoding import StateEncoding
from ..agents.strategies.strategy import ExternalStrategy, Strategy
from ..agents.support.cloning import clone
from ..agents.task import Task
from .settings.describing import spec_of_object
from .settings.kinds import kinds_label
from .settings.own import given_to
from .settings.trained import trained_as


def hand_over(agent: Any, strategy: Any) -> None:
    """An object that the agent already has keeps its tables, whether it joins or leaves a pool."""
    held = {id(h._strategy): {name: getattr(h, name) for name in HELD} for h in holders([agent])}
    if not isinstance(strategy, Pool):
        if agent._members:
            agent._members = []
            vars(agent).update(held.get(id(strategy), dict.fromkeys(HELD)))
        return fit(agent, strategy)
    members, names = [], _names(agent.role, strategy)
    for place, (each, weight) in enumerate(zip(strategy.members, strategy.weights, strict=True)):
        members.append(member := Member(agent, place, names[place], weight))
        if id(each) in held:
            vars(member).update(held.pop(id(each)))
        else:
            fit(member, each)
    agent._members = members


@contextmanager
def restoring(agent: Any) -> Iterator[None]:
    """If the block fails, as a class's `prepare` may, the agent keeps its strategy and tables."""
    members = agent._members
    held = [(each, {name: getattr(each, name) for name in HELD}) for each in (agent, *members)]
    try:
        yield
    except BaseException:
        agent._members = members
        for holder, attributes in held:
            vars(holder).update(attributes)
        raise


def play_on(agent: Any, encoding: StateEncoding | None) -> None:
    """Let an agent's new strategy take over. `encoding` is the one that it had before."""
    model, agent.plan, state = agent.model, None, agent.state
    if agent._members:
        agent.take_member(getattr(model, f"{agent.role}s")[0]._lot)
    if agent.opponents and not model.episode.over:
        if agent.encoding is None or agent.encoding is not encoding:
            agent.start_afresh()
        else:  # its state has seen this situation already
            agent.state = state
            agent._strategy.reset()


def _names(role: str, pool: Pool) -> list[str]:
    """Members that are called alike are told apart by their places."""
    names = [kinds_label(spec_of_object(role, each)) for each in pool.members]
    return [f"{n} ({place})" if names.count(n) > 1 else n for place, n in enumerate(names, start=1)]


def fit(holder: Any, strategy: Any) -> None:
    """Give an agent or a member one strategy. A learner takes over the table of the one before."""
    old, trained = holder._strategy, trained_as(strategy)
    takes_over = isinstance(old, Learner) and isinstance(strategy, Learner)
    if trained or holder.frozen or not takes_over:
        clear_tables(holder)
    holder._strategy, holder.frozen = strategy, trained is not None
    if isinstance(strategy, Learner | ExternalStrategy):
        holder.encoding = holder.encoding or _new_encoding(holder)
    task = task_for(holder)
    strategy.prepare(task)
    if isinstance(strategy, Learner):
        _provide_table(holder, strategy, task)
    if trained:
        trained.fill(holder)
        adapt(holder)  # what it remembers is of another game


def adapt(holder: Any) -> None:
    """Tell a holder's strategy that the settings may have changed."""
    if (strategy := holder._strategy) is not None:
        _take_omniscience(holder)
        if type(strategy).adapt not in (Strategy.adapt, Learner.adapt):
            strategy.adapt(task_for(holder))


def _take_omniscience(holder: Any) -> None:
    """A trained player brings it along, as it does its state, unless its agent says otherwise."""
    if trained := trained_as(strategy := holder._strategy):
        then = given_to(trained.settings, trained.role, trained.recipe["number"], ["omniscient"])
        if then.get("omniscient"):
            vars(strategy)["omniscient"] = holder._given.get("omniscient", True)


def clear_tables(holder: Any) -> None:
    holder.encoding = holder._q_table = holder.visits = None


def task_for(holder: Any) -> Task:
    model, role = holder.model, holder.role
    around = model.settings, model.rng, model.has_plain_rules(), holder._own, holder._rules
    return Task(role, holder._board, holder.encoding, *around, model._shared[role], model._solver)


def _new_encoding(holder: Any) -> StateEncoding:
    """A state object of the holder's own, since it may remember things."""
    model, strategy = holder.model, holder._strategy
    given = model._setup.encoding_for(holder.role, strategy, holder._given, model._rules.n_players)
    is_taken = any(other.encoding is given for other in model.players)
    needs_a_copy = is_taken or isinstance(strategy, ExternalStrategy) or isinstance(holder, Member)
    return clone(given, [model]) if needs_a_copy else given


def _provide_table(holder: Any, learner: Learner, task: Task) -> None:
    states, actions = tuple(task.encoding.shape(task.board)), len(task.board.actions)
    shape = tuple(learner.table_shape(states, actions))
    if holder.q_table is not None and holder.q_table.shape == shape:
        return
    holder._q_table = None
    if mate := _sharing_mate(holder, shape):
        holder._q_table, holder.visits = mate.q_table, mate.visits
        return
    holder._q_table = table = np.zeros(shape)
    holder.visits = np.zeros(states, np.int64) if shape == (*states, actions) else None
    if not holder.frozen:
        learner.initialise(table, task)


def _sharing_mate(holder: Any, shape: tuple[int, ...]) -> Any:
    """Under `share_q`: a pursuer with the same state and, in a pool, the same place."""

    def likeness(each: Any) -> tuple[Any, ...]:
        return type(each.encoding), each.frozen, each.place if isinstance(each, Member) else None

    if holder.role == "pursuer" and holder.model.settings.share_q and not holder.frozen:
        for mate in holders(holder.model.pursuers):
            has_table = mate.q_table is not None and mate.q_table.shape == shape
            if has_table and likeness(mate) == likeness(holder):
                return mate
    return None
