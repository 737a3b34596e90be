"""The map as agents know it: numbered floor cells, and tables of what follows from the walls."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

Position = tuple[int, int]

NORTH, EAST, SOUTH, WEST = ACTIONS = (0, 1, 2, 3)
ACTION_NAMES = ("north", "east", "south", "west")
OFFSETS = ((0, 1), (1, 0), (0, -1), (-1, 0))


class Sighting(NamedTuple):
    """Where an opponent was last seen, and whether it is in sight now."""

    cell: int
    pos: Position
    in_sight: bool


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array


def row_blocks(cells: int) -> list[slice]:
    """Split a cells × cells table into blocks of rows, to bound the memory of working on it."""
    size = max(1, 100_000 // cells)
    return [slice(start, start + size) for start in range(0, cells, size)]


class Board:
    """A map's geometry. A *cell* is a floor cell's number; a *position* is Mesa's `(x, y)`.

    Attributes:
        walls: `walls[x, y]` is true on a wall.
        positions: the position of each cell; `xy` is the same as an array.
        cell_at: the cell at each floor position.
        exits: `exits[cell][action]` is the position that the action leads to, or None if blocked.
        moves: `moves[cell, action]` is the cell that the action leads to.

    The tables over pairs of cells are made on first use, so a board is cheap until it is played.
    """

    def __init__(
        self, walls: NDArray[np.bool_], sight: Callable[[], NDArray[np.bool_]], capture_range: int
    ) -> None:
        self.walls = read_only(walls)
        self.width, self.height = walls.shape
        self.xy = read_only(np.ascontiguousarray(np.argwhere(~walls), dtype=np.int32))
        self.positions: tuple[Position, ...] = tuple((x, y) for x, y in self.xy.tolist())
        self.cells = len(self.positions)
        self.cell_at = {position: cell for cell, position in enumerate(self.positions)}
        neighbours = ([(x + dx, y + dy) for dx, dy in OFFSETS] for x, y in self.positions)
        self.exits = tuple(
            tuple(p if p in self.cell_at else None for p in row) for row in neighbours
        )
        moves = [
            [cell if pos is None else self.cell_at[pos] for pos in row]
            for cell, row in enumerate(self.exits)
        ]
        self.moves = read_only(np.array(moves, dtype=np.uint32))
        self._sight = sight
        self.capture_range = capture_range
        self.derived: dict[object, NDArray[Any]] = {}
        """Tables that built-in strategies work out from this board, kept as long as it is."""

    @cached_property
    def sees(self) -> NDArray[np.bool_]:
        """`sees[a, b]` is true if the two cells see each other."""
        return read_only(self._sight())

    @cached_property
    def sightings(self) -> tuple[tuple[Sighting, Sighting], ...]:
        """`sightings[cell][in_sight]`, made once since agents need one at every step."""
        return tuple(
            (Sighting(cell, pos, False), Sighting(cell, pos, True))
            for cell, pos in enumerate(self.positions)
        )

    @cached_property
    def distances(self) -> NDArray[np.uint16]:
        """`distances[a, b]` is the number of moves on a shortest path."""
        sources = np.repeat(np.arange(self.cells), len(ACTIONS))
        graph = csr_array((np.ones(sources.size), (sources, self.moves.ravel())))
        table = np.empty((self.cells, self.cells), dtype=np.uint16)
        for rows in row_blocks(self.cells):
            table[rows] = dijkstra(graph, indices=np.arange(self.cells)[rows], unweighted=True)
        return read_only(table)

    @cached_property
    def catches(self) -> NDArray[np.bool_]:
        """`catches[a, b]` is true if a pursuer on `a` catches an evader on `b`."""
        if self.capture_range == 0:
            return read_only(np.eye(self.cells, dtype=bool))
        return read_only(self.sees & (self.distances <= min(self.capture_range, self.cells)))

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes, and can be large
