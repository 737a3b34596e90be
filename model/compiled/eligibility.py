"""Find anything that a user has added and the compiled engine would ignore."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from ...agents.learners import Learner, SarsaLambda
from ...agents.player import PlayerAgent
from ...agents.replay import ReplaySarsa
from ...agents.states import DIRECTIONS
from ...agents.stock import overridden, stock_class
from ..collector import EpisodeCollector
from ..mesa_versions import has_scheduled_events, step_is_replaced
from ..schedule import STAGES, StagedSchedule
from .layout import ENCODINGS, LEARNERS, REMEMBERING

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel


class Unsupported(Exception):
    """The compiled engine cannot play this model. The message completes "because…"."""


def require_stock(model: PursuitModel) -> None:
    _require_unchanged(model, ignoring=("step",))
    if step_is_replaced(model):
        raise Unsupported("the model's `step` has been replaced")
    if has_scheduled_events(model):
        raise Unsupported("the model has scheduled events")
    if type(model.rng) is not np.random.Generator:
        raise Unsupported("the model's `rng` is not a NumPy Generator")
    if not isinstance(model.schedule, StagedSchedule) or tuple(model.schedule.stages) != STAGES:
        raise Unsupported("the schedule has been changed")
    if not isinstance(model.datacollector, EpisodeCollector):
        raise Unsupported("the DataCollector has been replaced")
    if added := model.datacollector.additions():
        raise Unsupported(f"the DataCollector has the reporter {added[0]!r}")
    for part in (model.schedule, model.datacollector, *model.players):
        _require_unchanged(part)
    if type(model.datacollector) is not EpisodeCollector or "collect" in vars(model.datacollector):
        raise Unsupported("the DataCollector has been customised")
    if 2 * DIRECTIONS * model.board.cells**2 >= 2**32:
        raise Unsupported("the map has too many states")
    memories = [id(a.strategy) for a in model.players if isinstance(a.strategy, REMEMBERING)]
    if len(set(memories)) < len(memories):
        raise Unsupported("two agents share one learner's memory")
    for agent in model.players:
        if isinstance(agent.strategy, Learner):
            _require_stock_learner(agent, model)


def _require_unchanged(part: object, ignoring: tuple[str, ...] = ()) -> None:
    if names := overridden(part, ignoring):
        raise Unsupported(f"{type(part).__name__} overrides `{names[0]}`")


def _require_stock_learner(agent: PlayerAgent, model: PursuitModel) -> None:
    for part, known in (agent.strategy, LEARNERS), (agent.encoding, ENCODINGS):
        if stock_class(part) not in known:
            raise Unsupported(f"{type(part).__name__} is not built in")
        _require_unchanged(part)
    assert agent.encoding is not None
    shape = agent.encoding.shape(model.board)
    # The engine reaches the tables by address, so it must be sure of their layout.
    if not (_fits(agent.q_table, (*shape, 4), float) and _fits(agent.visits, shape, np.int64)):
        raise Unsupported(f"a {agent.role}'s `q_table` or `visits` has another shape or type")
    if isinstance(agent.strategy, REMEMBERING) and not _is_sound(agent.strategy, prod(shape)):
        raise Unsupported(f"the memory of a {agent.role}'s learner has been changed")


def _is_sound(learner: SarsaLambda | ReplaySarsa, states: int) -> bool:
    """Whether every index in a learner's memory is within its table. The engine checks none."""
    memory, count, replays = learner.memory, learner.count, isinstance(learner, ReplaySarsa)
    layout = ((len(memory), 3), np.int64) if replays else ((len(memory), 2), float)
    if not _fits(memory, *layout) or count < 0 or len(memory) <= (0 if replays else count):
        return False
    pairs, after = memory[:count, 0], memory[:count, 2 if replays else 1]
    return bool(((pairs >= 0) & (pairs < 4 * states) & (after >= -1) & (after < states)).all())


def _fits(table: Any, shape: tuple[int, ...], dtype: type) -> bool:
    return (
        type(table) is np.ndarray
        and (table.shape, table.dtype) == (shape, dtype)
        and table.flags.carray
    )
