"""What decides a combination's results, and whether two combinations are of one experiment."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from ...agents.natures import Nature
from ...agents.registry import EVADERS, REGISTRIES
from ...agents.support.digest import lasting_digest
from ...model.maps.map import Map
from ...model.settings.config import plain_settings
from ...model.settings.declaration import SETTINGS, UNLIMITED, settings_about
from ...model.settings.keys import Key
from ...model.settings.kinds import all_in, kinds_label, parameters_taken, registry_for
from ...model.settings.presets import PRESETS, SET_BY_PRESETS, preset_named
from ...model.settings.run_names import RunName
from ...model.settings.settings import Settings
from ...model.settings.teams_as_text import as_kinds
from ...model.subclasses import game_class
from ..runs import older_formats

Labels = dict[str, Any]
"""The varied settings' values, as they appear in tables."""
Identity = dict[str, Any]
"""All that decides the results, as JSON, with digests in place of the map and of users' code."""

FIXED_PARAMETERS = "fixed parameters"
"""In a sweep over pursuers, evaders or states: the parameters that were given for all of them."""
NOT_THE_EXPERIMENT = {*settings_about(Nature.SEED | Nature.PRACTICAL)} - {"episodes"}
_CODE = ", code "


class Entry(NamedTuple):
    labels: Labels
    identity: Identity
    checked: bool = True
    """False if an earlier format made its digests of code, so that they tell nothing now."""

    @classmethod
    def read(cls, stored: dict[str, Any]) -> "Entry":
        if missing := [name for name in ("map", *REGISTRIES) if name not in stored["identity"]]:
            raise ValueError(f"an identity has no {missing[0]}")
        identity = older_formats.upgraded_identity(dict(stored["identity"]))
        return cls(dict(stored["labels"]), identity, stored.get("checked", False))

    def with_code_of(self, new: "Entry") -> Identity:
        """Its identity. Code that cannot be checked is taken to be the new entry's of its name."""
        return self.identity if self.checked else _with_code_of(self.identity, new.identity)


def _with_code_of(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: _with_code_of(part, new.get(name)) for name, part in old.items()}
    if isinstance(old, list) and isinstance(new, list) and new:
        return [*map(_with_code_of, old, itertools.cycle(new))]
    if not (isinstance(old, str) and isinstance(new, str)):
        return old
    if new in EVADERS.built_in and old.startswith(f"{EVADERS.load(new).__name__}{_CODE}"):
        return new  # a built-in learner had no name on the evader's side
    pieces = re.split(r"(?:tables and )?\bcode \w+", new)
    return new if re.fullmatch(r"(?:code |tables )?\w+".join(map(re.escape, pieces)), old) else old


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def map_digest(game_map: Map) -> str:
    text = json.dumps(game_map.stored() | {"name": ""}) if game_map.nodes else game_map.text()
    return digest(text.encode())


def code_name(cls: type) -> str:
    """How a user's class stands in an identity."""
    return f"{cls.__name__}{_CODE}{lasting_digest(cls)}"


def identity_of(
    named: Settings,
    kinds: dict[str, Any],
    keywords: dict[str, Any],
    varied: Labels,
) -> Identity:
    """`kinds` is how each class stands in it."""
    identity = plain_settings(named) | {"map": map_digest(named.map)} | kinds
    fixed = [name for name in keywords if name not in varied]
    if "preset" in varied:  # what is fixed over the presets must be the same for all of them
        identity["overrides"] = {name: identity[name] for name in fixed if name in SET_BY_PRESETS}
    if owners := varied.keys() & REGISTRIES:
        identity[FIXED_PARAMETERS] = {
            name: identity.get(name, keywords[name]) for name in fixed if Key(name).field in owners
        }
    kept = {name: value for name, value in identity.items() if name not in NOT_THE_EXPERIMENT}
    return json.loads(json.dumps(kept, default=lambda value: f"code {lasting_digest(value)}"))


def label_of(name: str, given: Any, settings: Settings) -> Any:
    """How the value that was given for a varied setting appears in tables."""
    if name == "game":
        return game_class(given).__name__
    value = settings.keywords().get(name, given)
    if name == "map":
        return value.name
    if name in REGISTRIES:
        typed = as_kinds(name, given)
        is_a_name = isinstance(typed, str) and typed in REGISTRIES[name].built_in
        label = typed if is_a_name else kinds_label(value)  # `sarsa` is also called `learner`
        if isinstance(given, str | type | list | tuple | RunName):
            return label
        # Two objects of one class differ only in their parameters.
        taken = {each for member in all_in(typed) for each in parameters_taken(name, member)}
        keys = (key for key in settings.parameters if key.owner == name)
        own = [f"{k}={settings.parameters[k]}" for k in keys if k.name in taken]
        return f"{label}({', '.join(own)})" if own else label
    if Key(name).name == "sight_range" and value in (None, UNLIMITED):
        return math.inf
    if value is None:
        return "None"
    if registry_for(name, value):
        return kinds_label(value)
    return value if isinstance(value, bool | int | float) else str(value)


