"""Let a model be played with, and then put it back exactly as it was.

The model and its agents stay the same objects. Their attributes are set aside, and copies stand in
for them, so that whatever a strategy, a state or a subclass remembers is written to a copy.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from mesa import DataCollector, Model

from ..agents.learners.learner import Learner
from ..agents.player import PlayerAgent
from ..agents.pool import Member, holders
from ..agents.states.encoding import StateEncoding
from ..agents.strategies.strategy import Strategy
from ..agents.support.class_records import class_data, holder_of
from ..agents.support.cloning import clone
from ..agents.support.inspection import OUR_PACKAGE, is_ours, package_of
from ..agents.wall import WallAgent
from .memory.saving import classes_in
from .mesa_compat import start_without_events
from .pursuit_model import PursuitModel
from .subclasses import emptied

_SMALL = 4096  # bytes


@contextmanager
def sandbox(model: PursuitModel) -> Iterator[None]:
    """Undo all that the block does. It must not learn, since Q-tables are too large to copy.

    The model has a new generator meanwhile, and so has whoever keeps the model's.
    """
    agents = [agent for agent in model.agents if not isinstance(agent, WallAgent)]
    positions, random_state = {agent: agent.pos for agent in agents}, model.random.getstate()
    disturbed = model.grid.disturbed
    originals = [(part, dict(vars(part))) for part in (model, model.schedule, *agents)]
    of_classes = {
        (holder_of(cls, name), name): value
        for cls in {*classes_in(model, model.players)}
        for name, value in class_data(cls).items()
    }
    changing = [
        {n: v for n, v in attributes.items() if part is not model or n not in _mesas_attributes()}
        for part, attributes in originals
    ]
    collectors = [value for value in changing[0].values() if isinstance(value, DataCollector)]
    # The model's record stays, as frozen play starts another. A subclass's second one is emptied.
    others: list[Any] = [(c, emptied(c)) for c in collectors if c is not model.datacollector]
    others.append((model.engines, copy.copy(model.engines)))
    others.append((model.rng, generator := np.random.default_rng(0)))
    rules = [(part._rules, dict(vars(part._rules))) for part in (model, *model.players)]
    originals_of_classes = [*of_classes.values()]
    copies, class_copies = clone((changing, originals_of_classes), _shared(model, changing), others)
    try:
        for (cls, name), value in zip(of_classes, class_copies, strict=True):
            setattr(cls, name, value)
        for (part, _), attributes in zip(originals, copies, strict=True):
            vars(part).update(attributes)
        model.rng = generator
        start_without_events(model)
        yield
    finally:
        for (cls, name), value in of_classes.items():
            setattr(cls, name, value)
        _put_back(model, positions)
        model.grid.disturbed = disturbed
        model.random.setstate(random_state)
        for part, attributes in (*originals, *rules):
            vars(part).clear()
            vars(part).update(attributes)


def _shared(model: PursuitModel, attributes: list[dict[str, Any]]) -> Iterator[Any]:
    """What is not copied, even where a user's object refers to it."""
    yield from (
        model,
        *model.agents,
        model.random,
        model.datacollector,
        *vars(model.board).values(),
    )
    members = [vars(each) for each in holders(model.players) if isinstance(each, Member)]
    for value in (value for each in (*attributes, *members) for value in each.values()):
        if not isinstance(value, Strategy | Learner | StateEncoding):
            yield from [value] if package_of(type(value)) in (OUR_PACKAGE, "mesa") else ()
        elif isinstance(value, Learner) and is_ours(type(value)):
            # Only learning changes its large arrays.
            yield from (
                each for each in vars(value).values() if getattr(each, "nbytes", 0) > _SMALL
            )
    for agent in holders(model.players):
        yield from (agent.q_table, agent.visits)


def _put_back(model: PursuitModel, positions: dict[Any, Any]) -> None:
    for agent, position in positions.items():
        if isinstance(agent, PlayerAgent):
            model.put(agent, position or model.board.positions[agent.cell], position is None)
        elif agent.pos != position:
            if agent.pos is not None:
                model.grid.remove_agent(agent)
            if position is not None:
                model.grid.place_agent(agent, position)


@cache
def _mesas_attributes() -> frozenset[str]:
    return frozenset(vars(Model(rng=0)))
