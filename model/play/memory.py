"""What each player's strategy or learner, and its state, remember: saved, or refused by name."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.player import PlayerAgent
from ..pursuit_model import PursuitModel
from ..settings.kinds import STARTED_WITH, parameters_of
from ..settings.origins import changed_class_data, first_met, holder_of, is_ours
from .packing import Packer, Unpacker, Unsavable, set_state, state_of

_WHOLE = "__getstate__()"  # in place of an attribute's name, for an object that restores itself


class Memory(NamedTuple):
    players: list[dict[str, Any]]
    """For each player's `strategy` and `state`: its packed `attributes`, and those of its class."""
    arrays: list[NDArray[Any]]
    faults: list[str]


def memory_of(model: PursuitModel) -> Memory:
    """All that the players remember. It is whole only if it has no `faults`."""
    packer, faults = Packer(_classes(model), _landmarks(model)), []

    def packed(owner: object, values: dict[str, Any]) -> dict[str, Any]:
        result = {}
        for name, value in values.items():
            try:
                result[name] = packer.pack(value)
            except (Unsavable, RecursionError) as error:
                what = error if isinstance(error, Unsavable) else "values nested too deeply"
                faults.append(
                    f"{type(owner).__name__}.{name} cannot be saved, as it holds {what}. Keep "
                    "memory in numbers, text, arrays, containers or objects of your own classes, "
                    "or leave the attribute out in __getstate__."
                )
        return result

    players = [
        {
            part: {
                "attributes": packed(owner, _attributes(owner)),
                "of_class": packed(owner, changed_class_data(type(owner))),
            }
            for part, owner in _parts(agent).items()
        }
        for agent in model.players
    ]
    return Memory(players, packer.arrays, list(dict.fromkeys(faults)))


def unsavable(model: PursuitModel) -> list[str]:
    """A sentence for each attribute that could not be saved."""
    return memory_of(model).faults


def recall(
    model: PursuitModel, players: Sequence[dict[str, Any]], array: Callable[[Any], NDArray[Any]]
) -> None:
    """Give the model's first players what `memory_of` packed. `array` fetches an array."""
    landmarks = _landmarks(model)

    def landmark(name: str) -> Any:
        table = name.removeprefix("board.")  # the board makes its tables on first use
        if name not in landmarks and not table.startswith("_") and hasattr(model.board, table):
            return getattr(model.board, table)
        return landmarks[name]

    unpack = Unpacker(_classes(model), landmark, array).unpack
    for agent, saved in zip(model.players, players, strict=False):
        owners = _parts(agent)
        for part, memory in saved.items():
            owner, cls = owners[part], type(owners[part])
            attributes = {name: unpack(value) for name, value in memory["attributes"].items()}
            if attributes:
                set_state(owner, attributes.get(_WHOLE, attributes))
            for name, value in memory["of_class"].items():
                if name not in first_met(cls).data:
                    raise InputError(f"The run's memory needs {cls.__name__}.{name}, now gone.")
                setattr(holder_of(cls, name), name, unpack(value))


def _parts(agent: PlayerAgent) -> dict[str, Any]:
    parts = {"strategy": agent.strategy, "state": agent.encoding}
    return {name: owner for name, owner in parts.items() if owner is not None}


def classes_of(agent: PlayerAgent) -> list[type]:
    """The class of a player's strategy or learner and, if it has one, of its state."""
    return [type(owner) for owner in _parts(agent).values()]


def _classes(model: PursuitModel) -> Iterator[type]:
    return (cls for agent in model.players for cls in classes_of(agent))


def _attributes(owner: object) -> dict[str, Any]:
    if not isinstance(state := state_of(owner), dict):
        return {_WHOLE: state}
    in_settings = parameters_of(type(owner)) if is_ours(type(owner)) else ()
    return {name: state[name] for name in state if name != STARTED_WITH and name not in in_settings}


def _landmarks(model: PursuitModel) -> dict[str, Any]:
    """The parts of a model that memory may point to."""
    found = {name: getattr(model, name) for name in ("board", "rng", "random", "settings", "grid")}
    tables = vars(model.board).items()
    found |= {f"board.{name}": table for name, table in tables if isinstance(table, np.ndarray)}
    for place, agent in enumerate(model.players):
        parts = _parts(agent) | {"player": agent, "q_table": agent.q_table, "visits": agent.visits}
        found |= {f"{name}.{place}": part for name, part in parts.items()}
    return found | {"model": model}
