"""When a trained table means what it meant. Any setting that is not named here may change."""

import numpy as np

from ...agents.errors import InputError
from ...agents.states.encoding import StateEncoding
from .declaration import Settings

OF_THE_ACTIONS = ("diagonal", "stay")


def require_same_meaning(
    then: Settings, now: Settings, encoding: StateEncoding, source: object
) -> None:
    """Refuse to use a table, which `source` trained under one set of settings, under another."""
    for name in OF_THE_ACTIONS:
        if (was := getattr(then, name)) != getattr(now, name):
            raise InputError(
                f"{name}: {source} was trained with it {'on' if was else 'off'}. It changes the "
                "actions, and a table has a value for each action that it was trained with."
            )
    if not (encoding.portable or same_walls(then, now)):
        raise InputError(
            f"map: {source} was trained on another map, {then.map.name}, and its table is indexed "
            "by that map's cells. Only a portable state, such as `relative`, can change maps."
        )


def same_walls(one: Settings, other: Settings) -> bool:
    return np.array_equal(one.map.walls, other.map.walls)
