"""A sweep's combinations, every one checked before the first run starts."""

import itertools
import json
import math
import pickle
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import cloudpickle
import pandas as pd

from ...agents.registry import REGISTRIES
from ...agents.support.errors import InputError
from ...agents.support.inspection import is_ours
from ...model.evaluation import bytes_with_frozen_play
from ...model.settings.config import plain_settings
from ...model.settings.declaration import (
    FROZEN_EPISODES,
    SET_BY_PRESETS,
    Settings,
    check_name,
    kinds_label,
)
from ...model.settings.factory import class_of, in_text
from ...model.settings.setup import GIB
from ...model.settings.trained import trained_kind
from ...model.subclasses import game_class
from ..frozen_curves import checked_every
from ..runs import format_1
from ..runs.digests import digests_of
from ..runs.trained import self_contained
from .identity import (
    FIXED_PARAMETERS,
    NOT_THE_EXPERIMENT,
    Entry,
    Identity,
    Labels,
    code_name,
    digest,
)
from .parcel import PickledSettings
from .scoring import Asked

MOST_COMBINATIONS = 10_000
MOST_RUNS = 100_000

Names = tuple[str, ...]
"""How something stands in an identity: now, in format 2 and, if it is a class, in format 1."""


@dataclass(frozen=True)
class Combination:
    entry: Entry
    parcel: PickledSettings
    """The settings, pickled with any code of the user's, so that a worker needs no files."""
    most_at_once: int
    """How many such runs fit in `max_memory` together."""
    renamed: dict[str, str]
    """For each digest of its code that an earlier format would have stored, the present one."""


@dataclass(frozen=True)
class Plan:
    combinations: list[Combination]
    seeds: int
    frozen: Asked
    has_own_code: bool
    points: list[Labels] | None = None
    """The labels of each listed point, in the user's order, if the sweep is not over a grid."""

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


class _Cargo(NamedTuple):
    """What the combinations of a plan share."""

    code: dict[type, Names]
    """The user's own classes."""
    excerpts: dict[Any, bytes]


def plan_grid(vary: Mapping[str, Any], seeds: int, fixed: dict[str, Any], frozen: Asked) -> Plan:
    """Every combination of the values in `vary`, laid over the `fixed` settings."""
    _refuse_seed(vary, fixed)
    values = {name: _values(name, given, fixed) for name, given in vary.items()}
    _check_size(math.prod(map(len, values.values())), seeds)
    grid = (dict(zip(values, point, strict=True)) for point in itertools.product(*values.values()))
    return plan_points([(fixed | changes, changes) for changes in grid], seeds, frozen)


def plan_samples(samples: Any, seeds: int, fixed: dict[str, Any], frozen: Asked) -> Plan:
    """A combination for each row of a DataFrame, or each dict of a list."""
    if isinstance(samples, pd.DataFrame):
        _check_size(len(samples), seeds)
        if samples.columns.has_duplicates:
            raise InputError("two columns have the same name.", about="samples")
        samples = samples.to_dict("records")
    points = list(itertools.islice(samples, MOST_COMBINATIONS + 1))
    if not (points and all(isinstance(point, Mapping) and point for point in points)):
        raise InputError(
            "expected a DataFrame or a list of dicts, with at least one point. "
            "Give an array its settings' names with pandas.DataFrame(array, columns=names).",
            about="samples",
        )
    names = list(points[0])
    _refuse_seed(names, fixed)
    for name in names:
        _check_varied(name, fixed)
    for number, point in enumerate(points, start=1):
        if point.keys() != {*names}:
            raise InputError(
                f"point {number} sets {[*point]}, and the first {names}.", about="samples"
            )
    _check_size(len(points), seeds)
    cargo = _Cargo({}, {})
    order: list[Labels] = []
    combinations: dict[str, Combination] = {}
    for number, point in enumerate(points, start=1):
        try:
            combination = _combine(fixed | dict(point), {n: point[n] for n in names}, frozen, cargo)
        except InputError as error:
            raise InputError(f"samples, point {number}: {error}") from None
        # Designs such as Morris's repeat a point, which would only give the same runs again.
        first = combinations.setdefault(json.dumps(combination.entry.labels), combination)
        if first.entry != combination.entry:
            raise InputError(
                f"point {number} has the labels of another that differs.", about="samples"
            )
        order.append(first.entry.labels)
    return Plan(list(combinations.values()), seeds, frozen, bool(cargo.code), order)


def _refuse_seed(varied: Iterable[str], fixed: dict[str, Any]) -> None:
    if "seed" in varied or fixed.get("seed") is not None:
        raise InputError("a sweep uses the seeds 0 to N − 1. Give N as seeds.", about="seed")


def check_varied_name(name: str) -> None:
    if name != "game":
        check_name(str(name))


def _check_varied(name: str, fixed: dict[str, Any]) -> None:
    check_varied_name(name)
    if name in fixed:
        raise InputError(f"{name} is both varied and fixed.")


