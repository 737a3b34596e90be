"""Where each side goes in frozen play, and where the captures happen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.board import Board
from ..game.step_log import CAUGHT, CELL, STEP, Steps
from ..pursuit_model import PursuitModel
from ..settings.declaration import FROZEN_EPISODES
from .evaluation import FrozenPlay, Progress, playing


class CellCounts(NamedTuple):
    """Totals over frozen episodes. Each array is indexed `[x, y]`, as `board.walls` is."""

    pursuers: NDArray[np.int64]
    """How often a pursuer stood on the cell, at an episode's start or after a step."""
    evaders: NDArray[np.int64]
    """The same for the evaders, each up to and including the step in which it was caught."""
    captures: NDArray[np.int64]
    """How many evaders were caught while they stood on the cell."""
    episodes: int
    board: Board


def cell_counts(
    model: PursuitModel,
    episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    step_limit: int | None = None,
    progress: Progress | None = None,
) -> CellCounts:
    """Count over the episodes of which `evaluate` takes its means. It changes nothing."""
    return counts_in(model, FrozenPlay(episodes, step_limit, seed), progress)


def counts_in(model: PursuitModel, way: FrozenPlay, progress: Progress | None) -> CellCounts:
    board = model.board
    totals = np.zeros((3, board.cells), np.int64)
    with playing(model, way) as loop:
        for steps in loop.logged_steps():
            if steps is not None:
                for total, cells in zip(totals, _cells_in(steps, len(model.pursuers)), strict=True):
                    total += np.bincount(cells, minlength=board.cells)
            if progress:
                progress(model.episodes_done)
    maps = np.zeros((3, *board.walls.shape), np.int64)
    maps[:, board.xy[:, 0], board.xy[:, 1]] = totals
    return CellCounts(maps[0], maps[1], maps[2], loop.episodes, board)


def _cells_in(steps: Steps, pursuers: int) -> tuple[NDArray[np.int64], ...]:
    """The cells of the pursuers, of the evaders and of the captures, in whole episodes."""
    cells, caught = steps.players[:, pursuers:, CELL], steps.players[:, pursuers:, CAUGHT] == 1
    is_gone = np.roll(caught, 1, axis=0) & (steps.game[:, [STEP]] > 0)
    return steps.players[:, :pursuers, CELL].ravel(), cells[~is_gone], cells[caught & ~is_gone]
