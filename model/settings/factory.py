"""Make strategies, learners and encodings from the settings that name them, and the reverse."""

import inspect
from typing import Any, get_args

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from ...agents.errors import InputError, suggestion
from ...agents.learners.learner import Learner
from ...agents.registry import only_named_code
from ...agents.states.encoding import StateEncoding
from ...agents.states.last_seen import LastSeen
from ...agents.strategies.strategy import ExternalStrategy
from ...agents.support.class_records import as_defined
from ...agents.support.cloning import clone
from ...agents.support.inspection import is_ours
from ..text_input import read_number
from .declaration import HANDED_ON, ROLES, SETTINGS, Settings
from .kinds import class_of, parameters_of, spec_of
from .trained import TRAINED, Trained, trained_as, trained_kind

STARTED_WITH = "_made_with"
"""The attribute that keeps an object's parameters as they were before it played."""
_OF_THE_ACTIONS = ("diagonal", "stay")
_SIMPLE_TYPES = {"bool": bool, "int": int, "float": float, "str": str}


def build(settings: Settings, setting: str, kind: Any, number: int = 1) -> Any:
    """The object for one agent. One that is given ready made is used as it is, if it can be."""
    if trained := trained_kind(setting, kind):
        return _build_trained(settings, trained)
    cls = class_of(setting, kind)
    as_defined(cls)
    declared = parameters_of(cls)
    given = {
        name: _converted(f"{prefix}{name}", settings.parameters[prefix + name], parameter)
        for prefix in (f"{setting}.", f"{setting}.{number}.")
        for name, parameter in declared.items()
        if prefix + name in settings.parameters
    }
    if isinstance(kind, cls):
        if not given:
            return kind if STARTED_WITH in vars(kind) else note_start(kind)
        arguments = _arguments_of(kind) | given
    else:
        arguments = {name: getattr(settings, name) for name in declared.keys() & HANDED_ON} | given
    try:
        made = cls(**_detached(arguments))
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot make {cls.__name__}: {error}", about=setting) from error
    if isinstance(made, ExternalStrategy) and made.state:
        class_of("state", made.state)  # it may name code, which is loaded with the player's own
    started = vars(note_start(made))[STARTED_WITH]
    for name, parameter in declared.items():
        # The attribute stands in for a default that is not plain, such as a dataclass's factory.
        if name not in started or isinstance(parameter.default, int | float | str):
            started[name] = parameter.default
    started |= arguments
    return made


def _build_trained(settings: Settings, trained: Trained) -> Any:
    """It takes its parameters from its run. Its tables and memory come once it has an agent."""
    then, role = trained.settings, trained.role
    with only_named_code(trained.name.code, trained.name.refusal):
        made = build(then, role, getattr(then, role), trained.recipe["number"])
    if isinstance(made, Learner):
        require_same_meaning(then, settings, encoding_for(then, role), trained.name.folder)
    vars(made)[TRAINED] = trained
    return made


def require_same_meaning(
    then: Settings, now: Settings, encoding: StateEncoding, source: object
) -> None:
    """Refuse to use a table, which `source` trained under one set of settings, under another.

    Any setting that is not checked here may change.
    """
    for name in _OF_THE_ACTIONS:
        if (was := getattr(then, name)) != getattr(now, name):
            raise InputError(
                f"{source} was trained with it {'on' if was else 'off'}. It changes the "
                "actions, and a table has a value for each action that it was trained with.",
                about=name,
            )
    if not (encoding.portable or np.array_equal(then.map.walls, now.map.walls)):
        raise InputError(
            f"{source} was trained on another map, {then.map.name}, and its table is indexed "
            "by that map's cells. Only a portable state, such as `relative`, can change maps.",
            about="map",
        )


def encoding_for(settings: Settings, role: str) -> StateEncoding:
    """The state of the learners on one side."""
    return build(settings, "state", settings.state) if role == "pursuer" else LastSeen()


def note_start(made: Any) -> Any:
    """Keep an object's parameters as they are now. What it does to them in play is its memory."""
    now = {name: getattr(made, name) for name in parameters_of(type(made)) if hasattr(made, name)}
    vars(made)[STARTED_WITH] = vars(made).get(STARTED_WITH, {}) | _detached(now)
    return made


