"""The chart of this run and the earlier ones, and the table that names them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ...batch.figures.curves import best_reward
from ...model.drawing import palette
from ...model.settings.settings import Settings
from ..session.experiment import BinnedCurve, EarlierRun, Evaluation
from ..session.session import Session
from . import number
from .differences import differences_of

_COLOURS = [colour for colour in palette.SERIES if colour != palette.BLUE]
_DASHES = ("7 3", "2 3")
_MOST_SQUASHED = 5  # how many times as long as this run an earlier one may be, on a plain axis
_MOST_FLATTENED = 10  # and how many times as low it may go, before it is cut off


def chart_of(
    curve: BinnedCurve,
    earlier: Sequence[EarlierRun] = (),
    goal: int = 0,
    bound: float | None = None,
    settings: Settings | None = None,
) -> dict[str, Any]:
    """Both axes run from 0 to 100. During a long run, the span grows tenfold at a time.

    Earlier runs may not crowd this one out. Beside a much longer one, episodes are on a log scale.
    """
    others = [run for run in earlier if not run.hidden]
    ahead = min(goal, 10 ** math.ceil(math.log10(max(10, curve.episodes))))
    span = max(10, ahead, curve.episodes, *(run.curve.episodes for run in others))
    drawn = [curve.sampled_reward, curve.reward, *(run.curve.reward for run in others)]
    best = None if bound is None else best_reward(bound, settings)
    low = min(values.min(initial=-10) for values in drawn)
    high = max(best or 0, *(values.max(initial=10) for values in drawn))
    is_log = bool(curve.episodes) and span > _MOST_SQUASHED * max(10, ahead, curve.episodes)
    if curve.episodes:
        low = max(low, _MOST_FLATTENED * curve.sampled_reward.min(initial=-10))

    def across(episodes: Any) -> Any:
        return 100 * (np.log(episodes) / math.log(span) if is_log else episodes / span)

    def height(values: Any) -> Any:
        return 100 * (high - values) / (high - low)

    def line(of: BinnedCurve, style: dict[str, str]) -> dict[str, str]:
        xs = across(of.middles)
        reward, caught = _points(xs, height(of.reward)), _points(xs, 100 - 100 * of.caught)
        return style | {"reward": " ".join(reward), "caught": " ".join(caught)}

    dots = _points(across(curve.sampled), height(curve.sampled_reward))
    powers = [10**power for power in range(int(math.log10(span)) + 1)]
    x_ticks = [(t, _short(t, t)) for t in powers] if is_log else _labelled(0, span, span)
    return {
        "log": is_log,
        "empty": not (curve.episodes or others),
        "bin": curve.width,
        "dots": "".join(f"M{point}h0" for point in dots),
        "lines": [*(line(run.curve, _style(run)) for run in others), line(curve, _style(None))],
        "x_ticks": [(float(across(tick)), label) for tick, label in x_ticks],
        "y_ticks": [(float(height(tick)), label) for tick, label in _labelled(low, high, -low)],
        "bound": None if best is None else {"y": height(best), "steps": number(bound or 0, 1)},
    }


def runs_of(session: Session) -> list[dict[str, Any]]:
    """A row for this run, and one for each earlier one, newest first."""
    now = session.experiment
    labels = differences_of([now.settings, *(run.settings for run in reversed(session.earlier))])
    name = f"Now: {labels[0]}" if labels[0] else "This run"
    unnamed = "no settings of their own" if any(labels) else "the same settings"
    rows = [_style(None) | {"label": name} | _metrics(now.curve, now.evaluation)]
    for run, label in zip(reversed(session.earlier), labels[1:], strict=True):
        row = {"number": run.number, "shown": not run.hidden}
        row |= {"label": f"{run.number}: {label or unnamed}"}
        rows.append(row | _style(run) | _metrics(run.curve, run.evaluation))
    return rows


def _metrics(curve: BinnedCurve, evaluation: Evaluation | None) -> dict[str, str]:
    metrics = {"episodes": number(curve.episodes), "learning": "", "frozen": "", "frozen_after": ""}
    if curve.recent:
        reward, caught = curve.recent["mean_reward"], curve.recent["capture_rate"]
        metrics["learning"] = f"{number(reward, 1)} · {caught:.1%}"
    if evaluation:
        steps, caught = evaluation.metrics["mean_steps"], evaluation.metrics["capture_rate"]
        metrics["frozen"] = f"{number(steps, 1)} · {caught:.1%}"
        if evaluation.trained != curve.episodes:
            metrics["frozen_after"] = f"after {evaluation.trained:,}"
    return metrics


def _style(run: EarlierRun | None) -> dict[str, str]:
    if run is None:
        return {"colour": palette.BLUE, "dashes": "none"}
    lap, place = divmod(run.number - 1, len(_COLOURS))
    return {"colour": _COLOURS[place], "dashes": _DASHES[lap % len(_DASHES)]}


def _points(xs: NDArray[Any], ys: NDArray[Any]) -> list[str]:
    return [f"{x:.2f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]


def _labelled(low: float, high: float, largest: float) -> list[tuple[float, str]]:
    ticks = MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return [(tick, _short(tick, largest)) for tick in map(float, ticks) if low <= tick <= high]


def _short(tick: float, largest: float) -> str:
    """A tick's label, short enough to fit beside the next."""
    unit, suffix = (1e6, "M") if largest >= 1e7 else (1e3, "k") if largest >= 1e5 else (1, "")
    return number(tick / unit) + suffix if tick else "0"
