"""The settings form, made from the declaration of the settings."""

import inspect
import re
from typing import Any

from ...model.settings.declaration import PRESETS, SET_BY_PRESETS, SETTINGS, Settings
from ...model.settings.kinds import class_of
from ..session.fields import choices_for, offered, shown
from ..session.session import Session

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


def form_of(session: Session) -> dict[str, Any]:
    settings = session.experiment.settings
    choices = choices_for(session.options, settings, session.maps)
    groups: dict[str, list[dict[str, Any]]] = {group: [] for group in _GROUPS}
    for name in sorted(offered(settings, choices), key=_place):
        owner, dot, _ = name.partition(".")
        group = _GROUP_OF.get(owner, "Other")
        groups[group].append(
            {
                "name": name,
                "label": _GROUPS[group].get(name) or _label(name),
                "value": shown(settings, name),
                "choices": list(choices.get(name, [])),
                "help": _parameter_help(settings, name) if dot else _help(name),
                "empty": _WHEN_EMPTY.get(name, ""),
                "owner": owner if dot else None,
                "fault": session.faults.get(name, ""),
            }
        )
    return {
        "version": session.form_version,
        "draft": session.draft,
        "groups": [
            {"title": title, "open": title in _OPEN, "fields": fields}
            for title, fields in groups.items()
        ],
        "presets": {preset: _shown_preset(preset) for preset in PRESETS},
    }


def _place(name: str) -> tuple[int, bool]:
    """As listed above, with a kind's parameters right after it."""
    order, (owner, dot, _) = list(_GROUP_OF), name.partition(".")
    return order.index(owner) if owner in order else len(order), bool(dot)


def _label(name: str) -> str:
    *owner, own = name.split(".")
    words = own.replace("_", " ").capitalize()
    return f"{words} ({' '.join(owner)})" if len(owner) > 1 else words


def _help(name: str) -> str | None:
    """The declaration's, but that the page takes no map by its file's name or by a recipe."""
    return "Pick one, draw on it, or upload one." if name == "map" else SETTINGS[name].description


def _parameter_help(settings: Settings, key: str) -> str:
    """The line `name: …` of the class's docstring, if it has one."""
    owner, *number, name = key.split(".")
    kinds = (settings.state,) if owner == "state" else settings.team(owner)
    for kind in kinds[int(number[0]) - 1 :] if number else kinds:
        manual = inspect.getdoc(class_of(owner, kind)) or ""
        if found := re.search(rf"^( *){name}: (.+(\n\1 +\S.*)*)", manual, re.MULTILINE):
            text = " ".join(found[2].split())
            return text[0].upper() + text[1:]
    return f"A parameter of {shown(settings, owner)}."


def _shown_preset(preset: str) -> dict[str, str | bool]:
    settings = Settings.create(preset=preset)
    return {name: shown(settings, name) for name in SET_BY_PRESETS}
