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

from ...agents.mind import Mind
from ...agents.part import Part
from ...agents.player import PlayerAgent
from ...agents.position import Rates, Senses
from ...agents.support.class_records import class_data, holder_of
from ...agents.support.cloning import clone
from ...agents.support.inspection import OUR_PACKAGE, is_ours, package_of
from ...agents.wall import WallAgent
from ..game.mesa_compat import start_without_events
from ..game.planning import Rules
from ..memory.saving import classes_in
from ..pursuit_model import PursuitModel
from ..subclasses import emptied

_SMALL = 4096  # bytes


@contextmanager
def sandbox(model: PursuitModel) -> Iterator[None]:
    """Undo all that the block does. It must not learn, since Q-tables are too large to copy.

    The model has a new generator meanwhile, and so has whoever keeps the model's.
    """
    agents = [agent for agent in model.agents if not isinstance(agent, WallAgent)]
    positions, random_state = {agent: agent.pos for agent in agents}, model.random.getstate()
    disturbed = model.grid.disturbed
    originals = [
        (part, dict(vars(part))) for part in (model, model.schedule, model.roster, *agents)
    ]
    of_classes = {
        (holder_of(cls, name), name): value
        for cls in {*classes_in(model, model.minds)}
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
    rules = [(each, dict(vars(each))) for each in _rules_of(model)]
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
    yield from _rules_of(model)
    for value in (value for each in attributes for value in each.values()):
        is_copied = isinstance(value, Part | Mind | Rates | Senses)
        if not is_copied and package_of(type(value)) in (OUR_PACKAGE, "mesa"):
            yield value
    for mind in model.minds:
        yield from (mind.q_table, mind.visits)
        if mind.learner and is_ours(type(mind.learner)):  # only learning changes its large arrays
            held = vars(mind.learner).values()
            yield from (each for each in held if getattr(each, "nbytes", 0) > _SMALL)


def _rules_of(model: PursuitModel) -> list[Rules]:
    """Planners hold these, so they are changed in place, and must be put back in place."""
    return [model.roster.rules, *model.roster.rules_for.values()]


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
