"""The thesis's figures 3 to 12, each under both readings, and the effect of the fitted defaults."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...agents.errors import InputError
from ...agents.support.paths import given_path
from ...model.drawing.palette import MUTED, SERIES
from ...model.settings.settings import Settings
from ..statistics import interval
from ..sweeps.folder import load_sweep
from ..thesis.experiments import DEFAULT, FITTED, READINGS, Measurements, variant
from .curves import band, draw_band, draw_episodes, legend_below
from .style import DASHES, canvas, label_episodes, styled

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
    figure = Figure(figsize=(10, 4.3))
    panels = figure.subplots(1, len(readings), sharey=True)
    for axes, (reading, runs) in zip(panels, readings.items(), strict=True):
        _draw_curves(axes, number, runs)
        axes.set_title(reading[0].upper() + reading[1:])
        axes.label_outer()
    figure.suptitle(f"Figure {number}. {FIGURES[number][0]}")
    legend_below(figure, panels[0])
    return figure


@styled
def thesis_curves(
    report: str | Path, number: int, reading: str | None = None, ax: Axes | None = None
) -> Figure:
    """One of the thesis's figures 3 to 12, under one reading, from a folder of `reproduce`."""
    reading = reading or next(iter(READINGS))
    _require_among("number", number, FIGURES)
    _require_among("reading", reading, READINGS)
    figure, axes = canvas(ax)
    _draw_curves(axes, number, _readings_in(report)[reading])
    axes.set_title(f"{FIGURES[number][0]}, {reading}")
    axes.legend()
    return figure


@styled
def thesis_sensitivity(report: str | Path, setting: str, ax: Axes | None = None) -> Figure:
    """The final reward against one of the two fitted defaults, from a folder of `reproduce`."""
    _require_among("setting", setting, FITTED)
    figure, axes = canvas(ax)
    _draw_sensitivity(axes, setting, _readings_in(report))
    axes.legend()
    return figure


def _readings_in(report: str | Path) -> dict[str, Measurements]:
    runs = (folder := load_sweep(given_path(report) / "sweep")).runs()
    return {name: Measurements(folder, runs, name) for name in READINGS}


def _require_among(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise InputError(f"{value!r} is not one of {', '.join(map(repr, choices))}.", about=name)


def _draw_curves(axes: Axes, number: int, runs: Measurements) -> None:
    for series, experiment in enumerate(FIGURES[number][1]):
        rewards = runs.series(experiment)
        if series == 0:
            draw_episodes(axes, rewards[0], f"{experiment}: episodes of seed 0")
        draw_band(axes, band(rewards), f"{experiment}: mean, 95% band", series)
    label_episodes(axes)


def sensitivity(runs: Measurements, setting: str) -> dict[float, tuple[float, float, float]]:
    """The final reward, with its interval, at each value of a fitted setting."""
    names = {value: variant(setting, value) for value in FITTED[setting]}
    names[getattr(Settings.create(preset="thesis"), setting)] = DEFAULT
    return {value: tuple(interval(runs.metric(names[value]))) for value in sorted(names)}


@styled
def fitted_figure(readings: dict[str, Measurements]) -> Figure:
    figure = Figure(figsize=(10, 4))
    panels = figure.subplots(1, len(FITTED), sharey=True)
    for axes, setting in zip(panels, FITTED, strict=True):
        _draw_sensitivity(axes, setting, readings)
        axes.label_outer()
    figure.suptitle("How claim 1 moves with the two fitted defaults (95% intervals)")
    legend_below(figure, panels[0])
    return figure


def _draw_sensitivity(axes: Axes, setting: str, readings: dict[str, Measurements]) -> None:
    for series, (reading, runs) in enumerate(readings.items()):
        results = sensitivity(runs, setting)
        mean, low, _ = np.array(list(results.values())).T
        style = {"color": SERIES[series], "ls": DASHES[series], "marker": "os"[series]}
        axes.errorbar(list(results), mean, mean - low, capsize=3, label=reading, **style)
        axes.set_xticks(list(results), [f"{value:g}" for value in results])
    axes.axhline(-25, color=MUTED, ls=":", label="the thesis's −25")
    fitted = getattr(Settings.create(preset="thesis"), setting)
    axes.set(xlabel=f"{setting} (fitted: {fitted})", ylabel="Reward, last 1,000 episodes")
