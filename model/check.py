"""Check a user's strategy, learner, state or game, and try it on the compiled engine."""

import time
import traceback
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np

from ..agents.errors import InputError, PursuitWarning
from ..agents.learners.learner import Learner
from ..agents.strategies.strategy import Strategy
from ..agents.support.flags import declared_compiled, declared_pure
from ..agents.support.overrides import overridden
from .compiled.bridge import Batch
from .compiled.eligibility import OWN_RULES, Unsupported
from .compiled.players import users_parts
from .compiled.tabulate import tabulate
from .frozen_play.evaluation import evaluate
from .jit.errors import CannotCompile
from .memory.saving import unsavable
from .pursuit_model import PursuitModel
from .settings.describing import in_text
from .settings.settings import Settings
from .subclasses import game_class, new_game

_COMPARED_EPISODES = 100
Agreement = Literal["exact", "rounding", "none"]


class ClassTrial(NamedTuple):
    name: str
    asks: bool
    """Whether it says `compiled = True`."""
    pure: bool
    compiles: bool
    fault: str | None


class EngineTrial(NamedTuple):
    """What could not be tried is None."""

    classes: tuple[ClassTrial, ...] = ()
    agreement: Agreement | None = None
    speed_up: float | None = None
    remark: str | None = None
    """Why the engines were not compared, or how they differed."""


def try_engines(keywords: dict[str, Any], timed: bool) -> EngineTrial:
    """Each class is tried as if it said `compiled = True`."""
    model = new_game(**keywords)
    flags = {
        type(part).__name__: (declared_compiled(part), declared_pure(part))
        for part in _parts(model)
    }
    try:
        faults = _faults(model)
    except Unsupported as unsupported:
        return EngineTrial(remark=f"The compiled engine cannot play this, because {unsupported}.")
    classes = tuple(
        ClassTrial(name, asks, pure, name not in faults, faults.get(name))
        for name, (asks, pure) in flags.items()
    )
    if not all(found.compiles or found.pure for found in classes):
        return EngineTrial(classes)
    compiling = flags.keys() - faults.keys()
    on_mesa, compiled = (_model(keywords, engine, compiling) for engine in ("mesa", "compiled"))
    on_mesa.train(_COMPARED_EPISODES)
    try:
        compiled.train(_COMPARED_EPISODES)
    except InputError as error:
        return EngineTrial(classes, "none", None, f"{error.__cause__ or error}.")
    except Exception as error:
        remark = f"Only the compiled engine raised {type(error).__name__}: {error}"
        return EngineTrial(classes, "none", None, remark)
    agreement, remark = _compare(on_mesa, compiled)
    speed_up = _pace(compiled) / _pace(on_mesa) if timed else None
    return EngineTrial(classes, agreement, speed_up, remark)


def _parts(model: PursuitModel) -> list[Any]:
    """The user's strategies, learners and states, and the model if it has rules of its own."""
    has_rules = {*OWN_RULES}.intersection(overridden(model))
    return [*users_parts(model), *([model] if has_rules else [])]


def _faults(model: PursuitModel) -> dict[str, str]:
    """Why each class cannot be compiled. A pure one is asked too, and not made into a table."""
    for part in _parts(model):
        vars(part).update(compiled=True, pure=False)
    try:
        Batch.ready_for(model)
    except Unsupported as unsupported:
        if not (isinstance(cause := unsupported.__cause__, CannotCompile) and cause.faults):
            raise
        return cause.faults
    return {}


def _model(keywords: dict[str, Any], engine: str, compiling: Collection[str]) -> PursuitModel:
    model = new_game(**keywords | {"engine": engine})
    for part in _parts(model):
        vars(part)["compiled"] = type(part).__name__ in compiling
    return model


def _compare(on_mesa: PursuitModel, compiled: PursuitModel) -> tuple[Agreement, str | None]:
    first, second = (m.episode_record.get_model_vars_dataframe() for m in (on_mesa, compiled))
    if not first.equals(second):
        episode = first.compare(second).index[0] + 1
        return "none", f"From one seed, the two engines play episode {episode} differently."
    tables = [
        (one.q_table, other.q_table)
        for one, other in zip(on_mesa.minds, compiled.minds, strict=True)
        if one.q_table is not None and other.q_table is not None
    ]
    if all(np.array_equal(*pair) for pair in tables):
        return "exact", None
    if all(np.allclose(*pair, rtol=1e-9, atol=1e-9) for pair in tables):
        return "rounding", None
    return "none", "From one seed, the two engines learn different Q-values."


def _pace(model: PursuitModel) -> float:
    """Steps in a second of the processor's time, over one batch of training."""
    steps, started = model.steps, time.process_time()
    next(model.training(model.settings.episodes))
    return (model.steps - steps) / max(time.process_time() - started, 1e-3)


_EPISODES = 20


def check_extension(**settings: Any) -> list[str]:
    """What is wrong with the classes that these settings name. An empty list means nothing is."""
    return examine(settings, full=False)[0]


def examine(settings: dict[str, Any], full: bool) -> tuple[list[str], EngineTrial]:
    """The problems, and how the classes fare on the compiled engine.

    Unless `full`, nothing is timed, and the engine is tried only if a class asks to be compiled.
    """
    keywords = {"seed": 0} | settings | {"engine": "mesa"}
    keywords["game"] = game_class(keywords.get("game"))
    Settings.create(**{name: value for name, value in keywords.items() if name != "game"})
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
    return list(dict.fromkeys([*problems, *_compile_problems(trial)])), trial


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
    return any(map(declared_compiled, _parts(new_game(**keywords))))


def _compile_problems(trial: EngineTrial) -> Iterator[str]:
    """What the trial found is a problem only for a class that asks to be compiled."""
    asking = [found for found in trial.classes if found.asks]
    yield from (found.fault for found in asking if found.fault)
    if asking and trial.agreement == "none" and trial.remark:
        yield trial.remark


def _trained(keywords: dict[str, Any]) -> PursuitModel:
    model = new_game(**keywords)
    model.train(_EPISODES)
    return model


def _plays(keywords: dict[str, Any]) -> Iterator[str]:
    fresh, model = new_game(**keywords), _trained(keywords)
    for before, mind in zip(fresh.minds, model.minds, strict=True):
        name = type(mind.strategy).__name__
        if mind.q_table is None or before.q_table is None:
            continue
        if not np.isfinite(mind.q_table).all():
            yield f"{name} put NaN or infinity in the Q-table."
        elif model.settings.alpha > 0 and np.array_equal(before.q_table, mind.q_table):
            yield f"{name}.update left the Q-table as it was. It must change `q` in place."
    evaluate(model, episodes=2)


def _repeats(keywords: dict[str, Any]) -> Iterator[str]:
    first, second = (_trained(keywords).episode_record.get_model_vars_dataframe() for _ in "12")
    if not first.equals(second):
        yield (
            "One seed gave two different runs. A strategy should return its probabilities, and "
            "let the model draw. Any other draws must come from the `rng` that a class is given."
        )


def _is_pure(keywords: dict[str, Any]) -> Iterator[str]:
    model = new_game(**keywords)
    for strategy, board in ((m.strategy, a.board) for a in model.players for m in a.minds):
        if isinstance(strategy, Strategy) and declared_pure(strategy):
            tabulate(strategy, board)
        elif isinstance(strategy, Learner) and getattr(strategy, "pure", False):
            yield f"{type(strategy).__name__} is a learner, so it cannot be pure."


def _saves(keywords: dict[str, Any]) -> Iterator[str]:
    model = _trained(keywords)
    in_text(model.settings)
    yield from unsavable(model)
