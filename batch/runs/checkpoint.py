"""`checkpoint.npz`: all of a model's state, with a format version and no pickle."""

import io
import json
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ...agents.errors import InputError, PursuitWarning
from ...agents.player import PlayerAgent
from ...agents.pool import Pool, holders
from ...agents.support.class_records import as_defined, changed_globals
from ...agents.support.digest import can_be_compared
from ...agents.support.inspection import is_ours
from ...model.collector import EpisodeCollector, History
from ...model.memory.codec import Unsavable, generator_from, generator_state
from ...model.memory.saving import (
    classes_of,
    in_places,
    memory_of,
    pack_records,
    recall,
    restore_records,
)
from ...model.pursuit_model import PursuitModel
from ...model.settings.config import plain_settings
from ...model.settings.factory import STARTED_WITH
from ...model.settings.trained import TRAINED, trained_as
from ...model.snapshot import Snapshot
from ...model.subclasses import subclasses_in
from ..files import check_version
from . import older_formats

FORMAT_VERSION = 4
_BLOCK = 2**20  # bytes read at a time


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
    entries, owners, everyone = [], {}, in_places(model)
    places = {each: place for place, each in enumerate(everyone)}
    for place, agent in enumerate(everyone):
        table = None if (has_pool := isinstance(agent.strategy, Pool)) else agent.q_table
        owner = None if table is None else owners.setdefault(id(table), place)
        if owner == place:
            tables = {f"q_table.{place}": table, f"visits.{place}": agent.visits}
            arrays |= {name: each for name, each in tables.items() if each is not None}
        saved = {"class": type(agent).__name__, "tables": owner, "memory": memory.players[place]}
        if has_pool:
            saved["members"] = [places[member] for member in agent._members]
        elif trained := trained_as(agent.strategy):
            saved["trained"] = trained.recipe
        entries.append(saved)
    notes = _notes_on_globals(model)
    for note in notes:
        warnings.warn(f"{note}. Keep memory in attributes.", PursuitWarning, stacklevel=1)
    header = {
        "settings": plain_settings(model.current_settings()),
        "own_settings": [*model.own_settings()],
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

    players = [by_name(classes_of(agent)) for agent in in_places(model)]
    return {"players": players, "game": by_name(subclasses_in(model))}


def edits(saved: Mapping[str, str | None], classes: Iterable[type]) -> list[str]:
    """A sentence for each class that is not known to be the one that was saved under its name."""
    found = []
    for name, cls in {cls.__name__: cls for cls in classes}.items():
        if (then := saved.get(name)) and then != (now := as_defined(cls).code):
            found.append(
                f"the code of {name} has been edited since it was saved"
                if can_be_compared(then, now)
                else f"{name} may have been edited, which cannot be told without its source"
            )
    return found


def unchecked(saved: Iterable[Mapping[str, str | None]]) -> list[str]:
    """A sentence, if an older format has left some classes without a digest."""
    names = " and ".join({name: None for each in saved for name in each if not each[name]})
    return [f"an earlier release saved it, so edits to {names} could not be checked"] * bool(names)


def _notes_on_globals(model: PursuitModel) -> list[str]:
    """These bar nothing, since a global that changes is as often a cache or a log as a memory."""
    of_players = (cls for agent in holders(model.players) for cls in classes_of(agent))
    classes = dict.fromkeys([*of_players, *subclasses_in(model)])
    return [
        f"{cls.__name__} uses the global variable {name}, whose changes are not saved"
        for cls in classes
        for name in changed_globals(cls)
    ]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


@contextmanager
def _as_made(strategies: Iterable[Any]) -> Iterator[None]:
    """Keep stored memory from saying what made a strategy, since settings are written from that."""
    names = (STARTED_WITH, TRAINED)
    before = [(each, {n: vars(each)[n] for n in names if n in vars(each)}) for each in strategies]
    yield
    for strategy, made in before:
        for name in names:
            vars(strategy).pop(name, None)
        vars(strategy).update(made)


class Checkpoint:
    """An open checkpoint, with its header in the current format. It runs no code that it names."""

    def __init__(self, path: Path, archive: Any) -> None:
        self.version: int = archive["format_version"].item()
        check_version(self.version, FORMAT_VERSION, path)
        self._archive = archive
        header = json.loads(archive["header"].tobytes())
        self.header: dict[str, Any] = older_formats.upgraded(header, self.version)
        self.entries = [*self.header["players"], *self.header.get("members", [])]
        """By place: the players, and then the members of their pools."""

    @property
    def history(self) -> History:
        saved = self.header.get("history", {})
        fields: Any = {n: tuple(v) if isinstance(v, list) else v for n, v in saved.items()}
        return History(**fields)

    @property
    def own_keys(self) -> list[str]:
        """Which of its settings are agents' own. To tell otherwise takes loading their classes."""
        return self.header.get("own_settings", [])

    def side(self, role: str) -> range:
        """The places of the pursuers, or of the evaders, among the saved players."""
        places, pursuers = range(len(self.header["players"])), self.header["settings"]["n_pursuers"]
        return places[:pursuers] if role == "pursuer" else places[pursuers:]

    def players(self, role: str) -> list[dict[str, Any]]:
        side = self.side(role)
        return self.header["players"][side.start : side.stop]

    def holders(self, place: int) -> list[int]:
        """The places of a player's members or, if it has no pool, its own."""
        return self.entries[place].get("members", [place])

    def place(self, role: str, number: int, member: int | None = None) -> int:
        """The place of a side's player, or of a member of its pool. Both are numbered from 1."""
        return self.holders(self.side(role)[number - 1])[(member or 1) - 1]

    def with_members(self, by_place: Mapping[int, Any]) -> dict[int, Any]:
        """Besides the agents that take players' places, the members that take their members'."""
        found = dict(by_place)
        for place, agent in by_place.items():
            if "members" in self.entries[place]:
                found.update(zip(self.holders(place), agent._members, strict=True))
        return found

    def learners(self, role: str) -> dict[int, int]:
        """The places whose tables a side learned in this run, each with its player's number."""
        return {
            place: number
            for number, player in enumerate(self.side(role), start=1)
            for place in self.holders(player)
            if self.entries[place]["tables"] is not None and "trained" not in self.entries[place]
        }

    def recipes(self, role: str) -> list[dict[str, Any]]:
        """Those of the players from other runs that a side has."""
        entries = (self.entries[each] for place in self.side(role) for each in self.holders(place))
        return [entry["trained"] for entry in entries if "trained" in entry]

    def load_players(
        self,
        model: PursuitModel,
        by_place: Mapping[int, PlayerAgent],
        game: bool = False,
        built_in: bool = True,
        source: object = None,
    ) -> None:
        """Give the agent in each saved player's place its tables and what it remembered.

        With `game`, the model and those agents also get the attributes that subclasses added.
        Without `built_in`, built-in learners and states get no memory, and start afresh.
        """
        for place, agent in (by_place := self.with_members(by_place)).items():
            self.load_tables(agent, place)
        memories, shared = (
            [saved["memory"] for saved in self.entries],
            self.header.get("shared", {}),
        )
        added = self.header.get("game", []) if game and subclasses_in(model) else []
        with _as_made(agent.strategy for agent in holders(by_place.values())):
            recall(model, by_place, memories, added, shared, self._memory, built_in, source)

    def _memory(self, name: object) -> NDArray[Any]:
        return self._archive[f"memory.{name}"]

    def load_player(self, agent: Any, place: int) -> None:
        self.load_players(agent.model, {place: agent}, source=zlib.crc32(self._archive["header"]))

    def load_tables(self, agent: PlayerAgent, place: int) -> None:
        for entry in self._tables(place):
            self._read_into(getattr(agent, entry.partition(".")[0]), entry)

    def checksums(self, place: int) -> list[int]:
        """Those of the arrays that a player may need, which change when it is trained further."""
        return [self._archive.zip.getinfo(f"{entry}.npy").CRC for entry in self._arrays(place)]

    def column(self, name: str) -> NDArray[Any]:
        """A built-in column of the record of episodes."""
        return self._archive[f"episodes.{name}"]

    def q_tables(self) -> Iterator[NDArray[Any]]:
        """Each learner's table in turn."""
        owners = (
            self.entries[p]["tables"]
            for n in range(len(self.header["players"]))
            for p in self.holders(n)
        )
        return (self._archive[f"q_table.{owner}"] for owner in owners if owner is not None)

    def excerpt(self, place: int) -> bytes:
        """A checkpoint with no more than `load_player` needs."""
        entries, file = ["format_version", "header", *self._arrays(place)], io.BytesIO()
        np.savez_compressed(file, **{entry: self._archive[entry] for entry in entries})
        return file.getvalue()

    def _tables(self, place: int) -> list[str]:
        owner = self.entries[place]["tables"]
        if owner is None:
            return []
        has_visits = f"visits.{owner}" in self._archive.files  # weights have none
        return [f"q_table.{owner}", *[f"visits.{owner}"] * has_visits]

    def _arrays(self, place: int) -> list[str]:
        return [*self._tables(place), *(n for n in self._archive.files if n.startswith("memory."))]

    def load_history(self, model: PursuitModel) -> None:
        """Restore the episodes, the position on the grid and the random number generators."""
        header, collector = self.header, model.datacollector
        rows = {}
        for name in header["columns"]:
            if name in header["added_columns"]:
                rows[name] = np.fromiter(header["added_columns"][name], dtype=object)
            else:
                rows[name] = self.column(name)
            if name not in collector.model_vars:
                collector.keep_column(name)
        collector.extend(rows, rows["steps"].cumsum())
        Snapshot.from_json(header["position"]).restore(model)
        model.history = self.history
        restore_records(model, header.get("records", {}), lambda n: self._archive[f"records.{n}"])
        if header["rng"]["bit_generator"] == type(model.rng.bit_generator).__name__:
            model.rng.bit_generator.state = header["rng"]
        else:
            model.rng = generator_from(header["rng"])
        if header["random"]:
            version, state, spare = header["random"]
            model.random.setstate((version, tuple(state), spare))

    def _read_into(self, table: NDArray[Any], name: str) -> None:
        """Fill a table a block at a time, since there may be no room for a second copy."""
        with self._archive.zip.open(f"{name}.npy") as file:
            npy.read_magic(file)
            shape, fortran_order, dtype = npy.read_array_header_1_0(file)
            if table is None or table.shape != shape:
                raise InputError(
                    f"the saved {name} has the shape {shape}, which does not fit this "
                    "learner and its state.",
                    about="state",
                )
            flat, done = (table.T.flat if fortran_order else table.reshape(-1)), 0
            while done < table.size:
                if not len(block := np.frombuffer(file.read(_BLOCK), dtype)):
                    raise EOFError(f"{name} is cut short")
                flat[done : done + len(block)] = block
                done += len(block)
