"""Make strategies, learners and encodings from the settings that name them, and the reverse."""

import copy
import inspect
from functools import lru_cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ...agents.errors import InputError, suggestion
from ...agents.learners import Learner
from ...agents.registry import REGISTRIES
from ...agents.states import StateEncoding
from ...agents.strategy import Strategy
from .declaration import ROLES, SETTINGS, Settings

_SIMPLE_TYPES = {"bool": bool, "int": int, "float": float, "str": str}


@lru_cache(maxsize=64)
def parameters_of(cls: type) -> dict[str, inspect.Parameter]:
    """A kind's own parameters: the named arguments of its constructor."""
    return {
        name: parameter
        for name, parameter in inspect.signature(cls).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def class_of(setting: str, kind: Any) -> type:
    if isinstance(kind, str):
        kind = REGISTRIES[setting].load(kind)
    cls = kind if isinstance(kind, type) else type(kind)
    bases = (StateEncoding,) if setting == "state" else (Strategy, Learner)
    if not issubclass(cls, bases):
        wanted = " or ".join(f"pursuit.agents.{base.__name__}" for base in bases)
        raise InputError(f"{setting}: {cls.__name__} must be a subclass of {wanted}.")
    return cls


def build(settings: Settings, setting: str, kind: Any, number: int = 1) -> Any:
    """The object for one agent. A parameter that is named after a setting gets its value."""
    cls = class_of(setting, kind)
    declared = parameters_of(cls)
    given = {
        name: _converted(f"{prefix}{name}", settings.parameters[prefix + name], parameter)
        for prefix in (f"{setting}.", f"{setting}.{number}.")
        for name, parameter in declared.items()
        if prefix + name in settings.parameters
    }
    if isinstance(kind, cls):
        if not given:
            return kind
        arguments = _arguments_of(kind) | given
    else:
        arguments = {name: getattr(settings, name) for name in declared.keys() & SETTINGS} | given
    try:
        made = cls(**arguments)
    except (TypeError, ValueError) as error:
        raise InputError(f"{setting}: cannot make {cls.__name__}: {error}") from error
    vars(made)["_made_with"] = arguments
    return made


def build_team(settings: Settings, role: str) -> list[Any]:
    """One object for each agent. One that was given for several is copied, unless it is pure."""
    team: list[Any] = []
    for number, kind in enumerate(settings.team(role), start=1):
        made = build(settings, role, kind, number)
        repeated = any(made is earlier for earlier in team)
        team.append(copy.deepcopy(made) if repeated and not getattr(made, "pure", False) else made)
    return team


def check_parameters(settings: Settings) -> None:
    """Refuse a parameter that no agent's kind takes."""
    for key in settings.parameters:
        setting, *number, name = key.split(".")
        kinds = settings.team(setting) if setting in ROLES else (settings.state,)
        if number:
            kinds = kinds[int(number[0]) - 1 : int(number[0])]
        known = {name for kind in kinds for name in parameters_of(class_of(setting, kind))}
        if name not in known:
            raise InputError(f"{key}: no such parameter. {suggestion(name, sorted(known))}")


def describe(settings: Settings, objects: dict[str, list[Any]]) -> Settings:
    """Settings that name these objects in text, with all their parameters, fit to be saved."""
    values = {name: getattr(settings, name) for name in SETTINGS}
    for setting, team in objects.items():
        specs = [REGISTRIES[setting].spec_of(type(member)) for member in team]
        values[setting] = specs[0] if len(set(specs)) == 1 else specs
        if setting in ROLES:
            values[f"n_{setting}s"] = len(team)
        arguments = [_arguments_of(member) for member in team]
        for number, own in enumerate(arguments, start=1):
            for name, value in own.items():
                alike = all(other.get(name, value) == value for other in arguments)
                if name not in SETTINGS or value != values[name]:
                    values[f"{setting}.{name}" if alike else f"{setting}.{number}.{name}"] = value
    return Settings.create(**values)


def in_text(settings: Settings) -> Settings:
    """The same settings with every class or object named in text, and every parameter stated."""
    objects = {role: build_team(settings, role) for role in ROLES}
    return describe(settings, objects | {"state": [build(settings, "state", settings.state)]})


def _arguments_of(made: object) -> dict[str, Any]:
    """What would make this object again: the attributes named after its parameters."""
    remembered = vars(made).get("_made_with")
    arguments = {}
    for name, parameter in parameters_of(type(made)).items():
        if hasattr(made, name):
            arguments[name] = getattr(made, name)
        elif remembered is not None:
            arguments[name] = remembered.get(name, parameter.default)
        else:
            raise InputError(f"{type(made).__name__} must keep its parameter as `self.{name}`.")
    return arguments


def _converted(key: str, value: Any, parameter: inspect.Parameter) -> Any:
    """A value as the type that the parameter's annotation, or else its default, calls for."""
    if parameter.name in SETTINGS:
        return getattr(Settings.create(**{parameter.name: value}), parameter.name)
    kind = parameter.annotation
    if kind is parameter.empty or isinstance(kind, str):
        kind = _SIMPLE_TYPES.get(
            str(kind), _SIMPLE_TYPES.get(type(parameter.default).__name__, Any)
        )
        if kind is int and parameter.annotation is parameter.empty:
            kind = int | float  # a default of 1 does not rule out 0.5
    try:
        return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False)).validate_python(value)
    except ValidationError as error:
        raise InputError(f"{key}: {value!r} is not allowed. {error.errors()[0]['msg']}.") from None
