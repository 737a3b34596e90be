"""Why a trained pursuer misses."""

from collections import deque
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from ..agents.board import Board
from ..agents.pursuer import PursuerAgent
from ..model.drawing.images import loop_length
from ..model.evaluation import FrozenPlay, Progress, playing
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


class PursuerStep(NamedTuple):
    """One step of the pursuer that a miss is judged by."""

    cell: int
    moved: bool
    """False if it pushed against a wall."""
    swapped: bool
    in_sight: bool
    visits: float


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
    recent: deque[list[PursuerStep]] = deque(maxlen=TAIL)
    with playing(model, FrozenPlay(episodes, step_limit, seed)) as loop:
        for episode in loop.steps(seed_each=True):
            if episode.steps:
                recent.append([_last_step(model, pursuer) for pursuer in model.pursuers])
            if not episode.over:
                continue
            if not episode.caught:
                nearest = _nearest_pursuer(model)
                tail = [steps[nearest] for steps in recent]
                signs, cells = signs_of(tail, episode.escaped), [step.cell for step in tail]
                misses.append(Miss(loop.seed + model.episodes_done - 1, signs, cells))
            recent.clear()
            if progress:
                progress(model.episodes_done)
    return Diagnosis(loop.episodes, misses, model.board)


def signs_of(tail: list[PursuerStep], escaped: bool = False) -> list[str]:
    """The causes that the end of a miss shows, in the order of `CAUSES`."""
    cells, moved, swapped, in_sight, visits = zip(*tail, strict=True)
    pushing = np.mean(moved) <= 0.5
    confined = len(tail) >= 12 and len(set(cells)) <= len(tail) / 10
    shown = {
        "escaped": escaped,
        "swapping": sum(swapped) >= 3,
        "seldom_visited": median(visits) < _SELDOM,
        "wall": pushing,
        "loop": not pushing and (confined or (loop_length(cells) or 1) > 1),
        "lost_sight": np.mean(in_sight) <= 0.1,
    }
    return [cause for cause, seen in shown.items() if seen] or ["other"]


def _nearest_pursuer(model: PursuitModel) -> int:
    free = [evader.cell for evader in model.evaders if not evader.caught] or [0]
    return int(np.argmin([model.board.distances[p.cell, free].min() for p in model.pursuers]))


def _last_step(model: PursuitModel, pursuer: PursuerAgent) -> PursuerStep:
    move = pursuer.previous_cell, pursuer.cell
    # It may also stand still by choice, or because a teammate is in its way.
    board, action = model.board, pursuer.action or 0
    pushed = any(board.offsets[action]) and board.moves[move[0], action] == move[0]
    return PursuerStep(
        pursuer.cell,
        not pushed,
        move[0] != move[1]
        and any((evader.cell, evader.previous_cell) == move for evader in pursuer.opponents),
        pursuer.knowledge.target.in_sight,
        np.inf if pursuer.visits is None else pursuer.visits[pursuer.state],
    )
