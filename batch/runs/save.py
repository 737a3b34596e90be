"""Write run folders."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...agents.support.paths import given_path
from ...model.exact.lower_bound import known_lower_bound
from ...model.game.history import History
from ...model.game.training import Aborted
from ...model.pursuit_model import PursuitModel
from ..figures.curves import curve_figure, frozen_curve, matchup
from ..figures.style import checked_format, save_figure
from ..files import InUse, atomic, locked, require_free_folder, save_csv, write_bytes, write_csv
from ..frozen_curves import measured_training
from .checkpoint import require_savable, write_checkpoint
from .folder import (
    AGENTS,
    CHECKPOINT,
    CONFIG,
    CURVE,
    EPISODES,
    FROZEN,
    FROZEN_CURVE,
    RUN_FILES,
    SWEEP_MANIFEST,
    config_of,
    holds_run,
)

_NUMBERS_AT_ONCE = 500_000  # in a block of episodes.csv, so that no whole copy is made
_EARLY_CHECKS = (1, 4, 16)  # batches after which to make sure of memory that play has made


def save_run(model: PursuitModel, folder: str | Path, figures: str | None = None) -> None:
    """Save a model as a new run folder, which `load_run` and the commands open.

    `figures` is "pdf" or "svg", to have the plots in that format as well.
    """
    folder, figures = given_path(folder), checked_format(figures)
    require_savable(model)
    config = config_of(model, episodes=model.episodes_done or model.settings.episodes)
    with locked(folder):
        require_unused(folder, files_of(model, figures))
        write_bytes(folder / CONFIG, config)
        _write_results(model, folder, figures)


def new_folder(parent: Path) -> Path:
    """Make a folder named after the time, which no other command has been given."""
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    parent.mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = parent / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder
    raise AssertionError("unreachable")


def files_of(model: PursuitModel, figures: str | None) -> list[str]:
    """What a run's folder will have, besides the files that every one has."""
    names = [CURVE, *([FROZEN, FROZEN_CURVE] if model.history.frozen_play else [])]
    names += [AGENTS] if model.datacollector.agent_reporters else []
    return names + [name.replace(".png", f".{figures or 'png'}") for name in names]


def require_unused(folder: Path, also: Iterable[str] = ()) -> None:
    def refusal(name: str) -> str:
        resume = ", or carry its run on with --resume" if holds_run(folder) else ""
        advice = f"Choose another --out{resume}."
        return f"{folder} already holds {name}, and is never overwritten. {advice}"

    require_free_folder(folder, refusal, (*RUN_FILES, SWEEP_MANIFEST, *also))


def train_into(
    model: PursuitModel,
    folder: Path,
    checkpoint_every: float,
    progress: Callable[[int], object],
    figures: str | None = None,
) -> None:
    """Train up to the setting `episodes`, saving as it goes. The caller holds the folder's lock."""
    goal = model.settings.episodes
    config, is_saved = config_of(model, goal), (folder / CHECKPOINT).exists()
    if model.history != History():  # the settings alone could not make it again, so it goes first
        _write_checkpoint(model, folder)
    write_bytes(folder / CONFIG, config)
    due = time.monotonic() + checkpoint_every
    try:
        for batch, done in enumerate(measured_training(model, goal - model.episodes_done), start=1):
            progress(done)
            if batch in _EARLY_CHECKS:
                require_savable(model)
            if (started := time.monotonic()) >= due:
                with suppress(InUse), atomic(folder / CHECKPOINT, patience=0) as file:
                    write_checkpoint(model, file)  # or else the next one will do
                is_saved = True
                # Large tables are saved less often: saving takes a tenth of the time at most.
                due = time.monotonic() + max(checkpoint_every, 10 * (time.monotonic() - started))
        require_savable(model)
    except (Aborted, OSError):
        raise
    except Exception as error:
        if is_saved:
            error.add_note(f"The last checkpoint in {folder} is kept.")
        else:  # an extension failed at once, so there is no run, and the command may be given again
            (folder / CONFIG).unlink()
            (folder / CHECKPOINT).unlink(missing_ok=True)
        raise
    except KeyboardInterrupt:
        _write_results(model, folder, figures)
        raise
    _write_results(model, folder, figures)


def _write_checkpoint(model: PursuitModel, folder: Path) -> None:
    with atomic(folder / CHECKPOINT) as file:
        write_checkpoint(model, file)


def _write_results(model: PursuitModel, folder: Path, figures: str | None) -> None:
    """The checkpoint goes first, since the other files can be made again from it."""
    _write_checkpoint(model, folder)
    with atomic(folder / EPISODES) as file:
        write_episodes(model, file)
    for name, content in tables_and_plots(model, known_lower_bound(model)):
        if isinstance(content, pd.DataFrame):
            save_csv(content, folder / name)
        else:
            save_figure(content, folder / name, also=figures)


def tables_and_plots(
    model: PursuitModel, bound: float | None
) -> Iterator[tuple[str, pd.DataFrame | Figure]]:
    """What a run has besides its settings, checkpoint and episodes, each with its file's name."""
    yield CURVE, curve_figure(model, bound)
    if model.datacollector.agent_reporters:
        yield AGENTS, model.datacollector.get_agent_vars_dataframe().reset_index()
    if model.history.frozen_curve:
        points = pd.DataFrame(model.history.frozen_curve)
        yield FROZEN, points
        title = f"{matchup(model)}, seed {model.settings.seed}"
        yield FROZEN_CURVE, frozen_curve(points, title, bound)


def write_episodes(model: PursuitModel, file: BinaryIO) -> None:
    columns = model.datacollector.model_vars
    block = max(1, _NUMBERS_AT_ONCE // len(columns))
    for start in range(0, max(1, len(model.datacollector)), block):
        rows = {name: _sliced(values, start, block) for name, values in columns.items()}
        write_csv(pd.DataFrame(rows, copy=False), file, header=start == 0)


def _sliced(column: Any, start: int, length: int) -> Any:
    part = column[start : start + length]
    return part if isinstance(part, list) else np.asarray(part)
