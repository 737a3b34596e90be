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
from ...agents.pool import Pool, members_of
from ...agents.registry import REGISTRIES, UnnamedCode, only_named_code
from ...model.settings.declaration import PRACTICAL, Settings
from ...model.settings.keys import MEMBER, OF_THE_BODY, parts_of, plain_name
from ...model.settings.kinds import ROLES, read_pool
from ...model.settings.trained import RunName, Trained, names_run
from . import format_1
from .checkpoint import Checkpoint, edits, unchecked
from .folder import SWEEP_MANIFEST, checkpoint_file, warn_about
from .gate import class_name, naming_code, open_run, require_as_written, through_the_gate

Recipe = dict[str, Any]
Who = tuple[int, int | None]
"""A player's number, and that of a member of its pool."""


def read_player(name: RunName, role: str) -> Trained:
    return _player(
        name, role, _recipe_named(name, role), name.folder, (name.number or 1, name.member)
    )


def _recipe_named(name: RunName, role: str) -> Recipe:
    side = recipes_of(name.folder, role)
    if (number := name.number or 1) > len(side):
        raise InputError(f"{name.folder} has no {role} {number}; it has {len(side)}.", about=role)
    members = side[number - 1].get("members", [])
    if not (members or name.member):
        return side[number - 1]
    if not 1 <= (name.member or 0) <= len(members):
        pool = f"a pool of {len(members)}. Name one, as in #{number}.1" if members else "no pool"
        raise InputError(f"the {role} {number} of {name.folder} has {pool}.", about=role)
    return members[(name.member or 1) - 1]


def with_own_copies(
    settings: Settings, checkpoint: Checkpoint, run: Path, roles: Iterable[str] = ROLES
) -> Settings:
    """A run's settings, with its own copy of each trained player, whose folder may have gone."""
    changes = {}
    for role in roles:
        team = [*settings.team(role)]
        for index, (kind, player) in enumerate(zip(team, checkpoint.side(role), strict=False)):
            members = [*members_of(kind)]
            for member, place in enumerate(checkpoint.holders(player)[: len(members)]):
                recipe = checkpoint.entries[place].get("trained")
                name = RunName.read(members[member]) if names_run(members[member]) else None
                if (
                    recipe
                    and name
                    and name.without_code() == RunName.read(recipe["name"]).without_code()
                ):
                    members[member] = _player(
                        name, role, recipe, run.resolve(), (index + 1, member + 1)
                    )
                    team[index] = (
                        Pool(members, kind.weights) if isinstance(kind, Pool) else members[0]
                    )
                    changes[role] = tuple(team) if len(team) > 1 else team[0]
    return settings.model_copy(update=changes)


def self_contained(player: Trained, excerpts: dict[Any, bytes]) -> Trained:
    """The same player with its tables in hand, for a worker that cannot reach its folder.

    `excerpts` keeps what has been read, so that many combinations hold one copy of the tables.
    """
    assert isinstance(player.fill, partial)
    run, role, who, digest = source = player.fill.args
    if source not in excerpts:
        with _open_unchanged(run, role, who, digest, sys.maxsize) as checkpoint:
            excerpts[source] = checkpoint.excerpt(checkpoint.place(role, *who))
    return replace(
        player, fill=partial(_fill_from_excerpt, PickleBuffer(excerpts[source]), role, who)
    )


def require_as_it_was(recipe: Recipe, role: str) -> None:
    """Refuse a player whose run is no longer the one from which this recipe was taken."""
    name = RunName.read(recipe["name"])
    side = recipes_of(name.folder, role)[(name.number or 1) - 1 :]
    now = side and side[0].get("members", side)[(name.member or 1) - 1 :]
    if not now or now[0]["digest"] != recipe["digest"]:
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
            role: [_of_player(checkpoint, role, n + 1) for n in range(len(checkpoint.side(role)))]
            for role in ROLES
        }


def _of_player(checkpoint: Checkpoint, role: str, number: int) -> Recipe:
    """That of a player with a pool has its `members` and their `weights`."""
    if not isinstance(pool := _kind(checkpoint, role, number), Pool):
        return _recipe(checkpoint, role, number)
    members = [_recipe(checkpoint, role, number, n + 1) for n in range(len(pool.members))]
    return {"members": members, "weights": pool.weights, "settings": checkpoint.header["settings"]}


