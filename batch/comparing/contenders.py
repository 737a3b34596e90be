"""Who enters a comparison, and on which maps."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...agents.errors import InputError
from ...agents.pool import Pool, for_each_member, members_of
from ...agents.strategies.strategy import ExternalStrategy
from ...agents.support.paths import given_path
from ...model.maps.map import Map
from ...model.maps.reading import as_map
from ...model.settings.keys import ROLES
from ...model.settings.kinds import parameters_of
from ...model.settings.run_names import RunName, is_run_name
from ...model.settings.teams_as_text import as_kinds, split_at
from ..runs.folder import SWEEP_MANIFEST
from ..runs.trained import recipes_of
from ..sweeps.folder import SweepFolder
from ..sweeps.identity import map_digest, short


class Entrant(NamedTuple):
    """One strategy, team or trained run."""

    kinds: Any
    seed: int | None = None
    """The seed of its training, if it comes from a run."""


class Contender(NamedTuple):
    name: str
    entrants: list[list[Entrant]]
    """For each map: one entrant, or the runs of one set-up that were trained from several seeds."""


def _entries(given: Any, split: Callable[[str], list[str]]) -> list[Any]:
    """Text is split at commas or, if it has any, at semicolons."""
    if isinstance(given, str):
        if os.path.lexists(given_path(given)) or "\n" in given:
            return [given]
        parts = given.split(";") if ";" in given else split(given)
        return [part.strip() for part in parts if part.strip()]
    return list(given) if isinstance(given, list | tuple) else [given]


def maps_of(given: Any, walls: str | None) -> dict[str, Map]:
    maps = [as_map(each, None, walls) for each in _entries(given, partial(str.split, sep=","))]
    _require_distinct("maps", [each.name for each in maps], "Give each its own name.")
    return {each.name: each for each in maps}


def contenders_of(role: str, given: Any, maps: Sequence[Map]) -> list[Contender]:
    if isinstance(given, Mapping):
        found = [Contender(str(n), [_seeds(role, n, given[n])] * len(maps)) for n in given]
    else:
        entries = [
            (entry, _entered(role, entry, maps))
            for entry in _entries(given, partial(split_at, ","))
        ]
        counts = Counter(each.name for _, entered in entries for each in entered)
        found = [
            each._replace(name=f"{entry}: {each.name}")
            if counts[each.name] > 1 and _is_sweep(entry)
            else each
            for entry, entered in entries
            for each in entered
        ]
    advice = "In Python, a dict gives each contender a name."
    _require_distinct(f"{role}s", [each.name for each in found], advice)
    return found


def _require_distinct(what: str, names: list[str], advice: str) -> None:
    if not names:
        raise InputError("name at least one.", about=what)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{twice[0]} is given twice. {advice}", about=what)


def _entered(role: str, entry: Any, maps: Sequence[Map]) -> list[Contender]:
    if _is_sweep(entry):
        return _combinations(role, entry, maps)
    return [Contender(_name(entry), [[_entrant(role, entry)]] * len(maps))]


def _name(entry: Any) -> str:
    if isinstance(entry, list | tuple):
        return "+".join(map(_name, entry))
    if isinstance(entry, Pool):
        return str(for_each_member(_name, entry))
    if isinstance(entry, str | type):
        return getattr(entry, "__name__", None) or str(entry)
    if isinstance(entry, ExternalStrategy) and (function := entry.function) is not None:
        return f"{type(entry).__name__}({getattr(function, '__name__', type(function).__name__)})"
    own = [f"{name}={getattr(entry, name, '…')}" for name in parameters_of(type(entry))]
    return type(entry).__name__ + (f"({', '.join(own)})" if own else "")


def _entrant(role: str, entry: Any) -> Entrant:
    kinds = as_kinds(role, entry)
    members = members_of(kinds[0] if isinstance(kinds, tuple) else kinds)
    folders = {each.folder if isinstance(each, RunName) else None for each in members}
    if len(folders) > 1 or not (folder := folders.pop()):
        return Entrant(kinds)
    return Entrant(kinds, recipes_of(folder, role)[0]["settings"].get("seed"))


def _seeds(role: str, name: object, entries: Any) -> list[Entrant]:
    """A list under one name is of the runs of one set-up. Two of a seed would count it twice."""
    if not isinstance(entries, list):
        return [_entrant(role, entries)]
    entrants = [_entrant(role, entry) for entry in entries]
    seeds = {entrant.seed for entrant in entrants}
    if not entrants or (len(entrants) > 1 and (None in seeds or len(seeds) < len(entrants))):
        raise InputError(
            f"the list for {name} must be of runs, each trained from another seed. "
            "Write a team as text, as in sarsa+chase, or as a tuple.",
            about=f"{role}s",
        )
    return sorted(entrants, key=lambda entrant: entrant.seed or 0)


def _word_for(role: str, setting: str, value: str) -> str:
    if setting in ROLES:
        return value if setting == role else f"trained against {value}"
    return f"{setting}={value}"


def _is_sweep(entry: Any) -> bool:
    return is_run_name(entry) and (RunName.read(entry).folder / SWEEP_MANIFEST).is_file()


def _combinations(role: str, entry: str, maps: Sequence[Map]) -> list[Contender]:
    """A contender for each combination of a sweep.

    If the sweep has runs for each of the maps, those that differ only in their map are one.
    """
    name = RunName.read(entry)
    folder = SweepFolder(Path(name.folder))
    wanted = [*map(map_digest, maps)]
    trained_on = {key: folder.combinations[key].identity["map"] for key in folder.finished}
    by_map = "map" in folder.varied and {*wanted} <= {*trained_on.values()}
    groups: dict[str, dict[str, list[Entrant]]] = {}
    for key, seeds in folder.finished.items():
        if not all(folder.is_kept(key, seed) for seed in seeds):
            raise InputError(
                f"the sweep {name.folder} has not kept all its runs. "
                "Give its command again with --keep-runs.",
                about=f"{role}s",
            )
        for seed in (seed for seed in seeds if not folder.is_as_kept(key, seed)):
            raise InputError(
                f"{folder.run_folder(key, seed)} has been trained further or changed, so "
                "it is no longer a seed of its sweep. Move it out of the sweep's folder, and give "
                "the sweep's command again with --keep-runs.",
                about=f"{role}s",
            )
        labels = folder.combinations[key].labels
        words = [
            _word_for(role, setting, short(value))
            for setting, value in labels.items()
            if not (by_map and setting == "map")
        ]
        runs = (replace(name, folder=folder.run_folder(key, s), typed_as=entry) for s in seeds)
        entrants = [_entrant(role, run) for run in runs]
        group = groups.setdefault(", ".join(words) or entry, {})
        group |= dict.fromkeys([trained_on[key]] if by_map else wanted, entrants)
    if not groups:
        raise InputError(f"the sweep {name.folder} has no finished runs.", about=f"{role}s")
    if incomplete := [label for label, group in groups.items() if not {*wanted} <= {*group}]:
        raise InputError(
            f"in {name.folder}, {incomplete[0]} lacks runs for some maps.", about=f"{role}s"
        )
    return [Contender(label, [group[each] for each in wanted]) for label, group in groups.items()]
