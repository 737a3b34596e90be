"""`make bench`: speed and memory, as tables in Markdown. Name parts to run only those."""

import argparse
import platform
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import mesa
import numba
import peers
from classical import classical
from common import IMPORTS, PURSUIT, measure, rounded, scattered_map, sized, table
from compiling import compiling
from interfaces import interfaces
from solving import solving, turns

from pursuit.batch import EpisodeModel
from pursuit.model import PursuitModel, load_map

ROUNDS = sized(5)
UNEQUAL = {
    "With own settings": {
        "pursuer.1.speed": 0.8,
        "pursuer.1.sight_range": 4,
        "pursuer.1.alpha": 0.5,
        "evader.1.detection": 0.9,
    },
    "With a pool": {"evader": "flee|dodge|hide"},
}
Ratios = dict[str, float]
_folders = count()


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def rate(play: Callable[[], int]) -> float:
    started = time.process_time()
    return play() / (time.process_time() - started)


def training_rate(engine: str, episodes: int, pursuers: int, evaders: int, **more: Any) -> float:
    teams = {"n_pursuers": pursuers, "n_evaders": evaders}
    model = PursuitModel(preset="thesis", seed=0, engine=engine, **teams, **more)

    def play() -> int:
        model.train(episodes)
        return model.steps

    return rate(play)


def typical(run: Callable[[], float]) -> float:
    """A contender's rate: the median of as many runs as fit in half a second, and at least one."""
    end, rates = time.perf_counter() + 0.5, [run()]
    while time.perf_counter() < end:
        rates.append(run())
    return median(rates)


def rounds_of(pursuers: int, evaders: int) -> list[dict[str, float]]:
    """Each contender's rate in each round. Rivals run back to back, to meet the same load."""
    duel, teams = pursuers == evaders == 1, (pursuers, evaders)
    bare_loop = partial(rate, partial(peers.bare_numba, PursuitModel().board))
    contenders = ({"Bare Numba loop": bare_loop} if duel else {}) | {
        "Compiled engine": partial(training_rate, "compiled", 10_000, *teams),
        **{
            name: partial(training_rate, "compiled", 10_000, *teams, **given)
            for name, given in UNEQUAL.items()
        },
        "SISL pursuit": partial(rate, partial(peers.sisl_pursuit, *teams)),
        "Mesa engine": partial(training_rate, "mesa", 200 if duel else 50, *teams),
        "Bare Mesa model": partial(rate, partial(peers.bare_mesa, *teams)),
    }
    rounds = [{name: typical(run) for name, run in contenders.items()} for _ in range(1 + ROUNDS)]
    return rounds[1:]  # the first warms up


def engines(_: Path) -> Ratios:
    duels, teams = rounds_of(1, 1), rounds_of(3, 2)

    def shown(name: str, rounds: list[dict[str, float]]) -> str:
        rates = [found[name] for found in rounds if name in found]
        return rounded(median(rates)) if rates else ""

    rows = [[name, shown(name, duels), shown(name, teams)] for name in duels[0]]
    table("Steps a second", ["", "One against one", "Three against two"], rows)
    return {
        f"{ours} ÷ {other}": median(found[ours] / found[other] for found in duels)
        for ours, other in (
            ("Compiled engine", "Mesa engine"),
            ("Compiled engine", "SISL pursuit"),
            ("Compiled engine", "Bare Numba loop"),
            ("Mesa engine", "Bare Mesa model"),
        )
    } | {
        f"{name} ÷ plain, three against two": median(f[name] / f["Compiled engine"] for f in teams)
        for name in UNEQUAL
    }


def train(scratch: Path, *flags: object) -> tuple[float, float]:
    return measure(*PURSUIT, "train", "--seed", 0, "--out", scratch / str(next(_folders)), *flags)


