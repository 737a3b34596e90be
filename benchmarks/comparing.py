"""What `compare` costs beyond its frozen episodes, in time and in memory."""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import PURSUIT, measure, sized, table

from pursuit.batch import compare, load_run, sweep
from pursuit.model import PursuitModel, evaluate

EPISODES, ROUNDS = sized(1_000_000), sized(5)
EVADERS = ["flee", "random"]


def trained(folder: Path, seeds: int, **settings: object) -> list[str]:
    given = {"preset": "research", "frozen_episodes": 1, "progress": False} | settings
    return sweep({}, seeds, folder, keep_runs=True, **given)["run"].tolist()


def overhead(folder: Path) -> None:
    (run,) = trained(folder / "one", 1)
    pursuers = [f"run:{run}", "chase"]
    models = [PursuitModel(pursuer=p, evader=e) for p in pursuers for e in EVADERS]
    assert evaluate(models[0]) == evaluate(load_run(run))
    compare(pursuers, EVADERS, progress=False)  # which compiles, and solves the lower bounds
    rows = []
    for _ in range(ROUNDS):
        started = time.process_time()
        for model in models:
            evaluate(model, EPISODES)
        between = time.process_time()
        compare(pursuers, EVADERS, episodes=EPISODES, workers=1, progress=False)
        alone, compared = between - started, time.process_time() - between
        rows.append((alone, compared, compared / alone))
    table(
        f"Four cells of {EPISODES:,} episodes (processor seconds, median of {ROUNDS})",
        ["evaluate", "compare", "Ratio"],
        [[f"{statistics.median(column):.2f}" for column in zip(*rows, strict=True)]],
    )


def memory(folder: Path) -> None:
    """The map is large enough that holding each run's tables would show: they take 8 MB."""
    rules = {"map": "scatter:20x20:0", "step_limit": 10}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in rules.items()]
    peaks = {}
    for runs in (2, 2, 40):  # the first also compiles
        trained(folder / "many", runs, episodes=10, **rules)
        line = ["compare", "--pursuers", f"run:{folder / 'many'}", "--evaders", "flee", *flags]
        _, peaks[runs] = measure(*PURSUIT, *line, "--episodes", EPISODES, "--workers", 1)
    rows = [[runs, f"{peak:.0f}", f"{peak / peaks[2]:.2f}"] for runs, peak in peaks.items()]
    table(f"Memory, at {EPISODES:,} episodes a run", ["Runs", "Peak (MB)", "Ratio"], rows)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        overhead(Path(scratch))
        memory(Path(scratch))
