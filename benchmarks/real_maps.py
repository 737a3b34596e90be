"""The results on large maps in docs/results.md and docs/speed.md.

    python benchmarks/real_maps.py sizes
    python benchmarks/real_maps.py {learn,carry,city} FOLDER

FOLDER holds the Moving AI maps (Sturtevant, 2012) that are named below, and `lorr-room-64-64-16`
from the League of Robot Runners' start kit.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from common import PURSUIT, measure, table
from matplotlib.figure import Figure

from pursuit.batch.figures.style import save_figure, styled
from pursuit.model import PursuitModel, evaluate
from pursuit.model.drawing import palette

SEEDS = range(100, 105)  # `portable` was tuned on seeds 0 to 5
EPISODES = 10_000
GAMES: dict[str, dict[str, Any]] = {
    "One against `flee`": {"evader": "flee"},
    "One against `random`": {"evader": "random"},
    "Two against `dodge`": {"evader": "dodge", "n_pursuers": 2},
    "Two against `hide`": {"evader": "hide", "n_pursuers": 2},
}
PURSUERS: dict[str, tuple[int, dict[str, Any]]] = {
    "plain SARSA": (EPISODES, {}),
    "tuned": (EPISODES, {"preset": "tuned"}),
    "chase": (0, {"pursuer": "chase"}),
    "portable, untrained": (0, {"preset": "portable"}),
    "portable": (EPISODES, {"preset": "portable"}),
}
FIGURE = Path(__file__).parents[1] / "docs/img/map-sizes.png"


def trained(name: str, seed: int, **game: Any) -> PursuitModel:
    episodes, given = PURSUERS[name]
    model = PursuitModel(seed=seed, **given, **game)
    model.train(episodes)
    return model


def score(models: Any, episodes: int = 2000) -> tuple[float, float]:
    """The mean frozen steps and share caught. Each seed has starts of its own, the same for all."""
    results = [evaluate(model, episodes, seed=model.settings.seed) for model in models]
    steps, caught = np.mean([[r["mean_steps"], r["capture_rate"]] for r in results], axis=0)
    return steps, caught


def shown(found: tuple[float, float]) -> str:
    return f"{found[0]:.1f} ({found[1]:.1%})"


def learn(folder: Path) -> None:
    names = ("chase", "portable, untrained", "portable")
    rows = (
        [label, f"`{file}`"]
        + [
            shown(score(trained(n, s, map=folder / f"{file}.map", **game) for s in SEEDS))
            for n in names
        ]
        for label, game in GAMES.items()
        for file in ("lak105d", "random-32-32-10")
    )
    table("Trained where it plays", ["Game", "Map", *names], rows)


def carry(folder: Path) -> None:
    unseen, rows = ("arena", "lorr-room-64-64-16"), []
    for label, game in GAMES.items():
        sources = [trained("portable", s, map=folder / "lak105d.map", **game) for s in SEEDS]
        for file in unseen:
            there = game | {"map": folder / f"{file}.map"}
            models = [trained("portable, untrained", seed, **there) for seed in SEEDS]
            chase, untrained = (
                score((trained("chase", s, **there) for s in SEEDS), 200),
                score(models, 200),
            )
            for model, source in zip(models, sources, strict=True):
                for agent in model.pursuers:
                    agent.q_table = source.pursuers[0].q_table
            carried = score(models, 200)
            results = *map(shown, (chase, untrained, carried)), f"{carried[0] / chase[0]:.2f}"
            rows.append([label, f"`{file}`", *results])
    header = ["Game", "Map", "`chase`", "Untrained", "Trained on `lak105d`", "÷ `chase`"]
    table("Carried to other maps", header, rows)


@styled
def sizes() -> None:
    figure = Figure(figsize=(10, 4.4))
    maps = [f"scatter:{side}x{side}:1" for side in (8, 12, 18, 27, 40)]
    cells = [PursuitModel(map=name, pursuer="chase").board.cells for name in maps]
    for axes, label in zip(figure.subplots(1, 2, sharey=True), list(GAMES)[::2], strict=True):
        rows = []
        for name, colour, mark in zip(PURSUERS, palette.SERIES, "sD^xo", strict=False):
            steps = [
                score((trained(name, s, map=m, **GAMES[label]) for s in SEEDS[:2]), 1000)[0]
                for m in maps
            ]
            axes.plot(cells, steps, marker=mark, linestyle="-", color=colour, label=name)
            rows.append([name, *(f"{mean:.1f}" for mean in steps)])
        axes.set(xscale="log", yscale="log", xlabel="Floor cells", title=label.replace("`", ""))
        axes.set_xticks(cells, map(str, cells))
        axes.set_yticks(ticks := [5, 10, 20, 50, 100, 200], map(str, ticks))
        axes.minorticks_off()
        table(label, ["Pursuer", *map(str, cells)], rows)
    figure.axes[0].set_ylabel("Frozen steps (fewer are better)")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    save_figure(figure, FIGURE)


def city(folder: Path) -> None:
    from peers import sisl_pursuit

    sisl_pursuit(1, 1)
    rows = []
    for name, game_map in (
        ("Berlin", folder / "Berlin_1_256.map"),
        ("Nine times as large", "scatter:724x724:1"),
    ):
        model = PursuitModel(preset="portable", map=game_map, step_limit=2000, seed=0)
        model.train(1)
        started, before = time.process_time(), model.steps
        model.train(100)
        ours = (model.steps - before) / (time.process_time() - started)
        started = time.process_time()
        sisl = sisl_pursuit(1, 1) / (time.process_time() - started)
        flags = "--preset portable --step-limit 2000 --episodes 50 --frozen-episodes 10 --seed 0"
        with tempfile.TemporaryDirectory() as scratch:
            command = (
                *PURSUIT,
                "train",
                "--map",
                game_map,
                *flags.split(),
                "--out",
                f"{scratch}/run",
            )
            memory = measure(*command)[1]
        caught = model.datacollector.column("caught").mean()
        rows.append(
            [
                name,
                f"{model.board.cells:,}",
                f"{ours:,.0f}",
                f"{ours / sisl:.1f}",
                f"{memory:,.0f}",
                f"{caught:.0%}",
            ]
        )
    header = ["Map", "Floor cells", "Steps a second", "÷ SISL on 10 × 10", "Peak MB", "Caught"]
    table("`portable` on a city", header, rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (learn, carry, sizes, city)}
    parts[sys.argv[1]](*map(Path, sys.argv[2:]))
