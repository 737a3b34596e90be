"""Let a model be played with, and then put it back exactly as it was.

The model and its agents stay the same objects. Their attributes are set aside, and copies stand in
for them, so that whatever a strategy, a state or a subclass remembers is written to a copy.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from mesa import DataCollector, Model

from ...agents.learners.learner import Learner
from ...agents.player import PlayerAgent
from ...agents.states.encoding import StateEncoding
from ...agents.strategies.outsider import Outsider
from ...agents.strategies.strategy import Strategy
from ...agents.wall import WallAgent
from ..mesa_versions import start_without_events
from ..pursuit_model import PursuitModel
from ..settings.origins import class_data, holder_of
from .additions import emptied
from .memory import classes_in

Copies = dict[int, Any]
"""What stands in for each object, by its id: the `memo` of `copy.deepcopy`."""


@contextmanager
def stand_ins(model: PursuitModel) -> Iterator[None]:
    """Undo all that the block does. It must not learn, since Q-tables are too large to copy."""
    agents = [agent for agent in model.agents if not isinstance(agent, WallAgent)]
    positions, chance = {agent: agent.pos for agent in agents}, model.random.getstate()
    disturbed = model.grid.disturbed
    originals = [(part, dict(vars(part))) for part in (model, model.schedule, *agents)]
    copies: Copies = {id(thing): thing for thing in _shared(model)}
    of_classes = {
        (holder_of(cls, name), name): value
        for cls in {*classes_in(model, model.players)}
        for name, value in class_data(cls).items()
    }
    try:
        for (cls, name), value in of_classes.items():
            setattr(cls, name, _stand_in(value, copies))
        for part, attributes in originals:
            kept = _mesas_attributes() if part is model else ()
            vars(part).update(
                _copied({n: v for n, v in attributes.items() if n not in kept}, copies)
            )
        start_without_events(model)
        yield
    finally:
        for (cls, name), value in of_classes.items():
            setattr(cls, name, value)
        _put_back(model, positions)
        model.grid.disturbed = disturbed
        model.random.setstate(chance)
        for part, attributes in originals:
            vars(part).clear()
            vars(part).update(attributes)


def _shared(model: PursuitModel) -> Iterator[Any]:
    """What is not copied, even where a user's object refers to it."""
    yield from (model, *model.agents, model.random, model.grid, model.schedule, model.datacollector)
    yield from (model.board, *vars(model.board).values())
    for agent in model.players:
        yield from (agent.q_table, agent.visits)
        if isinstance(agent.strategy, Outsider):
            yield agent.strategy.function


def _copied(attributes: dict[str, Any], copies: Copies) -> dict[str, Any]:
    return {name: _stand_in(value, copies) for name, value in attributes.items()}


def _stand_in(thing: Any, copies: Copies) -> Any:
    if id(thing) in copies:
        return copies[id(thing)]
    built_in = type(thing).__module__.partition(".")[0] in ("pursuit", "mesa")
    if isinstance(thing, Strategy | Learner | StateEncoding):
        twin = copies[id(thing)] = copy.copy(thing)
        # A built-in learner's arrays are large, and it writes to them only when it learns.
        if not (built_in and isinstance(thing, Learner)):
            vars(twin).update(_copied(vars(thing), copies))
        return twin
    if isinstance(thing, DataCollector):  # a subclass's second collector
        return copies.setdefault(id(thing), emptied(thing))
    if not built_in:
        with suppress(TypeError, RuntimeError):  # a file, a lock or a tensor may have no copy
            return copy.deepcopy(thing, copies)
    copies[id(thing)] = thing
    return thing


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
