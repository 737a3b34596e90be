"""How two cells lie to each other, on a grid, a torus or a graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Position = tuple[int, int]

NORTH, EAST, SOUTH, WEST = ACTIONS = (0, 1, 2, 3)


def shortest(offset: int, side: int) -> int:
    """The shorter of the two ways round a ring of so many cells."""
    return offset - side * (2 * offset > side) + side * (2 * offset < -side)


class Geometry:
    """No other code works this out from coordinates. `Board` says what the attributes are."""

    positions: Sequence[Position]
    numbers: NDArray[np.int64]
    moves: NDArray[np.int64]
    points: NDArray[np.float64]
    hops: Any
    ways: int
    torus: bool
    is_graph: bool

    def offset(self, cell: int, other: int) -> tuple[int, int]:
        """How far east and how far north `other` lies from `cell`, by the shortest way."""
        (x, y), (other_x, other_y) = self.positions[cell], self.positions[other]
        if self.torus:
            width, height = self.numbers.shape
            return shortest(other_x - x, width), shortest(other_y - y, height)
        return other_x - x, other_y - y

    def shifted(self, cell: int, east: int, north: int) -> int:
        """The cell at this offset from another, or −1 if there is no floor."""
        (x, y), (width, height) = self.positions[cell], self.numbers.shape
        x, y = x + east, y + north
        if self.torus:
            x, y = x % width, y % height
        return self.numbers[x, y] if 0 <= x < width and 0 <= y < height else -1

    def gap(self, cell: int, other: int) -> int:
        """It tells what is nearer: the straight distance squared or, on a graph, the moves."""
        if self.is_graph:
            return int(self.hops[cell, other])
        east, north = self.offset(cell, other)
        return east * east + north * north

    def heading(self, cell: int, other: int) -> int:
        """The point of the compass at which `other` lies from `cell`; north or south on a tie."""
        east, north = self.offset(cell, other)
        if abs(east) > abs(north):
            return EAST if east > 0 else WEST
        return NORTH if north >= 0 else SOUTH

    def away(self, cell: int, other: int) -> int:
        """The action that points most nearly away from `other`. On a grid it may meet a wall."""
        if not self.is_graph:
            return self.heading(other, cell)
        (east, north), best, most = self._line(other, cell), 0, -np.inf
        for action in range(self.ways):
            if self.moves[cell, action] != cell:
                dx, dy = self._line(cell, self.moves[cell, action])
                along = (dx * east + dy * north) / np.sqrt(dx * dx + dy * dy + 1e-12)
                best, most = (action, along) if along > most else (best, most)
        return best

    def least_moves(self, cell: int, other: int) -> int:
        """The distance if there were no walls. On a large grid, it is far quicker to find."""
        if self.is_graph:
            return int(self.hops[cell, other])
        east, north = self.offset(cell, other)
        has_diagonals = self.moves.shape[1] >= 8
        return max(abs(east), abs(north)) if has_diagonals else abs(east) + abs(north)

    def is_corridor(self, cell: int) -> bool:
        """Whether a cell is in no square of 2 × 2 floor cells, or a node has under three edges."""
        if self.is_graph:
            return self.ways < 3 or self.moves[cell, 2] == cell
        for way in ACTIONS:
            turn, ahead = (way + 1) % len(ACTIONS), self.moves[cell, way]
            is_open = ahead != cell and self.moves[cell, turn] != cell
            if is_open and self.moves[ahead, turn] != ahead:
                return False
        return True

    def _line(self, cell: int, other: int) -> tuple[float, float]:
        points = self.points
        return points[other, 0] - points[cell, 0], points[other, 1] - points[cell, 1]
