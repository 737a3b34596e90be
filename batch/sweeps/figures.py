"""A sweep's plots: mean curves with 95% bands, and a heat map when two settings vary."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...model.drawing.palette import SERIES
from ..plots import band, draw_band
from ..style import HEAT, label_episodes, save_figure, styled
from .folder import SweepFolder

MOST_PANELS = 12
_MOST_NUMBERS = 150  # on a heat map


def draw_sweep(folder: SweepFolder, summary: pd.DataFrame) -> None:
    save_figure(mean_curves(folder), folder.path / "curves.png")
    if len(folder.varied) == 2:
        save_figure(heat_map(summary, *folder.varied), folder.path / "heatmap.png")


@styled
def mean_curves(folder: SweepFolder) -> Figure:
    """A line for each value of the first varied setting, and a panel for each mix of the others."""
    labels, first, others = folder.labels, folder.varied[:1], folder.varied[1:]
    groups: dict[str, list[str]] = {}
    for key in folder.finished:
        groups.setdefault(_text(labels[key], others), []).append(key)
    panels = [
        (title, keys[start : start + len(SERIES)])
        for title, keys in groups.items()
        for start in range(0, len(keys), len(SERIES))
    ]
    shown = panels[:MOST_PANELS]
    columns = 2 if len(shown) == 4 else min(3, len(shown))
    rows = math.ceil(len(shown) / columns)
    figure = Figure(figsize=(4 + 4 * columns, 1.3 + 3.2 * rows))
    grid = figure.subplots(rows, columns, squeeze=False, sharey=True).ravel()
    for axes, (title, keys) in zip(grid, shown, strict=False):
        for series, key in enumerate(keys):
            label = _text(labels[key], first) or "mean"
            draw_band(axes, band(folder.column(key, "reward")), label, series)
        axes.set_title(title)
        label_episodes(axes)
        axes.legend(loc="best", fontsize=9)
    for axes in grid[len(shown) :]:
        axes.remove()
    part = f" (the first {len(shown)} of {len(panels)} panels)" if panels != shown else ""
    figure.suptitle(f"Mean reward while learning, with 95% bands over seeds{part}")
    return figure


@styled
def heat_map(summary: pd.DataFrame, across: str, up: str) -> Figure:
    table = summary.pivot(index=up, columns=across, values="frozen_steps")
    steps = table.to_numpy(dtype=float)
    middle = (np.nanmin(steps) + np.nanmax(steps)) / 2
    figure = Figure(figsize=(7, 5))
    axes = figure.subplots()
    image = axes.imshow(steps, origin="lower", aspect="auto", cmap=f"{HEAT}_r")
    for axis, values in (axes.xaxis, table.columns), (axes.yaxis, table.index):
        every = math.ceil(len(values) / 12)
        axis.set_ticks(range(0, len(values), every), [_short(value) for value in values[::every]])
    for (row, column), value in np.ndenumerate(steps if steps.size <= _MOST_NUMBERS else []):
        if np.isfinite(value):
            colour = "white" if value > middle else "black"
            axes.text(column, row, f"{value:.1f}", ha="center", va="center", color=colour)
    axes.set(xlabel=across, ylabel=up, title="Frozen steps, mean over seeds")
    axes.grid(False)
    figure.colorbar(image, label="Steps (fewer is better)")
    return figure


def _short(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value)


def _text(labels: dict[str, Any], names: list[str]) -> str:
    return ", ".join(f"{name} = {_short(labels[name])}" for name in names)
