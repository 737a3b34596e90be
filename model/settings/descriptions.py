"""A player, described once. The settings are read into this, and are written from it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ...agents.errors import InputError, suggestion
from ...agents.pool import Pool, members_of
from ...agents.states.last_seen import LastSeen
from ..text_input import read_number
from .declaration import OWN, is_handed_on
from .keys import ROLES, Key
from .kinds import class_of, is_trained, parameters_of, parameters_taken, spec_of
from .own import own_values, why_unused
from .precedence import winning
from .run_names import RunName
from .settings import Settings, checked_as
from .trained import Trained, trained_kind

_SIMPLE_TYPES = {"bool": bool, "int": int, "float": float, "str": str}


@dataclass(frozen=True, eq=False)
class Kind:
    """A strategy, a learner or a state, as it is to be made."""

    cls: type
    parameters: Mapping[str, Any] = field(default_factory=dict)
    trained: Trained | None = None
    """The saved player whose tables and memory it gets."""
    ready_made: object = None
    """An object that the user has made. Any `parameters` change a copy of it."""

    def name(self, setting: str) -> str | RunName:
        return self.trained.name if self.trained else spec_of(setting, self.cls)

    def __deepcopy__(self, memo: object) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class Description:
    role: str
    kinds: tuple[Kind, ...]
    """The members of its pool. A plain player has one."""
    weights: tuple[float, ...]
    own: Mapping[str, Any]
    """The settings of its body and its rates that it has in place of the plain ones."""
    state: Kind | None
    """Its state, if that is not the plain one."""


class Descriptions:
    """Reads players out of settings. It loads their classes, which say what a name means."""

    def __init__(self, settings: Settings) -> None:
        self.settings, own = settings, {*settings.own_keys()}
        self._own = [key for key in settings.parameters if key in own and not key.is_of_a_state]
        self._of_states = [key for key in settings.parameters if key.is_of_a_state]
        self._of_players = [k for k in settings.parameters if k.owner in ROLES and k not in own]

    def of(self, role: str, number: int) -> Description:
        """An agent, or as number 0 its side. One beyond the team is of the last one's kind."""
        team = self.settings.team(role)
        kinds, weights = self.pool(role, number, team[min(number, len(team)) - 1])
        return Description(role, kinds, weights, *self.own(role, number))

    def own(self, role: str, number: int) -> tuple[dict[str, Any], Kind | None]:
        """An agent's own settings, and its own state."""
        own = own_values(self.settings, self._own, role, number)
        state = own.pop("state", None)
        return own, state and self.own_state(role, number, state)

    def pool(
        self, role: str, number: int, entry: Any
    ) -> tuple[tuple[Kind, ...], tuple[float, ...]]:
        """The kinds and the weights of an agent that plays a kind or a pool."""
        kinds = (
            self._kind(role, kind, winning(self._of_players, role, number, member))
            for member, kind in enumerate(members_of(entry), start=1)
        )
        return tuple(kinds), entry.weights if isinstance(entry, Pool) else (1.0,)

    def own_state(self, role: str, number: int, kind: Any) -> Kind:
        try:
            return self._kind("state", kind, winning(self._of_states, role, number))
        except InputError as error:
            if error.about != "state":
                raise
            raise InputError(error.reason, about=Key.of(role, number, "state")) from error

    def plain_state(self, role: str) -> Kind:
        """The state of a side's learners that have none of their own."""
        if role not in OWN["state"].sides:
            return Kind(LastSeen)
        return self._kind("state", self.settings.state, winning(self._of_states, "", 0))

    def _kind(self, setting: str, kind: Any, keys: Mapping[str, Key]) -> Kind:
        if trained := trained_kind(setting, kind):
            return replace(trained.description.kinds[0], trained=trained)
        cls, values = class_of(setting, kind), self.settings.parameters
        declared = parameters_of(cls)
        given = {
            n: _converted(keys[n], values[keys[n]], declared[n]) for n in declared if n in keys
        }
        if isinstance(kind, cls):
            return Kind(cls, given, ready_made=kind)
        plain = {name: getattr(self.settings, name) for name in declared if is_handed_on(name)}
        return Kind(cls, plain | given)

    def check_names(self) -> None:
        """Refuse a parameter or an agent's setting that nobody would have a use for."""
        settings = self.settings
        for key in settings.parameters:
            kinds = settings.kinds_for(key) if key.owner in ROLES else []
            if key.owner in ROLES and not kinds:
                size = len(settings.team(key.owner))
                if key.number is None or 1 <= key.number <= size:
                    raise InputError(f"no pool has a member {key.member}.", about=key)
                reason = f"there is no {key.owner} {key.number}. They are numbered from 1"
                raise InputError(f"{reason}, and n_{key.owner}s is {size}.", about=key)
            if key.is_of_a_state:
                _require_known(key, "state", self._states_for(key), [])
            elif key.name not in OWN or key not in self._own:
                _require_known(key, key.owner, [] if key.part else kinds, [*OWN])
            elif key.member:
                raise InputError("an agent's own settings hold for all its members.", about=key)
            else:
                role = key.owner
                whys = [why_unused(key.name, role, class_of(role, k), is_trained(k)) for k in kinds]
                if all(whys):
                    raise InputError(str(whys[0]), about=key)

    def _states_for(self, key: Key) -> list[Any]:
        settings = self.settings
        if key.owner == "state" and (key.part or key.member or key.number not in (None, 1)):
            return []
        owns = (
            own_values(settings, self._own, role, number)
            for role in ROLES
            for number in range(1, len(settings.team(role)) + 1)
            if key.reaches(role, number)
        )
        return [settings.state] * (key.owner == "state") + [
            o["state"] for o in owns if "state" in o
        ]


def _require_known(key: Key, setting: str, kinds: list[Any], others: list[str]) -> None:
    if key.name not in (known := {n for kind in kinds for n in parameters_taken(setting, kind)}):
        if kinds and all(map(is_trained, kinds)):
            raise InputError("a trained player brings its own parameters.", about=key)
        hint = suggestion(key.name, [*sorted(known), *others])
        raise InputError(f"no such parameter{' or setting' * bool(others)}. {hint}", about=key)


def _converted(key: str, value: Any, parameter: inspect.Parameter) -> Any:
    """A value as the type that the parameter's annotation, or else its default, calls for."""
    if is_handed_on(parameter.name):
        return checked_as(parameter.name, parameter.name, value)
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
