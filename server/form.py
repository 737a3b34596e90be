"""The settings form: made from the declaration of the settings, and checked when it comes back."""

from typing import Any

from ..agents.errors import InputError
from ..model.settings.declaration import PRESETS, SET_BY_PRESETS, SETTINGS, Settings
from .host import Host, label_of

_COMMON = (
    "map",
    "pursuer",
    "evader",
    "state",
    "n_pursuers",
    "n_evaders",
    "alpha",
    "gamma",
    "epsilon",
)
_NOT_OFFERED = ("max_memory", "episodes")
_WHEN_EMPTY = {"sight_range": "unlimited", "seed": "new"}


def form_of(settings: Settings, host: Host) -> dict[str, Any]:
    choices = host.choices(settings)
    fields = [
        {
            "name": name,
            "value": label_of(settings, name) if name in choices else _shown(value),
            "choices": list(choices.get(name, [])),
            "help": SETTINGS[name].description
            if name in SETTINGS
            else "This kind's own parameter.",
            "empty": _WHEN_EMPTY.get(name, ""),
            "common": name in _COMMON or name not in SETTINGS,
        }
        for name, value in _offered(settings).items()
    ]
    return {"fields": fields, "presets": {preset: _shown_preset(preset) for preset in PRESETS}}


def _shown_preset(preset: str) -> dict[str, str | bool]:
    settings = Settings.create(preset=preset)
    return {name: _shown(getattr(settings, name)) for name in SET_BY_PRESETS}


def apply_form(settings: Settings, changes: dict[str, Any], host: Host) -> Settings:
    """Settings with a visitor's changes, which are trusted in nothing."""
    choices, offered, checked = host.choices(settings), _offered(settings), {}
    for name, value in changes.items():
        if name not in offered or not isinstance(value, str | bool | int | float):
            raise InputError(f"{name} cannot be set to that from the page.")
        if name in choices:
            if value not in choices[name]:
                raise InputError(f"{name}: pick one of the choices.")
            checked[name] = choices[name][str(value)]
        else:
            checked[name] = None if value == "" and name in _WHEN_EMPTY else value
    return settings.replace(**checked)


def _offered(settings: Settings) -> dict[str, Any]:
    """A parameter that is text is left out, since an extension might open it as a path."""
    return {
        name: value
        for name, value in settings.keywords().items()
        if name not in _NOT_OFFERED and (name in SETTINGS or isinstance(value, int | float))
    }


def _shown(value: Any) -> str | bool:
    """Numbers travel as text, since JavaScript would round a large seed."""
    return value if isinstance(value, bool) else "" if value is None else str(value)
