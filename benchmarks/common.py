"""What the benchmarks share: tables in Markdown, whole commands timed, and maps of a given size."""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np

from pursuit.agents import InputError
from pursuit.model import Map, parse_map

PURSUIT = [sys.executable, "-m", "pursuit.batch.cli"]
IMPORTS = [sys.executable, "-c", "import mesa, numba, matplotlib.pyplot"]
Ask = Callable[[Any], dict[str, Any]]


def sized(count: int) -> int:
    """With BENCH_SIZE=0.01, a benchmark does a hundredth of its work, to show that it runs."""
    return math.ceil(count * float(os.environ.get("BENCH_SIZE", 1)))


def rounded(number: float) -> str:
    """To three significant digits."""
    return f"{float(f'{number:.3g}'):,.0f}" if number >= 100 else f"{number:.3g}"


@contextmanager
def answering(command: list[str], environment: dict[str, str] | None = None) -> Iterator[Ask]:
    """A process that answers each line of JSON with another."""
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as child:

        def ask(request: Any) -> dict[str, Any]:
            assert child.stdin and child.stdout
            print(json.dumps(request), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline() or sys.exit(f"It failed at {request}."))

        yield ask


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def measure(*command: object) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB. It needs Linux or macOS."""
    # A child's peak starts at its parent's, so a small interpreter stands between the two.
    meter = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", meter, *map(str, command)], capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    return seconds, int(done.stdout) * (1 if os.uname().sysname == "Darwin" else 1024) / 1e6


def scattered_map(side: int, cells: int, seed: int = 0) -> Map:
    """A square with walls at random, and exactly `cells` connected floor cells."""
    rng = np.random.default_rng(seed)
    for _ in range(10_000):
        marks = rng.permutation(["."] * cells + ["#"] * (side * side - cells)).reshape(side, side)
        game_map = parse_map("\n".join(map("".join, marks)), f"scattered-{seed}")
        if game_map.free_cells == cells:
            return game_map
    raise InputError(f"Too many walls to leave {cells} cells connected.")
