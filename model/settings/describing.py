"""Turn players back into settings that name them in text, fit to be saved."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ...agents.pool import for_each_member, members_of
from ...agents.states.encoding import StateEncoding
from ...agents.support.inspection import is_ours
from .declaration import SETTINGS, Settings
from .factory import STARTED_WITH, arguments_of, build_given, build_team, plain_encoding
from .keys import HANDED_ON, MEMBER
from .kinds import ROLES, spec_of
from .own import Given, as_text, why_unused_by
from .trained import trained_as

Teams = dict[str, list[tuple[Any, Given]]]
"""For each side, each agent's strategy and its own settings."""


def build_teams(settings: Settings) -> Teams:
    return {
        role: [
            (strategy, build_given(settings, role, number))
            for number, strategy in enumerate(build_team(settings, role), start=1)
        ]
        for role in ROLES
    }


def in_text(settings: Settings) -> Settings:
    """The same settings with every class or object named in text, and every parameter stated."""
    return describe(settings, build_teams(settings), plain_encoding(settings, "pursuer"))


def describe(settings: Settings, teams: Teams, state: StateEncoding) -> Settings:
    """Settings that name these players and this plain state, with all their parameters."""
    values = {name: getattr(settings, name) for name in SETTINGS}
    values["state"] = spec_of("state", type(state))
    for role, team in teams.items():
        specs = [for_each_member(partial(spec_of_object, role), strategy) for strategy, _ in team]
        values |= {role: specs[0] if len(set(specs)) == 1 else specs, f"n_{role}s": len(team)}
        arguments = [_arguments_of_player(strategy) for strategy, _ in team]
        values |= _by_side_or_agent(role, arguments, values) | own_settings(settings, role, team)
    values |= _by_side_or_agent("state", [_starting_arguments(state)], values)
    return Settings.create(**values)


def _by_side_or_agent(
    owner: str, arguments: Sequence[dict[str, Any]], plain: dict[str, Any]
) -> dict[str, Any]:
    """A parameter is the side's if all that have it agree."""
    keys = {}
    for number, own in enumerate(arguments, start=1):
        for name, value in own.items():
            alike = "." not in name and _is_alike(name, value, arguments)
            if name not in HANDED_ON or value != plain[name]:
                keys[f"{owner}.{name}" if alike else f"{owner}.{number}.{name}"] = value
    return keys


def own_settings(settings: Settings, role: str, team: list[tuple[Any, Given]]) -> dict[str, Any]:
    """A side's own settings, in text.

    Each stays its side's or its agent's, as it was given, unless an agent now differs.
    """
    keys, of_side = {}, _written(build_given(settings, role, 0))
    taken = {n for kind, _ in team for each in members_of(kind) for n in _starting_arguments(each)}
    for number, (strategy, given) in enumerate(team, start=1):
        used = {name: given[name] for name in sorted(given) if _uses(role, strategy, name)}
        own = _written(used)
        for name, value in own.items():
            word = f"own.{name}" if name in taken else name
            if name in of_side and (
                not name.startswith("state") or own["state"] == of_side["state"]
            ):
                keys[f"{role}.{word}"] = of_side[name]
            key = f"{role}.{number}.{word}"
            if key in settings.parameters or keys.get(f"{role}.{word}", ...) != value:
                keys[key] = value
    return keys


def _written(given: Given) -> dict[str, Any]:
    own = {name: as_text(name, value) for name, value in given.items()}
    if state := own.get("state"):
        own["state"] = spec_of("state", type(state))
        own |= {f"state.{name}": value for name, value in _starting_arguments(state).items()}
    return own


def _uses(role: str, strategy: Any, name: str) -> bool:
    return not why_unused_by(strategy, name, role)


def _arguments_of_player(strategy: Any) -> dict[str, Any]:
    """In a pool, a parameter goes under its member's place, unless all that have it agree."""
    arguments = [*map(_starting_arguments, members_of(strategy))]
    return {
        name if _is_alike(name, value, arguments) else f"{MEMBER}{place}.{name}": value
        for place, own in enumerate(arguments, start=1)
        for name, value in own.items()
    }


def _is_alike(name: str, value: Any, arguments: Sequence[dict[str, Any]]) -> bool:
    return all(other[name] is value or other[name] == value for other in arguments if name in other)


def spec_of_object(role: str, made: object) -> str:
    trained = trained_as(made)
    return str(trained.name) if trained else spec_of(role, type(made))


def _starting_arguments(made: object) -> dict[str, Any]:
    """What would make this object as it was before it played."""
    if trained_as(made):
        return {}
    if is_ours(type(made)) or getattr(made, "pure", False):
        return arguments_of(made)  # play does not change these, so any change was the user's
    return arguments_of(made) | vars(made).get(STARTED_WITH, {})
