"""Users' classes on the compiled engine, and the wait for the compiler.

Times are the processor's, and rivals take turns, so other work on the machine matters less.
"""

import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from common import IMPORTS, PURSUIT, answering, sized, table

ROUNDS = sized(5)
HERE = Path(__file__).resolve().parent
OWN = {
    "Double Q-learning": ("pursuer", "TwoTables"),
    "A state": ("state", "Bearing"),
    "An evader with memory": ("evader", "Restless"),
    "An evader that makes arrays and lists at each step": ("evader", "Tiring"),
}
TRAINER = """
import hashlib, json, sys, time
from pursuit.model import PursuitModel
for line in sys.stdin:
    model = PursuitModel(**{"preset": "thesis", "seed": 0, "engine": "compiled"} | json.loads(line))
    started = time.process_time()
    model.train(model.settings.episodes)
    seconds = time.process_time() - started
    run = model.steps, hashlib.sha256(model.pursuers[0].q_table).hexdigest()
    print(json.dumps({"seconds": seconds, "rate": model.steps / seconds, "run": run}), flush=True)
"""
Trainer = Callable[..., dict[str, Any]]
Environment = dict[str, str]


@contextmanager
def trainer(environment: Environment) -> Iterator[Trainer]:
    """A process that trains with the settings that it is sent, and says how it went."""
    with answering([sys.executable, "-P", "-c", TRAINER], environment) as ask:
        yield lambda **settings: ask(settings)


def with_empty_caches(folder: Path) -> Environment:
    return os.environ | {"NUMBA_CACHE_DIR": str(folder), "XDG_CACHE_HOME": str(folder)}


def processor_seconds(command: list[str], environment: Environment, folder: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=environment, cwd=folder, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compiling(scratch: Path) -> None:
    environment = with_empty_caches(scratch / "cache")
    waits(environment, scratch)
    with trainer(environment) as train:
        own_classes(train)


def waits(environment: Environment, scratch: Path) -> None:
    train = [*PURSUIT, "train", "--preset", "thesis", "--seed", "0"]

    def first_episode(pursuers: int, evaders: int) -> float:
        with trainer(with_empty_caches(scratch / f"cache-{pursuers}")) as play:
            return play(n_pursuers=pursuers, n_evaders=evaders, episodes=1)["seconds"]

    def typical(command: list[str]) -> float:
        return median(processor_seconds(command, environment, scratch) for _ in range(sized(3)))

    seconds = {
        "The first `pursuit train`": processor_seconds(train, environment, scratch),
        "A later `pursuit train`": typical(train),
        "Importing Mesa, Numba and pyplot, and nothing else": typical(IMPORTS),
        "Compiling 3 against 2": first_episode(3, 2),
        "Compiling 8 against 30": first_episode(8, 30),
    }
    table("Waiting", ["", "Seconds"], ([what, f"{x:.1f}"] for what, x in seconds.items()))


def race(first: Callable[[], Any], second: Callable[[], Any]) -> tuple[str, str]:
    """The first's millions of steps a second, and its speed as a share of the second's."""
    rounds = [(first()["rate"], second()["rate"]) for _ in range(1 + ROUNDS)][1:]
    rate, ratio = median(a for a, _ in rounds), median(a / b for a, b in rounds)
    return f"{rate / 1e6:.3g}", f"{ratio:.2f}"


def own_classes(train: Trainer) -> None:
    def row(setting: str, name: str) -> list[str]:
        given = {setting: f"{HERE / 'own_classes.py'}:{name}"}
        slow, fast = (train(**given, episodes=100, engine=e) for e in ("mesa", "compiled"))
        rate, ratio = race(
            lambda: train(**given, episodes=sized(20_000)), lambda: train(episodes=sized(50_000))
        )
        gain = f"{float(rate) * 1e6 / slow['rate']:.0f}"
        return [rate, ratio, gain, "yes" if slow["run"] == fast["run"] else "no"]

    header = ["", "Million steps a second", "÷ built-in SARSA", "÷ Mesa engine", "Same run"]
    table("Your own classes", header, ([what, *row(*kind)] for what, kind in OWN.items()))
