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
from ...agents.mind import Mind
from ...agents.natures import Nature
from ...agents.player import PlayerAgent
from ...agents.pool import Pool, members_of
from ...agents.registry import REGISTRIES, UnnamedCode, only_named_code
from ...model.memory.saving import Seat
from ...model.settings.declaration import is_of_the_body, settings_about
from ...model.settings.descriptions import Descriptions
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import as_team, class_name, parameters_taken
from ...model.settings.run_names import RunName
from ...model.settings.settings import Settings
from ...model.settings.teams_as_text import stored_kinds
from ...model.settings.trained import Trained
from . import format_1
from .folder import SWEEP_MANIFEST, checkpoint_file, warn_about
from .gate import Keywords, name_in, naming_code, open_run, through_the_gate
from .saved import Checkpoint, edits, read_stored, unchecked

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
        copies = {
            (mind.number, mind.member): recipe
            for mind in checkpoint.minds(role)
            if (recipe := checkpoint.entries[mind.place].get("trained"))
        }
        team = [*settings.team(role)]
        for (number, member), recipe in copies.items():
            entry = team[min(number, len(team)) - 1]
            members = [*members_of(entry)] if number <= len(team) else []
            name = members[member - 1] if member <= len(members) else None
            if isinstance(name, RunName) and name.without_code() == name_in(recipe).without_code():
                members[member - 1] = _player(name, role, recipe, run.resolve(), (number, member))
                team[number - 1] = Pool(members, entry.weights) if members[1:] else members[0]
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
    name = name_in(recipe)
    side = recipes_of(name.folder, role)[(name.number or 1) - 1 :]
    now = side and side[0].get("members", side)[(name.member or 1) - 1 :]
    if not now or now[0]["digest"] != recipe["digest"]:
        raise InputError(f"{name.folder} has changed since this run played against it.", about=role)


def recipes_of(run: Path, role: str) -> list[Recipe]:
    """What makes each player of a run's side."""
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
    team = checkpoint.settings[role]
    return team[number - 1] if isinstance(team, tuple) else team


def _recipe(checkpoint: Checkpoint, role: str, number: int, member: int | None = None) -> Recipe:
    place = checkpoint.place(role, number, member)
    saved, stored = checkpoint.entries[place], checkpoint.header["settings"]
    if "trained" in saved:
        return saved["trained"]
    code = checkpoint.header["code"]
    learns = saved["tables"] is not None
    own = {role, "state"} if role == "pursuer" and learns else {role}
    unneeded = {*settings_about(Nature.PRACTICAL), *REGISTRIES.keys() - own}
    settings = {n: value for n, value in stored.items() if Key(n).field not in unneeded}
    for key in checkpoint.own_keys:
        if is_of_the_body(key.subject):
            settings[str(key)] = stored[key]  # so that a comparison can say if they have changed
        elif key.number not in (None, number):
            settings.pop(key, None)  # a teammate's state may name code that this one does not need
    team = as_team(stored_kinds(role, stored[role]))  # as it is stored, since the digest is of that
    settings[role] = members_of(team[min(number, len(team)) - 1])[(member or 1) - 1]
    for key in [key for key in map(Key, settings) if key.member]:
        value = settings.pop(key)
        if key.reaches(role, number, member):
            settings[str(Key.of(role, number, key.name))] = value
    shared = checkpoint.header.get("shared", {}).get(role)
    contents = [role, number, saved["memory"], checkpoint.checksums(place)]
    contents = json.dumps([*contents, shared] if shared else contents)
    return {
        "settings": settings,
        "own_settings": [key for key in checkpoint.own_keys if key in settings],
        "number": number,
        "game": checkpoint.header["class"],
        "code": {"classes": code["players"][place]},
        "format_version": checkpoint.version,
        "digest": hashlib.sha256(f"{contents}{settings}".encode()).hexdigest()[:12],
    }


def _player(name: RunName, role: str, recipe: Recipe, run: Path, who: Who) -> Trained:
    number, stored = recipe["number"], read_stored(recipe["settings"], run)
    stored[role] = as_team(stored[role])[min(number, len(as_team(stored[role]))) - 1]
    if any(isinstance(stored.get(each), tuple | Pool | RunName) for each in REGISTRIES):
        raise InputError(f"{run} is damaged: its {role} {who[0]} is not of one class.")
    with only_named_code(name.code, name.refusal):
        own = {s: _named_class(s, stored[s], name) for s in REGISTRIES.keys() & naming_code(stored)}
        stored = _without_teammates_parameters(stored | own, role, recipe)
        for key in {*Settings.create(**stored).own_keys()} & {*naming_code(stored)}:
            own[key] = _named_class("state", stored[key], name)
        settings = through_the_gate(stored | own)
        settings = format_1.with_implied_parameters(settings, recipe["format_version"])
        player = (descriptions := Descriptions(settings)).of(role, number)
        player = replace(player, state=player.state or descriptions.plain_state(role))
    classes = recipe["code"]["classes"]
    warn_about(name.folder, edits(classes, own.values()) + unchecked([classes]))
    fill = partial(_fill, run, role, who, recipe["digest"])
    return Trained(name, recipe | {"name": str(name)}, settings, player, fill)


def _without_teammates_parameters(stored: Keywords, role: str, recipe: Recipe) -> Keywords:
    """One that is named like a setting, as `pursuer.speed` may be, would be read as that."""
    taken = parameters_taken(role, stored[role])
    own = recipe.get("own_settings")  # which a recipe of format 3 lacks

    def is_kept(key: Key) -> bool:
        is_its_own = key in own if own is not None else not is_of_the_body(key.subject)
        is_its_parameter = key.name in taken and key.reaches(role, recipe["number"])
        return key.owner != role or bool(key.part) or is_its_own or is_its_parameter

    return {name: value for name, value in stored.items() if is_kept(Key(name))}


def _named_class(setting: str, spec: str, name: RunName) -> type:
    """A class that the run names, taken from the files that the user has named."""
    faults = []
    for file in name.code:
        try:
            return REGISTRIES[setting].load(f"{file}:{class_name(setting, spec)}")
        except UnnamedCode:
            raise
        except InputError as fault:
            faults.append(str(fault))
    raise UnnamedCode(" ".join([*faults, name.refusal(setting, spec)]))


def _fill(run: Path, role: str, who: Who, digest: str, agent: PlayerAgent, mind: Mind) -> None:
    with _open_unchanged(run, role, who, digest, agent.model.settings.max_memory) as checkpoint:
        checkpoint.hand_over(agent.model, [(checkpoint.place(role, *who), Seat(agent, mind))])


def _fill_from_excerpt(excerpt: Any, role: str, who: Who, agent: PlayerAgent, mind: Mind) -> None:
    with np.load(io.BytesIO(excerpt), allow_pickle=False) as archive:
        checkpoint = Checkpoint(Path(), archive)
        checkpoint.hand_over(agent.model, [(checkpoint.place(role, *who), Seat(agent, mind))])


@contextmanager
def _open_unchanged(
    run: Path, role: str, who: Who, digest: str, max_memory: float
) -> Iterator[Checkpoint]:
    """Open a run again, unless its player is no longer the one that was first read."""
    with open_run(run, {"max_memory": max_memory}) as checkpoint:
        if _recipe(checkpoint, role, *who)["digest"] != digest:
            raise InputError(f"{run} has changed since it was first read. Let its training finish.")
        yield checkpoint
