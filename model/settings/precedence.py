"""Which value holds, where several are given.

Among values that are given together, the narrower wins: a member's over an agent's, that over its
side's, and that over the plain setting. A value that is given later, such as one that is typed over
a file's or a run's, takes the place of every earlier one that would hide it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ...agents.natures import Nature
from ...agents.pool import members_of
from .declaration import DECLARED, OWN, nature_of
from .keys import ROLES, Key
from .kinds import all_in, as_team, class_name, learns, parameters_taken

if TYPE_CHECKING:
    from .settings import Settings


def winning(keys: Iterable[Key], role: str, number: int, member: int = 1) -> dict[str, Key]:
    """For each name, the one of these keys that holds for an agent, or for its side as number 0."""
    reaching = (key for key in keys if key.reaches(role, number, member))
    return {key.name: key for key in sorted(reaching, key=lambda key: key.narrowness)}


def narrower(settings: Settings, key: Key) -> list[Key]:
    """Those of the settings' dotted names that keep a value under this key from some player."""
    plain = DECLARED.get(key)
    if plain and not (plain.sides or plain.is_handed_on):
        return []
    name = next((own for own in OWN if OWN[own] == plain), key.name)
    is_parameter = plain.is_handed_on if plain else settings.is_parameter(key)

    def is_within(other: Key) -> bool:
        is_reached = other.owner in _sides(key) and key.reaches(
            other.owner, other.number, other.member
        )
        return is_reached and other.narrowness > key.narrowness

    def says_the_same(other: Key) -> bool:
        if name == "state" and other.is_of_a_state:  # a state takes its parameters with it
            return other.number is not None or not key.owner
        has_the_name = (other.name, other.is_of_a_state) == (name, key.is_of_a_state)
        return has_the_name and is_parameter == settings.is_parameter(other)

    return [other for other in settings.parameters if is_within(other) and says_the_same(other)]


def hiding(settings: Settings, key: Key) -> list[Key]:
    """The narrower names that keep a value from every player that has a use for it, if they do."""
    others = narrower(settings, key)
    for role, number, member, kind in _players(settings) if others else ():
        is_meant = role in _sides(key) and key.reaches(role, number, member)
        is_hidden = any(other.reaches(role, number, member) for other in others)
        if is_meant and not is_hidden and _uses(others[0], role, kind, settings):
            return []
    return others


def _sides(key: Key) -> Iterable[str]:
    return (key in DECLARED and DECLARED[key].sides) or ROLES


def _players(settings: Settings) -> Iterator[tuple[str, int, int, Any]]:
    for role in ROLES:
        for number, entry in enumerate(settings.team(role), start=1):
            for member, kind in enumerate(members_of(entry), start=1):
                yield role, number, member, kind


def _uses(key: Key, role: str, kind: Any, settings: Settings) -> bool:
    if settings.is_parameter(key):
        return key.name in parameters_taken(role, kind)
    return is_of_use(Key.of(role, None, key.name, key.part), kind)


def is_of_use(key: Key, kinds: Any) -> bool:
    """Whether a side of this kind, or of these, has a use for one of its own settings."""
    is_one = isinstance(kinds, tuple) and key.number
    team = kinds[key.number - 1 : key.number] if is_one and key.number else as_team(kinds)
    needs_a_learner = key.subject in OWN and nature_of(key.subject) not in Nature.RULES
    return any(not needs_a_learner or learns(key.owner, kind) for kind in team)


def through_a_change(old: Settings, new: Settings, changed: Iterable[str]) -> dict[Key, Any]:
    """The dotted names of `old` that still hold once some settings are as they are in `new`.

    A parameter stays with the classes that had it, and an agent's own setting with an agent that
    has a use for it. A new `wander` or `trace_decay` takes the place of any class's.
    """
    handed_on = (Key(name) for name in changed if name in DECLARED and DECLARED[name].is_handed_on)
    gone = {other for key in handed_on for other in narrower(old, key)}
    kept = {}
    for key, value in old.parameters.items():
        kinds = getattr(new, key.owner)
        if key in gone or (key.owner in ROLES and (key.number or 0) > len(new.team(key.owner))):
            continue
        if kinds == getattr(old, key.owner):
            kept[key] = value
        elif key.owner == "state":
            kept |= (
                {key: value} if class_name("state", kinds) == class_name("state", old.state) else {}
            )
        elif not old.is_parameter(key) and key.subject in OWN:
            kept |= {_as_own(key, kinds): value} if is_of_use(key, kinds) else {}
        elif (takers := _takers(new, key)) and takers <= _takers(old, key):
            kept[key] = value
    return kept


def _takers(settings: Settings, key: Key) -> set[str]:
    kinds = (k for k in settings.kinds_for(key) if key.name in parameters_taken(key.owner, k))
    return {class_name(key.owner, kind) for kind in kinds}


def _as_own(key: Key, kinds: Any) -> Key:
    """The name under which a setting does not become a parameter of these kinds."""
    taken = {name for kind in all_in(kinds) for name in parameters_taken(key.owner, kind)}
    is_taken = not key.part and key.name in taken
    return Key.of(key.owner, key.number, key.name, "own") if is_taken else key
