"""A conformance check that users run on their own strategy, learner or state encoding."""

import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...agents.errors import InputError, PursuitWarning
from ...agents.learners.learner import Learner
from ...agents.promises import declared_compiled, declared_pure
from ...agents.strategies.strategy import Strategy
from ..compiled.bridge import users_parts
from ..compiled.tabulate import tabulate
from ..pursuit_model import PursuitModel
from ..settings.declaration import Settings
from ..settings.kinds import in_text
from .engine_trial import EngineTrial, try_engines
from .evaluation import evaluate
from .memory import unsavable

_EPISODES = 20


def check_extension(**settings: Any) -> list[str]:
    """What is wrong with the classes that these settings name. An empty list means nothing is."""
    return examine(settings, full=False)[0]


def examine(settings: dict[str, Any], full: bool) -> tuple[list[str], EngineTrial]:
    """The problems, and how the classes fare on the compiled engine.

    Unless `full`, nothing is timed, and the engine is tried only if a class asks to be compiled.
    """
    keywords = {"seed": 0} | settings | {"engine": "mesa"}
    Settings.create(**keywords)
    problems: list[str] = []
    trial = EngineTrial()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PursuitWarning)
        for check in _plays, _repeats, _is_pure, _saves:
            with _noting(problems):
                problems += check(keywords)
            if problems and check is _plays:
                break  # the others would only meet the same fault
        if not problems and (full or _asks_to_be_compiled(keywords)):
            with _noting(problems):
                trial = try_engines(keywords, timed=full)
    return list(dict.fromkeys([*problems, *_broken_promises(trial)])), trial


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    """Turn an error into a problem."""
    try:
        yield
    except InputError as error:
        problems.append(str(error))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        problems.append(f"{type(error).__name__} at {frame.filename}, line {frame.lineno}: {error}")


def _asks_to_be_compiled(keywords: dict[str, Any]) -> bool:
    return any(map(declared_compiled, users_parts(PursuitModel(**keywords))))


def _broken_promises(trial: EngineTrial) -> Iterator[str]:
    """What the trial found is a problem only for a class that asks to be compiled."""
    asking = [found for found in trial.classes if found.asks]
    yield from (found.fault for found in asking if found.fault)
    if asking and trial.agreement == "none" and trial.remark:
        yield trial.remark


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
            "One seed gave two different runs. A strategy should return its probabilities, and "
            "let the model draw. A learner should draw from the `rng` that it is given."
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
