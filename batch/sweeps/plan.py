"""A sweep's combinations, every one checked before the first run starts."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from ...agents.errors import InputError
from ...agents.pool import Pool
from ...agents.registry import REGISTRIES
from ...agents.support.inspection import is_ours
from ...model.frozen_play.evaluation import FrozenPlay, bytes_with_frozen_play
from ...model.settings.declaration import COMMON_STEP_LIMIT, FROZEN_EPISODES
from ...model.settings.describing import in_text
from ...model.settings.keys import Key
from ...model.settings.kinds import class_of
from ...model.settings.memory import GIB
from ...model.settings.precedence import hiding
from ...model.settings.settings import Settings, check_name, checked_own
from ...model.settings.trained import trained_kind
from ...model.subclasses import game_class
from ..frozen_curves import checked_every
from ..runs.trained import self_contained
from .identity import Entry, Labels, code_name, digest, identity_of, label_of
from .job import PickledSettings, pickled_with_code
from .worst_cases import most_bytes

MOST_COMBINATIONS = 10_000
MOST_RUNS = 100_000


class FrozenRequest(NamedTuple):
    """What the user asked of frozen play, which is the same for all the runs in a folder.

    None leaves it to the folder, or else to the default.
    """

    episodes: int | None = None
    step_limit: int | None = None
    every: int | None = None

    def for_new_sweep(self, own_limit: int | None) -> FrozenPlay:
        """`own_limit` is the step limit of the runs, or None if it is varied."""
        limit = self.step_limit or own_limit or COMMON_STEP_LIMIT
        return FrozenPlay(self.episodes or FROZEN_EPISODES, limit, seed=None, every=self.every)

    def allows(self, play: FrozenPlay) -> bool:
        return all(value in (None, getattr(play, name)) for name, value in self._asdict().items())


@dataclass(frozen=True)
class Combination:
    entry: Entry
    settings: PickledSettings
    """The settings, pickled with any code of the user's, so that a worker needs no files."""
    most_at_once: int
    """How many such runs fit in `max_memory` together."""
    most_worst_cases_at_once: int
    """The same, if each goes on to find its worst case."""
    may_escape: bool
    """Whether its game can end before the step limit without a win."""


@dataclass(frozen=True)
class Plan:
    combinations: list[Combination]
    seeds: int
    frozen: FrozenRequest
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


class _Shared(NamedTuple):
    """What the combinations of a plan share."""

    code: dict[type, str]
    """The user's own classes."""
    excerpts: dict[Any, bytes]


def plan_grid(
    vary: Mapping[str, Any], seeds: int, fixed: dict[str, Any], frozen: FrozenRequest
) -> Plan:
    """Every combination of the values in `vary`, laid over the `fixed` settings."""
    _refuse_seed(vary, fixed)
    values = {name: _values(name, given, fixed) for name, given in vary.items()}
    _check_size(math.prod(map(len, values.values())), seeds)
    grid = (dict(zip(values, point, strict=True)) for point in itertools.product(*values.values()))
    return plan_points([(fixed | changes, changes) for changes in grid], seeds, frozen)


def plan_samples(samples: Any, seeds: int, fixed: dict[str, Any], frozen: FrozenRequest) -> Plan:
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
    shared = _Shared({}, {})
    order: list[Labels] = []
    combinations: dict[str, Combination] = {}
    for number, point in enumerate(points, start=1):
        try:
            combination = _combine(
                fixed | dict(point), {n: point[n] for n in names}, frozen, shared
            )
        except InputError as error:
            raise InputError(str(error), about=f"samples, point {number}") from None
        # Designs such as Morris's repeat a point, which would only give the same runs again.
        first = combinations.setdefault(json.dumps(combination.entry.labels), combination)
        if first.entry != combination.entry:
            raise InputError(
                f"point {number} has the labels of another that differs.", about="samples"
            )
        order.append(first.entry.labels)
    return Plan(list(combinations.values()), seeds, frozen, bool(shared.code), order)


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


def plan_points(
    points: list[tuple[dict[str, Any], Labels]], seeds: int, frozen: FrozenRequest
) -> Plan:
    """A combination for each point, which is all its settings and then those that are varied.

    A varied name that is not a setting is just a label.
    """
    _check_size(len(points), seeds)
    combinations: dict[str, Combination] = {}
    shared = _Shared({}, {})
    for keywords, varied in points:
        combination = _combine(keywords, varied, frozen, shared)
        if (labels := json.dumps(combination.entry.labels)) in combinations:
            raise InputError(f"the combination {labels} is given twice.", about="vary")
        combinations[labels] = combination
    return Plan(list(combinations.values()), seeds, frozen, bool(shared.code))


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


