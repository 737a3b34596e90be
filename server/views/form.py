"""The settings form, made from the declaration of the settings."""

import inspect
import re
from contextlib import suppress
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import Pool
from ...model.settings.declaration import OWN
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import class_of, kinds_label
from ...model.settings.presets import PRESETS
from ...model.settings.settings import Settings
from ..session.fields import (
    as_typed,
    choices_for,
    choices_of,
    left_behind,
    offered,
    preset_changes,
    shown,
)
from ..session.own_fields import names_for, own_name, owner_of
from ..session.parameters import optional_type, takers_of
from ..session.pool_fields import member_choices, rows_of
from ..session.session import Session
from ..session.words import (
    GROUP_OF,
    GROUPS,
    OWN_GROUP,
    PRESET_HELP,
    help_for,
    label_for,
    own_words,
    who,
)

_WHEN_EMPTY = {"sight_range": "unlimited", "seed": "new"}


def form_of(session: Session) -> dict[str, Any]:
    settings = session.experiment.settings
    choices = choices_for(session.options, settings, session.maps)
    kinds = offered(settings, choices, session.draft)
    unused = left_behind(settings, session.draft, choices)
    groups: dict[str, list[dict[str, Any]]] = {group: [] for group in GROUPS}
    for name in sorted(kinds, key=lambda name: _place(settings, name)):
        own, optional = own_name(settings, name), optional_type(settings, name)
        group, help_text = _group_and_help(settings, name)
        groups[group].append(
            {
                "name": name,
                "label": label_for(settings, name),
                "value": shown(settings, name),
                "switch": kinds[name] is bool,
                "choices": list(choices_of(settings, name, choices)),
                "pool": _pool_editor(choices[name]) if name in ROLES else None,
                "help": help_text,
                "empty": _WHEN_EMPTY.get(own or name, "not set" if optional else ""),
                "parameter": bool(Key(name).owner) and not own,
                "removable": bool(own),
                "belongs_to": shown(settings, unused[name]) if name in unused else None,
                "fault": session.faults.get(name, ""),
            }
        )
    return {
        "version": session.form_version,
        "draft": session.draft,
        "respelt": session.respelt,
        "groups": [
            {"title": title, "fields": fields, "adds": title == OWN_GROUP}
            for title, fields in groups.items()
        ],
        "adding": _adding(session),
        "presets": {preset: preset_changes(preset, settings) for preset in PRESETS},
        "preset_help": PRESET_HELP,
    }


def _pool_editor(kinds: dict[str, Any]) -> dict[str, Any]:
    """What a side's pool can hold, and the rows with which each of its choices starts one."""
    return {
        "members": list(member_choices(kinds)),
        "rows": {label: rows_of(kind, kinds) for label, kind in kinds.items()},
        "pools": [label for label, kind in kinds.items() if isinstance(kind, Pool)],
    }


def _adding(session: Session) -> dict[str, Any]:
    """Who can be given a setting, and which. Agents that are only in the draft count too."""
    whom = []
    for role in ROLES:
        count = _drafted_count(session, f"n_{role}s")
        numbers = [None, *range(1, count + 1)] if count > 1 else [None]
        whom += [
            {"key": f"{role}.{n}" if n else role, "label": who(role, n), "role": role}
            for n in numbers
        ]
    names = {role: [(name, own_words(name)[0]) for name in names_for(role)] for role in ROLES}
    return {"whom": whom, "names": names}


def _drafted_count(session: Session, name: str) -> int:
    count = getattr(session.experiment.settings, name)
    with suppress(InputError):  # it is still being typed
        typed = as_typed(session.draft.get(name, count), int)
        count = getattr(Settings.each_checked(**{name: typed}), name)
    return count


def _place(settings: Settings, name: str) -> tuple[int, ...]:
    """As listed above, or by side and agent, with a kind's parameters right after it."""
    is_parameter = bool(Key(name).owner) and not own_name(settings, name)
    field, order = owner_of(settings, name) if is_parameter else name, list(GROUP_OF)
    if own := own_name(settings, field):
        key = Key(field)
        return ROLES.index(key.owner), key.number or 0, list(OWN).index(own), is_parameter
    return order.index(field) if field in order else len(order), is_parameter


def _group_and_help(settings: Settings, name: str) -> tuple[str, str | None]:
    if own := own_name(settings, name):
        return OWN_GROUP, own_words(own)[1]
    if Key(name).owner:
        owner = owner_of(settings, name)
        return _group_and_help(settings, owner)[0], _parameter_help(settings, name, owner)
    return GROUP_OF.get(name, "Other"), help_for(name)


def _parameter_help(settings: Settings, key: str, owner: str) -> str:
    """The line `name: …` of the class's docstring, if it has one."""
    name, (setting, takers) = Key(key).name, takers_of(settings, key)
    for kind in takers:
        manual = inspect.getdoc(class_of(setting, kind)) or ""
        if found := re.search(rf"^( *){name}: (.+(\n\1 +\S.*)*)", manual, re.MULTILINE):
            text = " ".join(found[2].split())
            return text[0].upper() + text[1:]
    return f"A parameter of {' and '.join(map(kinds_label, takers)) or shown(settings, owner)}."
