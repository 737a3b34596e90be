"""Try users' classes on the compiled engine: can it play them, as Mesa does, and how fast?"""

import time
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import numpy as np

from ...agents.errors import InputError
from ...agents.promises import declared_compiled, declared_pure
from ..compiled.bridge import Batch, users_parts
from ..compiled.mirror.faults import CannotCompile
from ..compiled.obstacles import Unsupported
from ..pursuit_model import PursuitModel

_EPISODES = 100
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
    model = PursuitModel(**keywords)
    promises = {
        type(part).__name__: (declared_compiled(part), declared_pure(part))
        for part in users_parts(model)
    }
    try:
        faults = _faults(model)
    except Unsupported as obstacle:
        return EngineTrial(remark=f"The compiled engine cannot play this, because {obstacle}.")
    classes = tuple(
        ClassTrial(name, asks, pure, name not in faults, faults.get(name))
        for name, (asks, pure) in promises.items()
    )
    if not all(found.compiles or found.pure for found in classes):
        return EngineTrial(classes)
    compiling = promises.keys() - faults.keys()
    on_mesa, compiled = (_model(keywords, engine, compiling) for engine in ("mesa", "compiled"))
    on_mesa.train(_EPISODES)
    try:
        compiled.train(_EPISODES)
    except InputError as error:
        return EngineTrial(classes, "none", None, str(error).removeprefix("engine: "))
    except Exception as error:
        remark = f"Only the compiled engine raised {type(error).__name__}: {error}"
        return EngineTrial(classes, "none", None, remark)
    agreement, remark = _compare(on_mesa, compiled)
    speed_up = _pace(compiled) / _pace(on_mesa) if timed else None
    return EngineTrial(classes, agreement, speed_up, remark)


def _faults(model: PursuitModel) -> dict[str, str]:
    """Why each class cannot be compiled. A pure one is asked too, and not made into a table."""
    for part in users_parts(model):
        vars(part).update(compiled=True, pure=False)
    try:
        Batch(model, 0, {})
    except Unsupported as obstacle:
        if not (isinstance(cause := obstacle.__cause__, CannotCompile) and cause.faults):
            raise
        return cause.faults
    return {}


def _model(keywords: dict[str, Any], engine: str, compiling: Collection[str]) -> PursuitModel:
    model = PursuitModel(**keywords | {"engine": engine})
    for part in users_parts(model):
        vars(part)["compiled"] = type(part).__name__ in compiling
    return model


def _compare(on_mesa: PursuitModel, compiled: PursuitModel) -> tuple[Agreement, str | None]:
    first, second = (m.datacollector.get_model_vars_dataframe() for m in (on_mesa, compiled))
    if not first.equals(second):
        episode = first.compare(second).index[0] + 1
        return "none", f"From one seed, the two engines play episode {episode} differently."
    tables = [
        (one.q_table, other.q_table)
        for one, other in zip(on_mesa.players, compiled.players, strict=True)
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
