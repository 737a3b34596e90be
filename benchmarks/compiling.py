"""The compiled engine beside release 1.0.0, users' classes on it, and the wait for the compiler.

Times are the processor's, and rivals take turns, so other work on the machine matters less.
"""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from common import IMPORTS, PURSUIT, table

RELEASE = "fdb5f1f"  # the commit of 1.0.0
ROUNDS = 5
HERE = Path(__file__).resolve().parent
THREE_TWO = {"n_pursuers": 3, "n_evaders": 2}
BUILT_IN = {
    "SARSA, one against one": {"episodes": 100_000},
    "The same, for 10,000 episodes": {"episodes": 10_000},
    "SARSA, three against two": {"episodes": 30_000, **THREE_TWO},
    "The preset `tuned`": {"episodes": 3000, "preset": "tuned"},
}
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
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-P", "-c", TRAINER], env=environment, **pipes) as child:

        def train(**settings: Any) -> dict[str, Any]:
            assert child.stdin and child.stdout
            print(json.dumps(settings), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        yield train


def with_empty_caches(folder: Path) -> Environment:
    return os.environ | {"NUMBA_CACHE_DIR": str(folder), "XDG_CACHE_HOME": str(folder)}


def released(scratch: Path) -> Environment:
    """An environment in which `pursuit` is release 1.0.0."""
    archive = ["git", "-C", HERE.parent, "archive", "--prefix=release/pursuit/", RELEASE]
    subprocess.run(["tar", "-xC", scratch], input=subprocess.check_output(archive), check=True)
    return with_empty_caches(scratch / "cache-then") | {"PYTHONPATH": str(scratch / "release")}


def processor_seconds(command: list[str], environment: Environment, folder: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=environment, cwd=folder, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compiling(scratch: Path) -> None:
    now, then = with_empty_caches(scratch / "cache-now"), released(scratch)
    waits(now, then, scratch)
    with trainer(now) as ours, trainer(then) as theirs:
        beside_the_release(ours, theirs)
        own_classes(ours)


def waits(now: Environment, then: Environment, scratch: Path) -> None:
    train = [*PURSUIT, "train", "--preset", "thesis", "--seed", "0"]

    def first_episode(pursuers: int, evaders: int) -> float:
        with trainer(with_empty_caches(scratch / f"cache-{pursuers}")) as play:
            return play(n_pursuers=pursuers, n_evaders=evaders, episodes=1)["seconds"]

    cold = [processor_seconds(train, environment, scratch) for environment in (now, then)]
    warm = [[processor_seconds(c, now, scratch) for c in (train, IMPORTS)] for _ in range(3)]
    pairs = {
        "The first `pursuit train` ÷ that of 1.0.0": cold,
        "Compiling 8 against 30 ÷ 3 against 2": [first_episode(8, 30), first_episode(3, 2)],
        "A later `pursuit train` ÷ importing Mesa, Numba and pyplot": [
            median(times) for times in zip(*warm, strict=True)
        ],
    }
    rows = [[what, f"{a:.1f} ÷ {b:.1f}", f"{a / b:.2f}"] for what, (a, b) in pairs.items()]
    table("Waiting", ["", "Seconds", "Ratio"], rows)


def race(first: Callable[[], Any], second: Callable[[], Any]) -> tuple[str, str]:
    """The first's millions of steps a second, and its speed as a share of the second's."""
    rounds = [(first()["rate"], second()["rate"]) for _ in range(1 + ROUNDS)][1:]
    rate, ratio = median(a for a, _ in rounds), median(a / b for a, b in rounds)
    return f"{rate / 1e6:.3g}", f"{ratio:.2f}"


def beside_the_release(ours: Trainer, theirs: Trainer) -> None:
    def row(given: dict[str, Any]) -> list[str]:
        same = ours(**given)["run"] == theirs(**given)["run"]
        return [*race(lambda: ours(**given), lambda: theirs(**given)), "yes" if same else "no"]

    header = ["", "Million steps a second", "÷ release 1.0.0", "Same run"]
    table("Beside release 1.0.0", header, ([what, *row(g)] for what, g in BUILT_IN.items()))


def own_classes(train: Trainer) -> None:
    def row(setting: str, name: str) -> list[str]:
        given = {setting: f"{HERE / 'own_classes.py'}:{name}"}
        slow, fast = (train(**given, episodes=100, engine=e) for e in ("mesa", "compiled"))
        rate, ratio = race(lambda: train(**given, episodes=20_000), lambda: train(episodes=50_000))
        gain = f"{float(rate) * 1e6 / slow['rate']:.0f}"
        return [rate, ratio, gain, "yes" if slow["run"] == fast["run"] else "no"]

    header = ["", "Million steps a second", "÷ built-in SARSA", "÷ Mesa engine", "Same run"]
    table("Your own classes", header, ([what, *row(*kind)] for what, kind in OWN.items()))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        compiling(Path(folder))
