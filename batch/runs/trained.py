"""Read one player out of a saved run, to play frozen in another game."""

import hashlib
import io
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from pickle import PickleBuffer
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ...agents.player import PlayerAgent
from ...agents.registry import REGISTRIES, UnnamedCode, only_named_code
from ...model.settings.declaration import PRACTICAL, ROLES, Settings, parts_of
from ...model.settings.trained import RunName, Trained, names_run
from . import format_1
from .checkpoint import Checkpoint, can_compare, edits
from .folder import SWEEP_MANIFEST, checkpoint_file, warn_about
from .gate import class_name, naming_code, open_run, require_as_written

Recipe = dict[str, Any]


def side_size(run: Path, role: str) -> int:
    return len(recipes_of(run, role))


def read_player(name: RunName, role: str) -> Trained:
    side = recipes_of(name.folder, role)
    if (number := name.number or 1) > len(side):
        raise InputError(f"{name.folder} has no {role} {number}; it has {len(side)}.", about=role)
    return _player(name, role, side[number - 1], name.folder, number)


def with_own_copies(
    settings: Settings, checkpoint: Checkpoint, run: Path, roles: Iterable[str] = ROLES
) -> Settings:
    """A run's settings, with its own copy of each trained player, whose folder may have gone."""
    changes = {}
    for role in roles:
        team, saved = [*settings.team(role)], checkpoint.side(role)
        for index, (kind, place) in enumerate(zip(team, saved, strict=False)):
            recipe = checkpoint.header["players"][place].get("trained")
            name = RunName.read(kind) if names_run(kind) else None
            if recipe and name and name[:2] == RunName.read(recipe["name"])[:2]:
                team[index] = _player(name, role, recipe, run.resolve(), index + 1)
                changes[role] = tuple(team) if len(team) > 1 else team[0]
    return settings.model_copy(update=changes)


def self_contained(player: Trained, excerpts: dict[Any, bytes]) -> Trained:
    """The same player with its tables in hand, for a worker that cannot reach its folder.

    `excerpts` keeps what has been read, so that many combinations hold one copy of the tables.
    """
    assert isinstance(player.fill, partial)
    run, role, number, digest = source = player.fill.args
    if source not in excerpts:
        with _open_unchanged(run, role, number, digest, sys.maxsize) as checkpoint:
            excerpts[source] = checkpoint.excerpt(checkpoint.place(role, number))
    return replace(
        player, fill=partial(_fill_from_excerpt, PickleBuffer(excerpts[source]), role, number)
    )


def require_as_it_was(recipe: Recipe, role: str) -> None:
    """Refuse a player whose run is no longer the one from which this recipe was taken."""
    name = RunName.read(recipe["name"])
    side = recipes_of(name.folder, role)[(name.number or 1) - 1 :]
    if not side or side[0]["digest"] != recipe["digest"]:
        raise InputError(f"{name.folder} has changed since this run played against it.", about=role)


def recipes_of(run: Path, role: str) -> list[Recipe]:
    """What makes each player of a run's side."""
    if role not in ROLES:
        raise InputError("only a pursuer or an evader can be taken from a run.", about=role)
    if (run / SWEEP_MANIFEST).is_file():
        raise InputError(f"{run} is a sweep. Name one of the runs that it has kept.", about=role)
    status = checkpoint_file(run).stat()
    return _recipes(run, (status.st_ino, status.st_mtime_ns, status.st_size))[role]


@lru_cache(maxsize=16)
def _recipes(run: Path, file_status: object) -> dict[str, list[Recipe]]:
    """`file_status` serves only to make the cache miss once the file has changed."""
    with open_run(run, {}) as checkpoint:
        return {
            role: [_recipe(checkpoint, role, n + 1) for n in range(len(checkpoint.side(role)))]
            for role in ROLES
        }


def _recipe(checkpoint: Checkpoint, role: str, number: int) -> Recipe:
    place = checkpoint.place(role, number)
    saved, stored = checkpoint.header["players"][place], checkpoint.header["settings"]
    if "trained" in saved:
        return saved["trained"]
    code = checkpoint.header["code"]
    learns = saved["tables"] is not None
    own = {role, "state"} if role == "pursuer" and learns else {role}
    unneeded = {*PRACTICAL, *REGISTRIES.keys() - own}
    settings = {n: value for n, value in stored.items() if n.partition(".")[0] not in unneeded}
    for key in checkpoint.own_keys:
        if parts_of(key)[1] not in (None, number):
            settings.pop(key, None)  # a teammate's state may name code that this one does not need
    if isinstance(stored[role], list):
        settings[role] = stored[role][number - 1]
    contents = json.dumps([role, number, saved["memory"], checkpoint.checksums(place)])
    return {
        "settings": settings,
        "number": number,
        "game": checkpoint.header["class"],
        "code": code and {"python": code["python"], "classes": code["players"][place]},
        "format_version": checkpoint.version,
        "digest": hashlib.sha256(f"{contents}{settings}".encode()).hexdigest()[:12],
    }


def _player(name: RunName, role: str, recipe: Recipe, run: Path, number: int) -> Trained:
    require_as_written(stored := recipe["settings"], run)
    if any(isinstance(kind := stored.get(s), list) or names_run(kind) for s in REGISTRIES):
        raise InputError(f"{run} is damaged: its {role} {number} is not of one class.")
    with only_named_code(name.code, name.refusal):
        own = {s: _named_class(s.rpartition(".")[2], stored[s], name) for s in naming_code(stored)}
        settings = Settings.create(**stored | own)
        settings = format_1.with_implied_parameters(settings, recipe["format_version"])
    if can_compare(code := recipe["code"]):
        warn_about(name.folder, edits(code["classes"], own.values()))
    fill = partial(_fill, run, role, number, recipe["digest"])
    return Trained(name, role, recipe | {"name": str(name)}, settings, fill)


def _named_class(setting: str, spec: str, name: RunName) -> type:
    """A class that the run names, taken from the files that the user has named."""
    faults = []
    for file in name.code:
        try:
            return REGISTRIES[setting].load(f"{file}:{class_name(spec)}")
        except UnnamedCode:
            raise
        except InputError as fault:
            faults.append(str(fault))
    raise UnnamedCode(" ".join([*faults, name.refusal(setting, spec)]))


def _fill(run: Path, role: str, number: int, digest: str, agent: PlayerAgent) -> None:
    with _open_unchanged(run, role, number, digest, agent.model.settings.max_memory) as checkpoint:
        checkpoint.load_player(agent, checkpoint.place(role, number))


def _fill_from_excerpt(excerpt: Any, role: str, number: int, agent: PlayerAgent) -> None:
    with np.load(io.BytesIO(excerpt), allow_pickle=False) as archive:
        checkpoint = Checkpoint(Path(), archive)
        checkpoint.load_player(agent, checkpoint.place(role, number))


@contextmanager
def _open_unchanged(
    run: Path, role: str, number: int, digest: str, max_memory: float
) -> Iterator[Checkpoint]:
    """Open a run again, unless its player is no longer the one that was first read."""
    with open_run(run, {"max_memory": max_memory}) as checkpoint:
        if _recipe(checkpoint, role, number)["digest"] != digest:
            raise InputError(f"{run} has changed since it was first read. Let its training finish.")
        yield checkpoint
