"""What turns, steady speeds, a torus and graphs cost on the compiled engine."""

import time
import tracemalloc
from pathlib import Path
from statistics import median
from typing import Any

import networkx as nx
from common import rounded, sized, table

from pursuit.model import PursuitModel

PLAIN = {"map": "open:10x10", "evader_speed": 0.8, "sight_range": 4}
RULES = {
    "turns": {"turns": True},
    "steady": {"steady": True},
    "torus": {"torus": True},
    "sight_shape": {"sight_shape": "square"},
    "A graph of four edges a node": {"map": nx.grid_2d_graph(10, 10, periodic=True)},
}


def _rate(**given: Any) -> float:
    """Steps a second. The rates stay as they start, so that every game has long episodes."""
    model = PursuitModel(**PLAIN | given, epsilon_decay=1, seed=0, engine="compiled")
    model.train(1)
    started, before = time.process_time(), model.steps
    model.train(sized(40_000))
    return (model.steps - before) / (time.process_time() - started)


def _town(nodes: int) -> None:
    PursuitModel(preset="portable", map=f"streets:{nodes}:1", seed=0).train(1)


def classical(_: Path) -> dict[str, float]:
    rows = []
    _town(2100)  # which compiles
    for nodes in 5000, 20_000:
        started = time.perf_counter()
        _town(sized(nodes) + 4)
        seconds = time.perf_counter() - started
        tracemalloc.start()
        _town(sized(nodes) + 5)
        rows.append(
            [f"{nodes:,}", rounded(seconds), rounded(tracemalloc.get_traced_memory()[1] / 1e6)]
        )
        tracemalloc.stop()
    table("Making a town, and playing its first episode", ["Nodes", "Seconds", "Peak MB"], rows)
    return {
        f"{name} ÷ the plain game": median(_rate(**given) / _rate() for _ in range(sized(5)))
        for name, given in RULES.items()
    }
