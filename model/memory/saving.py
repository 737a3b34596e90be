"""What strategies, states, subclasses and users' collectors remember: saved, or refused by name."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from mesa import DataCollector
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.player import PlayerAgent
from ...agents.pool import Pool, holders
from ...agents.strategies.perfect import Perfect
from ...agents.strategies.strategy import ExternalStrategy, Strategy
from ...agents.support.class_records import as_defined, changed_class_data, holder_of
from ...agents.support.inspection import is_ours
from ..collector import no_report, widen_agent_rows
from ..pursuit_model import PursuitModel
from ..settings.factory import STARTED_WITH
from ..settings.kinds import parameters_of
from ..settings.trained import TRAINED
from ..subclasses import additions, records_of, subclasses_in
from .codec import Packer, Unpacker, Unsavable, set_state, state_of

_WHOLE = "__getstate__()"  # in place of an attribute's name, for an object that restores itself


class Memory(NamedTuple):
    players: list[dict[str, Any]]
    """In the order of `in_places`: the packed attributes of each `strategy` and `state`."""
    game: list[dict[str, Any]]
    """The same for what subclasses add to the model, and then to each player."""
    shared: dict[str, dict[str, Any]]
    """What each side that shares anything keeps in `task.shared`. It is packed first."""
    arrays: list[NDArray[Any]]
    faults: list[str]


def in_places(model: PursuitModel) -> list[Any]:
    """Those that a checkpoint has an entry for: the agents, and then the members of their pools."""
    return [*model.players, *(member for agent in model.players for member in agent._members)]


def memory_of(model: PursuitModel) -> Memory:
    """All that the players remember. It is whole only if it has no `faults`."""
    by_place = dict(enumerate(in_places(model)))
    packer, faults = Packer(classes_in(model, model.players), _landmarks(model, by_place)), []

    def packed(owner: object, values: dict[str, Any]) -> dict[str, Any]:
        result, title = {}, owner if isinstance(owner, str) else type(owner).__name__
        for name, value in values.items():
            try:
                result[name] = packer.pack(value)
            except (Unsavable, RecursionError) as error:
                what = error if isinstance(error, Unsavable) else "values nested too deeply"
                faults.append(
                    f"{title}.{name} cannot be saved, as it holds {what}. Keep "
                    "memory in numbers, text, arrays, containers or objects of your own classes, "
                    "or leave the attribute out in __getstate__."
                )
        return result

    if odd := [key for each in model._shared.values() for key in each if not isinstance(key, str)]:
        faults.append(f"task.shared cannot be saved, as its key {odd[0]!r} is not text.")
    shared = {role: packed("task.shared", each) for role, each in model._shared.items() if each}
    players = [
        {
            part: {
                "attributes": packed(owner, _attributes(owner)),
                "of_class": packed(owner, changed_class_data(type(owner))),
            }
            for part, owner in _parts(agent).items()
        }
        for agent in by_place.values()
    ]
    game = []
    for owner, added in zip([model, *model.players], additions(model), strict=False):
        if owner is model:  # `pack_records` saves its collectors
            added = {n: value for n, value in added.items() if not isinstance(value, DataCollector)}
        of_class = changed_class_data(type(owner))
        game.append({"attributes": packed(owner, added), "of_class": packed(owner, of_class)})
    return Memory(players, game, shared, packer.arrays, list(dict.fromkeys(faults)))


def unsavable(model: PursuitModel) -> list[str]:
    """A sentence for each attribute that could not be saved."""
    return memory_of(model).faults


def recall(
    model: PursuitModel,
    by_place: Mapping[int, PlayerAgent],
    players: Sequence[dict[str, Any]],
    game: Sequence[dict[str, Any]],
    shared: Mapping[str, dict[str, Any]],
    array: Callable[[Any], NDArray[Any]],
    built_in: bool,
    source: object = None,
) -> None:
    """Give back what `memory_of` packed. `array` fetches an array.

    `by_place` has the agent that takes each saved player's place. The others are passed over.
    So is the memory of built-in learners and states, unless `built_in` is set.
    Players that are recalled one by one from the same `source` still share what they shared.
    """
    landmarks = _landmarks(model, by_place)

    def landmark(name: str) -> Any:
        table = name.removeprefix("board.")  # the board makes its tables on first use
        if name not in landmarks and not table.startswith("_") and hasattr(model.board, table):
            return getattr(model.board, table)
        if name not in landmarks:
            raise InputError(f"The run's memory points to {name}, which is not in this game.")
        return landmarks[name]

    unpacker = Unpacker(classes_in(model, by_place.values()), landmark, array)
    for role, values in shared.items():
        if not any(agent.role == role for agent in by_place.values()):
            _unpacked(None, {"attributes": values}, unpacker)
        elif (source, role) in model._shared_as_saved:
            unpacker.met += model._shared_as_saved[source, role]
        else:
            before = len(unpacker.met)
            model._shared[role].update({name: unpacker.unpack(values[name]) for name in values})
            if source:
                model._shared_as_saved[source, role] = unpacker.met[before:]
    for place, saved in enumerate(players):
        for part, memory in saved.items():
            owner = _parts(by_place[place])[part] if place in by_place else None
            is_kept = built_in or isinstance(owner, Strategy) or not is_ours(type(owner))
            owner = owner if is_kept else None
            if attributes := _unpacked(owner, memory, unpacker):
                _restore(owner, attributes.get(_WHOLE, attributes))
    for place, memory in enumerate(game, start=-1):
        owner = model if place < 0 else by_place.get(place)
        if attributes := _unpacked(owner, memory, unpacker):
            vars(owner).update(attributes)


def _restore(owner: Any, state: Any) -> None:
    """A policy's `state` names code, so it stays as the settings, which are checked, have it."""
    kept = {"state": owner.state} if isinstance(owner, ExternalStrategy) else {}
    set_state(owner, state)
    vars(owner).update(kept)


