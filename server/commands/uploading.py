"""Maps and runs that a visitor sends. They run no code, name no file, and keep to the limits."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import for_each_member
from ...batch.runs.gate import as_the_user_names, naming_code, open_run
from ...batch.runs.loader import load_run
from ...batch.runs.saved import Checkpoint
from ...model.maps.reading import MAX_FILE_BYTES
from ...model.pursuit_model import PursuitModel
from ...model.settings.keys import Key
from ...model.settings.kinds import (
    all_in,
    as_team,
    class_name,
    is_trained,
    names_code,
    registry_for,
)
from ...model.settings.memory import GIB, too_much_memory
from ...model.settings.settings import Settings
from ...model.settings.setup import Setup
from ...model.settings.teams_as_text import as_stored
from ..session.options import ServerOptions
from ..session.own_fields import own_name
from ..session.pool_fields import member_choices
from ..session.session import Session, Upload
from . import changing, previewing


def upload(session: Session, name: str, size: int) -> None:
    """Get ready for a file. The browser then sends each part when it is asked for."""
    session.stop_upload()
    session.upload = _announced(session.options, str(name)[-80:], int(size))


def upload_part(session: Session, offset: int, data: str) -> None:
    """Take the next part of a file, and open the file once it is whole."""
    file = session.upload
    if file is None or offset != file.received:
        return  # a part that was sent again, or one of an upload that was stopped
    with file.path.open("ab") as stored:
        file.received += stored.write(base64.b64decode(data)[: file.size - offset])
    if file.received == file.size:
        session.upload = None
        session.options.files.release(file)
        if _is_run(file.name):
            _open_run(session, file)
        else:
            previewing.open_map(session, file.name, file.path.read_bytes())


def upload_failed(session: Session) -> None:
    """The browser cannot read the file, which may have been moved or changed."""
    session.stop_upload()


def _is_run(name: str) -> bool:
    return name.lower().endswith(".zip")


def _announced(options: ServerOptions, name: str, size: int) -> Upload:
    if size > MAX_FILE_BYTES and not _is_run(name):
        raise InputError(f"a map's file has at most {MAX_FILE_BYTES // 2**20} MiB.", about=name)
    if size <= 0:
        raise InputError("this file is empty.", about=name)
    if size > options.files.max_memory * GIB:
        raise too_much_memory(name, size, options.settings.max_memory, "Use a smaller run")
    file = Upload(name, size, TemporaryDirectory())
    options.files.reserve(file, size)
    return file


def _open_run(session: Session, file: Upload) -> None:
    options = session.options
    limit = {"max_memory": options.settings.max_memory}
    for_the_file: dict[str, Any] = {"max_memory": options.files.max_memory}
    given: dict[str, Any] = dict(limit)
    with (
        _named(file),
        open_run(file.path, options.settings.keywords() | for_the_file) as checkpoint,
    ):
        stored = checkpoint.settings
        _refuse_other_runs(checkpoint, file.name)
        given |= _servers_code(options, stored, file.name)
        settings = as_the_user_names(stored, given, file.name)
        given |= _servers_texts(options, settings, file.name)
        trained = checkpoint.header["position"]["episodes_done"]
        given["episodes"] = trained or settings.episodes
        needed = Setup(settings.replace(**given)).bytes

    def load() -> PursuitModel:
        with _named(file):
            model = load_run(file.path, game=options.game, **given | for_the_file)
        model.settings = model.settings.model_copy(update=limit)
        return model

    def opened() -> None:
        changing.undo(session)
        session.note(f"Opened {file.name}. Episodes trained: {session.experiment.episodes:,}.")

    label = f"Opening {file.name}"
    session.ask(label, lambda: changing.make_slowly(session, label, needed, load, opened))


def _refuse_other_runs(checkpoint: Checkpoint, name: str) -> None:
    """A player or a member that was taken from a saved run is named by that run's path."""
    stored = checkpoint.settings
    kinds = [kind for key, v in stored.items() if registry_for(key, v) for kind in all_in(v)]
    if any("trained" in entry for entry in checkpoint.entries) or any(map(is_trained, kinds)):
        raise InputError(
            f"{name} has a player from another run, and an upload cannot name a file. "
            "Give the zip to `pursuit serve` instead."
        )


def _servers_code(options: ServerOptions, stored: dict[str, Any], name: str) -> dict[str, Any]:
    """A run's kinds that name code, with the server's class of each name in place of the run's."""
    choices = options.choices(options.settings)

    def servers(key: str, spec: str) -> str:
        if not names_code(spec):
            return spec
        setting = Key(key).name
        ours = [kind for kind in member_choices(choices[setting]).values() if names_code(kind)]
        alike = [kind for kind in ours if class_name(setting, kind) == class_name(setting, spec)]
        if not alike:
            flag = f"--{key}" if key == setting else f"--set {key}"
            raise InputError(
                f"{name} was trained with your own {setting}, and an upload runs no code. "
                f"Start the server with that {flag}, and upload it again."
            )
        return spec if spec in alike else alike[0]

    def replaced(key: str, kinds: Any) -> Any:
        team = [for_each_member(partial(servers, key), kind) for kind in as_team(kinds)]
        return tuple(team) if len(team) > 1 else team[0]

    return {key: replaced(key, stored[key]) for key in naming_code(stored)}


def _servers_texts(options: ServerOptions, settings: Settings, name: str) -> dict[str, Any]:
    """A run's text parameters, which must be the server's, since a class may open one as a path.

    An agent's own setting may be text. The classes say which keys those are, and not the upload.
    """
    ours = options.settings.parameters
    texts = {
        key: value
        for key, value in settings.parameters.items()
        if not (isinstance(value, int | float | None) or own_name(settings, key))
    }
    for key, value in texts.items():
        if key not in ours or as_stored(value) != as_stored(ours[key]):
            raise InputError(f"an upload cannot set the text parameter {key}.", about=name)
    return {key: ours[key] for key in texts}


@contextmanager
def _named(file: Upload) -> Iterator[None]:
    """Let messages call the file what the visitor does, and give away no path on the server."""
    try:
        yield
    except InputError as error:
        about = file.name if error.about == file.path else error.about
        # An error about a setting, such as `max_memory`, has the path in its reason.
        raise InputError(error.reason.replace(str(file.path), file.name), about) from None


COMMANDS = (upload, upload_part, upload_failed)
