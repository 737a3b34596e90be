"""The thesis's figures 3 to 12, each under both readings, and the effect of the fitted defaults."""

import numpy as np
from matplotlib.figure import Figure

from ...model.drawing.palette import MUTED, SERIES
from ...model.settings.declaration import Settings
from ..intervals import interval
from ..plots import band, draw_band, draw_episodes, legend_below
from ..style import DASHES, label_episodes, styled
from .experiments import DEFAULT, FITTED, Measurements, variant

FIGURES: dict[int, tuple[str, list[str]]] = {
    3: ("Against the fleeing evader", [DEFAULT]),
    4: ("Against the random evader", ["random evader", DEFAULT]),
    5: ("α = 0.6", ["α = 0.6", DEFAULT]),
    6: ("α = 0.8", ["α = 0.8", DEFAULT]),
    7: ("ε = 0.75", ["ε = 0.75", DEFAULT]),
    8: ("ε = 0.6", ["ε = 0.6", DEFAULT]),
    9: ("γ = 0.85", ["γ = 0.85", DEFAULT]),
    10: ("γ = 0.75", ["γ = 0.75", DEFAULT]),
    11: (
        "Other step limits (a miss costs the limit, so these rewards do not compare)",
        ["limit 50", DEFAULT, "limit 100", "limit 400"],
    ),
    12: ("With no decay of α, ε or γ", ["no decay", DEFAULT]),
}


@styled
def thesis_figure(number: int, readings: dict[str, Measurements]) -> Figure:
    title, experiments = FIGURES[number]
    figure = Figure(figsize=(10, 4.3))
    panels = figure.subplots(1, len(readings), sharey=True)
    for axes, (reading, runs) in zip(panels, readings.items(), strict=True):
        for series, experiment in enumerate(experiments):
            rewards = runs.series(experiment)
            if series == 0:
                draw_episodes(axes, rewards[0], f"{experiment}: episodes of seed 0")
            draw_band(axes, band(rewards), f"{experiment}: mean, 95% band", series)
        axes.set_title(reading[0].upper() + reading[1:])
        label_episodes(axes)
        axes.label_outer()
    figure.suptitle(f"Figure {number}. {title}")
    legend_below(figure, panels[0])
    return figure


def sensitivity(runs: Measurements, setting: str) -> dict[float, tuple[float, float, float]]:
    """The final reward, with its interval, at each value of a fitted setting."""
    names = {value: variant(setting, value) for value in FITTED[setting]}
    names[getattr(Settings.create(preset="thesis"), setting)] = DEFAULT
    return {value: tuple(interval(runs.figure(names[value]))) for value in sorted(names)}


@styled
def fitted_figure(readings: dict[str, Measurements]) -> Figure:
    figure = Figure(figsize=(10, 4))
    panels = figure.subplots(1, len(FITTED), sharey=True)
    for axes, setting in zip(panels, FITTED, strict=True):
        for series, (reading, runs) in enumerate(readings.items()):
            results = sensitivity(runs, setting)
            mean, low, _ = np.array(list(results.values())).T
            style = {"color": SERIES[series], "ls": DASHES[series], "marker": "os"[series]}
            axes.errorbar(list(results), mean, mean - low, capsize=3, label=reading, **style)
            axes.set_xticks(list(results), [f"{value:g}" for value in results])
        axes.axhline(-25, color=MUTED, ls=":", label="the thesis's −25")
        fitted = getattr(Settings.create(preset="thesis"), setting)
        axes.set(xlabel=f"{setting} (fitted: {fitted})", ylabel="Reward, last 1,000 episodes")
        axes.label_outer()
    figure.suptitle("How claim 1 moves with the two fitted defaults (95% intervals)")
    legend_below(figure, panels[0])
    return figure
