"""The files of a run folder, and the way to its checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import tomli_w

from ..agents.errors import InputError
from ..model.play.games import subclasses_in
from ..model.pursuit_model import PursuitModel
from ..model.settings.config import SUBCLASSES, ConfigFile, settings_toml
from ..model.settings.declaration import Settings
from .checkpoint import Checkpoint, open_checkpoint
from .zipped import unzipped

CONFIG, CHECKPOINT, EPISODES, CURVE = RUN_FILES = (
    "config.toml",
    "checkpoint.npz",
    "episodes.csv",
    "curve.png",
)
FROZEN, FROZEN_CURVE, AGENTS = "frozen.csv", "frozen.png", "agents.csv"
_ALWAYS_WRITTEN = {"map", "seed", "engine", "max_memory", "alpha_decay", "gamma_decay_after"}


def holds_run(folder: Path) -> bool:
    """Whether the files in a folder are a run's, and not a user's own under the same names."""
    if not (folder / CONFIG).is_file():
        return False
    if (folder / CHECKPOINT).exists():
        return True  # opening it will tell
    if any((folder / name).exists() for name in (EPISODES, CURVE)):
        return False  # a run writes these after its checkpoint
    contents = ConfigFile(folder / CONFIG).contents
    texts = (folder / CONFIG).read_bytes(), tomli_w.dumps(contents).encode()
    as_written = len({text.replace(b"'", b'"') for text in texts}) == 1  # a map's rows take '
    return as_written and contents.keys() >= _ALWAYS_WRITTEN


@contextmanager
def open_run(run: Path, given: dict[str, Any]) -> Iterator[Checkpoint]:
    """The checkpoint of a run folder, or of a zip of one."""
    source = nullcontext(file := checkpoint_file(run))
    if file == run:
        limit = Settings.create(**{name: given[name] for name in given.keys() & {"max_memory"}})
        source = unzipped(run, CHECKPOINT, limit.max_memory)
    with source as path, open_checkpoint(path) as checkpoint:
        yield checkpoint


def checkpoint_file(run: Path) -> Path:
    """The file that holds a run: the checkpoint in its folder, or else the zip that it is."""
    if run.is_file() and run.suffix.lower() == ".zip":
        return run
    if not (run / CHECKPOINT).is_file():
        raise InputError(f"{run}: this is not a run folder, as it has no {CHECKPOINT}.")
    return run / CHECKPOINT


def config_of(model: PursuitModel, episodes: int) -> bytes:
    text = settings_toml(model.current_settings().replace(episodes=episodes))
    if own := [cls.__name__ for cls in subclasses_in(model)]:
        text = tomli_w.dumps({SUBCLASSES: ", ".join(own)}) + text
    if changes := model.history.changes:
        text = tomli_w.dumps({"changes": changes}) + text
    for ancestor in model.history.ancestry:
        text += "\n[[ancestry]]\n" + tomli_w.dumps(ancestor)
    return text.encode()
