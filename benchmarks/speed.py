"""`make bench`: speed and memory, as ratios within one run. Name parts to run only those."""

import platform
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import mesa
import numba
import peers
from common import IMPORTS, PURSUIT, measure, scattered_map, table
from compiling import compiling
from frames import frame_rates

from pursuit.batch import EpisodeModel
from pursuit.model import PursuitModel, load_map

ROUNDS = 5
Ratios = dict[str, float]
_folders = count()


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def rate(play: Callable[[], int]) -> float:
    started = time.process_time()
    return play() / (time.process_time() - started)


def training_rate(engine: str, episodes: int, pursuers: int, evaders: int) -> float:
    model = PursuitModel(
        preset="thesis", seed=0, engine=engine, n_pursuers=pursuers, n_evaders=evaders
    )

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
        return f"{float(f'{median(rates):.3g}'):,.0f}" if rates else ""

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
    }


def train(scratch: Path, *flags: object) -> tuple[float, float]:
    return measure(*PURSUIT, "train", "--seed", 0, "--out", scratch / str(next(_folders)), *flags)


def scaling(scratch: Path) -> Ratios:
    train(scratch)  # which warms the caches
    imports = median(measure(*IMPORTS)[0] for _ in range(ROUNDS))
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
    lengths = {n: train(scratch, "--episodes", n) for n in (10_000, 100_000, 1_000_000)}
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
        parameters = {"preset": "thesis", "seed": [0, 1], "engine": engine}
        options = {"max_steps": 10_000, "data_collection_period": 1, "display_progress": False}
        return seconds(lambda: mesa.batch_run(EpisodeModel, parameters, **options))

    def sweep(workers: int) -> float:
        flags = ["--vary", "alpha=0.4,0.6,0.8", "--seeds", 150, "--episodes", 200_000]
        out = ["--workers", workers, "--out", scratch / f"sweep-{workers}"]
        return measure(*PURSUIT, "sweep", "--preset", "research", *flags, *out)[0]

    PursuitModel().train(1)
    ten = sum(
        seconds(partial(PursuitModel(preset="thesis", seed=n, engine="mesa").train, 10_000))
        for n in range(10)
    )
    reproduce = measure(*PURSUIT, "reproduce", "--out", scratch / "report")[0]
    return {
        "`reproduce`, 20 seeds ÷ ten thesis runs on the Mesa engine": reproduce / ten,
        "Sweep throughput, two workers ÷ one": sweep(1) / sweep(2),
        "`batch_run` speed, compiled ÷ Mesa engine": batch("mesa") / batch("compiled"),
    }


def browser(_: Path) -> Ratios:
    ours, theirs = frame_rates()
    rows = [["`pursuit serve`", f"{ours:.1f}"], ["Mesa's Matplotlib board", f"{theirs:.1f}"]]
    table("Frames a second, at full speed", ["", "Frames"], rows)
    return {"Frames a second, our page ÷ Mesa's Matplotlib board": ours / theirs}


def main() -> None:
    parts = {part.__name__: part for part in (engines, compiling, scaling, studies, browser)}
    print(f"Python {platform.python_version()}, Mesa {mesa.__version__}, Numba {numba.__version__}")
    ratios = Ratios()
    with TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            ratios |= parts[name](Path(scratch)) or {}
    rows = [[what, f"{x:,.0f}" if x >= 100 else f"{x:.2f}"] for what, x in ratios.items()]
    if rows:
        table("Ratios", ["", "Measured"], rows)


if __name__ == "__main__":
    main()
