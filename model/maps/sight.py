"""Which cells see which, computed exactly in integers.

Two cells see each other unless the segment between their centres passes through the inside of a
wall, or between two walls that touch diagonally. Rather than trace every segment, this casts
shadows: in each octant it moves outwards a column at a time, and keeps the closed intervals of
slope that no wall has yet blocked. The work is in proportion to what is visible.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.board import Board
from ..jit.functions import Table, compiled, shared
from ..jit.hooks import trust

trust(__name__)  # whoever calls it has checked the cells

Numbers = NDArray[np.int64]  # the cell number at each [x, y], or _WALL
_WALL = -1
# An octant's steps outwards and sideways, each as (x, y).
_OCTANTS = np.array(
    [(out, 0, 0, side) for out in (1, -1) for side in (1, -1)]
    + [(0, out, side, 0) for out in (1, -1) for side in (1, -1)]
)
Beam = tuple[int, int, int, int, int]  # a column, and the slopes from a/b to c/d
_WHOLE = (1, 0, 1, 1, 1)
FAR = 2**20  # beyond any map


class Terrain(NamedTuple):
    """What sight and walks need to know of a board."""

    numbers: Table
    """A torus's have a margin, so that every shortest line lies within them."""
    xy: Table
    """Each cell's place in `numbers`."""
    moves: Table
    reach: int
    """The square of the longest line of sight."""
    box: tuple[int, int]
    """How far such a line may go along each axis."""
    rings: tuple[int, int]
    """After how many cells each axis comes round, which is `FAR` unless it is a torus's."""
    hops: int
    """The range of a sight that counts moves, and otherwise −1."""
    is_graph: bool


def terrain_of(board: Board) -> Terrain:
    far, shape = (
        FAR if board.sight_range is None else min(FAR, board.sight_range),
        board.sight_shape,
    )
    reach = math.floor(Fraction(far) ** 2) if shape == "round" else FAR**2
    rings = (board.width, board.height) if board.torus else (FAR, FAR)
    box = min(int(far), rings[0] // 2), min(int(far), rings[1] // 2)
    margin = np.array(box) * board.torus
    numbers = board.numbers_with_margin(margin[:, None])
    # Moves are unsigned, so that indexing by a cell needs no test for a negative.
    moves, hops = board.moves.astype(np.uint32), int(far) if shape == "moves" else -1
    return Terrain(numbers, board.xy + margin, moves, reach, box, rings, hops, board.is_graph)


def sight_table(board: Board) -> NDArray[np.bool_]:
    """The lines of sight between all the cells."""
    return sight_rows(terrain_of(board), 0, board.cells)


def visible_pairs(board: Board) -> int:
    """How many ordered pairs of distinct cells see each other."""
    if board.sight_shape == "moves" and board.sight_range is None:
        return board.cells * (board.cells - 1)
    return sum(int(np.count_nonzero(board.sees[cell])) - 1 for cell in range(board.cells))


@compiled()
def sight_rows(terrain: Terrain, first: int, last: int) -> NDArray[np.bool_]:
    """The rows of the table from `first` up to `last`."""
    table = np.zeros((last - first, len(terrain.xy)), dtype=np.bool_)
    for cell in range(first, last):
        numbers, x, y = _window(terrain, cell)
        table[cell - first, cell] = True
        for octant in _OCTANTS:
            _cast(numbers, x, y, octant, _WHOLE, terrain.reach, table[cell - first])
    return table


@compiled()
def _window(terrain: Terrain, cell: int) -> tuple[Table, int, int]:
    """The part of `numbers` within a cell's `box`, and the cell's place in it."""
    x, y, (across, up) = terrain.xy[cell, 0], terrain.xy[cell, 1], terrain.box
    west, south = max(0, x - across), max(0, y - up)
    return terrain.numbers[west : x + across + 1, south : y + up + 1], x - west, y - south


@compiled()
def sight_among(terrain: Terrain, cell: int, cells: Table) -> Table:
    """Which of some cells one sees, but not on a torus. Shadows are cast only towards them."""
    xy, reach, (numbers, x, y) = terrain.xy, terrain.reach, _window(terrain, cell)
    row = np.empty(len(xy), dtype=np.bool_)  # only what will be read is set
    west, south, east, north = FAR, FAR, -FAR, -FAR
    for other in cells:
        dx, dy, row[other] = xy[other, 0] - xy[cell, 0], xy[other, 1] - xy[cell, 1], False
        west, south, east, north = min(west, dx), min(south, dy), max(east, dx), max(north, dy)
    row[cell], reach = True, min(reach, max(-west, east) ** 2 + max(-south, north) ** 2)
    for octant in _OCTANTS:
        outs = west * octant[0] + south * octant[1], east * octant[0] + north * octant[1]
        sides = west * octant[2] + south * octant[3], east * octant[2] + north * octant[3]
        nearest, furthest = max(1, min(outs)), max(outs)
        lowest, highest = max(0, min(sides)), min(nearest, max(sides))
        if furthest >= max(1, lowest) and highest >= 0:
            _cast(numbers, x, y, octant, (1, lowest, furthest, highest, nearest), reach, row)
    return row[cells]


@shared
def _cell(numbers: Numbers, x: int, y: int, octant: NDArray[np.int64], out: int, side: int) -> int:
    x, y = x + out * octant[0] + side * octant[2], y + out * octant[1] + side * octant[3]
    inside = 0 <= x < numbers.shape[0] and 0 <= y < numbers.shape[1]
    return numbers[x, y] if inside else _WALL


@compiled()
def _cast(
    numbers: Numbers, x: int, y: int, octant: Table, first: Beam, reach: int, row: Table
) -> None:
    """Mark what (x, y) sees in one octant, within the `first` beam."""
    beams = [first]  # which wait while one is followed outwards
    out, a, b, c, d = beams.pop()
    while True:
        if out * out > reach or a * d > c * b:
            if not beams:
                return
            out, a, b, c, d = beams.pop()
            continue
        low_a, low_b = a, b
        for side in range(max(0, out * a // b - 1), min(out, out * c // d + 1) + 1):
            cell = _cell(numbers, x, y, octant, out, side)
            if cell != _WALL:
                lit = low_a * out <= side * low_b and side * d <= c * out
                if lit and out * out + side * side <= reach and a * d <= c * b:
                    row[cell] = True
                continue
            # This wall hides the slopes strictly between those of two of its corners.
            near_a, near_b, far_a, far_b = 2 * side - 1, 2 * out + 1, 2 * side + 1, 2 * out - 1
            if far_a * b < a * far_b or near_a * d >= c * near_b or a * d > c * b:
                continue
            if a * near_b <= near_a * b:
                beams.append((out + 1, a, b, near_a, near_b))
            a, b = far_a, far_b
            if _cell(numbers, x, y, octant, out - 1, side + 1) == _WALL:
                a, b = 2, 1  # all that is left passes between two walls that touch
        out += 1
