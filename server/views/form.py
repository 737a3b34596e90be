"""The settings form, made from the declaration of the settings."""

import inspect
import re
from contextlib import suppress
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import Pool
from ...model.settings.declaration import (
    OWN,
    PRESETS,
    ROLES,
    SET_BY_PRESETS,
    SETTINGS,
    Settings,
    parts_of,
)
from ...model.settings.kinds import class_of, kinds_label, parameters_taken
from ..session.fields import as_typed, choices_for, choices_of, left_behind, offered, shown
from ..session.own_fields import names_for, own_name, owner_of
from ..session.pool_fields import member_choices, rows_of
from ..session.session import Session

_OWN_GROUP = "Agents' own settings"
_GROUPS = {
    "Players and map": {
        "map": "Map",
        "pursuer": "Pursuer",
        "n_pursuers": "How many pursuers",
        "evader": "Evader",
        "n_evaders": "How many evaders",
    },
    "Learning": {
        "state": "What it learns from",
        "alpha": "Learning rate α",
        "gamma": "Discount γ",
        "epsilon": "Exploration ε",
    },
    _OWN_GROUP: {},
    "More on learning": {
        "trace_decay": "Trace decay λ",
        "share_q": "One shared table",
        "alpha_decay": "Decay of α",
        "alpha_min": "Lowest α",
        "epsilon_decay": "Decay of ε",
        "epsilon_min": "Lowest ε",
        "gamma_decay": "Decay of γ",
        "gamma_decay_after": "Steps before γ decays",
    },
    "Moving": {
        "diagonal": "Diagonal moves",
        "stay": "Staying put",
        "blocking": "Teammates block",
        "evader_speed": "Evader's speed",
        "wander": "Evader's wandering",
    },
    "Seeing": {
        "sight_range": "Range of sight",
        "detection": "Chance of noticing",
        "share_sight": "Shared sight",
        "known_start": "Starts are known",
    },
    "Catching": {
        "step_limit": "Most steps",
        "capture_range": "Range of capture",
        "swap_captures": "A swap is a capture",
        "captors": "Captors needed",
        "surround": "By surrounding",
    },
    "Rewards": {
        "step_reward": "For a step",
        "capture_reward": "For a capture",
        "shared_reward": "Shared by the team",
        "shaping": "For coming nearer",
    },
    "Other": {"seed": "Seed", "engine": "Engine"},
}
"""Each group's settings, with their labels. A setting that is not listed joins the last group."""
_GROUP_OF = {name: group for group, labels in _GROUPS.items() for name in labels}
_OPEN = ("Players and map", "Learning")
_WHEN_EMPTY = {"sight_range": "unlimited", "seed": "new"}
_OWN_WORDS = {
    "speed": ("Speed", "The chance that a move is carried out. The fastest agent has 1."),
    "omniscient": ("Omniscient", "It always knows where its opponents are."),
    "state": ("What it learns from", "What its Q-table is indexed by."),
}
"""The label and the help of those own settings that the plain one's words do not fit."""


def form_of(session: Session) -> dict[str, Any]:
    settings = session.experiment.settings
    choices = choices_for(session.options, settings, session.maps)
    kinds = offered(settings, choices, session.draft)
    unused = left_behind(settings, session.draft, choices)
    groups: dict[str, list[dict[str, Any]]] = {group: [] for group in _GROUPS}
    for name in sorted(kinds, key=lambda name: _place(settings, name)):
        own = own_name(settings, name)
        group, label, help_text = _words_for(settings, name)
        groups[group].append(
            {
                "name": name,
                "label": label,
                "value": shown(settings, name),
                "switch": kinds[name] is bool,
                "choices": list(choices_of(settings, name, choices)),
                "pool": _pool_editor(choices[name]) if name in ROLES else None,
                "help": help_text,
                "empty": _WHEN_EMPTY.get(own or name, ""),
                "parameter": "." in name and not own,
                "removable": bool(own),
                "belongs_to": shown(settings, unused[name]) if name in unused else None,
                "fault": session.faults.get(name, ""),
            }
        )
    return {
        "version": session.form_version,
        "draft": session.draft,
        "groups": [
            {"title": title, "open": title in _OPEN, "fields": fields, "adds": title == _OWN_GROUP}
            for title, fields in groups.items()
        ],
        "adding": _adding(session),
        "presets": {preset: _shown_preset(preset) for preset in PRESETS},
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
            {"key": f"{role}.{n}" if n else role, "label": _who(role, n), "role": role}
            for n in numbers
        ]
    names = {role: [(name, _own_words(name)[0]) for name in names_for(role)] for role in ROLES}
    return {"whom": whom, "names": names}


