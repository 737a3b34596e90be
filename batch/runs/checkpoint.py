"""Write `checkpoint.npz`: all of a model's state, with a format version and no pickle."""

import json
import warnings
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, BinaryIO

import numpy as np

from ...agents.errors import InputError, PursuitWarning
from ...agents.support.class_records import as_defined, changed_globals
from ...agents.support.inspection import is_ours
from ...model.game.collector import EpisodeCollector
from ...model.game.snapshot import Snapshot
from ...model.memory.codec import Unsavable, generator_state
from ...model.memory.saving import classes_in, memory_of, pack_records, seats_in
from ...model.pursuit_model import PursuitModel
from ...model.settings.config import plain_settings
from ...model.settings.factory import trained_as
from ...model.subclasses import subclasses_in

FORMAT_VERSION = 4


def require_savable(model: PursuitModel) -> None:
    """Refuse a model that could not be opened again as it is, naming the part at fault."""
    _contents(model)


def write_checkpoint(model: PursuitModel, file: BinaryIO) -> None:
    header, arrays = _contents(model)
    columns = model.datacollector.model_vars
    added = {name: values for name, values in columns.items() if isinstance(values, list)}
    header |= {"columns": list(columns), "added_columns": added}
    header["position"] = asdict(Snapshot.of(model))
    arrays["header"] = np.frombuffer(json.dumps(header, default=_plain).encode(), np.uint8)
    episodes: dict[str, Any] = {f"episodes.{n}": columns[n] for n in columns if n not in added}
    np.savez(file, format_version=FORMAT_VERSION, **arrays, **episodes)


def _contents(model: PursuitModel) -> tuple[dict[str, Any], dict[str, Any]]:
    """The header and the arrays, but for the episodes and the position, which never fail."""
    if not isinstance(model.datacollector, EpisodeCollector):
        raise InputError(
            "a run is saved from the model's own collector, which has been "
            "replaced. Add your columns to that one, with model.datacollector.add_reporter or "
            "add_agent_reporter, or keep yours under another name.",
            about="datacollector",
        )
    try:
        rng = generator_state(model.rng)
    except Unsavable as error:
        raise InputError(f"it cannot be saved, as it draws from {error}.", about="rng") from None
    memory = memory_of(model)
    if memory.faults:
        raise InputError("\n".join(memory.faults))
    arrays = {f"memory.{number}": array for number, array in enumerate(memory.arrays)}
    records, of_records = pack_records(model)
    arrays |= {f"records.{number}": array for number, array in enumerate(of_records)}
    entries, owners, seats = [], {}, seats_in(model)
    places = {seat.mind: place for place, seat in enumerate(seats)}
    for place, (agent, mind, _) in enumerate(seats):
        entry = {"class": type(agent).__name__, "tables": None, "memory": memory.players[place]}
        if not mind:
            entry["members"] = [places[member] for member in agent.minds]
        elif trained := trained_as(mind.strategy):
            entry["trained"] = trained.recipe
        if mind and mind.q_table is not None:
            entry["tables"] = owners.setdefault(id(mind.q_table), place)
            tables = {f"q_table.{place}": mind.q_table, f"visits.{place}": mind.visits}
            if entry["tables"] == place:
                arrays |= {name: each for name, each in tables.items() if each is not None}
        entries.append(entry)
    notes = _notes_on_globals(model)
    for note in notes:
        warnings.warn(f"{note}. Keep memory in attributes.", PursuitWarning, stacklevel=1)
    header = {
        "settings": plain_settings(model.current_settings()),
        "own_settings": model.roster.own_keys(),
        "class": type(model).__name__,
        "players": entries[: len(model.players)],
        "members": entries[len(model.players) :],
        "shared": memory.shared,
        "game": memory.game,
        "records": records,
        "history": model.history._asdict(),
        "code": _code_digests(model),
        "rng": rng,
        "random": model.random.getstate(),
        "lost": [],
        "notes": notes,
    }
    return header, arrays


def _code_digests(model: PursuitModel) -> dict[str, Any]:
    """Digests of the user's classes, which are stored so that an edit is noticed later."""

    def by_name(classes: Iterable[type]) -> dict[str, str]:
        return {cls.__name__: as_defined(cls).code for cls in classes if not is_ours(cls)}

    players = [by_name(map(type, seat.parts.values())) for seat in seats_in(model)]
    return {"players": players, "game": by_name(subclasses_in(model))}


def _notes_on_globals(model: PursuitModel) -> list[str]:
    """These bar nothing, since a global that changes is as often a cache or a log as a memory."""
    classes = dict.fromkeys(classes_in(model, model.minds))
    return [
        f"{cls.__name__} uses the global variable {name}, whose changes are not saved"
        for cls in classes
        for name in changed_globals(cls)
    ]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
