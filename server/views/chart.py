"""The chart of this run and the earlier ones, and the table that names them."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ...batch.figures.curves import best_reward
from ...model.drawing import palette
from ...model.settings.declaration import PRACTICAL, PRESETS, SET_BY_PRESETS, SETTINGS, Settings
from ..session.experiment import BinnedCurve, EarlierRun, Evaluation
from ..session.fields import shown
from ..session.own_fields import own_name
from ..session.session import Session
from . import number

_COLOURS = [colour for colour in palette.SERIES if colour != palette.BLUE]
_DASHES = ("7 3", "2 3")


def chart_of(
    curve: BinnedCurve,
    earlier: Sequence[EarlierRun] = (),
    goal: int = 0,
    bound: float | None = None,
    settings: Settings | None = None,
) -> dict[str, Any]:
    """Both axes run from 0 to 100. During a long run, the span grows tenfold at a time."""
    others = [run for run in earlier if not run.hidden]
    ahead = min(goal, 10 ** math.ceil(math.log10(max(10, curve.episodes))))
    span = max(10, ahead, curve.episodes, *(run.curve.episodes for run in others))
    drawn = [curve.sampled_reward, curve.reward, *(run.curve.reward for run in others)]
    best = None if bound is None else best_reward(bound, settings)
    low = min(values.min(initial=-10) for values in drawn)
    high = max(best or 0, *(values.max(initial=10) for values in drawn))

    def height(values: Any) -> Any:
        return 100 * (high - values) / (high - low)

    def line(of: BinnedCurve, style: dict[str, str]) -> dict[str, str]:
        xs = 100 * of.middles / span
        reward, caught = _points(xs, height(of.reward)), _points(xs, 100 - 100 * of.caught)
        return style | {"reward": " ".join(reward), "caught": " ".join(caught)}

    dots = _points(100 * curve.sampled / span, height(curve.sampled_reward))
    return {
        "empty": not (curve.episodes or others),
        "bin": curve.width,
        "dots": "".join(f"M{point}h0" for point in dots),
        "lines": [*(line(run.curve, _style(run)) for run in others), line(curve, _style(None))],
        "x_ticks": [(100 * tick / span, _short(tick, span)) for tick in _ticks(0, span)],
        "y_ticks": [(float(height(tick)), _short(tick, -low)) for tick in _ticks(low, high)],
        "bound": None if best is None else {"y": height(best), "steps": number(bound or 0, 1)},
    }


def runs_of(session: Session) -> list[dict[str, Any]]:
    """A row for this run, and one for each earlier one, newest first."""
    now = session.experiment
    labels = labels_of([now.settings, *(run.settings for run in reversed(session.earlier))])
    name = f"Now: {labels[0]}" if labels[0] else "This run"
    unnamed = "no settings of their own" if any(labels) else "the same settings"
    rows = [_style(None) | {"label": name} | _metrics(now.curve, now.evaluation)]
    for run, label in zip(reversed(session.earlier), labels[1:], strict=True):
        row = {"number": run.number, "shown": not run.hidden}
        row |= {"label": f"{run.number}: {label or unnamed}"}
        rows.append(row | _style(run) | _metrics(run.curve, run.evaluation))
    return rows


def labels_of(runs: Sequence[Settings]) -> list[str]:
    """For each run, its values of the settings in which the runs differ."""
    values = [run.keywords() for run in runs]
    of_agents = {key for run in runs for key in run.parameters if own_name(run, key)}
    names = [
        name
        for name in dict.fromkeys(name for run in values for name in run)
        if name not in PRACTICAL
        and _varies([run.get(name) for run in values if name in run or name in of_agents])
    ]
    presets = [_nearest_preset(run) for run in runs]
    labels = []
    for run, own, preset in zip(runs, values, presets, strict=True):
        parts = [f"{name} {_worded(run, name)}" for name in names if name in own]
        if _varies(presets):  # then the preset's name stands for all that it sets
            listed = [n for n in names if n in own and n not in SET_BY_PRESETS]
            listed += _departures(run, preset)
            parts = [f"preset {preset}", *(f"{name} {_worded(run, name)}" for name in listed)]
        labels.append(", ".join(parts))
    maps = {(run.map.name, run.map) for run in runs}
    if len(maps) > len({name for name, _ in maps}):  # one drawing, in several versions
        walls = ["".join(run.map.rows).count("#") for run in runs]
        labels = [f"{label}, {count:,} walls" for label, count in zip(labels, walls, strict=True)]
    return labels


def _varies(values: list[Any]) -> bool:
    return any(value != values[0] for value in values)


def _worded(settings: Settings, name: str) -> str:
    value = shown(settings, name)
    return ("on" if value else "off") if isinstance(value, bool) else value or "unlimited"


def _nearest_preset(settings: Settings) -> str:
    return min(PRESETS, key=lambda preset: len(_departures(settings, preset)))


def _departures(settings: Settings, preset: str) -> list[str]:
    values = {name: field.default for name, field in SETTINGS.items()} | PRESETS[preset]
    return [name for name in SET_BY_PRESETS if getattr(settings, name) != values[name]]


def _metrics(curve: BinnedCurve, evaluation: Evaluation | None) -> dict[str, str]:
    metrics = {"learning": "", "frozen": "", "frozen_after": ""}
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


def _ticks(low: float, high: float) -> list[float]:
    ticks = MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return [float(tick) for tick in ticks if low <= tick <= high]


def _short(tick: float, largest: float) -> str:
    """A tick's label, short enough to fit beside the next."""
    unit, suffix = (1e6, "M") if largest >= 1e7 else (1e3, "k") if largest >= 1e5 else (1, "")
    return number(tick / unit) + suffix if tick else "0"
