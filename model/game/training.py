"""Choose an engine, and run it in batches that are short enough to show progress and to stop."""

from __future__ import annotations

import copy
import signal
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import TYPE_CHECKING, Any

from ...agents.errors import InputError, PursuitWarning
from ..compiled.agreement import EngineCheck
from ..compiled.bridge import Batch
from ..compiled.eligibility import Unsupported

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

_BATCH_SECONDS = 0.25
_FIRST_WORK = 500  # in a batch's first stretch: its steps, times the pairs of agents


class Aborted(KeyboardInterrupt):
    """A second Ctrl-C stopped the model in the middle of a step, so it is not fit to be saved."""


class Engines:
    """Plays a model's episodes. A copy of it, as for frozen play, keeps only what it has found."""

    def __init__(self, check: EngineCheck | None = None) -> None:
        self.check = check or EngineCheck()
        self._batch: Batch | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (copy.copy(self.check),)

    def train(self, model: PursuitModel, episodes: int, most: int | None) -> Iterator[int]:
        """Each batch, of at most so many episodes, looks at the model afresh."""
        if not isinstance(episodes, Integral) or episodes < 0:
            reason = f"expected a whole number, 0 or more, not {episodes!r}."
            raise InputError(reason, about="episodes")
        goal, began_at = model.episodes_done + int(episodes), model.steps
        if goal > model.settings.episodes:  # so many were allowed for when the model was made
            model.check_memory(goal)
        while True:  # with no episodes to play, the engines are still chosen and compared
            done = model.episodes_done
            batch = self.choose(model)  # Ctrl-C still stops the compiler
            stop, have_parted = min(goal, done + (most or goal)), False
            with interrupt_deferred():
                if batch:
                    have_parted = not self._play_compiled(batch, stop, goal, began_at)
                else:
                    _play_on_mesa(model, stop)
            if have_parted:
                self.choose(model)  # which says so
            if done < goal or have_parted:
                yield model.episodes_done
            if model.episodes_done >= goal:
                return

    def choose(self, model: PursuitModel) -> Batch | None:
        """A batch for the compiled engine, or None for Mesa. The user is told why, once."""
        reason = None
        if model.settings.engine != "mesa":
            try:
                batch = self._batch = Batch.ready_for(model, self._batch)
                if batch.users_parts:
                    self.check.admit(batch)
            except Unsupported as unsupported:
                if model.settings.engine == "compiled":
                    raise refusal(str(unsupported)) from unsupported
                reason = str(unsupported)
            else:
                model.engine_used, model.engine_reason = "compiled", None
                return batch
        if reason and reason != model.engine_reason:
            warnings.warn(slow_note(reason), PursuitWarning, stacklevel=4)
        model.engine_used, model.engine_reason = "mesa", reason
        return None

    def _play_compiled(self, batch: Batch, stop: int, goal: int, began_at: int) -> bool:
        """Returns False if a user's class was found to play otherwise than in Python."""
        model, started = batch.model, time.perf_counter()
        if model.episodes_done >= stop:
            return not batch.users_parts or self.check.compare_now(batch)
        while True:  # reporters end a batch's play with each episode
            episodes, stretches = stop - model.episodes_done, _stretches(model, started)
            if not batch.users_parts:
                batch.play(episodes, stretches)
            elif not self.check.play(batch, episodes, stretches, goal, began_at):
                return False
            has_time = time.perf_counter() - started < _BATCH_SECONDS
            if not (has_time and model.episodes_done < stop and batch.is_ready()):
                return True
            if batch.users_parts:
                self.check.admit(batch)


def _stretches(model: PursuitModel, started: float) -> Iterator[int]:
    """Numbers of steps that fill a batch's time. They double, as the pace is not yet known."""
    steps = max(1, _FIRST_WORK // len(model.players) ** 2)
    yield steps
    while (spent := time.perf_counter() - started) < _BATCH_SECONDS:
        steps *= 2 if spent < _BATCH_SECONDS / 8 else 1
        yield steps


def _play_on_mesa(model: PursuitModel, stop: int) -> None:
    deadline, log = time.perf_counter() + _BATCH_SECONDS, model.episode_record.step_log
    while model.episodes_done < stop:
        if log is not None and model.episode.over:
            model.start_episode()
        else:
            model.step()
        if log is not None:
            log.note(model)
        if time.perf_counter() > deadline:
            break


def choose_engine(model: PursuitModel) -> None:
    """Set `engine_used` and `engine_reason` without playing, and compile what is needed."""
    model.engines.choose(model)


def refusal(reason: str) -> InputError:
    return InputError(
        f"the compiled engine cannot play this, because {reason}. Use engine auto or mesa.",
        about="engine",
    )


def slow_note(reason: str) -> str:
    return f"Using the slower Mesa engine, because {reason}."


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
