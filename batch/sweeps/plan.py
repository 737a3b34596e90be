"""A sweep's combinations, every one checked before the first run starts."""

import itertools
import json
import math
import pickle
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import cloudpickle

from ...agents.errors import InputError
from ...agents.fingerprint import fingerprint
from ...agents.registry import REGISTRIES
from ...model.play.evaluation import bytes_with_frozen_play
from ...model.settings.config import plain_settings
from ...model.settings.declaration import (
    FROZEN_EPISODES,
    SET_BY_PRESETS,
    Settings,
    check_name,
    kinds_label,
)
from ...model.settings.kinds import class_of, in_text
from ...model.settings.setup import GIB
from .identity import FIXED_PARAMETERS, Entry, Identity, Labels, code_name, digest
from .scoring import Asked

MOST_COMBINATIONS = 10_000
MOST_RUNS = 100_000
_NOT_THE_EXPERIMENT = ("seed", "engine", "max_memory")


@dataclass(frozen=True)
class Combination:
    entry: Entry
    parcel: bytes
    """The settings, pickled with any code of the user's, so that a worker needs no files."""
    most_at_once: int
    """How many such runs fit in `max_memory` together."""


@dataclass(frozen=True)
class Plan:
    combinations: list[Combination]
    seeds: int
    frozen: Asked
    code: dict[type, str]
    """The user's own classes, each with the name that stands for it in an identity."""

    @property
    def varied(self) -> list[str]:
        return list(self.combinations[0].entry.labels)

    @property
    def runs(self) -> int:
        return len(self.combinations) * self.seeds

    @property
    def own_limit(self) -> int | None:
        """The step limit that the runs train under, unless it is varied."""
        first = self.combinations[0].entry
        return None if "step_limit" in first.labels else first.identity["step_limit"]


def plan_grid(vary: Mapping[str, Any], seeds: int, fixed: dict[str, Any], frozen: Asked) -> Plan:
    """Every combination of the values in `vary`, laid over the `fixed` settings."""
    if "seed" in vary or fixed.get("seed") is not None:
        raise InputError("seed: a sweep uses the seeds 0 to N − 1. Give N as seeds.")
    values = {name: _values(name, given, fixed) for name, given in vary.items()}
    _check_size(math.prod(map(len, values.values())), seeds)
    grid = (dict(zip(values, point, strict=True)) for point in itertools.product(*values.values()))
    return plan_points([(fixed | changes, changes) for changes in grid], seeds, frozen)


def plan_points(points: list[tuple[dict[str, Any], Labels]], seeds: int, frozen: Asked) -> Plan:
    """A combination for each point, which is all its settings and then those that are varied.

    A varied name that is not a setting is just a label.
    """
    _check_size(len(points), seeds)
    combinations: dict[str, Combination] = {}
    code: dict[type, str] = {}
    for keywords, varied in points:
        combination = _combine(keywords, varied, frozen, code)
        if (labels := json.dumps(combination.entry.labels)) in combinations:
            raise InputError(f"vary: the combination {labels} is given twice.")
        combinations[labels] = combination
    return Plan(list(combinations.values()), seeds, frozen, code)


def _check_size(combinations: int, seeds: int) -> None:
    if isinstance(seeds, bool) or not isinstance(seeds, int) or seeds < 1:
        raise InputError(f"seeds: expected how many, as a whole number from 1, not {seeds!r}.")
    if combinations > MOST_COMBINATIONS or combinations * seeds > MOST_RUNS:
        raise InputError(
            f"The sweep has {combinations:,} combinations and {combinations * seeds:,} runs. "
            f"The limits are {MOST_COMBINATIONS:,} and {MOST_RUNS:,}."
        )


def _combine(
    keywords: dict[str, Any], varied: Labels, frozen: Asked, code: dict[type, str]
) -> Combination:
    """Check one set-up, and add any classes of the user's to `code`."""
    settings = Settings.create(**keywords)
    kinds, names, modules = {}, {}, set()
    for setting, registry in REGISTRIES.items():
        kinds[setting], names[setting] = [], []
        for kind in [settings.state] if setting == "state" else settings.team(setting):
            cls = class_of(setting, kind)
            spec = registry.spec_of(cls)
            if spec not in registry.built_in and cls not in code:
                code[cls] = code_name(cls, fingerprint(cls, with_ours=False))
            if ":" in spec:
                modules.add(cls.__module__)
            # Names become classes here, so that workers run the code as it was when checked.
            kinds[setting].append(cls if isinstance(kind, str) else kind)
            names[setting].append(spec if spec in registry.built_in else code[cls])
    needed = bytes_with_frozen_play(settings, frozen.episodes or FROZEN_EPISODES)
    named = in_text(settings)
    labels = {name: _label(name, given, named) for name, given in varied.items()}
    return Combination(
        Entry(labels, _identity(named, names, keywords, varied)),
        _pickled(settings.keywords() | kinds, modules),
        int(settings.max_memory * GIB // needed),
    )


def _identity(
    named: Settings, kinds: dict[str, list[str]], keywords: dict[str, Any], varied: Labels
) -> Identity:
    identity = plain_settings(named) | {"map": digest(named.map.text().encode())} | kinds
    fixed = [name for name in keywords if name not in varied]
    if "preset" in varied:  # what is fixed over the presets must be the same for all of them
        identity["overrides"] = {name: identity[name] for name in fixed if name in SET_BY_PRESETS}
    if owners := varied.keys() & REGISTRIES:
        identity[FIXED_PARAMETERS] = {
            name: identity.get(name, keywords[name])
            for name in fixed
            if name.partition(".")[0] in owners
        }
    kept = {name: value for name, value in identity.items() if name not in _NOT_THE_EXPERIMENT}
    return json.loads(json.dumps(kept, default=partial(fingerprint, with_ours=False)))


def _values(name: str, given: Any, fixed: dict[str, Any]) -> list[Any]:
    check_name(name)
    if name in fixed:
        raise InputError(f"{name} is both varied and fixed.")
    if isinstance(given, str | dict) or not isinstance(given, Iterable):
        return [given]
    if not (values := list(itertools.islice(given, MOST_COMBINATIONS + 1))):
        raise InputError(f"{name}: there are no values to vary.")
    return values


def _label(name: str, given: Any, settings: Settings) -> Any:
    value = settings.keywords().get(name, given)
    if name == "map":
        return value.name
    if name in REGISTRIES:
        label = kinds_label(value)
        # Two objects of one class differ only in their parameters.
        own = [f"{k}={v}" for k, v in settings.parameters.items() if k.startswith(f"{name}.")]
        is_object = not isinstance(given, str | type | list | tuple)
        return f"{label}({', '.join(own)})" if is_object and own else label
    if value is None:
        return math.inf if name == "sight_range" else "None"
    return value if isinstance(value, bool | int | float) else str(value)


def _pickled(keywords: dict[str, Any], by_value: set[str]) -> bytes:
    modules = [sys.modules[name] for name in by_value if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(keywords)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"An extension cannot be sent to the workers: {error}") from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
