"""The fields for sides' and agents' own settings, such as `pursuer.2.speed`."""

from typing import Any

from ...agents.learners.learner import Learner
from ...model.settings.declaration import OWN, SETTINGS
from ...model.settings.keys import ROLES, Key
from ...model.settings.own import in_force, own_values, why_unused
from ...model.settings.precedence import winning
from ...model.settings.settings import Settings


def own_name(settings: Settings, name: str) -> str | None:
    """`speed` for `pursuer.2.speed`, given or not. None for what is no one's own setting."""
    key = Key(name)
    is_own = key == name and key.owner in ROLES and key.name in OWN
    is_own = is_own and not key.member and key.part != "state" and key.number != 0
    is_parameter = is_own and key in settings.parameters and settings.is_parameter(key)
    return key.name if is_own and not is_parameter else None


def names_for(role: str) -> list[str]:
    """The settings that some player on this side could have a use for."""
    return [name for name in OWN if not why_unused(name, role, Learner, is_trained=False)]


def declared_type(name: str) -> Any:
    return SETTINGS[plain].annotation if (plain := OWN[name].name) else bool


def past_parameters(settings: Settings, key: str) -> str:
    """The key that reaches the setting, even if a player's class has a parameter of its name."""
    own = Key.of((key := Key(key)).owner, key.number, key.name, "own")
    return own if own in settings.parameters or settings.is_parameter(key) else key


def value_in_force(settings: Settings, key: str) -> Any:
    """What holds now for the side or the agent, be it its own or not."""
    role, name = (key := Key(key)).owner, key.name
    given = own_values(settings, settings.own_keys(), role, key.number or 0)
    if name == "state":
        return given.get(name, settings.state if role == "pursuer" else SETTINGS[name].default)
    return getattr(in_force(settings, role, given), name)


def state_keys(settings: Settings) -> list[Key]:
    """The keys that give a side or an agent a state."""
    return [key for key in settings.parameters if own_name(settings, key) == "state"]


def owner_of(settings: Settings, key: str) -> str:
    """The field that names the kind whose parameter this is."""
    if (key := Key(key)).part != "state":
        return key.owner
    return winning(state_keys(settings), key.owner, key.number or 0).get("state", key.owner)
