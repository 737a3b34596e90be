"""Maps and runs that a visitor sends. They run no code, name no file, and keep to the limits."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from ...agents.errors import InputError
from ...batch.runs.gate import as_the_user_names, naming_code, open_run
from ...batch.runs.loader import load_run
from ...model.maps.reading import MAX_FILE_BYTES, map_from_bytes
from ...model.settings.declaration import SETTINGS
from ...model.settings.setup import Setup
from ..session.options import ServerOptions
from ..session.session import Session, Upload
from . import changing


def upload(session: Session, name: str, size: int, offset: int, data: str) -> None:
    """Take the next part of a file, and open the file once it is whole."""
    if offset == 0:
        session.upload = None
        session.upload = _announced(session.options, str(name)[-80:], int(size))
    file = session.upload
    if file is None or offset != file.received:
        return  # a part that was sent again, or one of an upload that was stopped
    with file.path.open("ab") as stored:
        file.received += stored.write(base64.b64decode(data)[: file.size - offset])
    if file.received == file.size:
        session.upload = None
        session.options.memory.release(file)
        if _is_run(file.name):
            _open_run(session, file)
        else:
            changing.use_map(session, map_from_bytes(file.path.read_bytes(), file.name))


def _is_run(name: str) -> bool:
    return name.lower().endswith(".zip")


def _announced(options: ServerOptions, name: str, size: int) -> Upload:
    if size > MAX_FILE_BYTES and not _is_run(name):
        raise InputError(f"a map's file has at most {MAX_FILE_BYTES // 2**20} MiB.", about=name)
    file = Upload(name, max(0, size), TemporaryDirectory())
    options.memory.reserve(file, file.size)
    return file


def _open_run(session: Session, file: Upload) -> None:
    options = session.options
    given: dict[str, Any] = {"max_memory": options.settings.max_memory}
    with _named(file), open_run(file.path, options.settings.keywords()) as checkpoint:
        stored = checkpoint.header["settings"]
        _refuse_other_runs(checkpoint.header, file.name)
        given |= _servers_own(options, stored, file.name)
        settings = as_the_user_names(stored, given, file.name)
        trained = checkpoint.header["position"]["episodes_done"]
        given["episodes"] = trained or settings.episodes
        needed = Setup(settings.replace(**given)).bytes

    def replace() -> None:
        with _named(file):
            changing.switch_model(
                session, needed, lambda: load_run(file.path, game=options.game, **given)
            )
        changing.undo(session)
        session.note(f"Opened {file.name}. Episodes trained: {session.experiment.episodes:,}.")

    session.ask(f"Opening {file.name}", replace)


def _refuse_other_runs(header: dict[str, Any], name: str) -> None:
    """A player that was taken from a saved run is named by that run's path."""
    if any("trained" in player for player in header["players"]):
        raise InputError(
            f"{name} has a player from another run, and an upload cannot name a file. "
            "Give the zip to `pursuit serve` instead."
        )


def _servers_own(options: ServerOptions, stored: dict[str, Any], name: str) -> dict[str, Any]:
    """The server's kinds and text parameters, in place of those that a run names."""
    ours = options.settings.keywords()
    texts = [n for n in stored if n not in SETTINGS and not isinstance(stored[n], int | float)]
    for key in texts:
        if key not in ours or stored[key] != ours[key]:
            raise InputError(f"an upload cannot set the text parameter {key}.", about=name)
    for setting in naming_code(stored):
        if setting not in naming_code(ours):
            raise InputError(
                f"{name} was trained with your own {setting}, and an upload runs no code. "
                f"Start the server with that --{setting}, and upload it again."
            )
    return {key: ours[key] for key in (*naming_code(stored), *texts)}


@contextmanager
def _named(file: Upload) -> Iterator[None]:
    """Let messages call the file what the visitor does, and give away no path on the server."""
    try:
        yield
    except InputError as error:
        about = file.name if error.about == file.path else error.about
        # An error about a setting, such as `max_memory`, has the path in its reason.
        raise InputError(error.reason.replace(str(file.path), file.name), about) from None