def short(value: Any) -> str:
    """A label as it is shown."""
    return f"{value:.7g}" if isinstance(value, float) else str(value)


class StoredCombinations:
    """The combinations that a folder holds, for new ones to be compared with."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = list(entries)
        self._by_label: dict[tuple[str, Any], Entry] = {}
        self._code: dict[str, set[str]] = {}
        for entry in self._entries:
            for label in entry.labels.items():
                self._by_label.setdefault(label, entry)
            for name, code in _code_in(entry.identity) if entry.checked else ():
                self._code.setdefault(name, set()).add(code)

    def objection(self, new: Entry, counterpart: Entry | None) -> str | None:
        """How a combination departs from the experiment. `counterpart` has the same labels."""
        for name, code in _code_in(new.identity):
            if code not in self._code.get(name, {code}):
                return f"the code of its {name} has changed"
        # A label means one thing throughout, so look at a combination that shares each label.
        alike = [self._by_label[label] for label in new.labels.items() if label in self._by_label]
        for stored in [counterpart] if counterpart else [*alike, self._entries[0]]:
            if differences := _differences(stored, new):
                return _explained(differences)
        return None


def _code_in(identity: Identity) -> set[tuple[str, str]]:
    """Each class of the user's, as in "evader Timid", with its digest."""
    kinds = [
        (s, kind.rpartition("*")[2])
        for s in REGISTRIES
        for kind in "|".join(identity[s]).split("|")
    ]
    kinds += [
        ("state", str(kind))
        for name, kind in identity.items()
        if Key(name).owner and Key(name).name == "state"
    ]
    parts = ((s, kind.partition(_CODE)) for s, kind in [*kinds, ("game", identity.get("game", ""))])
    return {(f"{setting} {name}", code) for setting, (name, _, code) in parts if code}


def _differences(stored: Entry, new: Entry) -> dict[str, tuple[Any, Any]]:
    """What differs between two combinations, beyond what their labels account for."""
    free: set[str] = {
        Key(name).for_whole_side() for name in new.labels if new.labels[name] != stored.labels[name]
    }
    if "preset" in free:
        presets = (PRESETS[preset_named(each.labels["preset"])] for each in (stored, new))
        free = free.union(SET_BY_PRESETS, *presets)
    for role in free & REGISTRIES.keys():
        if "+" in f"{stored.labels.get(role)}{new.labels.get(role)}":
            free.add(f"n_{role}s")  # a mixed team sets its own size
    if FIXED_PARAMETERS not in stored.identity:
        free.add(FIXED_PARAMETERS)  # format 1 did not record them

    def accounted_for(name: str) -> bool:
        key, sides = Key(name), Key(name).for_whole_side()
        owners = {
            key.field,
            sides,
            *([Key.of(key.owner, None, "state")] if key.part == "state" else []),
        }
        return bool(owners & free) or (key != sides and f"n_{key.owner}s" in free)

    before, after = _comparable(stored.with_code_of(new)), _comparable(new.identity)
    # A setting that did not yet exist played as its default does.
    before = {name: SETTINGS[name].default for name in after if name in SETTINGS} | before
    return {
        name: (before.get(name), after.get(name))
        for name in before | after
        if before.get(name) != after.get(name) and not accounted_for(name)
    }


def _comparable(identity: Identity) -> Identity:
    """With each team of one kind named once, whatever its size.

    A setting that did not yet exist when the identity was stored has its default.
    """
    identity = _defaults() | identity
    teams = {setting: identity[setting] for setting in REGISTRIES}
    return identity | {s: "+".join(t if len({*t}) > 1 else t[:1]) for s, t in teams.items()}


@cache
def _defaults() -> Identity:
    plain = plain_settings(Settings.create()) | {"game": "PursuitModel"}
    return {name: value for name, value in plain.items() if name not in NOT_THE_EXPERIMENT}


def _explained(differences: dict[str, tuple[Any, Any]]) -> str:
    name, (was, now) = next(iter(differences.items()))
    if name == "map":
        return "its map is another, or the file has changed"
    how = f"its {name} {'are' if isinstance(was, dict) else 'is'} {was!r}, not {now!r}"
    if Key(name).owner and was is None:
        return f"it does not set {name}"
    presets = {n: (value, SETTINGS[n].default) for n, value in PRESETS["thesis"].items()}
    if all(presets.get(name) == pair for name, pair in differences.items()):
        return f'{how}. To carry it on, give --preset thesis (in Python, preset="thesis")'
    return how
