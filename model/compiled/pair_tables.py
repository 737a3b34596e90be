"""A large board's tables over pairs of cells, as compiled code sees them."""

from typing import Any

import numpy as np
from numba import types

from ..maps import walks
from ..maps.large_board import PairTable
from .mirror.words import NATIVE, overload


class Sees:
    def __init__(self, table: PairTable) -> None:
        self.work, self.shape = table.board.work, table.shape

    def __getitem__(self, index: Any) -> Any:
        return look_up(self, index)

    def item(self, a: int, b: int) -> Any:
        cells = self.shape[0]
        if not (-cells <= a < cells and -cells <= b < cells):
            raise IndexError("index is out of bounds")
        return self.entry(a + cells * (a < 0), b + cells * (b < 0))

    def entry(self, a: int, b: int) -> Any:
        return walks.sees(self.work.terrain, a, b)


class Distances(Sees):
    def entry(self, a: int, b: int) -> Any:
        return np.int32(walks.distance(self.work.terrain, self.work.searches, a, b))


class Catches(Sees):
    def entry(self, a: int, b: int) -> Any:
        return walks.catches(self.work, a, b)


class ToCover(Sees):
    def entry(self, a: int, b: int) -> Any:
        work = self.work
        grasp = work.capture_range + 1
        return np.int32(walks.to_cover(work.terrain, work.searches, work.room, grasp, a, b))


def stand_in_for(table: PairTable, _: frozenset[str]) -> Sees:
    return (Sees, Distances, Catches, ToCover)[table.which](table)


def look_up(table: Sees, index: Any) -> Any:
    """`table[index]`. Only compiled code calls it, which picks one of the forms below."""
    raise NotImplementedError


@overload(look_up)
def _look_up(table: Any, index: Any) -> Any:
    def row(table: Any, index: Any) -> Any:
        table.item(index, index)  # which starts a search from there
        return np.array([table.item(index, b) for b in range(table.shape[0])])

    if isinstance(index, types.Integer):
        return row
    forms = {
        "Integer Integer": lambda table, index: table.item(index[0], index[1]),
        "Array Integer": lambda table, index: np.array([table.item(a, index[1]) for a in index[0]]),
        "Integer Array": lambda table, index: np.array([table.item(index[0], b) for b in index[1]]),
        "Integer SliceType": lambda table, index: table[index[0]][index[1]],
        "Array Array": lambda table, index: np.array(
            [table.item(index[0][place], index[1][place]) for place in range(len(index[0]))]
        ),
    }
    parts = [types.unliteral(part) for part in getattr(index, "types", ())]
    if not any(getattr(part, "dtype", None) == types.boolean for part in parts):
        return forms.get(" ".join(type(part).__name__ for part in parts))


NATIVE[look_up] = _look_up
