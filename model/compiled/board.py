"""The board as compiled code sees it. It reads the same, on a large map too."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ...agents.board import Board, read_only
from ...agents.geometry import Geometry
from ..jit.hooks import PROXIES
from ..jit.packing import PackedList
from ..jit.sequences import look_up
from ..maps import walks
from ..maps.large_board import LargeBoard, PairTable
from ..maps.sight import FAR, sight_among


class BoardView(Geometry):
    """It has only the attributes that the code names, as a table is made when first asked for."""

    def __init__(self, board: Board, names: frozenset[str]) -> None:
        for name in sorted(names.intersection(dir(board)) - {"derived", "positions", "cell_at"}):
            is_data = not (name.startswith("_") or callable(getattr(type(board), name, None)))
            if is_data and not hasattr(type(self), name):
                setattr(self, name, getattr(board, name))
        if "positions" in names:
            if PackedList not in board.derived:
                board.derived[PackedList] = np.append(board.cells, board.xy)
            self.positions = cast(Any, PackedList((0, 0), board.derived[PackedList]))
        if "cell_at" in names:
            self.cell_at = CellAt(board)


class RulesBoard(BoardView):
    """What the rules ask of a board. A table that they will not read is not made."""

    _FIXED_WIDTH = ("xy",)

    def __init__(self, board: Board, needs_distances: bool = False) -> None:
        super().__init__(board, frozenset({"sees", "xy", *Geometry.__annotations__}))
        is_free = isinstance(board, LargeBoard)
        self.catches = board.catches if is_free or board.capture_range else _none_of(np.bool_)
        self.distances = board.distances if is_free or needs_distances else _none_of(np.int32)


class PlainView(BoardView):
    """The sort of board is a constant here, so the compiler drops the code for the other sorts."""

    torus = is_graph = cast(bool, property(lambda _: False))


class PlainRulesBoard(RulesBoard, PlainView):
    pass


def view_of(board: Board, names: frozenset[str]) -> BoardView:
    return (BoardView if board.torus or board.is_graph else PlainView)(board, names)


def for_the_rules(board: Board, needs_distances: bool) -> Any:
    cls = RulesBoard if board.torus or board.is_graph else PlainRulesBoard
    return cls(board, needs_distances)


def _none_of(dtype: type) -> NDArray[Any]:
    return read_only(np.zeros((0, 0), dtype))


class CellAt:
    def __init__(self, board: Board) -> None:
        self.numbers: Any = board.numbers

    def __contains__(self, pos: Any) -> bool:
        (x, y), (width, height) = pos, self.numbers.shape
        return 0 <= x < width and 0 <= y < height and self.numbers[x, y] >= 0

    def __getitem__(self, pos: Any) -> int:
        if pos not in self:
            raise KeyError("the position is not floor")
        return self.numbers[pos[0], pos[1]]

    def get(self, pos: Any, default: Any = None) -> Any:
        return self[pos] if pos in self else default  # noqa: SIM401


class Pairs:
    """A `PairTable`. A subclass works out its entries."""

    def __init__(self, table: PairTable) -> None:
        self.work, self.shape = table.board.work, table.shape

    def __getitem__(self, index: Any) -> Any:
        return look_up(self, index)

    def item(self, a: int, b: int) -> Any:
        return self.entry(self.checked(a), self.checked(b))

    def checked(self, cell: int) -> int:
        cells = self.shape[0]
        if not -cells <= cell < cells:
            raise IndexError("index is out of bounds")
        return cell + cells * (cell < 0)

    def among(self, cell: int, cells: Any) -> Any:
        return np.array([self.item(cell, other) for other in cells])

    def entry(self, a: int, b: int) -> Any:
        raise NotImplementedError


class Sees(Pairs):
    def entry(self, a: int, b: int) -> Any:
        return walks.sees(self.work, a, b)

    def among(self, cell: int, cells: Any) -> Any:
        """One cell's view of many is worked out all at once, if it is along plain lines."""
        terrain = self.work.terrain
        if terrain.hops >= 0 or terrain.rings[0] < FAR:
            return np.array([self.item(other, cell) for other in cells])
        for other in cells:
            self.checked(other)
        return sight_among(terrain, self.checked(cell), cells)


class Distances(Pairs):
    def entry(self, a: int, b: int) -> Any:
        return np.int32(walks.distance(self.work, a, b))


class Catches(Pairs):
    def entry(self, a: int, b: int) -> Any:
        return walks.catches(self.work, a, b)


class ToCover(Pairs):
    def entry(self, a: int, b: int) -> Any:
        return np.int32(walks.to_cover(self.work, a, b))


def _proxy_for(table: PairTable, _: frozenset[str]) -> Pairs:
    return (Sees, Distances, Catches, ToCover)[table.which](table)


PROXIES.update({Board: view_of, LargeBoard: view_of, PairTable: _proxy_for})
