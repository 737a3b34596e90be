"""Write frozen play to CSV files, a block at a time."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ..agents.support.errors import InputError
from ..model.evaluation import FrozenPlay, Outcomes, Progress, playing
from ..model.frozen_tables import episode_blocks, reporting, step_blocks
from ..model.pursuit_model import PursuitModel
from .files import atomic, write_csv


def require_new(paths: dict[str, Path | None]) -> None:
    """Refuse, by its flag, a file that could not be written, or would replace another."""
    taken = set()
    for flag, path in paths.items():
        if path is None:
            continue
        if path.suffix.lower() != ".csv" or not path.parent.is_dir():
            raise InputError(f"{path} must be a .csv file in a folder that exists.", about=flag)
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} exists. Choose another name, or delete the file.", about=flag)
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice. Each table needs its own file.", about=flag)
        taken.add(path.resolve())


def write_frozen_episodes(
    path: Path, model: PursuitModel, way: FrozenPlay, progress: Progress
) -> Outcomes:
    with reporting(model, way) as loop:
        _write(path, episode_blocks(loop, progress))
        return loop.outcomes()


def write_trajectories(
    path: Path, model: PursuitModel, way: FrozenPlay, progress: Progress
) -> None:
    with playing(model, way) as loop:
        _write(path, step_blocks(loop, progress))


def _write(path: Path, blocks: Iterable[pd.DataFrame]) -> None:
    with atomic(path) as file:
        for number, block in enumerate(blocks):
            write_csv(block, file, header=number == 0)
