"""Choose an engine, and run it in batches that are short enough to show progress and to stop."""

import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Integral

from ..agents.errors import InputError, PursuitWarning
from .compiled.bridge import Batch, Tables
from .compiled.eligibility import Unsupported
from .snapshot import Playable

_BATCH_SECONDS = 0.25
_FIRST_WORK = 500  # in a batch's first stretch: its steps, times the pairs of agents


class Aborted(KeyboardInterrupt):
    """A second Ctrl-C stopped the model in the middle of a step, so it is not fit to be saved."""


def train_in_batches(model: Playable, episodes: int, batch: int | None) -> Iterator[int]:
    """Each batch looks at the model afresh, so a change that is made between two has its effect."""
    if not isinstance(episodes, Integral) or episodes < 0:
        raise InputError(f"expected a whole number, 0 or more, not {episodes!r}.", about="episodes")
    goal = model.episodes_done + int(episodes)
    model.check_memory(goal)
    engines = Engines(model, goal)
    while True:  # with no episodes to play, the engines are still chosen and compared
        left = max(0, goal - model.episodes_done)
        play = engines.choose(min(left, batch or left))  # Ctrl-C still stops the compiler
        with interrupt_deferred():
            have_parted = play() is False
        if have_parted:
            engines.choose(0)  # which says so
        if left or have_parted:
            yield model.episodes_done
        if model.episodes_done >= goal:
            return


class Engines:
    """Picks the engine for each batch of one call of `train`."""

    def __init__(self, model: Playable, goal: int) -> None:
        self.model, self.tables = model, Tables()
        self.goal, self.began_at = goal, model.steps

    def choose(self, episodes: int) -> Callable[[], bool | None]:
        """What plays the next batch, of at most this many episodes."""
        model, reason = self.model, None
        if model.settings.engine != "mesa":
            try:
                batch = Batch(model, episodes, self.tables)
                self.tables = batch.tables
                if batch.users_parts:
                    model.engine_check.admit(batch)
            except Unsupported as unsupported:
                if model.settings.engine == "compiled":
                    raise refusal(str(unsupported)) from unsupported
                reason = str(unsupported)
            else:
                model.engine_used, model.engine_reason = "compiled", None
                return partial(self._play_compiled, batch, episodes)
        if reason and reason != model.engine_reason:
            warnings.warn(slow_note(reason), PursuitWarning, stacklevel=4)
        model.engine_used, model.engine_reason = "mesa", reason
        return partial(self._play_on_mesa, episodes)

    def _play_compiled(self, batch: Batch, episodes: int) -> bool | None:
        """Returns False if a user's class was found to play otherwise than in Python."""
        check = self.model.engine_check
        if not batch.users_parts:
            return batch.play(self._stretches()) if episodes else None
        if episodes:
            return check.play(batch, self._stretches(), self.goal, self.began_at)
        return check.compare_now(batch)

    def _stretches(self) -> Iterator[int]:
        """Numbers of steps that fill a batch's time. They double, as the pace is not yet known."""
        steps = max(1, _FIRST_WORK // len(self.model.players) ** 2)
        started = time.perf_counter()
        yield steps
        while (spent := time.perf_counter() - started) < _BATCH_SECONDS:
            steps *= 2 if spent < _BATCH_SECONDS / 8 else 1
            yield steps

    def _play_on_mesa(self, episodes: int) -> None:
        model = self.model
        goal, deadline = model.episodes_done + episodes, time.perf_counter() + _BATCH_SECONDS
        while model.episodes_done < goal:
            model.step()
            if time.perf_counter() > deadline:
                break


def choose_engine(model: Playable) -> None:
    """Set `engine_used` and `engine_reason` without playing, and compile what is needed."""
    Engines(model, model.episodes_done).choose(0)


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
