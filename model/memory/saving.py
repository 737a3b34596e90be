"""What strategies, states, subclasses and users' collectors remember: saved, or refused by name."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from mesa import DataCollector
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.mind import Mind
from ...agents.player import PlayerAgent
from ...agents.strategies.perfect import Perfect
from ...agents.strategies.strategy import ExternalStrategy
from ...agents.support.class_records import as_defined, changed_class_data, holder_of
from ...agents.support.inspection import is_ours
from ..game.collector import no_report, widen_agent_rows
from ..pursuit_model import PursuitModel
from ..settings.factory import MADE_AS
from ..settings.kinds import parameters_of
from ..subclasses import additions, records_of, subclasses_in
from .codec import MemoryPacker, MemoryUnpacker, Unsavable, set_state, state_of

PARTS = ("strategy", "state")
_WHOLE = "__getstate__()"  # in place of an attribute's name, for an object that restores itself


class Memory(NamedTuple):
    players: list[dict[str, Any]]
    """In the order of `seats_in`: the packed attributes of each `strategy` and `state`."""
    game: list[dict[str, Any]]
    """The same for what subclasses add to the model, and then to each player."""
    shared: dict[str, dict[str, Any]]
    """What each side that shares anything keeps in `task.shared`. It is packed first."""
    arrays: list[NDArray[Any]]
    faults: list[str]


class Seat(NamedTuple):
    """What a checkpoint has an entry for: an agent, or a member of its pool."""

    agent: PlayerAgent
    mind: Mind | None
    """None for an agent with a pool, whose minds have seats of their own."""
    keeps: tuple[str, ...] = PARTS
    """The parts that are to get their saved memory."""

    @property
    def parts(self) -> dict[str, Any]:
        return dict(zip(PARTS, self.mind.parts, strict=False)) if self.mind else {}


def seats_in(model: PursuitModel) -> list[Seat]:
    """In the order of a checkpoint's entries: the agents, and then the members of their pools."""
    pooled = [agent for agent in model.players if len(agent.minds) > 1]
    agents = [Seat(agent, None if len(agent.minds) > 1 else agent.mind) for agent in model.players]
    return [*agents, *(Seat(agent, mind) for agent in pooled for mind in agent.minds)]


def memory_of(model: PursuitModel) -> Memory:
    """All that the players remember. It is whole only if it has no `faults`."""
    by_place = dict(enumerate(seats_in(model)))
    packer, faults = MemoryPacker(classes_in(model, model.minds), _landmarks(model, by_place)), []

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

    if odd := [
        key for each in model.roster.shared.values() for key in each if not isinstance(key, str)
    ]:
        faults.append(f"task.shared cannot be saved, as its key {odd[0]!r} is not text.")
    shared = {
        role: packed("task.shared", each) for role, each in model.roster.shared.items() if each
    }
    players = [
        {
            part: {
                "attributes": packed(owner, _attributes(owner)),
                "of_class": packed(owner, changed_class_data(type(owner))),
            }
            for part, owner in seat.parts.items()
        }
        for seat in by_place.values()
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
    by_place: Mapping[int, Seat],
    agents: Mapping[int, PlayerAgent],
    players: Sequence[dict[str, Any]],
    game: Sequence[dict[str, Any]],
    shared: Mapping[str, dict[str, Any]],
    array: Callable[[Any], NDArray[Any]],
    source: object,
) -> None:
    """Give back what `memory_of` packed. `array` fetches an array.

    `by_place` has who takes each saved seat. The others are passed over. `agents` has, by their
    places, those that get the attributes of subclasses, if `game` has any.
    Players that are recalled one by one from the same `source` still share what they shared.
    """
    landmarks = _landmarks(
        model, {n: Seat(each, None) for n, each in agents.items()} | {**by_place}
    )

    def landmark(name: str) -> Any:
        table = name.removeprefix("board.")  # the board makes its tables on first use
        if name not in landmarks and not table.startswith("_") and hasattr(model.board, table):
            return getattr(model.board, table)
        if name not in landmarks:
            raise InputError(f"The run's memory points to {name}, which is not in this game.")
        return landmarks[name]

    unpacker = MemoryUnpacker(
        classes_in(model, (s.mind for s in by_place.values() if s.mind)), landmark, array
    )
    for role, values in shared.items():
        if not any(seat.agent.role == role for seat in by_place.values()):
            _unpacked(None, {"attributes": values}, unpacker)
        elif (source, role) in model.roster.shared_as_saved:
            unpacker.met += model.roster.shared_as_saved[source, role]
        else:
            before = len(unpacker.met)
            model.roster.shared[role].update(
                {name: unpacker.unpack(values[name]) for name in values}
            )
            model.roster.shared_as_saved[source, role] = unpacker.met[before:]
    for place, saved in enumerate(players):
        for part, memory in saved.items():
            seat = by_place.get(place)
            owner = seat.parts[part] if seat and part in seat.keeps else None
            if attributes := _unpacked(owner, memory, unpacker):
                _restore(owner, attributes.get(_WHOLE, attributes))
    for place, memory in enumerate(game, start=-1):
        owner = model if place < 0 else agents.get(place)
        if attributes := _unpacked(owner, memory, unpacker):
            vars(owner).update(attributes)


