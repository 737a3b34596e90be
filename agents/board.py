"""The map as agents know it: numbered floor cells, and tables of what follows from the walls."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .geometry import Geometry, Position

_STRAIGHT = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
_DIAGONAL = {
    "north-east": (1, 1),
    "south-east": (1, -1),
    "south-west": (-1, -1),
    "north-west": (-1, 1),
}
_KEPT_BOARDS = 16  # with other ranges, for each plain one


class Layout(NamedTuple):
    """All that a board is made from, but for an agent's ranges."""

    walls: NDArray[np.bool_]
    look: Callable[["Board"], NDArray[np.bool_]]
    """It makes the table of the lines of sight."""
    sight_shape: str
    diagonal: bool
    stay: bool
    torus: bool
    graph: tuple[NDArray[np.int64], NDArray[np.float64]] | None
    """A graph's `moves` along its edges, and its `points`."""


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array


def row_blocks(cells: int) -> list[slice]:
    """Split a cells × cells table into blocks of rows, to bound the memory of working on it."""
    size = max(1, 100_000 // cells)
    return [slice(start, start + size) for start in range(0, cells, size)]


class Board(Geometry):
    """A map's geometry. A *cell* is a floor cell's number; a *position* is Mesa's `(x, y)`.

    Attributes:
        walls: `walls[x, y]` is true on a wall.
        positions: the position of each cell; `xy` is the same as an array.
        cell_at: the cell at each floor position.
        numbers: the same as an array, with −1 on walls.
        points: where each cell is drawn. That is its position, unless it is a node of a graph.
        actions: the numbers of the actions in force, with `action_names`. A grid's have `offsets`.
        ways: how many of them, from the first, go north, east, south and west, or along edges.
        moves: `moves[cell, action]` is the cell that the action leads to.

    The larger tables are made on first use, so a board is cheap until it is played. On a large map
    those over pairs of cells are never made: they read the same, and work out what is asked for.
    """

    def __init__(self, layout: Layout, sight_range: float | None, capture_range: int) -> None:
        self._layout, self.walls = layout, read_only(walls := layout.walls)
        self.torus, self.is_graph = layout.torus, layout.graph is not None
        self.sight_shape = "moves" if self.is_graph else layout.sight_shape
        self.width, self.height = walls.shape
        self.xy = read_only(np.ascontiguousarray(np.argwhere(~walls), dtype=np.int64))
        self.cells = len(self.xy)
        numbers = np.full(walls.shape, -1)
        numbers[~walls] = np.arange(self.cells)
        self.numbers = read_only(numbers)
        stay = {"stay": (0, 0)} if layout.stay else {}
        if layout.graph:
            edges, points = layout.graph
            self.ways, self.offsets = edges.shape[1], ()
            self.action_names = (*(f"edge {way + 1}" for way in range(self.ways)), *stay)
            moves = [edges, *[np.arange(self.cells)] * layout.stay]
        else:
            actions, points = _STRAIGHT | (_DIAGONAL if layout.diagonal else {}) | stay, self.xy
            self.ways, self.offsets = len(_STRAIGHT), tuple(actions.values())
            self.action_names = tuple(actions)
            moves = [self._move(*offset) for offset in self.offsets]
        self.actions = tuple(range(len(self.action_names)))
        self.moves, self.points = read_only(np.column_stack(moves)), read_only(points.astype(float))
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
            board = type(self)(self._layout, sight_range, capture_range)
            board._plain, board._danger = self, danger
        kept[key] = board
        if len(kept) > _KEPT_BOARDS:
            del kept[next(iter(kept))]
        return board

    def numbers_with_margin(self, margin: Any) -> NDArray[np.int64]:
        """`numbers`, with what lies beyond the edges. The margin is given as to `np.pad`."""
        if self.torus:
            return np.pad(self.numbers, margin, "wrap")
        return np.pad(self.numbers, margin, constant_values=-1)

    def strokes(self, path: Sequence[int]) -> list[list[int]]:
        """A path in pieces that can each be drawn as a line. None crosses the edge of a torus."""
        pieces = [[*path[:1]]]
        for cell, onward in pairwise(path):
            if self.torus and abs(self.xy[onward] - self.xy[cell]).max() > 1:
                pieces.append([])
            pieces[-1].append(onward)
        return pieces

    def _move(self, dx: int, dy: int) -> NDArray[np.int64]:
        """Where an offset leads from each cell. A diagonal needs floor on both sides of it."""
        fenced, (x, y) = self.numbers_with_margin(1), self.xy.T + 1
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
        if self.sight_shape != "moves":
            return read_only(self._layout.look(self))
        if self.sight_range is None:
            return read_only(np.ones((self.cells, self.cells), bool))
        return read_only(self.distances <= self.sight_range)

    @cached_property
    def hops(self) -> Any:  # pyright: ignore[reportIncompatibleVariableOverride]
        """A graph's `distances`. A grid has no need of them to tell what is near."""
        return self.distances if self.is_graph else read_only(np.zeros((0, 0), np.int32))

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
        return type(self), (self._layout, self.sight_range, self.capture_range)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes, and can be large
