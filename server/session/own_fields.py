"""The fields for sides' and agents' own settings, such as `pursuer.2.speed`."""

import re
from typing import Any

from ...agents.learners.learner import Learner
from ...model.settings.declaration import SETTINGS, Settings
from ...model.settings.keys import OWN, parts_of
from ...model.settings.kinds import ROLES
from ...model.settings.own import given_to, resolved, why_unused

_KEY = re.compile(rf"(?:{'|'.join(ROLES)})\.(?:[1-9][0-9]{{0,3}}\.)?(?:own\.)?({'|'.join(OWN)})")


def own_name(settings: Settings, key: str) -> str | None:
    """`speed` for `pursuer.2.speed`, given or not. None for what is no one's own setting."""
    found = _KEY.fullmatch(key)
    is_parameter = found and key in settings.parameters and settings.is_parameter(key)
    return found[1] if found and not is_parameter else None


def names_for(role: str) -> list[str]:
    """The settings that some player on this side could have a use for."""
    return [name for name in OWN if not why_unused(name, role, Learner, is_trained=False)]


def declared_type(name: str) -> Any:
    return SETTINGS[plain].annotation if (plain := OWN[name]) else bool


def past_parameters(settings: Settings, key: str) -> str:
    """The key that reaches the setting, even if a player's class has a parameter of its name."""
    who, _, name = key.rpartition(".")
    is_meant = f"{who}.own.{name}" in settings.parameters or settings.is_parameter(key)
    return f"{who}.own.{name}" if is_meant else key


def value_in_force(settings: Settings, key: str) -> Any:
    """What holds now for the side or the agent, be it its own or not."""
    role, number, _, name = parts_of(key)
    given = given_to(settings, role, number or 0, [name])
    if name == "state":
        return given.get(name, settings.state if role == "pursuer" else SETTINGS[name].default)
    return getattr(resolved(settings, role, given), name)


def state_keys(settings: Settings) -> list[str]:
    """The keys that give a side or an agent a state."""
    return [key for key in settings.parameters if own_name(settings, key) == "state"]


def owner_of(settings: Settings, key: str) -> str:
    """The field that names the kind whose parameter this is."""
    owner, number, part, _ = parts_of(key)
    if part != "state":
        return owner
    states = {parts_of(each)[:2]: each for each in state_keys(settings)}
    return states.get((owner, number)) or states.get((owner, None), owner)
