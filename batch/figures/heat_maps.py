"""Heat maps: of a sweep over two settings, of a comparison, and of what happens where on a map."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter
from numpy.typing import NDArray

from ...agents.board import Board
from ...agents.errors import InputError, suggestion
from ...model.drawing import palette
from ...model.frozen_play.cell_counts import CellCounts
from ..comparing.comparison import Comparison
from ..comparing.tables import table_of
from ..diagnosis import CAUSES, TAIL, Diagnosis, Miss
from ..sweeps.identity import short
from .style import HEAT, canvas, styled

_LONGEST_NAME = 40
_UNITS = {"pursuers": "Visits", "evaders": "Visits", "captures": "Captures"}
_SHADES = ListedColormap(colormaps["YlOrRd"](np.linspace(0.15, 0.9, 256)))
"""The lightest stands out from an empty cell, and the darkest from a wall."""
_LARGE_MAP = 100  # cells along a side, beyond which a cell alone is too small to see
_FEW_CELLS = 0.05  # of the floor. So few on a large map are drawn as dots
_THINNEST = 30  # a map that is more times as long as it is broad is drawn broader


def _draw_cells(
    axes: Axes,
    steps: NDArray[Any],
    label: Callable[[int, int], dict[str, Any]],
    most_labels: int,
    **options: Any,
) -> AxesImage:
    """Shade a table of steps, and write in its cells unless there are more than `most_labels`.

    `label` gives the keywords of `Axes.text` for a row and a column. `options` are for `imshow`.
    """
    image = axes.imshow(steps, aspect="auto", cmap=f"{HEAT}_r", **options)
    for (row, column), value in np.ndenumerate(steps if steps.size <= most_labels else []):
        if np.isfinite(value):
            colour = "white" if np.asarray(image.norm(value)) > 0.5 else "black"
            axes.text(column, row, ha="center", va="center", color=colour, **label(row, column))
    axes.grid(False)
    return image


@styled
def sweep_heat_map(summary: pd.DataFrame, across: str, up: str, ax: Axes | None = None) -> Figure:
    """Frozen steps over two varied settings, from a summary with one row for each pair."""
    table = summary.pivot(index=up, columns=across, values="frozen_steps")
    steps = table.to_numpy(dtype=float)
    figure, axes = canvas(ax, (7, 5))

    def label(row: int, column: int) -> dict[str, Any]:
        return {"s": f"{steps[row, column]:.1f}"}

    image = _draw_cells(axes, steps, label, most_labels=150, origin="lower")
    for axis, values in (axes.xaxis, table.columns), (axes.yaxis, table.index):
        every = math.ceil(len(values) / 12)
        axis.set_ticks(range(0, len(values), every), [short(value) for value in values[::every]])
    axes.set(xlabel=across, ylabel=up, title="Frozen steps, mean over seeds")
    figure.colorbar(image, ax=axes, label="Steps (fewer is better)")
    return figure


@styled
def comparison_heat_map(comparison: Comparison, ax: Axes | None = None) -> Figure:
    """Mean steps, on a logarithmic scale. A cell that no rival significantly beats is in bold."""
    table = table_of(comparison)
    names, rows = zip(*table.all_rows(), strict=True)
    steps = np.array([[entry.mean for entry in row] for row in rows])
    is_bound = np.array([[entry.is_bound for entry in row] for row in rows])
    height, width = steps.shape
    margin = 2 + 0.08 * max(len(_shortened(name)) for name in names)
    figure, axes = canvas(ax, (min(30, margin + max(4, width)), min(30, 1.9 + 0.55 * height)))
    scale = LogNorm(np.nanmin(steps), max(np.nanmax(steps), 2.5 * np.nanmin(steps)))

    def label(row: int, column: int) -> dict[str, Any]:
        entry = rows[row][column]
        weight = "bold" if entry.bold else "normal"
        return {"s": str(entry).replace(" ±", "\n±"), "weight": weight, "fontsize": 9}

    image = _draw_cells(axes, np.where(is_bound, np.nan, steps), label, most_labels=400, norm=scale)
    for row, column in np.argwhere(is_bound).tolist():  # a colour would rank it among exact ones
        axes.text(column, row, ha="center", va="center", **label(row, column))
    evaders = [_shortened(evader) for _, evader in table.columns]
    slant = {"rotation": 25, "ha": "right"} if max(map(len, evaders)) > 11 else {}
    axes.set_xticks(range(width), evaders, parse_math=False, **slant)
    axes.set_yticks(range(height), [*map(_shortened, names)], parse_math=False)
    edges = np.cumsum([0, *table.maps().values()]) - 0.5
    above = axes.secondary_xaxis("top")
    above.set_ticks(
        (edges[:-1] + edges[1:]) / 2, [*map(_shortened, table.maps())], parse_math=False
    )
    for each in (axes, above):
        each.tick_params(length=0)
        each.spines[:].set_visible(False)
    for edge in edges[1:-1]:
        axes.axvline(edge, color="white", lw=5, ls="-")
    if table.bounds:
        axes.axhline(height - 1.5, color="white", lw=5, ls="-")
    key = " (bold: not significantly beaten)" if len(comparison.differences) else ""
    axes.set(xlabel="Evader", ylabel="Pursuer", title=f"Mean steps to a capture{key}")
    ticks = {"ticks": LogLocator(subs=(1, 2, 5)), "format": StrMethodFormatter("{x:,.0f}")}
    bar = figure.colorbar(image, ax=axes, label="Steps", **ticks)
    bar.ax.yaxis.set_minor_locator(NullLocator())
    return figure


def _shortened(name: str) -> str:
    """The end of a long name, which is where paths differ."""
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"


@styled
def draw_misses(diagnosis: Diagnosis, cause: str | None = None, ax: Axes | None = None) -> Figure:
    """A map for each cause, shaded by where the pursuer spent the end of those misses.

    With a `cause` or an `ax` there is one map: of that cause, or else of all the misses.
    """
    by_cause = diagnosis.by_cause()
    if cause is not None and cause not in CAUSES:
        raise InputError(f"{cause!r} is unknown. {suggestion(cause, CAUSES)}", about="cause")
    if cause or ax:
        figure, axes = canvas(ax, (5, 4.5))
        misses = by_cause.get(cause, []) if cause else diagnosis.misses
        _draw_map(axes, diagnosis.board, misses, CAUSES[cause] if cause else "All misses")
        return figure
    columns = (len(by_cause) + 1) // 2
    figure = Figure(figsize=(10 * columns / 3, 6.6))
    figure.suptitle(
        f"Where the pursuer spends the last {TAIL} steps of a miss "
        f"({len(diagnosis.misses):,} misses in {diagnosis.episodes:,} frozen episodes)"
    )
    for place, (each, misses) in enumerate(by_cause.items(), start=1):
        _draw_map(figure.add_subplot(2, columns, place), diagnosis.board, misses, CAUSES[each])
    return figure


def _draw_map(axes: Axes, board: Board, misses: list[Miss], title: str) -> None:
    time = np.zeros(board.walls.shape)
    for miss in misses:
        for cell, steps in Counter(miss.cells).items():
            time[board.positions[cell]] += steps / len(miss.cells)
    scale = Normalize(0, max(1, time.max()))
    _shade_map(axes, board, time, scale, f"{title}: {len(misses):,}", label="Misses")


@styled
def draw_cell_counts(counts: CellCounts, of: str | None = None, ax: Axes | None = None) -> Figure:
    """Maps of where the pursuers go, where the evaders go, and where they are caught.

    With `of`, which is "pursuers", "evaders" or "captures", there is only that map.
    """
    if of not in _UNITS and (of is not None or ax):
        raise InputError(f"expected pursuers, evaders or captures, not {of!r}.", about="of")
    names = [of] if of else [*_UNITS]
    width, height = counts.board.walls.shape
    is_wide = width > 2 * height
    inches = 8 if is_wide or max(width, height) > _LARGE_MAP else 4
    cell = inches / max(width, height)
    across, up = max(2.4, width * cell) + 1.4, max(1.1, height * cell) + 1
    rows, columns = (len(names), 1) if is_wide else (1, len(names))
    if of:
        figure, axes = canvas(ax, (across, up))
        _draw_counts(axes, counts, of)
        return figure
    figure = Figure(figsize=(columns * across, rows * up + 0.3))
    episodes = f"{counts.episodes:,} frozen episode{'s' * (counts.episodes != 1)}"
    figure.suptitle(f"Where each side goes and where captures happen, in {episodes} (white: never)")
    for place, name in enumerate(names, start=1):
        _draw_counts(figure.add_subplot(rows, columns, place), counts, name)
    return figure


def _draw_counts(axes: Axes, counts: CellCounts, name: str) -> None:
    """A few misses that circle can outweigh all else, so a wide range has a logarithmic scale."""
    values, title, unit = getattr(counts, name), name.capitalize(), _UNITS[name]
    most = max(1, values.max())
    least = values.min(where=values > 0, initial=most)
    scale, ticks = Normalize(0, most), MaxNLocator(4, integer=True)
    if most > 20 * least:
        scale, ticks = LogNorm(least, most), LogLocator(subs=(1, 3) if most < 300 * least else (1,))
    if name == "captures":
        title += f": {values.sum():,}"
    numbers = StrMethodFormatter("{x:,.0f}")
    _shade_map(axes, counts.board, values, scale, title, label=unit, ticks=ticks, format=numbers)


def _shade_map(
    axes: Axes, board: Board, values: NDArray[Any], scale: Normalize, title: str, **bar: Any
) -> None:
    """Shade the floor by `values`, and leave it white where they are 0. `bar` is for `colorbar`."""
    shading = (_shade_nodes if board.is_graph else _shade_cells)(axes, board, values, scale)
    axes.set_title(title)
    axes.spines[:].set_visible(True)
    axes.grid(False)
    axes.figure.colorbar(shading, ax=axes, shrink=0.7, **bar).minorticks_off()


def _shade_nodes(axes: Axes, board: Board, values: NDArray[Any], scale: Normalize) -> Any:
    cells, ways = np.nonzero(board.moves > np.arange(board.cells)[:, None])
    edges = board.points[np.column_stack([cells, board.moves[cells, ways]])]
    size, by_node = min(120, 9000 / board.cells), values[tuple(board.xy.T)]
    axes.add_collection(LineCollection([*edges], colors=palette.MUTED, linewidths=0.5, zorder=1))
    order = np.argsort(by_node)  # the largest on top
    colours = _SHADES(scale(np.ma.masked_equal(by_node[order], 0)))
    colours[by_node[order] == 0] = 1.0
    dots: dict[str, Any] = {"edgecolors": palette.MUTED, "linewidths": 0.2, "zorder": 2}
    axes.scatter(*board.points[order].T, s=size, c=colours, **dots)
    axes.set(xticks=[], yticks=[], aspect=1)
    return ScalarMappable(scale, _SHADES)


def _shade_cells(axes: Axes, board: Board, values: NDArray[Any], scale: Normalize) -> Any:
    cells: dict[str, Any] = {"origin": "lower", "interpolation": "nearest"}
    shading = axes.imshow(np.ma.masked_equal(values.T, 0), cmap=_SHADES, norm=scale, **cells)
    walls = np.ma.masked_equal(board.walls.T, False)
    axes.imshow(walls, cmap=ListedColormap([palette.WALL]), **cells)
    xs, ys = np.nonzero(values)
    if max(values.shape) > _LARGE_MAP and len(xs) < _FEW_CELLS * board.cells:
        order = np.argsort(values[xs, ys])  # the largest on top
        xs, ys = xs[order], ys[order]
        dots: dict[str, Any] = {"s": 14, "edgecolors": palette.INK, "linewidths": 0.3}
        axes.scatter(xs, ys, c=values[xs, ys], cmap=_SHADES, norm=scale, **dots)
    axes.set(xlabel="x", ylabel="y")
    shape = values.shape[1] / values.shape[0]
    axes.set_aspect(np.clip(shape, 1 / _THINNEST, _THINNEST) / shape)
    axes.locator_params(integer=True, min_n_ticks=1)
    return shading
