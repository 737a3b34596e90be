"""Find anything that a user has added and the compiled engine would ignore."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ...agents.mind import Mind
from ...agents.player import PlayerAgent
from ...agents.strategies.strategy import ExternalStrategy
from ...agents.support.flags import declared_compiled
from ...agents.support.overrides import methods_in, overridden
from ..game.collector import EpisodeCollector
from ..game.mesa_compat import has_scheduled_events, step_is_replaced
from ..game.schedule import STAGES, StagedSchedule
from ..game.turns import TurnSchedule

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

OWN_RULES = ("reward", "pursuers_won", "is_terminal")


class Unsupported(Exception):
    """The compiled engine cannot play this model. The message completes "because…"."""


def require_known_rules(model: PursuitModel) -> bool:
    """The engine does not call the methods of the model and its agents, so none may be replaced.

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
    if not _is_as_made(model.schedule, model.settings.turns):
        raise Unsupported("the schedule has been changed")
    if not isinstance(model.datacollector, EpisodeCollector):
        raise Unsupported("the DataCollector has been replaced")
    for part in (model.schedule, model.grid, model.datacollector, *model.players):
        if names := overridden(part):
            raise Unsupported(f"{type(part).__name__} overrides `{names[0]}`")
    if type(model.datacollector) is not EpisodeCollector or "collect" in vars(model.datacollector):
        raise Unsupported("the DataCollector has been customised")
    return bool(own)


def _is_as_made(schedule: Any, turns: bool) -> bool:
    if not isinstance(schedule, StagedSchedule) or isinstance(schedule, TurnSchedule) != turns:
        return False
    hooks = [getattr(hook, "__name__", "") for hook in schedule.after.values()]
    return tuple(schedule.stages) == STAGES and hooks == ["block", "settle"]


def require_compiled(part: object) -> None:
    if isinstance(part, ExternalStrategy):
        raise Unsupported(f"{type(part).__name__} acts through a Python function")
    if not declared_compiled(part):
        name = type(part).__name__
        raise Unsupported(f"{name} does not ask to be compiled. Add `compiled = True` to its class")


def require_tables(agent: PlayerAgent, mind: Mind, shape: tuple[int, ...]) -> None:
    """The learner's adapter indexes these without a check, so they must fit the state's shape."""
    assert mind.learner
    actions = len(agent.board.actions)
    wanted = tuple(mind.learner.table_shape(shape, actions))
    has_rows = wanted == (*shape, actions)
    visits_fit = _fits(mind.visits, shape, np.int64) if has_rows else mind.visits is None
    if not (visits_fit and _fits(mind.q_table, wanted, float)):
        raise Unsupported(f"a {agent.role}'s `q_table` or `visits` has another shape or type")


def _fits(table: Any, shape: tuple[int, ...], dtype: type) -> bool:
    is_array = type(table) is np.ndarray
    return is_array and (table.shape, table.dtype, table.flags.carray) == (shape, dtype, True)