def _restore(owner: Any, state: Any) -> None:
    """What an object was made as, and a policy's `state`, can name code, so those stay."""
    kept = {"state": owner.state} if isinstance(owner, ExternalStrategy) else {}
    kept[MADE_AS] = vars(owner).get(MADE_AS)
    set_state(owner, state)
    vars(owner).update(kept)


def _unpacked(owner: Any, memory: dict[str, Any], unpacker: MemoryUnpacker) -> dict[str, Any]:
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


def classes_in(model: PursuitModel, minds: Iterable[Mind]) -> Iterator[type]:
    yield from (type(part) for mind in minds for part in mind.parts)
    yield from subclasses_in(model)


def _attributes(owner: object) -> dict[str, Any]:
    if not isinstance(state := state_of(owner), dict):
        return {_WHOLE: state}
    in_settings = parameters_of(type(owner)) if is_ours(type(owner)) else ()
    return {name: state[name] for name in state if name not in (MADE_AS, *in_settings)}


def _landmarks(model: PursuitModel, by_place: Mapping[int, Seat]) -> dict[str, Any]:
    """The parts of a model that memory may point to."""
    found = {name: getattr(model, name) for name in ("board", "rng", "random", "settings", "grid")}
    tables = vars(model.board).items()
    found |= {f"board.{name}": table for name, table in tables if isinstance(table, np.ndarray)}
    for place, seat in by_place.items():
        agent, parts = seat.agent, seat.parts
        if seat.mind:
            parts |= {"q_table": seat.mind.q_table, "visits": seat.mind.visits}
        if isinstance(strategy := parts.get("strategy"), Perfect):
            found["equilibrium"] = strategy.equilibrium
        parts |= {"player": agent, "own_board": agent.board, "rules": model.roster.rules_for[agent]}
        found |= {f"{name}.{place}": part for name, part in parts.items()}
    found |= {f"shared.{role}": each for role, each in model.roster.shared.items()}
    return found | {"model": model, "solver": model.roster.solver}


_MAIN = "datacollector"
_OF_EPISODES = ("model_vars", "_collection_steps")  # of the main collector, saved as arrays


def pack_records(model: PursuitModel) -> tuple[dict[str, Any], list[NDArray[Any]]]:
    """JSON for each collector, by its attribute's name, and the arrays that this refers to."""
    added = next(iter(additions(model)), {}) | {_MAIN: model.datacollector}
    packer, packed = MemoryPacker(_classes(model), {}), {}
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
    unpacker = MemoryUnpacker(_classes(model), {}.__getitem__, array)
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
