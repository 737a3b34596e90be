"""Which cells see which, computed exactly in integers.

Two cells see each other unless the segment between their centres passes through the inside of a
wall, or between two walls that touch diagonally. Rather than trace every segment, this casts
shadows: in each octant it moves outwards a column at a time, and keeps the closed intervals of
slope that no wall has yet blocked. The work is in proportion to what is visible.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..jit.functions import Table, compiled, shared
from ..jit.hooks import trust

trust(__name__)  # whoever calls it has checked the cells

Numbers = NDArray[np.int32]  # the cell number at each [x, y], or _WALL
_WALL = -1
# An octant's steps outwards and sideways, each as (x, y).
_OCTANTS = np.array(
    [(out, 0, 0, side) for out in (1, -1) for side in (1, -1)]
    + [(0, out, side, 0) for out in (1, -1) for side in (1, -1)]
)
Beam = tuple[int, int, int, int, int]  # a column, and the slopes from a/b to c/d
_WHOLE = (1, 0, 1, 1, 1)


def sight_table(walls: NDArray[np.bool_], sight_range: float | None = None) -> NDArray[np.bool_]:
    """`table[a, b]` for all floor cells, which are numbered by x and then by y."""
    cells = int((~walls).sum())
    return _look(_numbered(walls), squared(sight_range), 0, cells, cells)


def sight_row(numbers: NDArray[Any], xy: NDArray[Any], reach: int, cell: int) -> NDArray[np.bool_]:
    """What one cell sees. `reach` is the square of the range."""
    row = np.zeros(len(xy), dtype=np.bool_)
    row[cell] = True
    for octant in _OCTANTS:
        _cast(numbers, xy[cell, 0], xy[cell, 1], octant, _WHOLE, reach, row)
    return row


@compiled()
def sight_among(numbers: Table, xy: Table, reach: int, cell: int, cells: Table) -> Table:
    """`sight_row(...)[cells]`. Shadows are cast only towards the rectangle that holds the cells."""
    row = np.empty(len(xy), dtype=np.bool_)  # only what will be read is set
    x, y = xy[cell, 0], xy[cell, 1]
    west, south, east, north = len(numbers), numbers.shape[1], -len(numbers), -numbers.shape[1]
    for other in cells:
        dx, dy, row[other] = xy[other, 0] - x, xy[other, 1] - y, False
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


def visible_pairs(walls: NDArray[np.bool_], sight_range: float | None = None) -> int:
    """How many ordered pairs of distinct cells see each other, without making the whole table."""
    cells, numbers, reach = int((~walls).sum()), _numbered(walls), squared(sight_range)
    blocks = (_look(numbers, reach, a, min(a + 256, cells), cells) for a in range(0, cells, 256))
    return sum(int(np.count_nonzero(block)) for block in blocks) - cells


def squared(sight_range: float | None) -> int:
    return 2**40 if sight_range is None else min(2**40, math.floor(Fraction(sight_range) ** 2))


def _numbered(walls: NDArray[np.bool_]) -> Numbers:
    numbers = np.full(walls.shape, _WALL, dtype=np.int32)
    numbers[~walls] = np.arange((~walls).sum())
    return numbers


@compiled()
def _look(numbers: Numbers, reach: int, first: int, last: int, cells: int) -> NDArray[np.bool_]:
    """The rows of the sight table from `first` up to `last`."""
    table = np.zeros((last - first, cells), dtype=np.bool_)
    for x in range(numbers.shape[0]):
        for y in range(numbers.shape[1]):
            if first <= numbers[x, y] < last:
                row = table[numbers[x, y] - first]
                row[numbers[x, y]] = True
                for octant in _OCTANTS:
                    _cast(numbers, x, y, octant, _WHOLE, reach, row)
    return table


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
