"""`checkpoint.npz`: all of a model's state, with a format version and no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..agents.errors import InputError
from ..agents.player import PlayerAgent
from ..model.play.memory import Memory, memory_of, recall
from ..model.pursuit_model import PursuitModel
from ..model.settings.config import plain_settings
from ..model.snapshot import Snapshot
from .files import check_version

FORMAT_VERSION = 1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError)


def write_checkpoint(model: PursuitModel, file: BinaryIO) -> None:
    arrays: dict[str, Any] = {}
    players, owners = [], {}
    for place, agent in enumerate(model.players):
        memory = memory_of(agent.strategy, model)
        arrays |= {f"memory.{place}.{name}": array for name, array in memory.arrays.items()}
        owner = None if agent.q_table is None else owners.setdefault(id(agent.q_table), place)
        if owner == place:
            arrays |= {f"q_table.{place}": agent.q_table, f"visits.{place}": agent.visits}
        players.append(
            {
                "class": type(agent).__name__,
                "tables": owner,
                "arrays": list(memory.arrays),
                "literals": memory.literals,
                "unsaved": memory.unsaved,
            }
        )
    columns = model.datacollector.model_vars
    added = {name: values for name, values in columns.items() if isinstance(values, list)}
    arrays |= {f"episodes.{name}": np.asarray(columns[name]) for name in columns.keys() - added}
    header = {
        "settings": plain_settings(model.current_settings()),
        "class": type(model).__name__,
        "players": players,
        "position": asdict(Snapshot.of(model)),
        "rng": model.rng.bit_generator.state,
        "columns": list(columns),
        "added_columns": added,
    }
    text = json.dumps(header, default=_plain).encode()
    np.savez(file, format_version=FORMAT_VERSION, header=np.frombuffer(text, np.uint8), **arrays)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


class Checkpoint:
    """An open checkpoint. Reading it runs no code that it names."""

    def __init__(self, path: Path, archive: Any) -> None:
        check_version(archive["format_version"].item(), FORMAT_VERSION, path)
        self._archive = archive
        self.header: dict[str, Any] = json.loads(archive["header"].tobytes())

    def load_agent(self, place: int, agent: PlayerAgent) -> None:
        """Give an agent the tables and the memory of the player that was saved at `place`."""
        saved = self.header["players"][place]
        for name in ("q_table", "visits") if saved["tables"] is not None else ():
            table, stored = getattr(agent, name), self._archive[f"{name}.{saved['tables']}"]
            if table.shape != stored.shape:
                raise InputError(f"state: the saved {name} has the shape {stored.shape}.")
            table[...] = stored
        arrays = {name: self._archive[f"memory.{place}.{name}"] for name in saved["arrays"]}
        recall(agent.strategy, Memory(arrays, saved["literals"], saved["unsaved"]))

    def load_history(self, model: PursuitModel) -> None:
        """Restore the episodes, the position on the grid and the stream of chance."""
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
        model.rng.bit_generator.state = header["rng"]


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