def _unpacked(owner: Any, memory: dict[str, Any], unpacker: Unpacker) -> dict[str, Any]:
    """An object's attributes. What its class held is put back at once."""
    if owner is None:
        for values in memory.values():
            for value in values.values():
                unpacker.skip(value)
        return {}
    cls, unpack = type(owner), unpacker.unpack
    attributes = unpacker.attributes(memory["attributes"], owner)
    for name, value in memory["of_class"].items():
        if name not in as_defined(cls).data:
            raise InputError(f"The run's memory needs {cls.__name__}.{name}, now gone.")
        setattr(holder_of(cls, name), name, unpack(value))
    return attributes


def _parts(agent: PlayerAgent) -> dict[str, Any]:
    """An agent with a pool has none, as they are its members'."""
    parts = {"strategy": agent.strategy, "state": agent.encoding}
    has_pool = isinstance(parts["strategy"], Pool)
    return {name: owner for name, owner in parts.items() if owner is not None and not has_pool}


def classes_of(agent: PlayerAgent) -> list[type]:
    """The class of a player's strategy or learner and, if it has one, of its state."""
    return [type(owner) for owner in _parts(agent).values()]


def classes_in(model: PursuitModel, players: Iterable[PlayerAgent]) -> Iterator[type]:
    yield from (cls for each in holders(players) for cls in classes_of(each))
    yield from subclasses_in(model)


def _attributes(owner: object) -> dict[str, Any]:
    if not isinstance(state := state_of(owner), dict):
        return {_WHOLE: state}
    in_settings = parameters_of(type(owner)) if is_ours(type(owner)) else ()
    return {
        name: state[name] for name in state if name not in (STARTED_WITH, TRAINED, *in_settings)
    }


def _landmarks(model: PursuitModel, by_place: Mapping[int, PlayerAgent]) -> dict[str, Any]:
    """The parts of a model that memory may point to."""
    found = {name: getattr(model, name) for name in ("board", "rng", "random", "settings", "grid")}
    tables = vars(model.board).items()
    found |= {f"board.{name}": table for name, table in tables if isinstance(table, np.ndarray)}
    for place, agent in by_place.items():
        if parts := _parts(agent):
            parts |= {"q_table": agent.q_table, "visits": agent.visits}
        if isinstance(strategy := parts.get("strategy"), Perfect):
            found["equilibrium"] = strategy.equilibrium
        parts |= {"player": agent, "own_board": agent._board, "rules": agent._rules}
        found |= {f"{name}.{place}": part for name, part in parts.items()}
    found |= {f"shared.{role}": each for role, each in model._shared.items()}
    return found | {"model": model, "solver": model._solver}


_MAIN = "datacollector"
_OF_EPISODES = ("model_vars", "_collection_steps")  # of the main collector, saved as arrays


def pack_records(model: PursuitModel) -> tuple[dict[str, Any], list[NDArray[Any]]]:
    """JSON for each collector, by its attribute's name, and the arrays that this refers to."""
    added = next(iter(additions(model)), {}) | {_MAIN: model.datacollector}
    packer, packed = Packer(_classes(model), {}), {}
    for name, collector in added.items():
        if isinstance(collector, DataCollector):
            records = records_of(collector)
            if name == _MAIN:
                records = {key: records[key] for key in records if key not in _OF_EPISODES}
            try:
                packed[name] = packer.pack([[*collector.agent_reporters], records])
            except Unsavable as error:
                raise InputError(
                    f"its rows cannot be saved, as they hold {error}.", about=name
                ) from None
    return packed, packer.arrays


def restore_records(
    model: PursuitModel, packed: dict[str, Any], array: Callable[[Any], NDArray[Any]]
) -> None:
    """Put the rows back. A column whose reporter is gone gets None from now on."""
    unpacker = Unpacker(_classes(model), {}.__getitem__, array)
    for name, saved in packed.items():
        collector = vars(model).setdefault(name, DataCollector())
        columns, records = unpacker.unpack(saved)
        vars(collector).update({key: records[key] for key in records.keys() & vars(collector)})
        own = collector.agent_reporters
        collector.agent_reporters = {column: own.get(column, no_report) for column in columns}
        for column in own.keys() - columns:
            widen_agent_rows(collector, column, own[column])


def _classes(model: PursuitModel) -> list[type]:
    return [*subclasses_in(model), PursuitModel.pursuer_class, PursuitModel.evader_class]
