"""Find anything that a user has added and the compiled engine would ignore."""

from typing import Any

import numpy as np

from ...agents.strategies.strategy import ExternalStrategy
from ...agents.support.flags import declared_compiled
from ...agents.support.overrides import methods_in, overridden
from ..collector import EpisodeCollector
from ..mesa_compat import has_scheduled_events, step_is_replaced
from ..schedule import STAGES, StagedSchedule
from ..snapshot import Playable

OWN_RULES = ("reward", "pursuers_won", "is_terminal")


class Unsupported(Exception):
    """The compiled engine cannot play this model. The message completes "because…"."""


def require_known_rules(model: Playable) -> bool:
    """The engine has its own copy of the rules, so the model and its agents must be unchanged.

    The exception is a subclass's `OWN_RULES`, which are compiled. Returns whether there are any.
    """
    own, name = overridden(model, ignoring=("step",)), type(model).__name__
    if others := [method for method in own if method not in OWN_RULES]:
        raise Unsupported(f"{name} overrides `{others[0]}`")
    if own and not declared_compiled(model):
        if assigned := [n for n in methods_in(model) if n != "step" and hasattr(type(model), n)]:
            raise Unsupported(f"a function has been assigned to the model's `{assigned[0]}`")
        raise Unsupported(f"{name} overrides `{own[0]}`. Add `compiled = True` to its class")
    if step_is_replaced(model):
        raise Unsupported("the model's `step` has been replaced")
    if has_scheduled_events(model):
        raise Unsupported("the model has scheduled events")
    if type(model.rng) is not np.random.Generator:
        raise Unsupported("the model's `rng` is not a NumPy Generator")
    if not _is_as_made(model.schedule):
        raise Unsupported("the schedule has been changed")
    if not isinstance(model.datacollector, EpisodeCollector):
        raise Unsupported("the DataCollector has been replaced")
    for part in (model.schedule, model.grid, model.datacollector, *model.players):
        if names := overridden(part):
            raise Unsupported(f"{type(part).__name__} overrides `{names[0]}`")
    if type(model.datacollector) is not EpisodeCollector or "collect" in vars(model.datacollector):
        raise Unsupported("the DataCollector has been customised")
    return bool(own)


def _is_as_made(schedule: Any) -> bool:
    if not isinstance(schedule, StagedSchedule):
        return False
    hooks = [getattr(hook, "__name__", "") for hook in schedule.after.values()]
    return tuple(schedule.stages) == STAGES and hooks == ["block", "settle"]


def require_compiled(part: object) -> None:
    if isinstance(part, ExternalStrategy):
        raise Unsupported(f"{type(part).__name__} acts through a Python function")
    if not declared_compiled(part):
        name = type(part).__name__
        raise Unsupported(f"{name} does not ask to be compiled. Add `compiled = True` to its class")


def require_tables(agent: Any, shape: tuple[int, ...]) -> None:
    """The learner's adapter indexes these without a check, so they must fit the state's shape."""
    actions = len(agent.model.board.actions)
    wanted = tuple(agent.strategy.table_shape(shape, actions))
    has_rows = wanted == (*shape, actions)
    visits_fit = _fits(agent.visits, shape, np.int64) if has_rows else agent.visits is None
    if not (visits_fit and _fits(agent.q_table, wanted, float)):
        raise Unsupported(f"a {agent.role}'s `q_table` or `visits` has another shape or type")


def _fits(table: Any, shape: tuple[int, ...], dtype: type) -> bool:
    is_array = type(table) is np.ndarray
    return is_array and (table.shape, table.dtype, table.flags.carray) == (shape, dtype, True)
