"""Progress, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from ..model.jit.linking import on_compile

_LOG_SECONDS = 10


@contextmanager
def progress_bar(what: str, total: int, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done. A log file gets a line now and then."""
    console = Console(stderr=True)
    count = TextColumn("{task.completed:,.0f} of {task.total:,.0f}")
    remaining = TimeRemainingColumn(elapsed_when_finished=True)
    columns = TextColumn(what), BarColumn(), count, remaining
    bar = Progress(*columns, console=console, redirect_stdout=False)
    task, logged = bar.add_task(what, total=total), time.monotonic()

    def advance(done: int) -> None:
        nonlocal logged
        bar.update(task, completed=done)
        if shown:
            bar.start()  # not sooner, so that a refusal is not preceded by an empty bar
            if not console.is_terminal and time.monotonic() > logged + _LOG_SECONDS:
                console.print(f"{what}: {done:,} of {total:,}", highlight=False)
                logged = time.monotonic()

    try:
        with nullcontext() if shown else on_compile(lambda _: None):
            yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
