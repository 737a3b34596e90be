"""A board whose memory grows with the map, and not with its square."""

import threading
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.board import Board
from .sight import sight_rows
from .walks import CATCHES, DISTANCES, SEES, TO_COVER, Work, entries, entry, new_work

MOST_TABLED_CELLS = 2000
"""Up to this many floor cells, a board keeps whole tables over pairs of cells, which is faster."""
_SEARCH_BYTES = 48 * 2**20


def searches_kept(cells: int) -> int:
    return min(256, max(8, _SEARCH_BYTES // (8 * cells)))


class PairTable:
    """Reads as a cells × cells array does, and works each entry out when it is asked for."""

    def __init__(self, board: Any, which: int) -> None:
        self.board, self.which, self.shape = board, which, (board.cells, board.cells)
        self.dtype = np.dtype(bool if which in (SEES, CATCHES) else np.int32)
        # Indexing these two, which take no memory, turns any NumPy index into pairs of cells.
        self._columns = np.broadcast_to(np.arange(board.cells), self.shape)
        self._rows = self._columns.T

    def __len__(self) -> int:
        return self.board.cells

    def __getitem__(self, index: Any) -> Any:
        if type(index) is tuple and all(isinstance(part, int | np.integer) for part in index):
            return self.dtype.type(self.item(*index))
        board, rows, columns = self.board, self._rows[index], self._columns[index]
        if self.which == SEES and isinstance(index, int | np.integer):
            if board.sight_shape != "moves":
                return sight_rows(board.work.terrain, rows[0], rows[0] + 1)[0]
            rows, columns = columns, rows  # so that there is one search, from this cell
        a, b = np.ravel(rows).copy(), np.ravel(columns).copy()
        if self.which == DISTANCES and np.count_nonzero(np.diff(a)) < np.count_nonzero(np.diff(b)):
            a, b = b, a  # search from the side that changes less
        return entries(self.which, board.work, a, b).astype(self.dtype).reshape(np.shape(rows))[()]

    def item(self, a: int, b: int) -> Any:
        """One entry, as a Python number. It is the same as indexing, and quicker."""
        cells = range(self.board.cells)
        return np.array(entry(self.which, self.board.work, cells[a], cells[b]), self.dtype).item()

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        whole = np.empty(self.shape, dtype or self.dtype)
        for row in range(len(self)):
            whole[row] = self[row]
        return whole


class LargeBoard(Board):
    """Its tables over pairs of cells are `PairTable`s, which give the same entries."""

    def __init__(self, *made_from: Any) -> None:
        super().__init__(*made_from)
        self._of_thread = threading.local()

    @property
    def work(self) -> Work:
        if not hasattr(self._of_thread, "work"):
            self._of_thread.work = new_work(self, searches_kept(self.cells))
        return self._of_thread.work

    @cached_property
    def sees(self) -> Any:
        return PairTable(self, SEES)

    @cached_property
    def distances(self) -> Any:
        return PairTable(self._plain or self, DISTANCES)

    @cached_property
    def catches(self) -> Any:
        return PairTable(self._danger or self, CATCHES)

    @cached_property
    def to_cover(self) -> Any:
        return PairTable(self._danger or self, TO_COVER)
