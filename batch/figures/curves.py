"""Learning curves: of one run, and of many seeds."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from ...model.drawing import palette
from ...model.pursuit_model import PursuitModel
from ...model.settings.keys import ROLES
from ...model.settings.kinds import kinds_label
from ...model.settings.settings import Settings
from ..statistics import Interval, binned, interval
from .style import DASHES, canvas, label_episodes, styled

_MOST_DOTS = 50_000  # more would look no different, and Matplotlib takes 100 bytes for each


def best_reward(least_steps: float, settings: Settings | None = None) -> float | None:
    """No mean reward passes this. It is None unless an early capture is what pays best."""
    settings = settings or Settings.create()
    step, capture = settings.step_reward, settings.capture_reward
    return capture + step * (least_steps - 1) if step <= min(0, capture) else None


@styled
def learning_curve(
    episodes: pd.DataFrame,
    title: str = "",
    bound: float | None = None,
    settings: Settings | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Each episode's reward under a moving mean. `bound` is the lower bound on mean steps."""
    figure, axes = canvas(ax)
    count, rewards = len(episodes), np.asarray(episodes["reward"])
    draw_episodes(axes, rewards, "One episode")
    window = max(1, int(float(f"{count / 50:.1g}")))
    ends = np.arange(max(1, window // 4), count + 1, max(1, count // 4000))
    totals, starts = np.zeros(count + 1), np.maximum(0, ends - window)
    np.cumsum(rewards, out=totals[1:])
    means = (totals[ends] - totals[starts]) / (ends - starts)
    axes.plot(ends, means, "-", c=palette.BLUE, label=f"Mean of the last {window:,}")
    if bound is not None and (best := best_reward(bound, settings)) is not None:
        _draw_bound(axes, best, f"Best possible mean ({bound:.2f} steps)")
    axes.set_title(title)
    label_episodes(axes)
    legend_below(figure, axes) if ax is None else axes.legend()
    return figure


@styled
def frozen_curve(
    points: pd.DataFrame, title: str = "", bound: float | None = None, ax: Axes | None = None
) -> Figure:
    """A run's frozen steps as it trained, from the rows of its `frozen.csv`."""
    figure, axes = canvas(ax)
    steps = Interval(*(points[f"mean_steps{end}"] for end in ("", "_low", "_high")))
    curve = Band(np.asarray(points["episode"]), steps)
    draw_band(axes, curve, "Mean, with a 95% band over the frozen episodes", 0)
    if bound is not None:
        _draw_bound(axes, bound, f"Lower bound ({bound:.2f} steps)")
    axes.set_title(title)
    label_frozen_steps(axes)
    legend_below(figure, axes) if ax is None else axes.legend()
    return figure


def _draw_bound(axes: Axes, height: float, label: str) -> None:
    axes.axhline(height, color=palette.VERMILION, ls="--", lw=1.4, label=label)


def label_frozen_steps(axes: Axes) -> None:
    label_episodes(axes)
    axes.set(xlabel="Episodes of training", ylabel="Frozen steps (fewer is better)")
    axes.set_ylim(bottom=0)


def draw_episodes(axes: Axes, rewards: NDArray[Any], label: str) -> None:
    """A dot for each episode or, in a long run, for an evenly spaced sample."""
    shown = np.arange(0, len(rewards), 1 + max(0, len(rewards) - 1) // _MOST_DOTS)
    opacity = float(np.clip(40 / max(1, len(shown)) ** 0.5, 0.03, 0.9))
    axes.plot(
        shown + 1, rewards[shown], ".", c=palette.SKY, ms=3, mew=0, alpha=opacity, rasterized=True
    )
    label += f" in every {shown[1]:,}" if len(shown) < len(rewards) else ""
    axes.plot([], [], ".", c=palette.SKY, label=label)


def legend_below(figure: Figure, axes: Axes) -> None:
    entries = axes.get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=3, frameon=False)


class Band(NamedTuple):
    episodes: NDArray[Any]
    values: Interval


def band(runs: Iterable[ArrayLike]) -> Band:
    """The mean curve of some runs' rewards, with its interval. It holds one run at a time."""
    curves = [binned(rewards) for rewards in runs]
    return Band(curves[0][0], interval([means for _, means in curves]))


def draw_band(axes: Axes, curve: Band, label: str, series: int) -> None:
    colour, (mean, low, high) = palette.SERIES[series], curve.values
    axes.fill_between(curve.episodes, low, high, color=colour, alpha=0.22, lw=0)
    marker = "o" if len(curve.episodes) == 1 else None
    axes.plot(curve.episodes, mean, color=colour, ls=DASHES[series], marker=marker, label=label)


def curve_figure(model: PursuitModel, bound: float | None) -> Figure:
    """The learning curve of a model, as its run folder has it."""
    episodes = pd.DataFrame({"reward": model.datacollector.column("reward")}, copy=False)
    return learning_curve(
        episodes, f"{matchup(model)}, seed {model.settings.seed}", bound, model.settings
    )


def matchup(model: PursuitModel) -> str:
    """Who plays whom, and where, in a few words."""
    settings = model.current_settings()
    sides = []
    for role in ROLES:
        names = [kinds_label(spec) for spec in settings.team(role)]
        alike = len(names) > 1 and len(set(names)) == 1
        sides.append(f"{len(names)} × {names[0]}" if alike else " + ".join(names))
    return f"{sides[0]} against {sides[1]} on the map {settings.map.name}"
