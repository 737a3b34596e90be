"""A sweep's combinations, every one checked before the first run starts."""

import hashlib
import itertools
import json
import math
import pickle
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import cloudpickle

from ...agents.errors import InputError
from ...agents.registry import REGISTRIES, file_of
from ...model.settings.config import plain_settings
from ...model.settings.declaration import SET_BY_PRESETS, Settings, check_name, kinds_label
from ...model.settings.kinds import class_of, in_text
from ...model.settings.setup import GIB, Setup

MOST_COMBINATIONS = 10_000
MOST_RUNS = 100_000
_NOT_THE_EXPERIMENT = ("seed", "engine", "max_memory")

Labels = dict[str, Any]


@dataclass(frozen=True)
class Combination:
    labels: Labels
    """The varied settings' values, as they appear in tables."""
    identity: dict[str, Any]
    """All that decides the results, with digests in place of the map and of users' code."""
    parcel: bytes
    """The settings, pickled with any code of the user's, so that a worker needs no files."""
    most_at_once: int
    """How many such runs fit in `max_memory` together."""

    @property
    def key(self) -> str:
        return _digest(json.dumps([self.labels, self.identity], sort_keys=True).encode())


@dataclass(frozen=True)
class Plan:
    combinations: list[Combination]
    seeds: int

    @property
    def varied(self) -> list[str]:
        return list(self.combinations[0].labels)

    @property
    def runs(self) -> int:
        return len(self.combinations) * self.seeds


def plan_grid(vary: Mapping[str, Any], seeds: int, fixed: dict[str, Any]) -> Plan:
    """Every combination of the values in `vary`, laid over the `fixed` settings."""
    if "seed" in vary or fixed.get("seed") is not None:
        raise InputError("seed: a sweep uses the seeds 0 to N − 1. Give N as seeds.")
    values = {name: _values(name, given, fixed) for name, given in vary.items()}
    check_size(math.prod(map(len, values.values())), seeds)
    combinations = {}
    for chosen in itertools.product(*values.values()):
        changes = dict(zip(values, chosen, strict=True))
        combination = combine(fixed | changes, changes)
        if (labels := json.dumps(combination.labels)) in combinations:
            raise InputError(f"vary: the combination {labels} is given twice.")
        combinations[labels] = combination
    return Plan(list(combinations.values()), seeds)


def check_size(combinations: int, seeds: int) -> None:
    if isinstance(seeds, bool) or not isinstance(seeds, int) or seeds < 1:
        raise InputError(f"seeds: expected how many, as a whole number from 1, not {seeds!r}.")
    if combinations > MOST_COMBINATIONS or combinations * seeds > MOST_RUNS:
        raise InputError(
            f"The sweep has {combinations:,} combinations and {combinations * seeds:,} runs. "
            f"The limits are {MOST_COMBINATIONS:,} and {MOST_RUNS:,}."
        )


def combine(keywords: dict[str, Any], varied: Labels) -> Combination:
    """Check one set-up. An entry of `varied` that is not a setting is taken as its own label."""
    settings = Settings.create(**keywords)
    needed = Setup(settings).bytes
    named = in_text(settings)
    identity = plain_settings(named) | {"map": _digest(settings.map.text().encode())}
    kinds, modules = {}, set()
    for setting, registry in REGISTRIES.items():
        team = [settings.state] if setting == "state" else settings.team(setting)
        classes = [class_of(setting, kind) for kind in team]
        # Names become classes here, so that workers run the code as it was when it was checked.
        kinds[setting] = [
            cls if isinstance(kind, str) else kind for kind, cls in zip(team, classes, strict=True)
        ]
        specs = [registry.spec_of(cls) for cls in classes]
        identity[setting] = [
            spec if spec in registry.built_in else f"{cls.__name__}, code {_code_digest(cls)}"
            for spec, cls in zip(specs, classes, strict=True)
        ]
        modules |= {cls.__module__ for spec, cls in zip(specs, classes, strict=True) if ":" in spec}
    if "preset" in varied:  # what is fixed over the presets must be the same for all of them
        fixed = [name for name in SET_BY_PRESETS if name in keywords and name not in varied]
        identity["overrides"] = {name: identity[name] for name in fixed}
    return Combination(
        {name: _label(name, given, named) for name, given in varied.items()},
        {name: value for name, value in identity.items() if name not in _NOT_THE_EXPERIMENT},
        _pickled(settings.keywords() | kinds, modules),
        int(settings.max_memory * GIB // needed),
    )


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


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _code_digest(cls: type) -> str:
    """A hash of the files that define a user's class and its bases, outside this package."""
    own = [base for base in cls.__mro__[:-1] if not base.__module__.startswith("pursuit.")]
    files = [file_of(base) for base in own]
    if not all(files):
        return _digest(cloudpickle.dumps(cls))
    return _digest(b"".join(file.read_bytes() for file in files if file))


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
