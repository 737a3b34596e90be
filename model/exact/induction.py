"""Backward induction, on all the cores: from the mean steps with t steps left, those with t + 1."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
"""The mean steps still to come from each state. One more entry, always 0, stands for a capture."""
Spread = Callable[..., None]

_SETTLED = 1e-6
_BLOCK = 16_384  # states for one call of compiled code. Ctrl-C is heard between calls.


@contextmanager
def on_all_cores(states: int, block: int = _BLOCK) -> Iterator[Spread]:
    """Gives a function that calls `kernel(*arguments, first, last)` for blocks of the states."""
    blocks = [(first, min(first + block, states)) for first in range(0, states, block)]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(cores)

    def spread(kernel: Any, *arguments: Any) -> None:
        kernel(*arguments, 0, 0 if blocks[1:] else states)  # any compiling is done here, and once
        if blocks[1:]:
            list(pool.map(lambda ends: kernel(*arguments, *ends), blocks))

    try:
        yield spread
    finally:
        pool.shutdown(cancel_futures=True)


class Induced(NamedTuple):
    at_limit: Values
    before_last: Values
    """Those from which the last that were worked out came."""
    steps: int
    """How many were worked out."""


def induce(
    back_up: Callable[[int, Values, Values], None],
    states: int,
    limit: int,
    progress: Callable[[int], object],
    watched: Any = slice(None),
    if_free: float = 0.0,
    earliest: int = 1,
) -> Induced:
    """`back_up(steps, values, into)` writes those with `steps` left, from those with one less.

    It stops early once the value of each `watched` state has either settled, or gains a whole step
    each time. With None, it goes on to the limit. With no steps left, a state is worth `if_free`.
    It does not stop before `earliest` steps have been worked out.
    """
    values, older, gains = np.zeros(states + 1), np.zeros(states + 1), np.full(states + 1, -1.0)
    values[:-1] = if_free
    for steps in range(1, limit + 1):
        back_up(steps, values, older)
        values, older = older, values
        progress(steps)
        gains, last_gains = values - older, gains
        whole = last_gains.round()
        if (
            watched is not None
            and steps >= earliest
            and np.abs(gains - whole)[watched].max() < _SETTLED
        ):
            return Induced(values + (limit - steps) * whole, older, steps)
    return Induced(values, older, limit)
