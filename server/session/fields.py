"""Which settings a visitor may change, and what comes of changes that are trusted in nothing."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, get_args

from ...agents.errors import InputError
from ...agents.pool import Pool
from ...model.maps.map import Map
from ...model.settings.declaration import CHOICES, SETTINGS, UNLIMITED
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import kinds_label
from ...model.settings.own import as_text
from ...model.settings.precedence import is_of_use
from ...model.settings.presets import PRESETS, SET_BY_PRESETS
from ...model.settings.settings import Settings, checked_own
from ...model.text_input import read_number
from .options import ServerOptions, label_of
from .own_fields import declared_type, own_name, owner_of, past_parameters
from .parameters import optional_type, parameter_keys, read_optional, without_unset
from .pool_fields import are_rows, member_choices, pool_from, rows_of

Choices = dict[str, dict[str, Any]]
Remembered = dict[tuple[str, Any], dict[str, Any]]
"""Classes' parameters, by the field that names the kind and by the kind's label."""
_NOT_OFFERED = ("max_memory", "episodes")


def choices_for(options: ServerOptions, settings: Settings, maps: Mapping[str, Map]) -> Choices:
    """The values that each setting with a list of them can take, by label."""
    choices = options.choices(settings)
    choices["map"] |= maps
    return choices | {name: {word: word for word in words} for name, words in CHOICES.items()}


def choices_of(settings: Settings, name: str, choices: Choices) -> dict[str, Any]:
    """One field's choices. An agent's own setting has those of the plain one."""
    return choices.get(own_name(settings, name) or name, {})


def offered(settings: Settings, choices: Choices, added: Iterable[str] = ()) -> dict[str, type]:
    """The type of each field, with those in `added` that are someone's own settings.

    Free text is left out, since it might be opened as a path.
    """
    kinds: dict[str, type] = {}
    values = settings.keywords()
    for name in dict.fromkeys([*values, *added]):
        own = own_name(settings, name)
        declared = SETTINGS[name].annotation if name in SETTINGS else type(values.get(name))
        declared = declared_type(own) if own else optional_type(settings, name) or declared
        found = [kind for kind in (bool, float, int) if kind in (declared, *get_args(declared))]
        if choices_of(settings, name, choices):
            kinds[name] = str
        elif found and name not in _NOT_OFFERED:
            kinds[name] = found[0]
    return kinds


def shown(settings: Settings, name: str) -> str | bool | None:
    """A field's value. An own setting that is not given has None."""
    values = settings.keywords()
    if name in ("map", "pursuer", "evader", "state"):
        return label_of(settings, name)
    return as_shown(own_name(settings, name), values[name]) if name in values else None


def as_shown(own: str | None, value: Any) -> str | bool:
    """Numbers travel as text, since JavaScript would round a large seed."""
    if value is None or (own and value == UNLIMITED):
        return ""
    return kinds_label(value) if own == "state" else value if type(value) is bool else str(value)


def as_typed(value: Any, kind: type) -> Any:
    """Nobody types decimals into a field for a count, so a point there marks the thousands."""
    if kind is int and isinstance(value, str):
        return read_number(value, whole=True, decimal="," if "." in value else ".")
    return value


def is_respelt(settings: Settings, name: str, typed: Any) -> bool:
    """Whether a field has the number that is in use, written in another way."""
    now: Any = settings.keywords().get(name)
    if (kind := type(now)) in (int, float) and isinstance(typed, str):
        with suppress(ValueError):  # it is no number, or could be either of two
            return kind(read_number(as_typed(typed, kind))) == now
    return False


def preset_changes(preset: str, now: Settings) -> dict[str, Any]:
    """What the form holds once a preset is chosen. An evader that came with another one goes."""
    settings, names = Settings.create(preset=preset), [*SET_BY_PRESETS, *PRESETS[preset]]
    if any(values.get("evader") == shown(now, "evader") for values in PRESETS.values()):
        names.append("evader")
    return {name: shown(settings, name) for name in names}


def parameters_by_kind(settings: Settings) -> Remembered:
    found: Remembered = {}
    for key in parameter_keys(settings):
        owner = owner_of(settings, key)
        found.setdefault((owner, shown(settings, owner)), {})[key] = settings.parameters[key]
    return found


