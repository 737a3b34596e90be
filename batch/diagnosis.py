"""Why a trained pursuer misses."""

from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..agents.board import Board
from ..model.drawing.images import loop_length
from ..model.frozen_play.evaluation import FrozenPlay, Progress, playing
from ..model.game.step_log import ACTION, CAUGHT, CELL, TARGET, VISITS
from ..model.pursuit_model import PursuitModel
from ..model.settings.declaration import FROZEN_EPISODES

TAIL = 60
"""A miss is judged by this many of its last steps."""
CAUSES = {
    "escaped": "The evader escaped",
    "swapping": "Swapping cells with the evader",
    "seldom_visited": "In states seldom visited",
    "wall": "Pushing against a wall",
    "loop": "Circling in a greedy loop",
    "lost_sight": "Lost sight of the evader",
    "other": "None of these",
}
"""A miss often shows several. Its cause is the first that it shows, in this order."""
_SELDOM = 10  # visits in all of training


class Tail(NamedTuple):
    """The last steps of the pursuer that a miss is judged by. Each list has an entry for each."""

    cells: list[int]
    pushed: list[bool]
    """Whether it pushed against a wall. It may also stand still by choice, or behind a teammate."""
    swapped: list[bool]
    in_sight: list[bool]
    visits: list[float]


class Miss(NamedTuple):
    seed: int
    signs: list[str]
    cells: list[int]

    @property
    def cause(self) -> str:
        return self.signs[0]


@dataclass
class Diagnosis:
    episodes: int
    misses: list[Miss]
    board: Board

    def by_cause(self) -> dict[str, list[Miss]]:
        """The misses under each cause. Escapes are listed only if there were any."""
        causes = (cause for cause in CAUSES if cause != "escaped" or self.showing(cause))
        return {cause: [miss for miss in self.misses if miss.cause == cause] for cause in causes}

    def showing(self, sign: str) -> int:
        """How many misses show a sign, whether or not it is their cause."""
        return sum(sign in miss.signs for miss in self.misses)


def diagnose(
    model: PursuitModel,
    episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    step_limit: int | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Play frozen episodes with the seeds from `seed` up, and sort the misses by cause.

    In a team, a miss is judged by the pursuer that ends nearest to a free evader.
    """
    misses: list[Miss] = []
    with playing(model, FrozenPlay(episodes, step_limit, seed)) as loop:
        for steps in loop.logged_steps(seed_each=True):
            if steps is None:
                continue
            if not model.episode.caught:
                tail = _tail_of(model, steps.players[-TAIL - 1 :])
                signs = signs_of(tail, model.episode.escaped)
                misses.append(Miss(loop.seed + model.episodes_done - 1, signs, tail.cells))
            if progress:
                progress(model.episodes_done)
    return Diagnosis(loop.episodes, misses, model.board)


def signs_of(tail: Tail, escaped: bool = False) -> list[str]:
    """The causes that the end of a miss shows, in the order of `CAUSES`."""
    cells, pushed, swapped, in_sight, visits = tail
    pushing = sum(pushed) >= len(cells) / 2
    confined = len(cells) >= 12 and len(set(cells)) <= len(cells) / 10
    shown = {
        "escaped": escaped,
        "swapping": sum(swapped) >= 3,
        "seldom_visited": median(visits) < _SELDOM,
        "wall": pushing,
        "loop": not pushing and (confined or (loop_length(cells) or 1) > 1),
        "lost_sight": sum(in_sight) / len(cells) <= 0.1,
    }
    return [cause for cause, seen in shown.items() if seen] or ["other"]


def _nearest_pursuer(model: PursuitModel) -> int:
    if len(model.pursuers) == 1:
        return 0
    free = [evader.cell for evader in model.evaders if not evader.caught] or [0]
    return int(np.argmin([model.board.distances[p.cell, free].min() for p in model.pursuers]))


def _tail_of(model: PursuitModel, players: NDArray[np.int64]) -> Tail:
    """From the log's rows for an episode's last steps, and for the one before those."""
    board, place = model.board, _nearest_pursuer(model)
    own, evaders = players[:, place], players[:, len(model.pursuers) :]
    before, after, actions = own[:-1, CELL], own[1:, CELL], np.maximum(own[1:, ACTION], 0)
    is_a_move = np.array([name != "stay" for name in board.action_names])
    traded = (before == evaders[1:, :, CELL].T) & (after == evaders[:-1, :, CELL].T)
    is_counted = model.pursuers[place].visits is not None
    return Tail(
        after.tolist(),
        (is_a_move[actions] & (board.moves[before, actions] == before)).tolist(),
        ((traded & (evaders[1:, :, CAUGHT].T == 0)).any(axis=0) & (before != after)).tolist(),
        (own[1:, TARGET + 1] == 1).tolist(),
        own[1:, VISITS].tolist() if is_counted else [np.inf],
    )
