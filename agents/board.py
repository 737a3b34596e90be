"""The map as agents know it: numbered floor cells, and tables of what follows from the walls."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ..model.settings.settings import Settings

Position = tuple[int, int]

NORTH, EAST, SOUTH, WEST = ACTIONS = (0, 1, 2, 3)
_STRAIGHT = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
_DIAGONAL = {
    "north-east": (1, 1),
    "south-east": (1, -1),
    "south-west": (-1, -1),
    "north-west": (-1, 1),
}
_KEPT_BOARDS = 16  # with other ranges, for each plain one


def actions_under(settings: "Settings") -> dict[str, Position]:
    """The name and the offset of each action, in the order of their numbers."""
    diagonal = _DIAGONAL if settings.diagonal else {}
    return _STRAIGHT | diagonal | ({"stay": (0, 0)} if settings.stay else {})


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array


def row_blocks(cells: int) -> list[slice]:
    """Split a cells × cells table into blocks of rows, to bound the memory of working on it."""
    size = max(1, 100_000 // cells)
    return [slice(start, start + size) for start in range(0, cells, size)]


class Geometry:
    """How two cells lie to each other. No other code works that out from their coordinates."""

    positions: Sequence[Position]
    numbers: NDArray[np.int64]
    moves: NDArray[np.int64]

    def offset(self, cell: int, other: int) -> tuple[int, int]:
        """How far east and how far north `other` lies from `cell`."""
        (x, y), (other_x, other_y) = self.positions[cell], self.positions[other]
        return other_x - x, other_y - y

    def shifted(self, cell: int, east: int, north: int) -> int:
        """The cell at this offset from another, or −1 if there is no floor."""
        (x, y), (width, height) = self.positions[cell], self.numbers.shape
        x, y = x + east, y + north
        return self.numbers[x, y] if 0 <= x < width and 0 <= y < height else -1

    def gap(self, cell: int, other: int) -> int:
        """A number by which to tell what is nearer: the square of the straight distance."""
        east, north = self.offset(cell, other)
        return east * east + north * north

    def heading(self, cell: int, other: int) -> int:
        """The action that points most nearly from one cell to another; north or south on a tie."""
        east, north = self.offset(cell, other)
        if abs(east) > abs(north):
            return EAST if east > 0 else WEST
        return NORTH if north >= 0 else SOUTH

    def least_moves(self, cell: int, other: int) -> int:
        """The distance if there were no walls. On a large map, it is far quicker to find."""
        east, north = self.offset(cell, other)
        has_diagonals = self.moves.shape[1] >= 8
        return max(abs(east), abs(north)) if has_diagonals else abs(east) + abs(north)


class Board(Geometry):
    """A map's geometry. A *cell* is a floor cell's number; a *position* is Mesa's `(x, y)`.

    Attributes:
        walls: `walls[x, y]` is true on a wall.
        positions: the position of each cell; `xy` is the same as an array.
        cell_at: the cell at each floor position.
        numbers: the same as an array, with −1 on walls.
        actions: the numbers of the actions in force. Each has its `action_names` and `offsets`.
        moves: `moves[cell, action]` is the cell that the action leads to.

    The larger tables are made on first use, so a board is cheap until it is played. On a large map
    those over pairs of cells are never made: they read the same, and work out what is asked for.
    """

    def __init__(
        self,
        walls: NDArray[np.bool_],
        sight: Callable[[NDArray[np.bool_], float | None], NDArray[np.bool_]],
        sight_range: float | None,
        capture_range: int,
        actions: dict[str, Position],
    ) -> None:
        self._made_from = walls, sight, sight_range, capture_range, actions
        self.walls = read_only(walls)
        self.width, self.height = walls.shape
        self.xy = read_only(np.ascontiguousarray(np.argwhere(~walls), dtype=np.int64))
        self.cells = len(self.xy)
        numbers = np.full(walls.shape, -1)
        numbers[~walls] = np.arange(self.cells)
        self.numbers = read_only(numbers)
        self.actions = tuple(range(len(actions)))
        self.action_names, self.offsets = tuple(actions), tuple(actions.values())
        self.moves = read_only(np.column_stack([self._move(*offset) for offset in self.offsets]))
        self._sight = sight
        self.sight_range, self.capture_range = sight_range, capture_range
        self._plain: Board | None = None  # if this one was made by its `with_ranges`
        self._danger: Board | None = None
        self.derived: dict[object, Any] = {}
        """Tables that others work out from this board, kept as long as it is."""

    def with_ranges(
        self, sight_range: float | None, capture_range: int, danger: "Board | None" = None
    ) -> "Board":
        """The board of an agent that has these ranges.

        An evader's takes `catches` and `to_cover` from `danger`, which is the pursuers' board.
        """
        like = danger or self
        if (sight_range, capture_range) == (like.sight_range, like.capture_range):
            return like
        kept, key = self.derived.setdefault(Board, {}), (sight_range, capture_range, danger)
        if not (board := kept.pop(key, None)):
            walls, sight, _, _, actions = self._made_from
            board = type(self)(walls, sight, sight_range, capture_range, actions)
            board._plain, board._danger = self, danger
        kept[key] = board
        if len(kept) > _KEPT_BOARDS:
            del kept[next(iter(kept))]
        return board

    def walls_with_margin(self, margin: int) -> NDArray[np.bool_]:
        """`walls`, with what lies up to so many squares beyond each edge."""
        return np.pad(self.walls, margin, constant_values=True)

    def _move(self, dx: int, dy: int) -> NDArray[np.int64]:
        """Where an offset leads from each cell. A diagonal needs floor on both sides of it."""
        fenced, (x, y) = np.pad(self.numbers, 1, constant_values=-1), self.xy.T + 1
        is_open = (
            (fenced[x + dx, y + dy] >= 0) & (fenced[x + dx, y] >= 0) & (fenced[x, y + dy] >= 0)
        )
        return np.where(is_open, fenced[x + dx, y + dy], fenced[x, y])

    @cached_property
    def positions(self) -> Sequence[Position]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return tuple(zip(*self.xy.T.tolist(), strict=True))

    @cached_property
    def cell_at(self) -> dict[Position, int]:
        return {position: cell for cell, position in enumerate(self.positions)}

    @cached_property
    def sees(self) -> NDArray[np.bool_]:
        """`sees[a, b]` is true if the two cells see each other."""
        return read_only(self._sight(self.walls, self.sight_range))

    @cached_property
    def distances(self) -> NDArray[np.int32]:
        """`distances[a, b]` is the number of moves on a shortest path."""
        if self._plain:
            return self._plain.distances
        from scipy.sparse import csgraph, csr_array  # which would slow the start of every command

        sources = np.repeat(np.arange(self.cells), len(self.actions))
        graph = csr_array((np.ones(sources.size), (sources, self.moves.ravel())))
        table = np.empty((self.cells, self.cells), dtype=np.int32)
        for rows in row_blocks(self.cells):
            starts = np.arange(self.cells)[rows]
            table[rows] = csgraph.dijkstra(graph, indices=starts, unweighted=True)
        return read_only(table)

    @cached_property
    def catches(self) -> NDArray[np.bool_]:
        """`catches[a, b]` is true if a pursuer on `a` catches an evader on `b`."""
        if self._danger:
            return self._danger.catches
        if self.capture_range == 0:
            return read_only(np.eye(self.cells, dtype=bool))
        return read_only(self.sees & (self.distances <= min(self.capture_range, self.cells)))

    @cached_property
    def to_cover(self) -> NDArray[np.int32]:
        """`to_cover[a, b]` is the number of moves from `a` to cover from a pursuer on `b`.

        Cover is floor that the pursuer cannot see, now or after one move. The way there keeps out
        of the pursuer's reach. Where there is none, the entry is `cells`.
        """
        if self._danger:
            return self._danger.to_cover
        table = np.empty((self.cells, self.cells), dtype=np.int32)
        for rows in row_blocks(self.cells):
            exposed = self.sees[rows] | self.sees[self.moves[rows]].any(axis=1)
            barred = self.distances[rows] <= min(self.capture_range + 1, self.cells)
            moves = np.where(exposed, self.cells, 0).astype(np.int32)
            while True:
                onward = np.minimum.reduce([moves[:, step] for step in self.moves.T]) + 1
                shorter = (onward < moves) & ~barred
                if not shorter.any():
                    break
                moves[shorter] = onward[shorter]
            table[:, rows] = moves.T
        return read_only(table)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._plain:
            return self._plain.with_ranges, (self.sight_range, self.capture_range, self._danger)
        return type(self), self._made_from

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes, and can be large
