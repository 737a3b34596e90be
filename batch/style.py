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

from ..model.drawing import palette
from .files import atomic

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
def save_figure(figure: Figure, path: Path, comment: str | None = None) -> None:
    with atomic(path) as file:
        figure.savefig(file, format="png", metadata={"Comment": comment})


def label_episodes(axes: Axes) -> None:
    axes.set(xlabel="Episode", ylabel="Reward per episode")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.locator_params(axis="x", integer=True, nbins=6)
