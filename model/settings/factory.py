"""Make strategies, learners and encodings from the settings that name them."""

import inspect
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, get_args

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from ...agents.errors import InputError, suggestion
from ...agents.learners.learner import Learner
from ...agents.pool import Pool, for_each_member, members_of
from ...agents.registry import only_named_code
from ...agents.states.encoding import StateEncoding
from ...agents.states.last_seen import LastSeen
from ...agents.strategies.strategy import ExternalStrategy, Strategy
from ...agents.support.class_records import as_defined
from ...agents.support.cloning import clone
from ..text_input import read_number
from .declaration import Settings
from .keys import HANDED_ON, MEMBER, OWN, parts_of
from .kinds import ROLES, class_of, is_trained, parameters_of, parameters_taken
from .own import Given, given_to, why_unused
from .trained import TRAINED, Trained, trained_kind

STARTED_WITH = "_made_with"
"""The attribute that keeps an object's parameters as they were before it played."""
_OF_THE_ACTIONS = ("diagonal", "stay")
_SIMPLE_TYPES = {"bool": bool, "int": int, "float": float, "str": str}


def build(
    settings: Settings, setting: str, kind: Any, number: int = 1, prefixes: Iterable[str] = ()
) -> Any:
    """The object for one agent. One that is given ready made is used as it is, if it can be.

    `prefixes` start further names under which its parameters may stand.
    """
    if isinstance(kind, Pool):
        members: list[Any] = []
        for place, member in enumerate(kind.members, start=1):
            own = f"{setting}.{MEMBER}{place}.", f"{setting}.{number}.{MEMBER}{place}."
            members.append(_unshared(build(settings, setting, member, number, own), members))
        return Pool(members, kind.weights)
    if trained := trained_kind(setting, kind):
        return _build_trained(settings, trained)
    cls = class_of(setting, kind)
    as_defined(cls)
    declared = parameters_of(cls)
    given = {
        name: _converted(f"{prefix}{name}", settings.parameters[prefix + name], parameter)
        for prefix in (f"{setting}.", f"{setting}.{number}.", *prefixes)
        for name, parameter in declared.items()
        if prefix + name in settings.parameters
    }
    if isinstance(kind, cls):
        if not given:
            return kind if STARTED_WITH in vars(kind) else note_start(kind)
        arguments = arguments_of(kind) | given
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
        require_same_meaning(then, settings, encoding_of(trained), trained.name.folder)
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
    if encoding.for_players(now.n_pursuers + now.n_evaders) is not encoding:
        for name in ("n_pursuers", "n_evaders"):
            if (was := getattr(then, name)) != getattr(now, name):
                reason = f"{source} was trained with {was}, and its state has a place for each."
                raise InputError(reason, about=name)
    if not (encoding.portable or np.array_equal(then.map.walls, now.map.walls)):
        raise InputError(
            f"{source} was trained on another map, {then.map.name}, and its table is indexed "
            "by that map's cells. Only a portable state, such as `relative`, can change maps.",
            about="map",
        )


def build_given(settings: Settings, role: str, number: int) -> Given:
    """An agent's own settings, with its state made."""
    if "state" in (given := given_to(settings, role, number)):
        given["state"] = build_own_state(settings, role, number, given["state"])
    return given


def build_own_state(settings: Settings, role: str, number: int, kind: Any) -> StateEncoding:
    try:
        return build(settings, "state", kind, 1, [f"{role}.state.", f"{role}.{number}.state."])
    except InputError as error:
        if error.about != "state":
            raise
        raise InputError(error.reason, about=f"{role}.{number}.state") from error


def plain_encoding(settings: Settings, role: str) -> StateEncoding:
    """The state of a side's learners that have none of their own."""
    return build(settings, "state", settings.state) if role == "pursuer" else LastSeen()


def encoding_for(settings: Settings, role: str, number: int) -> StateEncoding:
    """The state of one learner."""
    kind = given_to(settings, role, number, ["state"]).get("state")
    state = (
        build_own_state(settings, role, number, kind) if kind else plain_encoding(settings, role)
    )
    return state.for_players(settings.n_pursuers + settings.n_evaders)


def encoding_of(trained: Trained) -> StateEncoding:
    """The state with which a player was trained."""
    with only_named_code(trained.name.code, trained.name.refusal):
        return encoding_for(trained.settings, trained.role, trained.recipe["number"])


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
    team, taken = [], []
    for number, kind in enumerate(settings.team(role), start=1):
        made = build(settings, role, kind, number)
        team.append(for_each_member(partial(_unshared, taken=taken), made))
        taken += members_of(team[-1])
    return team


def _unshared(made: Any, taken: list[Any]) -> Any:
    can_be_shared = getattr(made, "pure", False) and type(made).prepare is Strategy.prepare
    return clone(made) if not can_be_shared and any(made is each for each in taken) else made


def check_parameters(settings: Settings) -> None:
    """Refuse a parameter or an agent's setting that nobody would have a use for."""
    for key in settings.parameters:
        owner, number, part, name = parts_of(key)
        if owner in ROLES and not settings.kinds_for(key):
            size = len(settings.team(owner))
            if number is None or 1 <= number <= size:
                raise InputError(f"no pool has a {part.replace('_', ' ')}.", about=key)
            reason = f"there is no {owner} {number}. They are numbered from 1, and n_{owner}s is"
            raise InputError(f"{reason} {size}.", about=key)
        if owner == "state" or part == "state":
            _require_known(key, "state", _states_for(settings, key), [])
        elif name in OWN and part.startswith(MEMBER) and not settings.is_parameter(key):
            raise InputError("an agent's own settings hold for all its members.", about=key)
        elif name in OWN and not settings.is_parameter(key):
            kinds = settings.kinds_for(key)
            whys = [why_unused(name, owner, class_of(owner, k), is_trained(k)) for k in kinds]
            if all(whys):
                raise InputError(str(whys[0]), about=key)
        else:
            _require_known(key, owner, () if part == "own" else settings.kinds_for(key), [*OWN])


def _states_for(settings: Settings, key: str) -> list[Any]:
    owner, number, part, _ = parts_of(key)
    if owner == "state" and (part or number not in (None, 1)):
        return []
    givens = [
        given_to(settings, role, each)
        for role in (ROLES if owner == "state" else [owner])
        for each in range(1, len(settings.team(role)) + 1)
        if number in (None, each)
    ]
    return [settings.state] * (owner == "state") + [g["state"] for g in givens if "state" in g]


def _require_known(key: str, setting: str, kinds: Sequence[Any], others: list[str]) -> None:
    name = parts_of(key)[3]
    if name not in (known := {name for kind in kinds for name in parameters_taken(setting, kind)}):
        if kinds and all(map(is_trained, kinds)):
            raise InputError("a trained player brings its own parameters.", about=key)
        hint = suggestion(name, [*sorted(known), *others])
        raise InputError(f"no such parameter{' or setting' * bool(others)}. {hint}", about=key)


def arguments_of(made: object) -> dict[str, Any]:
    """What would make this object as it is now: the attributes named after its parameters."""
    started, arguments = vars(made).get(STARTED_WITH, {}), {}
    for name in parameters_of(type(made)):
        if not hasattr(made, name) and name not in started:
            raise InputError(f"{type(made).__name__} must keep its parameter as `self.{name}`.")
        arguments[name] = getattr(made, name, started.get(name))
    return arguments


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
