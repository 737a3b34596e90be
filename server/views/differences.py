"""How runs differ from each other, in the words of the settings form."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ...agents.natures import Nature
from ...model.maps.map import Map
from ...model.settings.declaration import settings_about
from ...model.settings.keys import Key
from ...model.settings.kinds import parameters_taken
from ...model.settings.presets import PRESETS, SET_BY_PRESETS
from ...model.settings.settings import Settings
from ..session.fields import shown
from ..session.parameters import parameter_keys, takers_of
from ..session.words import label_for
from . import counted


def differences_of(runs: Sequence[Settings]) -> list[str]:
    """For each run, its values of the settings in which the runs differ."""
    values = [run.keywords() for run in runs]
    varying = [
        name
        for name in dict.fromkeys(name for run in values for name in run)
        if name not in settings_about(Nature.PRACTICAL)
        and _varies([run.get(name) for run in values])
    ]
    presets = [min(PRESETS, key=lambda preset: len(_departures(run, preset))) for run in runs]
    maps, labels = list(dict.fromkeys((run.map.name, run.map) for run in reversed(runs))), []
    for run, own, preset in zip(runs, values, presets, strict=True):
        names = [name for name in varying if name in own]
        # A parameter that other runs lack comes with the kind, unless it was changed.
        names = [
            name
            for name in names
            if _varies([other[name] for other in values if name in other])
            or not _is_default(run, name)
        ]
        parts = []
        if _varies(presets):  # then the preset's name stands for all that it sets
            parts = [f"preset {preset}"]
            names = [name for name in names if name not in _set_by(preset)]
            names += _departures(run, preset)
        parts += [_worded(run, name) for name in names]
        drawings = [drawing for name, drawing in maps if name == run.map.name]
        labels.append(", ".join(parts + _drawing_among(run.map, drawings)))
    return labels


def _varies(values: list[Any]) -> bool:
    return any(value != values[0] for value in values)


def _worded(settings: Settings, name: str) -> str:
    label, value = label_for(settings, name), shown(settings, name)
    value = ("on" if value else "off") if isinstance(value, bool) else value or "unlimited"
    return f"{label[0].lower()}{label[1:]} = {value}"


def _is_default(settings: Settings, key: str) -> bool:
    """Whether this is a class's parameter, at the value that it has if none is given."""
    if key not in parameter_keys(settings):
        return False
    setting, kinds = takers_of(settings, key)
    defaults = (parameters_taken(setting, kind)[Key(key).name].default for kind in kinds)
    return all(default == settings.parameters[key] for default in defaults)


@cache
def _set_by(preset: str) -> dict[str, Any]:
    values = Settings.create(preset=preset).keywords()
    return {name: values[name] for name in (*SET_BY_PRESETS, *PRESETS[preset])}


def _departures(settings: Settings, preset: str) -> list[str]:
    own = settings.keywords()
    return [name for name, value in _set_by(preset).items() if own.get(name, value) != value]


def _drawing_among(drawing: Map, namesakes: list[Map]) -> list[str]:
    """A map's painted starts, and what tells it from the others of its name, oldest first."""

    def counts(each: Map) -> tuple[int, int]:
        marks = "".join(each.rows)
        return marks.count("#"), marks.count("P") + marks.count("E")

    (walls, starts), everyones = counts(drawing), [counts(each) for each in namesakes]
    parts = [counted(walls, "wall")] if _varies([each[0] for each in everyones]) else []
    if starts:
        parts.append(counted(starts, "start cell"))
    if everyones.count((walls, starts)) > 1:
        parts.append(f"drawing {namesakes.index(drawing) + 1}")
    return parts