def _drafted_count(session: Session, name: str) -> int:
    count = getattr(session.experiment.settings, name)
    with suppress(InputError):  # it is still being typed
        typed = as_typed(session.draft.get(name, count), int)
        count = getattr(Settings.each_checked(**{name: typed}), name)
    return count


def _who(role: str, number: int | None) -> str:
    return f"{role.title()} {number}" if number else f"All {role}s"


def _place(settings: Settings, name: str) -> tuple[int, ...]:
    """As listed above, or by side and agent, with a kind's parameters right after it."""
    is_parameter = "." in name and not own_name(settings, name)
    field, order = owner_of(settings, name) if is_parameter else name, list(_GROUP_OF)
    if own := own_name(settings, field):
        role, number, _, _ = parts_of(field)
        return ROLES.index(role), number or 0, list(OWN).index(own), is_parameter
    return order.index(field) if field in order else len(order), is_parameter


def _words_for(settings: Settings, name: str) -> tuple[str, str, str | None]:
    """A field's group, label and help."""
    if own := own_name(settings, name):
        label, help_text = _own_words(own)
        return _OWN_GROUP, f"{_who(*parts_of(name)[:2])}: {label}", help_text
    if "." in name:
        owner = owner_of(settings, name)
        return _words_for(settings, owner)[0], _label(name), _parameter_help(settings, name, owner)
    group = _GROUP_OF.get(name, "Other")
    return group, _GROUPS[group].get(name) or _label(name), _help(name)


def _own_words(name: str) -> tuple[str, str | None]:
    if name in _OWN_WORDS:
        return _OWN_WORDS[name]
    label = _GROUPS[_GROUP_OF.get(name, "Other")].get(name) or _label(name)
    return label, _help(plain) if (plain := OWN[name]) else None


def _label(name: str) -> str:
    *owner, own = name.replace("_", " ").split(".")
    return f"{own.capitalize()} ({' '.join(owner)})" if len(owner) > 1 else own.capitalize()


def _help(name: str) -> str | None:
    """The declaration's, but that the page takes no map by its file's name or by a recipe."""
    return "Pick one, draw on it, or upload one." if name == "map" else SETTINGS[name].description


def _parameter_help(settings: Settings, key: str, owner: str) -> str:
    """The line `name: …` of the class's docstring, if it has one."""
    name, setting = parts_of(key)[3], owner if owner in ROLES else "state"
    kinds = settings.kinds_for(key) if owner in ROLES else [settings.keywords()[owner]]
    takers = [kind for kind in dict.fromkeys(kinds) if name in parameters_taken(setting, kind)]
    for kind in takers:
        manual = inspect.getdoc(class_of(setting, kind)) or ""
        if found := re.search(rf"^( *){name}: (.+(\n\1 +\S.*)*)", manual, re.MULTILINE):
            text = " ".join(found[2].split())
            return text[0].upper() + text[1:]
    return f"A parameter of {' and '.join(map(kinds_label, takers)) or shown(settings, owner)}."


def _shown_preset(preset: str) -> dict[str, Any]:
    settings = Settings.create(preset=preset)
    return {name: shown(settings, name) for name in SET_BY_PRESETS}
