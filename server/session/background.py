"""Work that cannot be cut into short parts, such as compiling, goes on in a thread of its own."""

from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Thread
from typing import NamedTuple, TypeVar

from ...model.compiled.bridge import Batch
from ...model.compiled.eligibility import Unsupported
from ...model.exact.equilibrium import Progress
from ...model.exact.solver import on_solve
from ...model.jit.linking import on_compile
from ...model.pursuit_model import PursuitModel
from .recorder import frozen_copy

T = TypeVar("T")
_WAIT_SECONDS = 0.1


class Stage(NamedTuple):
    """What a job is waiting for, and the share of that which is done. Either may be unknown."""

    label: str = ""
    done: float | None = None


class _Stopped(BaseException):
    """Ends a thread whose job was stopped. No extension's `except Exception` catches it."""


def in_background(task: Callable[[Progress], T]) -> Generator[Stage, None, T]:
    """For a job's work: `result = yield from in_background(lambda progress: ...)`.

    Solving, compiling and the task's own `progress(what, done, total)` show on the busy sign.
    Stop does not wait for the thread, which goes on until it next reports progress. So the task
    must change nothing of the session's: give it a `frozen_copy`, made beforehand.
    """
    outcome, stage, is_stopped = Future[T](), Stage(), False

    def progress(what: str, done: int, total: int) -> None:
        nonlocal stage
        if is_stopped:
            raise _Stopped
        stage = Stage(what, done / total if total else None)

    def solving(_: str, done: int, total: int) -> None:
        progress("Solving this game, once only", done, total)

    def compiling(_: str) -> None:  # it is left to finish, so that the next try need not wait
        nonlocal stage
        stage = Stage("Compiling this set-up, once only")

    def run() -> None:
        try:
            with on_solve(solving), on_compile(compiling):
                outcome.set_result(task(progress))
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    try:
        while not wait([outcome], _WAIT_SECONDS).done:
            yield stage
    finally:
        is_stopped = True
    return outcome.result()


def compiled_for(model: PursuitModel) -> Generator[Stage, None, None]:
    """Compile what the model's engine needs, so that its first batch need not."""
    if model.engine_used or model.settings.engine == "mesa":
        return
    copy = frozen_copy(model)

    def link(_: Progress) -> None:
        with suppress(Unsupported):  # the model finds that again at once, and says so
            Batch.ready_for(copy)

    yield from in_background(link)
