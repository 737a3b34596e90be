"""Bring what an earlier release has stored up to date, as it is read. Its files do not change."""

from typing import Any

from ...agents.pool import Pool, members_of
from ...agents.position import NO_ACTION, RATES, Stance
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import as_team
from ...model.settings.precedence import winning
from ...model.settings.teams_as_text import stored_kinds
from . import format_1

Json = dict[str, Any]


def upgraded(header: Json, version: int) -> Json:
    """A checkpoint's header in the present format."""
    if version >= 4:
        return header
    header = format_1.upgraded(header, version)
    entries = [*header["players"], *header.get("members", [])]
    for recipe in (entry["trained"] for entry in entries if "trained" in entry):
        code: Json = recipe["code"] or {}
        recipe["code"] = {"classes": _without_digests(code.get("classes", {}))}
    code = header["code"] or {"players": [{}] * len(entries)}
    header["code"] = {
        "players": [*map(_without_digests, code["players"])],
        "game": _without_digests(code.get("game", {})),
    }
    header["position"]["players"] = _positions(header["position"], header["settings"]["n_pursuers"])
    return header


def _positions(position: Json, pursuers: int) -> list[Json]:
    """A player's was a list, which grew with each format. It had only its own rates."""
    players, found = position["players"], []
    plain = {name: position.get(name, position["episode"]["gamma"]) for name in RATES}
    for place, saved in enumerate(players):
        cell, previous_cell, caught, action, exploring, plan, sightings, beliefs, *later = saved
        unsaved: list[Any] = [None, (), 0, None, 0.0]
        state, unnoticed, captures, rates, draw = later + unsaved[len(later) :]
        others = range(pursuers, len(players)) if place < pursuers else range(pursuers)
        known, believed = {other: rest for other, *rest in sightings}, dict(beliefs)
        nowhere = [0.0] * len(next(iter(believed.values()), ()))
        stance = Stance(cell, previous_cell, caught, captures, action, exploring, pool_draw=draw)
        stance.planned_action, stance.plan_explores = plan or (NO_ACTION, False)
        senses = {
            "last_seen": [known.get(other, (0, False))[0] for other in others],
            "in_sight": [known.get(other, (0, False))[1] for other in others],
            "never_noticed": [other in unnoticed for other in others],
            "has_belief": [other in believed for other in others],
            "beliefs": [believed.get(other, nowhere) for other in others],
        }
        found.append(vars(stance) | plain | (rates or {}) | senses | {"state": state})
    return found


def with_shrinking_named(stored: Json) -> Json:
    """`linear_sarsa` had a parameter `shrink`. At 0 or more, it chose what is now another class."""
    keys = [key for key in map(Key, stored) if key.owner in ROLES and key.name == "shrink"]
    is_on = {key: isinstance(stored[key], int | float) and stored[key] >= 0 for key in keys}
    named = {name: stored[name] for name in stored if name not in keys or stored[name] != -1}

    def renamed(role: str, number: int, entry: Any) -> Any:
        kinds = [*members_of(entry)]
        for place, kind in enumerate(kinds):
            key = winning(keys, role, number, place + 1).get("shrink")
            if kind == "linear_sarsa" and key and is_on[key]:
                kinds[place] = "shrinking_sarsa"
        return Pool(kinds, entry.weights) if isinstance(entry, Pool) else kinds[0]

    for role in {key.owner for key in keys} & stored.keys():
        team = as_team(stored[role])
        team = team if len(team) > 1 else team * stored.get(f"n_{role}s", 1)
        team = tuple(renamed(role, number, entry) for number, entry in enumerate(team, start=1))
        named[role] = team if len({*team}) > 1 else team[0]
    return named


def _without_digests(classes: Json) -> Json:
    """Those of earlier formats were of bytecode, which tells nothing under another Python."""
    return dict.fromkeys(classes)


def upgraded_identity(identity: Json) -> Json:
    """That of a sweep's combination. Its sides are lists, with each agent's pool as text."""
    if not any("linear_sarsa" in entry for role in ROLES for entry in identity[role]):
        return identity
    pools = {
        r: tuple(stored_kinds(r, e) if "," not in e else e for e in identity[r]) for r in ROLES
    }
    named = with_shrinking_named(identity | pools)
    teams = {role: [*map(str, as_team(named[role]))] for role in ROLES}
    return named | {role: team * (len(pools[role]) // len(team)) for role, team in teams.items()}