def scaling(scratch: Path) -> Ratios:
    train(scratch)  # which warms the caches
    PursuitModel(map="open:46x46").train(1)  # a large board has compiled code of its own
    imports = median(measure(*IMPORTS)[0] for _ in range(sized(3)))
    maps = [load_map("thesis"), *map(scattered_map, (23, 32, 48), (443, 922, 2054))]
    rows, set_up, peaks, q_tables = [], {}, {}, {}
    for game_map in maps:
        cells, file = game_map.free_cells, scratch / "map.txt"
        file.write_text(game_map.text(), encoding="utf-8")
        set_up[cells] = seconds(lambda: PursuitModel(map=file).train(1))  # noqa: B023
        train(scratch, "--map", file, "--episodes", 1)  # which caches the floor, if it is cheap
        elapsed, peaks[cells] = train(scratch, "--map", file)
        q_tables[cells] = cells * cells * 64 / 1e6
        numbers = f"{q_tables[cells]:,.1f}", f"{set_up[cells]:.2f}", f"{elapsed:.1f}"
        rows.append([f"{cells:,}", *numbers, f"{peaks[cells]:,.0f}"])
    header = ["Floor cells", "Q-table (MB)", "Set-up (s)", "Whole command (s)", "Peak (MB)"]
    table("`pursuit train` as the map grows", header, rows)
    lengths = {n: train(scratch, "--episodes", sized(n)) for n in (10_000, 100_000, 1_000_000)}
    rows = [[f"{n:,}", f"{elapsed:.1f}", f"{peak:,.0f}"] for n, (elapsed, peak) in lengths.items()]
    table("`pursuit train` as episodes grow", ["Episodes", "Whole command (s)", "Peak (MB)"], rows)
    extra = lengths[1_000_000][1] - lengths[10_000][1]
    growth = max((peaks[cells] - peaks[90]) / q_tables[cells] for cells in (922, 2054))
    return {
        "Set-up on 922 cells ÷ importing Mesa, Numba and pyplot": set_up[922] / imports,
        "Memory above that at 90 cells ÷ Q-table, the worse of 922 and 2,054": growth,
        "MB more for a million episodes than for 10,000": extra,
    }


def studies(scratch: Path) -> Ratios:
    def batch(engine: str) -> float:
        parameters = {"preset": "thesis", "seed": [0, 1], "engine": engine, "episodes": sized(2000)}
        options = {"max_steps": 10_000, "data_collection_period": 1, "display_progress": False}
        return seconds(lambda: mesa.batch_run(EpisodeModel, parameters, **options))

    def sweep(workers: int) -> float:
        flags = ["--vary", "alpha=0.4,0.6,0.8", "--seeds", sized(50), "--episodes", 200_000]
        out = ["--workers", workers, "--out", scratch / f"sweep-{workers}"]
        return measure(*PURSUIT, "sweep", "--preset", "research", *flags, *out)[0]

    PursuitModel(preset="thesis").train(1)
    report = ["--seeds", max(2, sized(20)), "--out", scratch / "report"]
    times = {
        "`pursuit reproduce`, with 20 seeds": measure(*PURSUIT, "reproduce", *report)[0],
        "A sweep of 150 runs of 200,000 episodes, one worker": (one := sweep(1)),
        "The same with two workers": (two := sweep(2)),
        "`batch_run` of two runs of 2,000 episodes, Mesa engine": (slow := batch("mesa")),
        "The same on the compiled engine": (fast := batch("compiled")),
    }
    table("Studies", ["", "Seconds"], ([what, rounded(x)] for what, x in times.items()))
    return {
        "Sweep throughput, two workers ÷ one": one / two,
        "`batch_run` speed, compiled ÷ Mesa engine": slow / fast,
    }


def browser(_: Path) -> Ratios:
    from frames import frame_rates  # which needs Playwright

    ours, theirs = frame_rates()
    rows = [["`pursuit serve`", f"{ours:.1f}"], ["Mesa's Matplotlib board", f"{theirs:.1f}"]]
    table("Frames a second, at full speed", ["", "Frames"], rows)
    return {"Frames a second, our page ÷ Mesa's Matplotlib board": ours / theirs}


def main() -> None:
    every = engines, classical, interfaces, compiling, scaling, studies, solving, turns, browser
    parts: dict[str, Callable[[Path], Ratios | None]] = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--beside", metavar="PYTHON", help="another installation, for interfaces")
    asked = parser.parse_args()
    if unknown := {*asked.parts} - parts.keys():
        parser.error(f"there is no part {min(unknown)}")
    parts["interfaces"] = partial(interfaces, beside=asked.beside)
    print(f"Python {platform.python_version()}, Mesa {mesa.__version__}, Numba {numba.__version__}")
    with TemporaryDirectory() as scratch:
        for name in asked.parts or parts:
            started = time.perf_counter()
            if ratios := parts[name](Path(scratch)):
                table("Ratios", ["", "Measured"], ([w, rounded(x)] for w, x in ratios.items()))
            print(f"\nThe part {name} took {time.perf_counter() - started:.0f} s.", file=sys.stderr)


if __name__ == "__main__":
    main()
