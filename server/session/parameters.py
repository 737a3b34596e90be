"""The fields for the parameters of a class, such as `evader.fear`."""

import math
import re
from typing import Any

from ...agents.errors import InputError
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import parameters_taken
from ...model.settings.settings import Settings
from ...model.text_input import read_number
from .own_fields import own_name, owner_of

_OF_ANY_UNION = {"class", "typing", "Optional", "Union", "None"}


def parameter_keys(settings: Settings) -> list[str]:
    return [key for key in settings.parameters if not own_name(settings, key)]


def takers_of(settings: Settings, key: str) -> tuple[str, list[Any]]:
    """The setting whose kinds have this parameter, and those kinds."""
    name, owner = Key(key).name, owner_of(settings, key)
    setting = owner if owner in ROLES else "state"
    kinds = settings.kinds_for(Key(key)) if owner in ROLES else [settings.keywords()[owner]]
    return setting, [k for k in dict.fromkeys(kinds) if name in parameters_taken(setting, k)]


def optional_type(settings: Settings, key: str) -> type | None:
    """The type of a number or a switch whose default is None. Any other field has none."""
    if key not in settings.parameters or own_name(settings, key):
        return None
    setting, takers = takers_of(settings, key)
    for kind in takers:
        parameter = parameters_taken(setting, kind)[Key(key).name]
        if parameter.default is not None:
            continue
        if parameter.annotation is parameter.empty:
            return float if isinstance(settings.parameters[key], int | float | None) else None
        # An annotation may be a text, so its words are read and not its parts.
        words = {*re.findall(r"\w+", str(parameter.annotation))} - _OF_ANY_UNION
        if words <= {"float", "int", "bool"}:
            return next((each for each in (float, int, bool) if each.__name__ in words), None)
    return None


def without_unset(settings: Settings) -> Settings:
    """Leave a None to the class's default. As a value, its annotation might refuse it."""
    unset = [k for k, v in settings.parameters.items() if v is None and optional_type(settings, k)]
    return settings.without(unset)


def read_optional(key: str, value: Any) -> float | None:
    """A number, a switch or nothing. No text gets through, even to a class that would take it."""
    if not isinstance(value, str):
        return value
    if not value.strip():
        return None
    try:
        text = read_number(value)
        number = int(text) if text.removeprefix("-").isdigit() else float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < math.inf:
        raise InputError(f"{value!r} is not one number. Type one, or leave it empty.", about=key)
    return number
