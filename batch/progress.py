"""Progress, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from ..model.jit.linking import on_compile

_LOG_SECONDS = 10


@contextmanager
def progress_of_stages() -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage in turn, given its name, how much is done, and the total or else 0.

    Nothing is shown for work that ends within a second.
    """
    bars: dict[str, Callable[[int], None]] = {}
    started = time.monotonic()
    with ExitStack() as stack:

        def show(what: str, done: int, total: int) -> None:
            if done and time.monotonic() > started + 1:
                if what not in bars:
                    stack.close()
                    bars.clear()
                    bars[what] = stack.enter_context(progress_bar(what, total))
                bars[what](done)

        yield show


@contextmanager
def progress_bar(what: str, total: int, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done. A log file gets a line now and then."""
    console = Console(stderr=True)
    count = TextColumn("{task.completed:,.0f}" + (of := f" of {total:,}" if total else ""))
    remaining = TimeRemainingColumn(elapsed_when_finished=True)
    columns = TextColumn(what), BarColumn(), count, remaining
    bar = Progress(*columns, console=console, redirect_stdout=False)
    task, logged = bar.add_task(what, total=total or None), time.monotonic()

    def advance(done: int) -> None:
        nonlocal logged
        bar.update(task, completed=done)
        if shown:
            bar.start()  # not sooner, so that a refusal is not preceded by an empty bar
            if not console.is_terminal and time.monotonic() > logged + _LOG_SECONDS:
                console.print(f"{what}: {done:,}{of}", highlight=False)
                logged = time.monotonic()

    try:
        with nullcontext() if shown else on_compile(lambda _: None):
            yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
