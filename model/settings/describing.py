"""Write players' descriptions as settings that name them, fit to be saved."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...agents.pool import Pool
from ...agents.states.encoding import StateEncoding
from .declaration import SETTINGS, is_handed_on
from .descriptions import Description, Descriptions, Kind
from .factory import Recruits, description_of, kind_of, make, make_recruits
from .keys import Key
from .own import as_text
from .settings import Settings


def in_text(settings: Settings) -> Settings:
    """The same settings with every class or object under its name, and every parameter stated."""
    descriptions = Descriptions(settings)
    state = make(descriptions.plain_state("pursuer"), "state")
    return settings_of(settings, make_recruits(descriptions), state)


def settings_of(settings: Settings, recruits: Recruits, state: StateEncoding) -> Settings:
    """Settings that name these players and this plain state, with all their parameters."""
    values = {name: getattr(settings, name) for name in SETTINGS}
    for role, side in recruits.items():
        players = [description_of(role, recruit) for recruit in side]
        names = [*map(_name_of, players)]
        values |= {role: names[0] if len(set(names)) == 1 else names, f"n_{role}s": len(players)}
        values |= _parameters(role, [player.kinds for player in players], settings)
        values |= _own_settings(role, players, settings)
    values["state"] = (plain := kind_of(state)).name("state")
    return Settings.create(**values | _parameters("state", [[plain]], settings))


def own_keys_of(settings: Settings, recruits: Recruits) -> list[Key]:
    """Which names in `settings_of` are own settings. To tell from the names takes the classes."""
    sides = {role: [description_of(role, each) for each in recruits[role]] for role in recruits}
    return [key for role in sides for key in _own_settings(role, sides[role], settings)]


def _name_of(player: Description) -> Any:
    names = [kind.name(player.role) for kind in player.kinds]
    return Pool(names, player.weights) if len(names) > 1 else names[0]


def _parameters(owner: str, pools: Sequence[Sequence[Kind]], plain: Settings) -> dict[Key, Any]:
    """Each goes under the broadest name on which all that have it agree."""
    by_agent = [
        {
            (
                None if _all_agree(name, value, [each.parameters for each in pool]) else member,
                name,
            ): value
            for member, kind in enumerate(pool, start=1)
            for name, value in kind.parameters.items()
        }
        for pool in pools
    ]
    keys = {}
    for number, own in enumerate(by_agent, start=1):
        for (member, name), value in own.items():
            is_sides = not member and _all_agree((member, name), value, by_agent)
            if member or not is_handed_on(name) or value != getattr(plain, name):
                keys[Key.of(owner, None if is_sides else number, name, member=member)] = value
    return keys


def _all_agree(name: Any, value: Any, others: Sequence[Mapping[Any, Any]]) -> bool:
    return all(other[name] is value or other[name] == value for other in others if name in other)


def _own_settings(role: str, players: list[Description], settings: Settings) -> dict[Key, Any]:
    """Each stays its side's or its agent's, as it was given, unless an agent now differs."""
    own, state = Descriptions(settings).own(role, 0)
    keys, of_side = {}, _written(own, state and kind_of(make(state, "state")))
    taken = {name for player in players for kind in player.kinds for name in kind.parameters}
    for number, player in enumerate(players, start=1):
        written = _written(player.own, player.state)
        has_sides_state = written.get(("", "state")) == of_side.get(("", "state"))
        for (part, name), value in written.items():
            word = part or ("own" if name in taken else "")
            sides, agents = (Key.of(role, each, name, word) for each in (None, number))
            if (part, name) in of_side and (has_sides_state or sides.subject != "state"):
                keys[sides] = of_side[part, name]
            if agents in settings.parameters or keys.get(sides, ...) != value:
                keys[agents] = value
    return keys


def _written(own: Mapping[str, Any], state: Kind | None) -> dict[tuple[str, str], Any]:
    """By the part and the name of each key."""
    written = {("", name): as_text(name, value) for name, value in own.items()}
    if state:
        written["", "state"] = state.name("state")
        written |= {("state", name): value for name, value in state.parameters.items()}
    return written
