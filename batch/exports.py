"""Write frozen play to CSV files, a block at a time."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from ..agents.errors import InputError
from ..model.play.data import episode_blocks, step_blocks
from ..model.pursuit_model import PursuitModel
from ..model.settings.declaration import FROZEN_EPISODES
from .files import atomic, write_csv

Progress = Callable[[int], object]


def require_new(paths: dict[str, Path | None]) -> None:
    """Refuse, by its flag, a file that could not be written, or would replace another."""
    taken = set()
    for flag, path in paths.items():
        if path is None:
            continue
        if path.suffix.lower() != ".csv" or not path.parent.is_dir():
            raise InputError(f"{flag}: {path} must be a .csv file in a folder that exists.")
        if path.exists() or path.is_symlink():
            raise InputError(f"{flag}: {path} exists. Choose another name, or delete the file.")
        if path.resolve() in taken:
            raise InputError(f"{flag}: {path} is named twice. Each table needs its own file.")
        taken.add(path.resolve())


def write_frozen_episodes(
    path: Path,
    model: PursuitModel,
    progress: Progress,
    episodes: int = FROZEN_EPISODES,
    **play: Any,
) -> dict[str, Any]:
    """Returns what `evaluate` would."""
    totals: Any = Counter()
    for block in _written(path, episode_blocks(model, episodes, **play), progress):
        totals.update({name: block[name].sum().item() for name in ("reward", "steps", "caught")})
    return {
        "episodes": episodes,
        "total_steps": totals["steps"],
        "mean_reward": totals["reward"] / episodes,
        "mean_steps": totals["steps"] / episodes,
        "capture_rate": totals["caught"] / episodes,
    }


def write_trajectories(
    path: Path,
    model: PursuitModel,
    progress: Progress,
    episodes: int = FROZEN_EPISODES,
    **play: Any,
) -> None:
    for _ in _written(path, step_blocks(model, episodes, **play), progress):
        pass


def _written(
    path: Path, blocks: Generator[pd.DataFrame], progress: Progress
) -> Iterator[pd.DataFrame]:
    with atomic(path) as file, closing(blocks):
        for number, block in enumerate(blocks):
            write_csv(block, file, header=number == 0)
            progress(int(block["episode"].iloc[-1]))
            yield block