def _detached(arguments: dict[str, Any]) -> dict[str, Any]:
    """With copies of any lists and tables, which the object may go on to change."""
    return {
        name: clone(value) if isinstance(value, list | dict) else value
        for name, value in arguments.items()
    }


def build_team(settings: Settings, role: str) -> list[Any]:
    """One object for each agent. One that was given for several is copied, unless it is pure."""
    team: list[Any] = []
    for number, kind in enumerate(settings.team(role), start=1):
        made = build(settings, role, kind, number)
        repeated = any(made is earlier for earlier in team)
        team.append(clone(made) if repeated and not getattr(made, "pure", False) else made)
    return team


def check_parameters(settings: Settings) -> None:
    """Refuse a parameter that no agent's kind takes."""
    for key in settings.parameters:
        setting, *number, name = key.split(".")
        kinds = settings.team(setting) if setting in ROLES else (settings.state,)
        if number:
            kinds = kinds[int(number[0]) - 1 : int(number[0])]
        if kinds and not (kinds := [kind for kind in kinds if not trained_kind(setting, kind)]):
            raise InputError("a trained player brings its own parameters.", about=key)
        known = {name for kind in kinds for name in parameters_of(class_of(setting, kind))}
        if name not in known:
            raise InputError(f"no such parameter. {suggestion(name, sorted(known))}", about=key)


def describe(settings: Settings, objects: dict[str, list[Any]]) -> Settings:
    """Settings that name these objects in text, with all their parameters, fit to be saved."""
    values = {name: getattr(settings, name) for name in SETTINGS}
    for setting, team in objects.items():
        specs = [_spec_of_object(setting, member) for member in team]
        values[setting] = specs[0] if len(set(specs)) == 1 else specs
        if setting in ROLES:
            values[f"n_{setting}s"] = len(team)
        arguments = [{} if trained_as(member) else _starting_arguments(member) for member in team]
        for number, own in enumerate(arguments, start=1):
            for name, value in own.items():
                alike = all(other.get(name, value) == value for other in arguments)
                if name not in HANDED_ON or value != values[name]:
                    values[f"{setting}.{name}" if alike else f"{setting}.{number}.{name}"] = value
    return Settings.create(**values)


def _spec_of_object(setting: str, made: object) -> str:
    trained = trained_as(made)
    return str(trained.name) if trained else spec_of(setting, type(made))


def in_text(settings: Settings) -> Settings:
    """The same settings with every class or object named in text, and every parameter stated."""
    objects = {role: build_team(settings, role) for role in ROLES}
    return describe(settings, objects | {"state": [build(settings, "state", settings.state)]})


def _arguments_of(made: object) -> dict[str, Any]:
    """What would make this object as it is now: the attributes named after its parameters."""
    started, arguments = vars(made).get(STARTED_WITH, {}), {}
    for name in parameters_of(type(made)):
        if not hasattr(made, name) and name not in started:
            raise InputError(f"{type(made).__name__} must keep its parameter as `self.{name}`.")
        arguments[name] = getattr(made, name, started.get(name))
    return arguments


def _starting_arguments(made: object) -> dict[str, Any]:
    """What would make this object as it was before it played."""
    if is_ours(type(made)) or getattr(made, "pure", False):
        return _arguments_of(made)  # play does not change these, so any change was the user's
    return _arguments_of(made) | vars(made).get(STARTED_WITH, {})


def _converted(key: str, value: Any, parameter: inspect.Parameter) -> Any:
    """A value as the type that the parameter's annotation, or else its default, calls for."""
    if parameter.name in HANDED_ON:
        return getattr(Settings.create(**{parameter.name: value}), parameter.name)
    kind = parameter.annotation
    if kind is parameter.empty or isinstance(kind, str):
        kind = _SIMPLE_TYPES.get(
            str(kind), _SIMPLE_TYPES.get(type(parameter.default).__name__, Any)
        )
        if kind is int and parameter.annotation is parameter.empty:
            kind = int | float  # a default of 1 does not rule out 0.5
    if isinstance(value, str) and (types := {kind, *get_args(kind)}) & {int, float}:
        try:
            value = value if str in types else read_number(value, whole=float not in types)
        except InputError as error:
            raise InputError(f"{error}", about=key) from None
    try:
        return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False)).validate_python(value)
    except ValidationError as error:
        raise InputError(
            f"{value!r} is not allowed. {error.errors()[0]['msg']}.", about=key
        ) from None
