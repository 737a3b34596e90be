"""The tables and the figure of docs/perfect-play.md. Name parts to run only those."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from common import table
from matplotlib.figure import Figure

from pursuit.batch.figures.style import canvas, save_figure, styled
from pursuit.model import PursuitModel, evaluate, solve, worst_case

FIGURE = Path(__file__).parents[1] / "docs/img/worst-cases.png"
SEEDS = range(100, 105)
SLOW_EVADER = {"evader_speed": 0.75}
STOPS = (0, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000)
SEEING = {"preset": "research", "state": "full", "evader.state": "full"}
LEARNERS = {
    "SARSA": SEEING | {"pursuer": "sarsa", "evader": "sarsa"},
    "Q-learning": SEEING | {"pursuer": "q_learning", "evader": "q_learning"},
    "WoLF-PHC": {"preset": "minimax", "pursuer": "wolf_phc", "evader": "wolf_phc"},
    "Minimax-Q": {"preset": "minimax"},
}
JOINT = {
    "preset": "research",
    "state": "joint",
    "share_q": True,
    "alpha_decay": 0.9999995,
    "alpha_min": 0.05,
}


def values() -> None:
    rules = {
        "One pursuer": {},
        "One, with `evader_speed` 0.75": SLOW_EVADER,
        "Two": {"n_pursuers": 2},
        "Two, with `swap_captures`": {"n_pursuers": 2, "swap_captures": True},
        "Two, with `stay`": {"n_pursuers": 2, "stay": True},
    }
    rows = []
    for name, given in rules.items():
        found = solve(evader="perfect", **given)
        steps = found.floor_steps, found.pursuer_worst_steps, found.evader_worst_steps
        rows.append([name, *(f"{each:.4f}" for each in steps)])
    table("Values", ["", "Value", "The pursuers' worst case", "The evader's worst case"], rows)


def learners() -> None:
    curves, own_partner = {}, {}
    for name, given in LEARNERS.items():
        curves[name], own_partner[name] = np.zeros((len(SEEDS), len(STOPS))), []
        for row, seed in enumerate(SEEDS):
            model = PursuitModel(seed=seed, **SLOW_EVADER, **given)
            for column, stop in enumerate(STOPS):
                model.train(stop - model.episodes_done)
                curves[name][row, column] = worst_case(model)["worst_steps"]
            own_partner[name].append(evaluate(model)["mean_steps"])
    rows = [
        [
            name,
            f"{np.mean(own_partner[name]):.1f}",
            *(f"{curve[:, STOPS.index(stop)].mean():.1f}" for stop in (0, 100_000)),
            f"{curve[:, -1].mean():.2f} ({curve[:, -1].min():.2f} to {curve[:, -1].max():.2f})",
        ]
        for name, curve in curves.items()
    ]
    header = ["Learner", "Against its partner", "Untrained", "After 100,000", "After 1,000,000"]
    table("Worst cases", header, rows)
    save_figure(_drawn(curves, solve(evader="perfect", **SLOW_EVADER).floor_steps), FIGURE)


@styled
def _drawn(curves: dict[str, Any], value: float) -> Figure:
    figure, axes = canvas(None)
    for name, curve in curves.items():
        (line,) = axes.plot(STOPS, curve.mean(axis=0), marker="o", markersize=3, label=name)
        axes.fill_between(STOPS, curve.min(0), curve.max(0), color=line.get_color(), alpha=0.15)
    axes.axhline(value, color="black", linewidth=1, label=f"The value, {value:.2f}")
    axes.set_xscale("symlog", linthresh=1000, linscale=0.5)
    axes.set(yscale="log", ylim=(16, 220), xlim=(0, STOPS[-1]))
    axes.set_xticks([0, *STOPS[1::2]], [f"{stop:,}" for stop in (0, *STOPS[1::2])])
    axes.set_yticks(ticks := [20, 30, 50, 100, 200], map(str, ticks))
    axes.minorticks_off()
    axes.set(xlabel="Episodes of self-play", ylabel="Mean steps against the best answer")
    axes.set_title("The pursuer's worst case as it learns")
    axes.legend(loc="lower left", bbox_to_anchor=(0.17, 0.12))
    return figure


def teams() -> None:
    rows, pair = [], {"n_pursuers": 2}
    contenders = {
        "`chase`": (0, {"pursuer": "chase"}),
        "`thesis`, trained against `perfect`": (10_000, {"preset": "thesis", "evader": "perfect"}),
        "`tuned`, trained against `perfect`": (10_000, {"preset": "tuned", "evader": "perfect"}),
        "`standard`, trained against `dodge`": (200_000, {"evader": "dodge"}),
        "`research`, trained against `learner`": (
            200_000,
            {"preset": "research", "evader": "learner"},
        ),
        "`portable`, trained against `hide`": (10_000, {"preset": "portable", "evader": "hide"}),
        "SARSA on `joint`, trained against `perfect`": (8_000_000, JOINT | {"evader": "perfect"}),
        "`perfect`": (0, {"pursuer": "perfect"}),
    }
    for name, (episodes, given) in contenders.items():
        model = PursuitModel(seed=SEEDS[0], **pair, **given)
        model.train(episodes)
        model.evaders[0].strategy = "perfect"
        result = evaluate(model, 10_000)
        rows.append(
            [name, f"{episodes:,}", f"{result['mean_steps']:.1f}", f"{result['capture_rate']:.1%}"]
        )
    table(
        "Two against the perfect evader", ["Team", "Episodes of training", "Steps", "Caught"], rows
    )


def in_turns() -> None:
    rows, rules = [], {"turns": True, "stay": True, "n_pursuers": 2, "seed": SEEDS[0]}
    rules |= {"evader": "perfect", "pursuer.omniscient": True}
    for name in "thesis", "scatter:24x24:1", "rooms:24x24:1", "streets:400:1":
        row = [f"`{name}`", f"{solve(map=name, **rules).floor_steps:.1f}"]
        trained = PursuitModel(map=name, preset="portable", **rules)
        trained.train(5000)
        scripts = [PursuitModel(map=name, pursuer=kind, **rules) for kind in ("chase", "cover")]
        for result in (evaluate(model, 1000) for model in (*scripts, trained)):
            row.append(f"{result['mean_steps']:.1f} ({result['capture_rate']:.0%})")
        rows.append(row)
    table("In turns", ["Map", "Value", "`chase`", "`cover`", "`portable`"], rows)


if __name__ == "__main__":
    for part in (values, learners, teams, in_turns):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