def with_remembered(old: Settings, new: Settings, remembered: Remembered) -> Settings:
    """A kind that is chosen again has the parameters that it last had."""

    def is_present(key: str) -> bool:
        return (number := Key(key).number) is None or number <= len(new.team(Key(key).owner))

    back = {
        key: value
        for (owner, label), parameters in remembered.items()
        if shown(new, owner) == label != shown(old, owner)
        for key, value in parameters.items()
        if is_present(key) and value is not None
    }
    return new.replace(**back | new.parameters) if back else new


def check_form(settings: Settings, changes: Mapping[str, Any], choices: Choices) -> None:
    """Refuse what no form could hold. A side may have a pool's rows; None removes a setting."""
    fields = offered(settings, choices, changes)
    for name, value in changes.items():
        is_held = isinstance(value, str | bool | int | float) or (name in ROLES and are_rows(value))
        if name not in fields or not (is_held or (value is None and own_name(settings, name))):
            raise InputError("this cannot be set from the page.", about=name)


def left_behind(settings: Settings, changes: Mapping[str, Any], choices: Choices) -> dict[str, str]:
    """Parameters and own settings that go with a kind that is replaced, each with its field."""
    gone = {}
    for key in settings.parameters:
        owner = owner_of(settings, key)
        role = key.owner
        if own_name(settings, key):
            if key not in changes and not _has_a_use(key, changes.get(role), choices[role]):
                gone[key] = role
        elif owner in gone or _is_replaced(settings, owner, changes, choices):
            gone[key] = owner
    return gone


def _has_a_use(key: Key, chosen: Any, kinds: Mapping[str, Any]) -> bool:
    """Whether the side that is chosen can use an own setting. One that is not known may."""
    if are_rows(chosen):
        members = member_choices(kinds)
        return any(label not in members or is_of_use(key, members[label]) for label, _ in chosen)
    return chosen not in kinds or is_of_use(key, kinds[chosen])


def _is_replaced(
    settings: Settings, name: str, changes: Mapping[str, Any], choices: Choices
) -> bool:
    """Whether a field names another kind. A pool with other weights has the same kinds."""
    value = changes.get(name, now := shown(settings, name))
    if not are_rows(value) or isinstance(kind := getattr(settings, name), tuple):
        return value != now
    return [label for label, _ in value or ()] != [row[0] for row in rows_of(kind, choices[name])]


def with_changes(settings: Settings, changes: Mapping[str, Any], choices: Choices) -> Settings:
    """Settings with a visitor's changes. A kind that is replaced takes its parameters with it."""
    check_form(settings, changes, choices)
    kinds = offered(settings, choices, changes)
    gone = {*left_behind(settings, changes, choices), *(n for n in changes if changes[n] is None)}
    checked = {
        name: _read(settings, name, value, kinds[name], choices)
        for name, value in changes.items()
        if name not in gone
    }
    kept: dict[str, Any] = {
        role: checked[role]
        for role in ROLES
        if isinstance(checked.get(role), Pool)
        and not _is_replaced(settings, role, changes, choices)
    }
    own = {key: checked.pop(key) for key in [*checked] if own_name(settings, key)}
    players = {n: checked[n] for role in ROLES for n in (role, f"n_{role}s") if n in checked}
    if own:  # the new players decide by which keys these are reached
        sides = Settings.each_checked(**players)
        new = settings.model_copy(update={name: getattr(sides, name) for name in players})
        checked |= {past_parameters(new, key): value for key, value in own.items()}
    return without_unset(settings.without(gone).model_copy(update=kept).replace(**checked))


def _read(settings: Settings, name: str, value: Any, kind: type, choices: Choices) -> Any:
    if are_rows(value):
        return pool_from(name, value, choices[name])
    if listed := choices_of(settings, name, choices):
        if value not in listed:
            raise InputError("pick one of the choices.", about=name)
        return listed[value]
    if optional_type(settings, name):
        return read_optional(name, value)
    plain = (own := own_name(settings, name)) or name
    optional = plain in SETTINGS and SETTINGS[plain].default is None
    value = None if value == "" and optional else as_typed(value, kind)
    return as_text(own, checked_own(name, value)) if own else value
