"""What the benchmarks share: tables in Markdown, whole commands timed, and maps of a given size."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence

import numpy as np

from pursuit.agents import InputError
from pursuit.model import Map, parse_map

PURSUIT = [sys.executable, "-m", "pursuit.batch.cli"]
IMPORTS = [sys.executable, "-c", "import mesa, numba, matplotlib.pyplot"]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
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
