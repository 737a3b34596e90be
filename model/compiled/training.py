"""Choose an engine, and run it in batches that are short enough to show progress and to stop."""

from __future__ import annotations

import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING

from ...agents.errors import InputError, PursuitWarning
from .bridge import CompiledEngine
from .eligibility import Unsupported

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

Engine = Callable[[int, int], None]
"""Plays until it has finished so many episodes or made so many steps."""

_BATCH_SECONDS = 0.1


class Aborted(KeyboardInterrupt):
    """A second Ctrl-C stopped the model in the middle of a step, so it is not fit to be saved."""


def train_in_batches(model: PursuitModel, episodes: int, batch: int | None) -> Iterator[int]:
    if not isinstance(episodes, Integral) or episodes < 0:
        raise InputError(f"episodes: expected a whole number, 0 or more, not {episodes!r}.")
    goal = model.episodes_done + int(episodes)
    model.check_memory(goal)
    play = choose_engine(model)
    steps = 2048 if model.engine_used == "compiled" else 16
    while (left := goal - model.episodes_done) > 0:
        started, steps_before = time.perf_counter(), model.steps
        with interrupt_deferred():
            play(min(left, batch or left), steps)
        pace = (model.steps - steps_before) / max(time.perf_counter() - started, 1e-6)
        steps = max(1, min(1000 * steps, int(pace * _BATCH_SECONDS)))
        yield model.episodes_done


def choose_engine(model: PursuitModel) -> Engine:
    wanted, reason = model.settings.engine, None
    if wanted != "mesa":
        try:
            engine = CompiledEngine(model)
        except Unsupported as obstacle:
            if wanted == "compiled":
                raise InputError(
                    f"engine: the compiled engine cannot play this, because {obstacle}. "
                    "Use engine auto or mesa."
                ) from None
            reason = str(obstacle)
            if reason != model.engine_reason:
                warnings.warn(slow_note(reason), PursuitWarning, stacklevel=4)
        else:
            model.engine_used, model.engine_reason = "compiled", None
            return engine.play
    model.engine_used, model.engine_reason = "mesa", reason
    return partial(_play_on_mesa, model)


def slow_note(reason: str) -> str:
    return f"Using the slower Mesa engine, because {reason}."


def _play_on_mesa(model: PursuitModel, episodes: int, steps: int) -> None:
    goal = model.episodes_done + episodes
    for _ in range(steps):
        model.step()
        if model.episodes_done >= goal:
            break


@contextmanager
def interrupt_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends, when the model is whole. A second one is not held."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return
    pressed = False

    def hold(*_: object) -> None:
        nonlocal pressed
        if pressed:
            raise Aborted
        pressed = True

    signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt
