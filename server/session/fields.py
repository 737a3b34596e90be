"""Which settings a visitor may change, and what comes of changes that are trusted in nothing."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from ...agents.errors import InputError
from ...model.maps.reading import Map
from ...model.settings.declaration import SETTINGS, Settings
from ...model.text_input import read_number
from .options import ServerOptions, label_of

Choices = dict[str, dict[str, Any]]
_NOT_OFFERED = ("max_memory", "episodes")


def choices_for(options: ServerOptions, settings: Settings, maps: Mapping[str, Map]) -> Choices:
    """The values that each setting with a list of them can take, by label."""
    choices = options.choices(settings)
    choices["map"] |= maps
    for name, field in SETTINGS.items():
        if get_origin(field.annotation) is Literal:
            choices[name] = {str(value): value for value in get_args(field.annotation)}
    return choices


def offered(settings: Settings, choices: Choices) -> dict[str, type]:
    """The type of each field. Free text is left out, since it might be opened as a path."""
    kinds: dict[str, type] = {}
    for name, value in settings.keywords().items():
        declared = SETTINGS[name].annotation if name in SETTINGS else type(value)
        types = (str,) if name in choices else (declared, *get_args(declared))
        allowed = (str,) if name in choices else (bool, float, int)
        if name not in _NOT_OFFERED and (found := [kind for kind in allowed if kind in types]):
            kinds[name] = found[0]
    return kinds


def shown(settings: Settings, name: str) -> str | bool:
    """A field's value. Numbers travel as text, since JavaScript would round a large seed."""
    value = settings.keywords().get(name)
    if name in ("map", "pursuer", "evader", "state"):
        return label_of(settings, name)
    return value if isinstance(value, bool) else "" if value is None else str(value)


def as_typed(value: Any, kind: type) -> Any:
    """Nobody types decimals into a field for a count, so a point there marks the thousands."""
    if kind is int and isinstance(value, str):
        return read_number(value, whole=True, decimal="," if "." in value else ".")
    return value


def with_changes(settings: Settings, changes: Mapping[str, Any], choices: Choices) -> Settings:
    """Settings with a visitor's changes. A kind that is replaced takes its parameters with it."""
    kinds, checked = offered(settings, choices), {}
    for name, value in changes.items():
        owner, dot, _ = name.partition(".")
        if name not in kinds or not isinstance(value, str | bool | int | float):
            raise InputError("this cannot be set from the page.", about=name)
        if name in choices:
            if value not in choices[name]:
                raise InputError("pick one of the choices.", about=name)
            checked[name] = choices[name][str(value)]
        elif not (dot and changes.get(owner, shown(settings, owner)) != shown(settings, owner)):
            optional = name in SETTINGS and SETTINGS[name].default is None
            checked[name] = None if value == "" and optional else as_typed(value, kinds[name])
    return settings.replace(**checked)
