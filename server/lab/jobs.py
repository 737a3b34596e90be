"""Work that takes long, done a little at each of the browser's ticks so that it can be stopped."""

import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

Work = Generator[float | None, None, None]
"""Yields several times a second: the share that is done, if it is known."""

_SLICE_SECONDS = 0.1


@dataclass
class Job:
    label: str
    work: Work
    done: float | None = None
    goal: int = 0
    """For training: how many episodes the run will have."""

    def carry_on(self) -> bool:
        """Do the next part, and say whether any is left."""
        try:
            self.done = next(self.work)
        except StopIteration:
            return False
        return True


def in_slices(steps: Iterable[object]) -> Iterator[None]:
    """Go through many small steps, and yield only several times a second."""
    due = time.monotonic() + _SLICE_SECONDS
    for _ in steps:
        if time.monotonic() > due:
            yield
            due = time.monotonic() + _SLICE_SECONDS
