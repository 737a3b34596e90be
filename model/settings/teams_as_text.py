"""Read who plays from text such as `3*flee|dodge+run:old#2`. No other code takes such text apart.

A *kind* is a strategy, a learner or a state: its name, its class, an object, or a `RunName`.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import Pool, for_each_member, members_of
from ...agents.registry import REGISTRIES, service
from .run_names import PREFIX, RunName, is_run_name

_WEIGHT = r"-?[\d.]+(?:e[-+]?\d+)?"
_NEXT_RUN = rf"[+,|]\s*(?:{_WEIGHT}\s*\*\s*)?{PREFIX}"
_NUMBERED_RUN = rf"{PREFIX}(?:(?!{_NEXT_RUN}).)*?#\d+(?:\.\d+)?(?:@(?:.+?\.py|__main__))*?"
_NAME = rf"{_NUMBERED_RUN}|{PREFIX}[^+,|]*|[\w-]+|[^+,|].*?:\w+|[^+,|]+"
_MOST_MARKS = 8  # such as commas, in the path of a run


def as_kinds(setting: str, value: Any, folder: Path | None = None) -> Any:
    """One kind or pool, or a tuple with each agent's. Any names among them are checked."""
    kinds = []
    entries = split_at("+,", value, folder) if isinstance(value, str) else value
    for entry in entries if isinstance(entries, list | tuple) else [entries]:
        kind = _read_pool(setting, entry, folder)
        kind = RunName.read(kind, folder) if is_run_name(kind) else kind
        if isinstance(kind, Pool):
            kinds += _pools_of_agents(setting, kind, folder)
        elif isinstance(kind, RunName):
            kinds += _players_in(setting, kind)
        else:
            named = isinstance(kind, str)
            kinds.append(REGISTRIES[setting].normalise(kind, folder) if named else kind)
    if not kinds or any(isinstance(kind, int | float | dict | list | None) for kind in kinds):
        raise InputError(f"expected a name, a class or an object, not {value!r}.", about=setting)
    if setting == "state" and (len(kinds) > 1 or isinstance(kinds[0], Pool)):
        advice = "Give an agent its own, as in pursuer.2.state=team."
        raise InputError(f"name only one. {advice}", about="state")
    return kinds[0] if len(kinds) == 1 else tuple(kinds)


def stored_kinds(setting: str, value: Any, folder: Path | None = None) -> Any:
    """A side as a run has stored it. This checks no name, and does not depend on the disk."""
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return tuple(stored_kinds(setting, entry, folder) for entry in value)
    if not isinstance(value, str) or split_at("+,", value, as_stored=True) != [value]:
        raise InputError(f"{value!r:.200} is not one {setting}'s name.")

    def read(text: str) -> str | RunName:
        return RunName.read(text, folder, as_stored=True) if is_run_name(text) else text

    return for_each_member(read, _read_pool(setting, value, as_stored=True))


def as_stored(value: Any) -> Any:
    """A value as a file holds it: a tuple as a list, and a pool or a trained player as text."""
    if isinstance(value, tuple | list):
        return [*map(as_stored, value)]
    if isinstance(value, dict):
        return {name: as_stored(each) for name, each in value.items()}
    return str(value) if isinstance(value, Pool | RunName) else value


def as_typed_team(kinds: Any) -> str:
    """A side whose kinds are all names, as it is written on the command line."""
    return "+".join(map(str, kinds if isinstance(kinds, list | tuple) else [kinds]))


def split_at(
    marks: str, text: str, folder: Path | None = None, as_stored: bool = False
) -> list[str]:
    """Split at some of the marks +, | and the comma, but not inside the path of a run or a file."""
    parts, start = [], 0
    for word in _words(text, folder, as_stored):
        if word[3] in marks or word.end() == len(text):
            parts.append(text[start : word.end()].strip(f"{marks} \t\n"))
            start = word.end()
    return parts or [text.strip(marks)]


def _words(text: str, folder: Path | None, as_stored: bool) -> list[re.Match[str]]:
    """Each weight and name, with the mark that follows. A run that is on disk is one name."""
    ends = [mark.start() for mark in re.finditer(r"[+,|]|\Z", text)]
    on_disk = [
        name.strip()
        for run in (() if as_stored else re.finditer(PREFIX, text))
        for end in [end for end in ends if end > run.start()][:_MOST_MARKS]
        if RunName.is_on_disk(name := text[run.start() : end], folder)
    ]
    name = "|".join([*map(re.escape, sorted(on_disk, key=len, reverse=True)), _NAME])
    return [*re.finditer(rf"\s*(?:({_WEIGHT})\s*\*\s*)?({name})\s*([+,|]|$)", text)]


def _read_pool(setting: str, text: Any, folder: Path | None = None, as_stored: bool = False) -> Any:
    """Text such as `3*flee|dodge` as a pool of names, which are not checked. All else stays."""
    if not (isinstance(text, str) and {"|", "*"} & {*text}):
        return text
    words = _words(text, folder, as_stored)
    if any(re.fullmatch(r"[\w%.-]+\s*\*\s*[\w%.-]+", word[2].strip()) for word in words):
        raise InputError(f"in {text!r}, write a weight as in 3*flee|0.5*hide.", about=setting)
    if not (words and words[-1][3] == "" and "".join(word[0] for word in words) == text):
        raise InputError(f"the pool {text!r} lacks a member. Write one as flee|dodge.", setting)
    if len(words) == 1 and not words[0][1]:
        return text  # a path has the mark in it
    try:
        return Pool([word[2].strip() for word in words], [float(word[1] or 1) for word in words])
    except InputError as error:
        raise InputError(f"in the pool {text!r}, {error.reason}", about=setting) from None


def _players_in(role: str, name: RunName) -> list[RunName | Pool]:
    """Each player that a name stands for, with its number. A numbered name opens no file."""
    if role == "state":
        raise InputError("only a pursuer or an evader can be taken from a run.", about=role)
    if name.number:
        return [name]
    players: list[RunName | Pool] = []
    for number, recipe in enumerate(service("runs").recipes_of(name.folder, role), start=1):
        player, weights = replace(name, number=number), recipe.get("weights", [])
        members = [replace(player, member=place + 1) for place in range(len(weights))]
        players.append(Pool(members, weights) if members else player)
    return players


def _pools_of_agents(setting: str, pool: Pool, folder: Path | None) -> list[Any]:
    """A pool of teams is a team of pools, which draw alike. One inside another is spread out."""
    teams = [as_kinds(setting, member, folder) for member in pool.members]
    if len(sizes := {len(team) for team in teams if isinstance(team, tuple)}) > 1:
        raise InputError(f"the teams in a pool differ in size: {sorted(sizes)}.", about=setting)
    pools = []
    for place in range(max(sizes, default=1)):
        members, weights = [], []
        for team, weight in zip(teams, pool.weights, strict=True):
            kind = team[place] if isinstance(team, tuple) else team
            inner = kind.weights if isinstance(kind, Pool) else (1.0,)
            members += members_of(kind)
            weights += [weight * share / sum(inner) for share in inner]
        pools.append(Pool(members, weights) if len(members) > 1 else members[0])
    return pools
