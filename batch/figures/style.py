"""The one look of every plot."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from threading import RLock
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import StrMethodFormatter

from ...agents.errors import InputError
from ...model.drawing import palette
from ..files import atomic

P = ParamSpec("P")
R = TypeVar("R")

HEAT = "viridis"
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))
STYLE: Any = {
    "figure.figsize": (8, 4.5),
    "figure.dpi": 120,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "text.color": palette.INK,
    "text.parse_math": False,  # a name with dollar signs in it stays text
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 11,
    "axes.labelcolor": palette.INK,
    "axes.edgecolor": palette.MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=palette.SERIES, linestyle=DASHES),
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": palette.RULE,
    "grid.linewidth": 0.6,
    "xtick.color": palette.MUTED,
    "ytick.color": palette.MUTED,
    "legend.edgecolor": palette.RULE,
    "legend.framealpha": 0.95,
    "lines.linewidth": 1.8,
    "pdf.fonttype": 42,  # TrueType, since publishers refuse the default, Type 3
    "svg.hashsalt": "pursuit",  # so that the same figure gives the same file
}
_DRAWING = RLock()  # Matplotlib's settings are global, and the server draws from several threads


def styled(draw: Callable[P, R]) -> Callable[P, R]:
    """Draw in the project's look, and leave the user's own Matplotlib settings alone."""

    @wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with _DRAWING, mpl.rc_context(STYLE):
            return draw(*args, **kwargs)

    return wrapper


@styled
def save_figure(
    figure: Figure, path: Path, comment: str | None = None, also: str | None = None
) -> None:
    """Write a figure in the format that its name ends with, and `also` in another."""
    metadata = {
        "png": {"Comment": comment},
        "pdf": {"Subject": comment or "", "CreationDate": None},
        "svg": {"Description": comment, "Date": None},
    }
    for each in dict.fromkeys([path, path.with_suffix(f".{also}") if also else path]):
        kind = each.suffix[1:].lower()
        with atomic(each) as file:
            dpi = "figure" if kind == "png" else 300  # for the dots, which stay a picture
            figure.savefig(file, format=kind, metadata=metadata[kind], dpi=dpi)


def checked_format(figures: str | None) -> str | None:
    if figures not in (None, "png", "pdf", "svg"):
        raise InputError(f"expected png, pdf or svg, not {figures!r}.", about="figures")
    return figures


def canvas(ax: Axes | None, size: tuple[float, float] | None = None) -> tuple[Any, Axes]:
    """The figure and the axes to draw on: the user's, or else new ones."""
    if ax is not None:
        return ax.figure, ax
    figure = Figure(figsize=size)
    return figure, figure.subplots()


def label_episodes(axes: Axes) -> None:
    axes.set(xlabel="Episode", ylabel="Reward per episode")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.locator_params(axis="x", integer=True, nbins=6)