def _combine(
    keywords: dict[str, Any], varied: Labels, frozen: FrozenRequest, shared: _Shared
) -> Combination:
    """Check one set-up, and add any classes of the user's to `shared`."""
    keywords = dict(keywords)
    game = game_class(keywords.pop("game", None))
    settings = Settings.create(**keywords)
    for name in varied:
        if keys := hiding(settings, Key(name)):
            raise InputError(f"varying it would do nothing, as {keys[0]} overrides it.", about=name)
    kinds, names, modules = {}, {}, set()

    for setting in REGISTRIES:
        team = _kinds(settings, setting)
        pairs = [_checked_kind(setting, kind, shared, modules) for kind in team]
        kinds[setting] = [kind for kind, _ in pairs]
        names[setting] = [known_as for _, known_as in pairs]
    for key in _own_states(settings):
        kinds[key], names[key] = _checked_kind("state", _state_at(settings, key), shared, modules)
    if not is_ours(game):
        names["game"] = _name_of(game, shared)
        modules.add(game.__module__)
    needed = bytes_with_frozen_play(settings, frozen.episodes or FROZEN_EPISODES)
    if frozen.every and checked_every(frozen.every, settings.episodes) > settings.episodes:
        raise InputError(f"a run has only {settings.episodes:,} episodes.", about="evaluate_every")
    named = in_text(settings)
    labels = {name: label_of(name, given, named) for name, given in varied.items()}
    return Combination(
        Entry(labels, identity_of(named, names, keywords, varied)),
        pickled_with_code(settings.keywords() | kinds | {"game": game}, modules),
        int(settings.max_memory * GIB // needed),
        max(1, int(settings.max_memory * GIB) // (needed + most_bytes(settings))),
        game.is_terminal is not game_class(None).is_terminal,
    )


def for_a_worker(settings: Settings, game: type) -> PickledSettings:
    """One set-up by itself, with its code and its trained players' tables."""
    shared, modules = _Shared({}, {}), set() if is_ours(game) else {game.__module__}
    kinds = {
        setting: [_checked_kind(setting, k, shared, modules)[0] for k in _kinds(settings, setting)]
        for setting in REGISTRIES
    }
    return pickled_with_code(settings.keywords() | kinds | {"game": game}, modules)


def _own_states(settings: Settings) -> list[str]:
    return [key for key in settings.own_keys() if key.name == "state" and key.part != "state"]


def _state_at(settings: Settings, key: str) -> Any:
    return checked_own(key, settings.parameters[key])


def _kinds(settings: Settings, setting: str) -> Iterable[Any]:
    return [settings.state] if setting == "state" else settings.team(setting)


def _checked_kind(setting: str, kind: Any, shared: _Shared, modules: set[str]) -> tuple[Any, str]:
    """What a worker gets for a kind, and how the kind stands in an identity.

    Names become classes and tables here, so that workers have them as they were when checked.
    """
    if isinstance(kind, Pool):
        members, names = zip(
            *(_checked_kind(setting, m, shared, modules) for m in kind.members), strict=True
        )
        return Pool(members, kind.weights), str(Pool(names, kind.weights))
    if trained := trained_kind(setting, kind):
        then = trained.settings
        own = [(s, getattr(then, s)) for s in (setting, "state")]
        own += [("state", _state_at(then, key)) for key in _own_states(then)]
        names = [_checked_kind(*pair, shared, modules)[1] for pair in own]
        what = (
            "tables and code" if any(name in shared.code.values() for name in names) else "tables"
        )
        contents = digest(f"{trained.recipe['digest']}{names}".encode())
        return self_contained(trained, shared.excerpts), f"{trained.name.label}, {what} {contents}"
    cls, registry = class_of(setting, kind), REGISTRIES[setting]
    if ":" in (spec := registry.spec_of(cls)):
        modules.add(cls.__module__)
    known_as = spec if registry.is_built_in(spec) else _name_of(cls, shared)
    return cls if isinstance(kind, str) else kind, known_as


def _name_of(cls: type, shared: _Shared) -> str:
    if cls not in shared.code:
        shared.code[cls] = code_name(cls)
    return shared.code[cls]


def _values(name: str, given: Any, fixed: dict[str, Any]) -> list[Any]:
    _check_varied(name, fixed)
    if isinstance(given, str | dict) or not isinstance(given, Iterable):
        return [given]
    if not (values := list(itertools.islice(given, MOST_COMBINATIONS + 1))):
        raise InputError("there are no values to vary.", about=name)
    return values
