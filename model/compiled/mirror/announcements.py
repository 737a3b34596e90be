"""Tell the user of a wait for the compiler."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_printed: set[str] = set()


def _print_once(title: str) -> None:
    if title not in _printed:
        _printed.add(title)
        print(f"Compiling {title}. This is done once.", file=sys.stderr, flush=True)


listener: ContextVar[Callable[[str], object]] = ContextVar("listener", default=_print_once)


def announce(title: str) -> None:
    listener.get()(title)


@contextmanager
def on_compile(show: Callable[[str], object]) -> Iterator[None]:
    """Inside the block, `show` is told what is being compiled, and nothing is printed.

    It gets a name such as "Sarsa" before the wait, and may get the same name again.
    """
    token = listener.set(show)
    try:
        yield
    finally:
        listener.reset(token)
