"""`checkpoint.npz`: all of a model's state, with a format version and no pickle."""

import json
import sys
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ..agents.errors import InputError, PursuitWarning
from ..model.collector import EpisodeCollector
from ..model.play.memory import classes_of, memory_of, recall
from ..model.play.packing import Unsavable, generator_from, generator_state
from ..model.pursuit_model import PursuitModel
from ..model.settings.config import plain_settings
from ..model.settings.origins import changed_globals, first_met, is_ours
from ..model.snapshot import Snapshot
from .files import check_version
from .migration import header_from_1

FORMAT_VERSION = 2
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError)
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
            "datacollector: a run is saved from the model's own collector, which has been "
            "replaced. Add your columns to that one, with model.datacollector.add_reporter."
        )
    try:
        rng = generator_state(model.rng)
    except Unsavable as error:
        raise InputError(f"rng: it cannot be saved, as it draws from {error}.") from None
    memory = memory_of(model)
    if memory.faults:
        raise InputError("\n".join(memory.faults))
    arrays = {f"memory.{number}": array for number, array in enumerate(memory.arrays)}
    players, owners = [], {}
    for place, agent in enumerate(model.players):
        owner = None if agent.q_table is None else owners.setdefault(id(agent.q_table), place)
        if owner == place:
            arrays |= {f"q_table.{place}": agent.q_table, f"visits.{place}": agent.visits}
        saved = {"class": type(agent).__name__, "tables": owner, "memory": memory.players[place]}
        players.append(saved)
    notes = _notes_on_globals(model)
    for note in notes:
        warnings.warn(f"{note}. Keep memory in attributes.", PursuitWarning, stacklevel=1)
    header = {
        "settings": plain_settings(model.current_settings()),
        "class": type(model).__name__,
        "players": players,
        "code": {"python": sys.implementation.cache_tag, "players": code_digests(model)},
        "rng": rng,
        "random": model.random.getstate(),
        "lost": [],
        "notes": notes,
    }
    return header, arrays


def _notes_on_globals(model: PursuitModel) -> list[str]:
    """These bar nothing, since a global that changes is as often a cache or a log as a memory."""
    classes = dict.fromkeys(cls for agent in model.players for cls in classes_of(agent))
    return [
        f"{cls.__name__} uses the global variable {name}, whose changes are not saved"
        for cls in classes
        for name in changed_globals(cls)
    ]


def code_digests(model: PursuitModel) -> list[dict[str, str]]:
    """For each player, the digests of the user's classes that it plays with, by their names."""
    return [
        {cls.__name__: first_met(cls).code for cls in classes_of(agent) if not is_ours(cls)}
        for agent in model.players
    ]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


class Checkpoint:
    """An open checkpoint, with its header in the current format. It runs no code that it names."""

    def __init__(self, path: Path, archive: Any) -> None:
        self.version: int = archive["format_version"].item()
        check_version(self.version, FORMAT_VERSION, path)
        self._archive = archive
        header = json.loads(archive["header"].tobytes())
        self.header: dict[str, Any] = header_from_1(header) if self.version == 1 else header

    def load_players(self, model: PursuitModel, count: int | None = None) -> None:
        """Give the first `count` players, or all, their tables and what they remembered."""
        players = self.header["players"][:count]
        for agent, saved in zip(model.players, players, strict=False):
            for name in ("q_table", "visits") if saved["tables"] is not None else ():
                self._read_into(getattr(agent, name), f"{name}.{saved['tables']}")
        memories = [saved["memory"] for saved in players]
        recall(model, memories, lambda key: self._archive[f"memory.{key}"])

    def load_history(self, model: PursuitModel) -> None:
        """Restore the episodes, the position on the grid and the streams of chance."""
        header, collector = self.header, model.datacollector
        rows = {}
        for name in header["columns"]:
            if name in header["added_columns"]:
                rows[name] = np.fromiter(header["added_columns"][name], dtype=object)
            else:
                rows[name] = self._archive[f"episodes.{name}"]
            if name not in collector.model_vars:
                collector.keep_column(name)
        collector.extend(rows, rows["steps"].cumsum())
        Snapshot.from_json(header["position"]).restore(model)
        if header["rng"]["bit_generator"] == type(model.rng.bit_generator).__name__:
            model.rng.bit_generator.state = header["rng"]
        else:
            model.rng = generator_from(header["rng"])
        if header["random"]:
            version, words, spare = header["random"]
            model.random.setstate((version, tuple(words), spare))

    def _read_into(self, table: NDArray[Any], name: str) -> None:
        """Fill a table a block at a time, since there may be no room for a second copy."""
        with self._archive.zip.open(f"{name}.npy") as file:
            npy.read_magic(file)
            shape, fortran_order, dtype = npy.read_array_header_1_0(file)
            if table is None or table.shape != shape:
                raise InputError(f"state: the saved {name} has the shape {shape}.")
            flat, done = (table.T.flat if fortran_order else table.reshape(-1)), 0
            while done < table.size:
                if not len(block := np.frombuffer(file.read(_BLOCK), dtype)):
                    raise EOFError(f"{name} is cut short")
                flat[done : done + len(block)] = block
                done += len(block)


@contextmanager
def open_checkpoint(path: Path) -> Iterator[Checkpoint]:
    """A checkpoint. If it turns out to be damaged, the error names the file."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            if faulty := archive.zip.testzip():
                raise ValueError(f"{faulty} fails its checksum")
            yield Checkpoint(path, archive)
    except InputError:
        raise
    except (*_DAMAGE, OSError, NotImplementedError) as error:
        detail = "it is not a NumPy archive" if "pickle" in str(error) else error
        raise InputError(f"{path}: the checkpoint is damaged ({detail}).") from error
