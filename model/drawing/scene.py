"""What a picture of the game shows. GIFs and the environments both draw this."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.board import Position
from ..playable import Playable

_SHOWN_TRAIL = 14
_LONGEST_LOOP = 16
_BRIEFEST_LOOP = 12


class Token(NamedTuple):
    role: str
    number: int
    pos: Position
    trail: list[Position]
    caught: bool


class Scene(NamedTuple):
    lit: NDArray[np.int64]
    """The positions that some pursuer sees, as rows of x and y."""
    last_seen: list[Position]
    """Where the pursuers take the evaders to be that they cannot see."""
    tokens: list[Token]


def scene_of(model: Playable) -> Scene:
    board, positions = model.board, model.board.positions
    lit = np.zeros(board.cells, dtype=bool)
    for cell in {pursuer.cell for pursuer in model.pursuers}:
        lit |= board.sees[cell]
    remembered = {
        sighting.pos
        for pursuer in model.pursuers
        for evader, sighting in pursuer.sightings.items()
        if not (sighting.in_sight or evader.caught)
    }
    tokens = [
        Token(
            agent.role,
            agent.number,
            positions[agent.cell],
            [positions[cell] for cell in agent.trail][-_SHOWN_TRAIL:],
            agent.caught,
        )
        for agent in model.players
    ]
    return Scene(board.xy[lit], sorted(remembered), tokens)


def loop_length(cells: Sequence[int]) -> int | None:
    """The length of the loop that a path ends in, if it has gone round three times.

    1 means standing still. The loop must have lasted `_BRIEFEST_LOOP` steps.
    """
    cells = list(cells)
    for length in range(1, _LONGEST_LOOP + 1):
        span = max(3 * length, _BRIEFEST_LOOP)
        if len(cells) >= span and cells[-span + length :] == cells[-span:-length]:
            return length
    return None
