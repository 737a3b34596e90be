"""A conformance check that users run on their own strategy, learner or state encoding."""

import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...agents.errors import InputError, PursuitWarning
from ...agents.learners.learner import Learner
from ...agents.promises import declared_pure
from ...agents.strategies.strategy import Strategy
from ..compiled.tabulate import tabulate
from ..pursuit_model import PursuitModel
from ..settings.declaration import Settings
from ..settings.kinds import in_text
from .evaluation import evaluate
from .memory import unsavable

_EPISODES = 20


def check_extension(**settings: Any) -> list[str]:
    """What is wrong with the kinds that these settings name. An empty list means nothing is."""
    keywords = {"seed": 0} | settings | {"engine": "mesa"}
    Settings.create(**keywords)
    problems: list[str] = []
    checks: tuple[Callable[..., Iterator[str]], ...] = (_plays, _repeats, _is_pure, _saves)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PursuitWarning)
        for check in checks:
            try:
                problems += check(keywords)
            except InputError as error:
                problems.append(str(error))
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                where = f"{frame.filename}, line {frame.lineno}"
                problems.append(f"{type(error).__name__} at {where}: {error}")
            if problems and check is _plays:
                break  # the others would only meet the same fault
    return list(dict.fromkeys(problems))


def _trained(keywords: dict[str, Any]) -> PursuitModel:
    model = PursuitModel(**keywords)
    model.train(_EPISODES)
    return model


def _plays(keywords: dict[str, Any]) -> Iterator[str]:
    fresh, model = PursuitModel(**keywords), _trained(keywords)
    for before, agent in zip(fresh.players, model.players, strict=True):
        name = type(agent.strategy).__name__
        if agent.q_table is None or before.q_table is None:
            continue
        if not np.isfinite(agent.q_table).all():
            yield f"{name} put NaN or infinity in the Q-table."
        elif model.settings.alpha > 0 and np.array_equal(before.q_table, agent.q_table):
            yield f"{name}.update left the Q-table as it was. It must change `q` in place."
    evaluate(model, episodes=2)


def _repeats(keywords: dict[str, Any]) -> Iterator[str]:
    first, second = (_trained(keywords).datacollector.get_model_vars_dataframe() for _ in "12")
    if not first.equals(second):
        yield (
            "One seed gave two different runs. Return probabilities, or use the `rng` that is "
            "passed in, and clear any memory in reset()."
        )


def _is_pure(keywords: dict[str, Any]) -> Iterator[str]:
    model = PursuitModel(**keywords)
    for strategy in (agent.strategy for agent in model.players):
        if isinstance(strategy, Strategy) and declared_pure(strategy):
            tabulate(strategy, model.board)
        elif isinstance(strategy, Learner) and getattr(strategy, "pure", False):
            yield f"{type(strategy).__name__} is a learner, so it cannot be pure."


def _saves(keywords: dict[str, Any]) -> Iterator[str]:
    model = _trained(keywords)
    in_text(model.settings)
    yield from unsavable(model)
