"""The board as compiled code sees it: it reads the same, and holds arrays in place of a dict."""

from typing import Any

import numpy as np

from ...agents.board import Board
from .mirror.packing import Roster


class BoardView:
    """It has only the attributes that the code names, as a table is made when first asked for."""

    def __init__(self, board: Board, names: frozenset[str]) -> None:
        for name in sorted(names.intersection(dir(board)) - {"derived", "positions", "cell_at"}):
            if not name.startswith("_"):
                setattr(self, name, getattr(board, name))
        if "positions" in names:
            if Roster not in board.derived:
                board.derived[Roster] = np.append(board.cells, board.xy)
            self.positions = Roster((0, 0), board.derived[Roster])
        if "cell_at" in names:
            self.cell_at = CellAt(board)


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
