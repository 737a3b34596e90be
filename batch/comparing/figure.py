"""A comparison's heat map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from ..figures.style import HEAT, canvas, styled
from .comparison import Comparison
from .tables import table_of

_MOST_NUMBERS = 400
_LONGEST_NAME = 40


@styled
def comparison_heat_map(comparison: Comparison, ax: Axes | None = None) -> Figure:
    """Mean steps, on a logarithmic scale. A cell that no rival significantly beats is in bold."""
    table = table_of(comparison)
    names, rows = zip(*table.all_rows(), strict=True)
    steps = np.array([[entry.mean for entry in row] for row in rows])
    height, width = steps.shape
    margin = 2 + 0.08 * max(len(_cut(name)) for name in names)
    figure, axes = canvas(ax, (min(30, margin + max(4, width)), min(30, 1.9 + 0.55 * height)))
    scale = LogNorm(np.nanmin(steps), max(np.nanmax(steps), 2.5 * np.nanmin(steps)))
    image = axes.imshow(steps, aspect="auto", cmap=f"{HEAT}_r", norm=scale)
    for (row, column), value in np.ndenumerate(steps if steps.size <= _MOST_NUMBERS else []):
        entry = rows[row][column]
        if np.isfinite(value):
            look = {"color": "white" if scale(value) > 0.5 else "black", "fontsize": 9}
            look |= {"ha": "center", "va": "center", "weight": "bold" if entry.bold else "normal"}
            axes.text(column, row, str(entry).replace(" ±", "\n±"), look)
    evaders = [_cut(evader) for _, evader in table.columns]
    slant = {"rotation": 25, "ha": "right"} if max(map(len, evaders)) > 11 else {}
    axes.set_xticks(range(width), evaders, parse_math=False, **slant)
    axes.set_yticks(range(height), [*map(_cut, names)], parse_math=False)
    edges = np.cumsum([0, *table.maps().values()]) - 0.5
    above = axes.secondary_xaxis("top")
    above.set_ticks((edges[:-1] + edges[1:]) / 2, [*map(_cut, table.maps())], parse_math=False)
    for each in (axes, above):
        each.tick_params(length=0)
        each.spines[:].set_visible(False)
    for edge in edges[1:-1]:
        axes.axvline(edge, color="white", lw=5, ls="-")
    if table.bounds:
        axes.axhline(height - 1.5, color="white", lw=5, ls="-")
    key = " (bold: not significantly beaten)" if len(comparison.differences) else ""
    axes.set(xlabel="Evader", ylabel="Pursuer", title=f"Mean steps to a capture{key}")
    axes.grid(False)
    ticks = {"ticks": LogLocator(subs=(1, 2, 5)), "format": StrMethodFormatter("{x:,.0f}")}
    bar = figure.colorbar(image, ax=axes, label="Steps", **ticks)
    bar.ax.yaxis.set_minor_locator(NullLocator())
    return figure


def _cut(name: str) -> str:
    """The end of a long name, which is where paths differ."""
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"
