"""The files of a run folder."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import tomli_w

from ...agents.errors import InputError, PursuitWarning
from ...model.pursuit_model import PursuitModel
from ...model.settings.config import SUBCLASSES, ConfigFile, settings_toml
from ...model.subclasses import subclasses_in

CONFIG, CHECKPOINT, EPISODES, CURVE = RUN_FILES = (
    "config.toml",
    "checkpoint.npz",
    "episodes.csv",
    "curve.png",
)
FROZEN, FROZEN_CURVE, AGENTS = "frozen.csv", "frozen.png", "agents.csv"
SWEEP_MANIFEST = "sweep.json"
"""The file by which a sweep's folder is told from a run's."""
_ALWAYS_WRITTEN = {"map", "seed", "engine", "max_memory", "alpha_decay", "gamma_decay_after"}


def holds_run(folder: Path) -> bool:
    """Whether the files in a folder are a run's, and not a user's own under the same names."""
    found = {name for name in RUN_FILES if (folder / name).is_file()}
    if found >= {CONFIG, CHECKPOINT} or found == {CHECKPOINT}:
        return True  # opening it will tell
    if found != {CONFIG}:
        return False  # a run writes its other files after those two
    contents = ConfigFile(folder / CONFIG).contents
    texts = (folder / CONFIG).read_bytes(), tomli_w.dumps(contents).encode()
    as_written = len({text.replace(b"'", b'"') for text in texts}) == 1  # a map's rows take '
    return as_written and contents.keys() >= _ALWAYS_WRITTEN


def checkpoint_file(run: Path) -> Path:
    """The file that holds a run: the checkpoint in its folder, or else the zip that it is."""
    if run.is_file() and run.suffix.lower() == ".zip":
        return run
    if not (run / CHECKPOINT).is_file():
        raise InputError(f"this is not a run folder, as it has no {CHECKPOINT}.", about=run)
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


def warn_about(subject: object, sentences: Iterable[str]) -> None:
    """Tell the user what may differ between a run as it was saved and as it has been opened."""
    for sentence in sentences:
        warnings.warn(f"{subject}: {sentence}.", PursuitWarning, stacklevel=3)
