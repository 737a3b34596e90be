"""A sweep's plots: mean curves with 95% bands, and frozen steps at each point."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...agents.errors import InputError
from ...model.drawing.palette import SERIES
from ..runs.folder import FROZEN_CURVE
from ..statistics import interval
from ..sweeps.folder import SweepFolder
from ..sweeps.identity import short
from ..sweeps.parquet import read_frozen_curve
from .curves import Band, band, draw_band, label_frozen_steps
from .heat_maps import sweep_heat_map
from .style import canvas, label_episodes, save_figure, styled

MOST_PANELS = 12


def draw_sweep(folder: SweepFolder, summary: pd.DataFrame, also: str) -> None:
    figures = {"curves.png": sweep_curves(folder)}
    if folder.frozen.every:
        figures[FROZEN_CURVE] = sweep_curves(folder, frozen=True)
    if not folder.is_grid:
        figures["points.png"] = sweep_points(summary, folder.varied[:MOST_PANELS])
    elif len(folder.varied) == 2:
        figures["heatmap.png"] = sweep_heat_map(summary, folder.varied[0], folder.varied[1])
    for name, figure in figures.items():
        save_figure(figure, folder.path / name, also=also)


@styled
def sweep_curves(
    folder: SweepFolder,
    frozen: bool = False,
    where: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Mean curves with 95% bands over seeds: of the reward while learning, or of `frozen` steps.

    There is a line for each value of the first varied setting, and a panel for each mix of the
    others. `where` keeps the combinations that have some values. On an `ax`, all share one panel.
    """
    if frozen and not folder.frozen.every:
        raise InputError(f"{folder.path} was swept without evaluate_every.", about="frozen")
    labels, where = folder.labels, where or {}
    names = [name for name in folder.varied if name not in where]
    split = 1 if folder.is_grid and ax is None else len(names)
    groups: dict[str, list[str]] = {}
    for key in folder.finished:
        if where.items() <= labels[key].items():
            groups.setdefault(_text(labels[key], names[split:]), []).append(key)
    panels = [
        (title, keys[start : start + len(SERIES)])
        for title, keys in groups.items()
        for start in range(0, len(keys), len(SERIES))
    ]
    if not panels or (ax is not None and len(panels) > 1):
        count = sum(map(len, groups.values()))
        raise InputError(
            f"it leaves {count} combinations; a panel takes 1 to {len(SERIES)}.", about="where"
        )
    shown = panels[:MOST_PANELS]
    figure, grid = (canvas(ax)[0], [ax]) if ax else _panels(len(shown))
    for axes, (title, keys) in zip(grid, shown, strict=True):
        for series, key in enumerate(keys):
            curve = _frozen_band(folder, key) if frozen else band(folder.column(key, "reward"))
            draw_band(axes, curve, _text(labels[key], names[:split]) or "mean", series)
        axes.set_title(title)
        axes.legend(loc="best", fontsize=9)
    for axes in grid:  # only now, since they share their limits
        (label_frozen_steps if frozen else label_episodes)(axes)
    if ax is None:
        what = "Mean frozen steps" if frozen else "Mean reward while learning"
        part = f" (the first {len(shown)} of {len(panels)} panels)" if panels != shown else ""
        figure.suptitle(f"{what}, with 95% bands over seeds{part}")
    return figure


@styled
def sweep_points(
    summary: pd.DataFrame, settings: str | Sequence[str], ax: Axes | None = None
) -> Figure:
    """Each combination's frozen steps against a varied setting, in a panel for each one named."""
    names = [settings] if isinstance(settings, str) else settings
    if ax and len(names) != 1:
        raise InputError("an `ax` has room for one.", about="settings")
    figure, grid = (canvas(ax)[0], [ax]) if ax else _panels(len(names))
    for axes, name in zip(grid, names, strict=True):
        values = summary[name]
        on_a_scale = values.dtype.kind in "iuf" and np.isfinite(values).all()
        axes.plot(values if on_a_scale else values.map(short), summary["frozen_steps"], "o", ms=4)
        axes.set(xlabel=name, ylabel="Frozen steps (fewer is better)")
    if ax is None:
        figure.suptitle("Frozen steps at each point, mean over seeds")
    return figure


def _frozen_band(folder: SweepFolder, key: str) -> Band:
    curves = [read_frozen_curve(folder.file(key, seed)) for seed in folder.finished[key]]
    steps = [[point["mean_steps"] for point in curve] for curve in curves]
    episodes = np.array([point["episode"] for point in curves[0]])
    return Band(episodes, interval(steps, (1, folder.frozen.step_limit or np.inf)))


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(3, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(4 + 4 * columns, 1.3 + 3.2 * rows))
    grid = list(figure.subplots(rows, columns, squeeze=False, sharey=True).ravel())
    for axes in grid[count:]:
        axes.remove()
    return figure, grid[:count]


def _text(labels: dict[str, Any], names: list[str]) -> str:
    return ", ".join(f"{name} = {short(labels[name])}" for name in names)