def plan_points(points: list[tuple[dict[str, Any], Labels]], seeds: int, frozen: Asked) -> Plan:
    """A combination for each point, which is all its settings and then those that are varied.

    A varied name that is not a setting is just a label.
    """
    _check_size(len(points), seeds)
    combinations: dict[str, Combination] = {}
    cargo = _Cargo({}, {})
    for keywords, varied in points:
        combination = _combine(keywords, varied, frozen, cargo)
        if (labels := json.dumps(combination.entry.labels)) in combinations:
            raise InputError(f"the combination {labels} is given twice.", about="vary")
        combinations[labels] = combination
    return Plan(list(combinations.values()), seeds, frozen, bool(cargo.code))


def _check_size(combinations: int, seeds: int) -> None:
    if isinstance(seeds, bool) or not isinstance(seeds, int) or seeds < 1:
        raise InputError(
            f"expected how many, as a whole number from 1, not {seeds!r}.", about="seeds"
        )
    if combinations > MOST_COMBINATIONS or combinations * seeds > MOST_RUNS:
        raise InputError(
            f"The sweep has {combinations:,} combinations and {combinations * seeds:,} runs. "
            f"The limits are {MOST_COMBINATIONS:,} and {MOST_RUNS:,}."
        )


def _combine(keywords: dict[str, Any], varied: Labels, frozen: Asked, cargo: _Cargo) -> Combination:
    """Check one set-up, and add any classes of the user's to the cargo."""
    keywords = dict(keywords)
    game = game_class(keywords.pop("game", None))
    settings = Settings.create(**keywords)
    kinds, names, modules, renamed = {}, {}, set(), {}

    def present(names: Names) -> str:
        renamed.update(dict.fromkeys(names[1:], names[0]))
        return names[0]

    for setting in REGISTRIES:
        team = [settings.state] if setting == "state" else settings.team(setting)
        pairs = [_checked_kind(setting, kind, cargo, modules) for kind in team]
        kinds[setting] = [kind for kind, _ in pairs]
        names[setting] = [present(known_as) for _, known_as in pairs]
    if not is_ours(game):
        names["game"] = present(_names_of(game, cargo))
        modules.add(game.__module__)
    needed = bytes_with_frozen_play(settings, frozen.episodes or FROZEN_EPISODES)
    if frozen.every and checked_every(frozen.every, settings.episodes) > settings.episodes:
        raise InputError(f"a run has only {settings.episodes:,} episodes.", about="evaluate_every")
    named = in_text(settings)
    labels = {name: _label(name, given, named) for name, given in varied.items()}
    return Combination(
        Entry(labels, _identity(named, names, keywords, varied, present)),
        _pickled(settings.keywords() | kinds | {"game": game}, modules),
        int(settings.max_memory * GIB // needed),
        renamed,
    )


def _checked_kind(setting: str, kind: Any, cargo: _Cargo, modules: set[str]) -> tuple[Any, Names]:
    """What a worker gets for a kind, and how the kind stands in an identity.

    Names become classes and tables here, so that workers have them as they were when checked.
    """
    if trained := trained_kind(setting, kind):
        own = [(s, getattr(trained.settings, s)) for s in (setting, "state")]
        names = [_checked_kind(*pair, cargo, modules)[1][:2] for pair in own]
        contents = (f"{trained.recipe['digest']}{[*each]}" for each in zip(*names, strict=True))
        known_as = tuple(f"{trained.name.label}, tables {digest(c.encode())}" for c in contents)
        return self_contained(trained, cargo.excerpts), known_as
    cls, registry = class_of(setting, kind), REGISTRIES[setting]
    if ":" in (spec := registry.spec_of(cls)):
        modules.add(cls.__module__)
    known_as = (spec, spec) if spec in registry.built_in else _names_of(cls, cargo)
    return cls if isinstance(kind, str) else kind, known_as


def _names_of(cls: type, cargo: _Cargo) -> Names:
    if cls not in cargo.code:
        digests = *digests_of(cls), format_1.digest_of(cls)
        cargo.code[cls] = tuple(code_name(cls, each) for each in digests)
    return cargo.code[cls]


def _identity(
    named: Settings,
    kinds: dict[str, Any],
    keywords: dict[str, Any],
    varied: Labels,
    present: Callable[[Names], str],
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
    kept = {name: value for name, value in identity.items() if name not in NOT_THE_EXPERIMENT}
    return json.loads(json.dumps(kept, default=lambda value: present(digests_of(value))))


def _values(name: str, given: Any, fixed: dict[str, Any]) -> list[Any]:
    _check_varied(name, fixed)
    if isinstance(given, str | dict) or not isinstance(given, Iterable):
        return [given]
    if not (values := list(itertools.islice(given, MOST_COMBINATIONS + 1))):
        raise InputError("there are no values to vary.", about=name)
    return values


def _label(name: str, given: Any, settings: Settings) -> Any:
    if name == "game":
        return game_class(given).__name__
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


def _pickled(keywords: dict[str, Any], by_value: set[str]) -> PickledSettings:
    modules = [sys.modules[name] for name in by_value if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return PickledSettings.of(keywords)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"An extension cannot be sent to the workers: {error}") from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
