"""Files on their way to the browser. They go a chunk at a tick, and are never held whole."""

import base64
import io
import secrets
import zipfile
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import partial
from queue import Empty, Queue
from threading import Thread
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ...batch.figures.style import styled
from ...batch.files import write_csv
from ...batch.runs.checkpoint import require_savable, write_checkpoint
from ...batch.runs.folder import CHECKPOINT, CONFIG, EPISODES, config_of
from ...batch.runs.save import tables_and_plots, write_episodes
from ..session.experiment import Experiment
from ..session.session import LongJob, Session, Work

_CHUNK_BYTES = 2**20
_WAIT_SECONDS = 0.1


def _write_map(experiment: Experiment, file: Any) -> None:
    file.write(experiment.settings.map.text().encode())


def _write_episodes(experiment: Experiment, file: Any) -> None:
    write_episodes(experiment.model, file)


@styled
def _write_figure(figure: Figure, file: Any) -> None:
    figure.savefig(file, format="png")


def _write_run(experiment: Experiment, file: Any) -> None:
    model = experiment.model
    require_savable(model)
    config = config_of(model, model.episodes_done or model.settings.episodes)
    writers: dict[str, Callable[[Any], object]] = {
        CONFIG: lambda entry: entry.write(config),
        CHECKPOINT: lambda entry: write_checkpoint(model, entry),
        EPISODES: lambda entry: write_episodes(model, entry),
    }
    for name, content in tables_and_plots(model, experiment.lower_bound):
        is_table = isinstance(content, pd.DataFrame)
        writers[name] = partial(write_csv, content) if is_table else partial(_write_figure, content)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, write in writers.items():
            with archive.open(f"pursuit-run/{name}", "w", force_zip64=True) as entry:
                write(entry)


_FILES = {
    "map": ("map.txt", _write_map),
    "episodes": ("episodes.csv", _write_episodes),
    "run": ("pursuit-run.zip", _write_run),
}


def download(session: Session, what: str) -> None:
    name, write = _FILES[what]
    experiment = session.experiment
    name = "map.graphml" if what == "map" and experiment.settings.map.nodes else name

    def work() -> Work:
        label = {"id": secrets.token_hex(4), "name": name}
        parts = 0
        try:
            with closing(_streamed(lambda file: write(experiment, file))) as stream:
                for data in stream:
                    if data:
                        session.chunk = label | {
                            "part": parts,
                            "data": base64.b64encode(data).decode(),
                        }
                        parts += 1
                    yield
            session.chunk = label | {"part": parts, "last": True}
            if what == "run":
                session.saved = experiment.episodes
            if what != "episodes":
                session.drawn.discard(experiment.settings.map.name)
            yield
        finally:
            session.chunk = None

    session.start_side_job(LongJob(f"Downloading {name}", work(), must_end=True))


class _Pipe(io.RawIOBase):
    """A file whose writer waits for its reader, and is stopped by an error once that has left."""

    def __init__(self) -> None:
        self.parts: Queue[bytes | BaseException | None] = Queue(maxsize=2)
        self.abandoned = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.abandoned:
            raise BrokenPipeError
        self.parts.put(part := bytes(memoryview(data)[:_CHUNK_BYTES]))
        return len(part)


def _streamed(write: Callable[[Any], None]) -> Generator[bytes, None, None]:
    """What `write` writes, in parts. An empty one means that it is still at work."""
    pipe = _Pipe()

    def run() -> None:
        try:
            with io.BufferedWriter(pipe, _CHUNK_BYTES) as file:
                write(file)
        except Exception as error:
            pipe.parts.put(error)
        else:
            pipe.parts.put(None)

    writer = Thread(target=run, daemon=True)
    writer.start()
    try:
        while True:
            try:
                part = pipe.parts.get(timeout=_WAIT_SECONDS)
            except Empty:
                part = b""
            if isinstance(part, BaseException):
                raise part
            if part is None:
                return
            yield part
    finally:
        pipe.abandoned = True
        while writer.is_alive():  # the model must not change while it is being read
            with suppress(Empty):
                pipe.parts.get(timeout=0.01)


COMMANDS = (download,)
