"""Read `checkpoint.npz`, and give what it holds to a model."""

import io
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.player import PlayerAgent
from ...agents.pool import members_of
from ...agents.support.class_records import as_defined
from ...agents.support.digest import can_be_compared
from ...model.game.history import History
from ...model.game.snapshot import Snapshot
from ...model.maps.map import GRIDS
from ...model.memory.codec import generator_from
from ...model.memory.saving import Seat, recall, restore_records
from ...model.pursuit_model import PursuitModel
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import registry_for
from ...model.settings.teams_as_text import stored_kinds
from ...model.subclasses import subclasses_in
from ..files import check_version
from . import format_1, older_formats
from .checkpoint import FORMAT_VERSION

_BLOCK = 2**20  # bytes read at a time


class SavedMind(NamedTuple):
    place: int
    """Among the checkpoint's entries."""
    number: int
    member: int
    """Its player's place on the side, and its own in that player's pool. Both are from 1."""
    kind: Any
    has_learned: bool
    """Whether it has a table that it learned in this run."""


class Checkpoint:
    """An open checkpoint, with its header in the current format. It runs no code that it names."""

    def __init__(self, path: Path, archive: Any) -> None:
        self.version: int = archive["format_version"].item()
        check_version(self.version, FORMAT_VERSION, path)
        self._archive, self._path = archive, path
        header = json.loads(archive["header"].tobytes())
        self.header: dict[str, Any] = older_formats.upgraded(header, self.version)
        self.entries = [*self.header["players"], *self.header.get("members", [])]
        """By place: the players, and then the members of their pools."""

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Its settings, with the sides read into kinds and pools."""
        return read_stored(self.header["settings"], self._path)

    @property
    def history(self) -> History:
        saved = self.header.get("history", {})
        fields: Any = {n: tuple(v) if isinstance(v, list) else v for n, v in saved.items()}
        return History(**fields)

    @property
    def own_keys(self) -> list[Key]:
        """Which of its settings are agents' own. To tell otherwise takes loading their classes."""
        return [*map(Key, self.header.get("own_settings", []))]

    def side(self, role: str) -> range:
        """The places of the pursuers, or of the evaders, among the saved players."""
        places, pursuers = range(len(self.header["players"])), self.header["settings"]["n_pursuers"]
        return places[:pursuers] if role == "pursuer" else places[pursuers:]

    def minds(self, role: str) -> list[SavedMind]:
        """Those of a side, agent by agent."""
        team, found = self.settings[role], []
        for number, player in enumerate(self.side(role), start=1):
            kinds = members_of(team[number - 1] if isinstance(team, tuple) else team)
            places = self.entries[player].get("members", [player])
            for member, (place, kind) in enumerate(zip(places, kinds, strict=True), start=1):
                entry = self.entries[place]
                has_learned = entry["tables"] is not None and "trained" not in entry
                found.append(SavedMind(place, number, member, kind, has_learned))
        return found

    def place(self, role: str, number: int, member: int | None = None) -> int:
        """The place of a side's player, or of a member of its pool. Both are numbered from 1."""
        player = self.side(role)[number - 1]
        return self.entries[player].get("members", [player])[(member or 1) - 1]

    def recipes(self, role: str) -> list[dict[str, Any]]:
        """Those of the players from other runs that a side has."""
        entries = (self.entries[mind.place] for mind in self.minds(role))
        return [entry["trained"] for entry in entries if "trained" in entry]

    def hand_over(
        self,
        model: PursuitModel,
        seats: Iterable[tuple[int, Seat]],
        agents: Mapping[int, PlayerAgent] | None = None,
    ) -> None:
        """Give each seat all that the mind in a saved place had become: its tables and its memory.

        With `agents`, the model and those also get the attributes that subclasses have added.
        """
        rounds: list[dict[int, Seat]] = [{}]  # a place that several take is read once for each
        for place, seat in seats:
            rounds += [{}] * all(place in each for each in rounds)
            next(each for each in rounds if place not in each)[place] = seat
        memories, shared = [e["memory"] for e in self.entries], self.header.get("shared", {})
        added = self.header.get("game", []) if agents is not None and subclasses_in(model) else []
        source = zlib.crc32(self._archive["header"])
        for by_place in reversed(rounds):  # so that a table which is shared is the first one's
            for place, (_, mind, _) in reversed(by_place.items()):
                for entry in self._tables(place):
                    self._read_into(getattr(mind, entry.partition(".")[0]), entry)
            game = added if by_place is rounds[0] else []
            recall(model, by_place, agents or {}, memories, game, shared, self._memory, source)

    def edits_to(self, model: PursuitModel, seats: Iterable[tuple[int, Seat]]) -> list[str]:
        """How a model, and those in the saved places, may differ from what was saved."""
        code = self.header["code"]
        found = [f"the attribute {name!r} was not saved" for name in self.header["lost"]]
        found += edits(code["game"], subclasses_in(model))
        for place, seat in seats:
            found += edits(code["players"][place], map(type, seat.parts.values()))
        return list(dict.fromkeys(found))

    def _memory(self, name: object) -> NDArray[Any]:
        return self._archive[f"memory.{name}"]

    def checksums(self, place: int) -> list[int]:
        """Those of the arrays that a player may need, which change when it is trained further."""
        return [self._archive.zip.getinfo(f"{entry}.npy").CRC for entry in self._arrays(place)]

    def column(self, name: str) -> NDArray[Any]:
        """A built-in column of the record of episodes."""
        return self._archive[f"episodes.{name}"]

    def q_tables(self) -> Iterator[NDArray[Any]]:
        """Each learner's table in turn."""
        owners = (self.entries[mind.place]["tables"] for role in ROLES for mind in self.minds(role))
        return (self._archive[f"q_table.{owner}"] for owner in owners if owner is not None)

    def excerpt(self, place: int) -> bytes:
        """A checkpoint with no more than the mind in one place needs."""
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


def read_stored(stored: dict[str, Any], source: Path) -> dict[str, Any]:
    """Settings that we have written, as keywords. What we never write is refused."""
    require_own_map(stored, source)
    stored = format_1.with_built_ins_named(stored)
    try:
        for name in (name for name in stored if registry_for(name, stored[name])):
            setting = Key(name).name
            if isinstance(stored[name], list) and setting not in ROLES:
                raise InputError(f"{stored[name]!r:.200} is not one {setting}'s name.")
            stored[name] = stored_kinds(setting, stored[name], source.parent)
    except InputError as error:
        raise InputError(f"{source} is damaged: {error.reason}") from None
    return older_formats.with_shrinking_named(stored)


def require_own_map(stored: dict[str, Any], source: object) -> None:
    """A run holds its map's rows, or a built-in name. Any other text would be read as a path."""
    if isinstance(name := stored.get("map"), str) and name not in GRIDS:
        raise InputError("its map is a path, and a saved run cannot name a file.", about=source)