def _kind(checkpoint: Checkpoint, role: str, number: int) -> Any:
    team = checkpoint.header["settings"][role]
    return read_pool(role, team[number - 1] if isinstance(team, list) else team)


def _recipe(checkpoint: Checkpoint, role: str, number: int, member: int | None = None) -> Recipe:
    place = checkpoint.place(role, number, member)
    saved, stored = checkpoint.entries[place], checkpoint.header["settings"]
    if "trained" in saved:
        return saved["trained"]
    code = checkpoint.header["code"]
    learns = saved["tables"] is not None
    own = {role, "state"} if role == "pursuer" and learns else {role}
    unneeded = {*PRACTICAL, *REGISTRIES.keys() - own}
    settings = {n: value for n, value in stored.items() if n.partition(".")[0] not in unneeded}
    for key in checkpoint.own_keys:
        if plain_name(key) in OF_THE_BODY:
            settings[key] = stored[key]  # so that a comparison can say if they have changed
        elif parts_of(key)[1] not in (None, number):
            settings.pop(key, None)  # a teammate's state may name code that this one does not need
    settings[role] = members_of(_kind(checkpoint, role, number))[(member or 1) - 1]
    for key in [key for key in settings if f".{MEMBER}" in key]:
        value, (_, agent, part, name) = settings.pop(key), parts_of(key)
        if agent in (None, number) and part == f"{MEMBER}{member}":
            settings[f"{role}.{number}.{name}"] = value
    shared = checkpoint.header.get("shared", {}).get(role)
    contents = [role, number, saved["memory"], checkpoint.checksums(place)]
    contents = json.dumps([*contents, shared] if shared else contents)
    return {
        "settings": settings,
        "number": number,
        "game": checkpoint.header["class"],
        "code": {"classes": code["players"][place]},
        "format_version": checkpoint.version,
        "digest": hashlib.sha256(f"{contents}{settings}".encode()).hexdigest()[:12],
    }


def _player(name: RunName, role: str, recipe: Recipe, run: Path, who: Who) -> Trained:
    require_as_written(stored := recipe["settings"], run)
    kinds = [read_pool(setting, stored.get(setting)) for setting in REGISTRIES]
    if any(isinstance(kind, list | Pool) or names_run(kind) for kind in kinds):
        raise InputError(f"{run} is damaged: its {role} {who[0]} is not of one class.")
    with only_named_code(name.code, name.refusal):
        own = {s: _named_class(s, stored[s], name) for s in REGISTRIES.keys() & naming_code(stored)}
        for key in {*Settings.create(**stored | own).own_keys()} & {*naming_code(stored)}:
            own[key] = _named_class("state", stored[key], name)
        settings = through_the_gate(stored | own)
        settings = format_1.with_implied_parameters(settings, recipe["format_version"])
    classes = recipe["code"]["classes"]
    warn_about(name.folder, edits(classes, own.values()) + unchecked([classes]))
    fill = partial(_fill, run, role, who, recipe["digest"])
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


def _fill(run: Path, role: str, who: Who, digest: str, agent: PlayerAgent) -> None:
    with _open_unchanged(run, role, who, digest, agent.model.settings.max_memory) as checkpoint:
        checkpoint.load_player(agent, checkpoint.place(role, *who))


def _fill_from_excerpt(excerpt: Any, role: str, who: Who, agent: PlayerAgent) -> None:
    with np.load(io.BytesIO(excerpt), allow_pickle=False) as archive:
        checkpoint = Checkpoint(Path(), archive)
        checkpoint.load_player(agent, checkpoint.place(role, *who))


@contextmanager
def _open_unchanged(
    run: Path, role: str, who: Who, digest: str, max_memory: float
) -> Iterator[Checkpoint]:
    """Open a run again, unless its player is no longer the one that was first read."""
    with open_run(run, {"max_memory": max_memory}) as checkpoint:
        if _recipe(checkpoint, role, *who)["digest"] != digest:
            raise InputError(f"{run} has changed since it was first read. Let its training finish.")
        yield checkpoint
