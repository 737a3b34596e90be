"""What a map is: a rectangle of wall and floor, with the places where agents start."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..text_input import LineError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_SIDE = 2048
GRIDS, GRAPHS = ("thesis", "open", "rooms", "maze", "ring"), ("petersen", "dodecahedron")
BUILT_IN = (*GRIDS, *GRAPHS)


class MapError(LineError):
    """A fault in a map, told without the name of its file."""


def check_size(*sides: int) -> None:
    if max(sides) > MAX_SIDE:
        raise MapError(f"the map is too large. The limit is {MAX_SIDE:,} cells a side.")


def built_in_text(name: str) -> str:
    return (Path(__file__).with_name("built_in") / f"{name}.txt").read_text(encoding="utf-8")


def rows_of(marks: "NDArray[np.bytes_]") -> tuple[str, ...]:
    """An array of single marks, north first, as a map's rows."""
    return tuple(row.tobytes().decode() for row in marks)


@dataclass(frozen=True)
class Map:
    """Rows of marks, north first. Maps with the same rows are equal.

    `#` is wall and `.` is floor. `P` and `E` are floor on which pursuers and evaders start.
    """

    rows: tuple[str, ...]
    name: str = field(default="custom", compare=False)
    torus: bool = field(default=False, compare=False)
    """Whether floor is connected across the edges. The setting of this name decides that."""
    nodes: tuple[str, ...] = field(default=(), repr=False)
    """Their own names, if it is a `GraphMap`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", tuple(self.rows))
        if not any(row.strip("#") for row in self.rows):
            raise MapError("the map has no floor.")
        check_size(self.width, self.height)
        if any(len(row) != self.width or row.strip(".#PE") for row in self.rows):
            raise MapError("a Map has rows of one length, in the marks . # P E. Use parse_map.")
        if any("P" in row or "E" in row for row in self.rows):
            self._check_starts()

    def _check_starts(self) -> None:
        marks = self.marks
        lost = ((marks == b"P") | (marks == b"E")) & self.walls.T[::-1]
        if lost.any():
            row, column = divmod(int(lost.argmax()), self.width)
            raise MapError(
                f"the start mark in row {row + 1}, column {column + 1} is cut off from the "
                "largest region of floor, which is the one that is played."
            )

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def marks(self) -> "NDArray[np.bytes_]":
        """The rows as an array, with a byte for each cell."""
        import numpy as np

        return np.frombuffer("".join(self.rows).encode(), "S1").reshape(self.height, self.width)

    @cached_property
    def walls(self) -> "NDArray[np.bool_]":
        """`walls[x, y]`. Floor outside the largest connected region counts as wall."""
        import numpy as np
        from scipy.ndimage import label

        regions = np.empty((self.height, self.width), dtype=np.int32)
        label(self.marks != b"#", output=regions)  # numbered in reading order, which settles a tie
        regions = _joined_at_the_edges(regions) if self.torus else regions
        largest = 1 + np.bincount(regions.ravel())[1:].argmax()
        return np.ascontiguousarray((regions != largest)[::-1].T)

    @cached_property
    def pursuer_starts(self) -> tuple[tuple[int, int], ...]:
        """The positions marked `P`, by x and then y."""
        return self._marked(b"P")

    @cached_property
    def evader_starts(self) -> tuple[tuple[int, int], ...]:
        """The positions marked `E`, by x and then y."""
        return self._marked(b"E")

    def _marked(self, mark: bytes) -> tuple[tuple[int, int], ...]:
        x, y = (self.marks == mark)[::-1].T.nonzero()
        return tuple(zip(x.tolist(), y.tolist(), strict=True))

    @cached_property
    def free_cells(self) -> int:
        return int((~self.walls).sum())

    @cached_property
    def cut_off_cells(self) -> int:
        """Floor that is not played, since it cannot be reached from the largest region."""
        return sum(len(row) - row.count("#") for row in self.rows) - self.free_cells

    @property
    def cut_off_note(self) -> str | None:
        count = self.cut_off_cells
        note = f"{self.name} has floor that is cut off from the rest, and counts as wall"
        return f"{note}: {count:,} {'cell' if count == 1 else 'cells'}." if count else None

    @property
    def is_built_in(self) -> bool:
        return self.name in GRIDS and list(self.rows) == built_in_text(self.name).split()

    @property
    def graph(self) -> "tuple[NDArray[np.int64], NDArray[np.float64]] | None":
        """What a board needs of a `GraphMap`."""
        return None

    def stored(self) -> dict[str, Any]:
        """The map as a run holds it."""
        return {"name": self.name, "rows": [*self.rows]}

    def text(self) -> str:
        """The map as a file in the drawn format."""
        return "\n".join(self.rows) + "\n"

    def as_played(self) -> "Map":
        """This map with its cut-off floor turned into wall."""
        marks = self.marks.copy()
        marks[self.walls.T[::-1]] = b"#"
        return Map(rows_of(marks), self.name)

    def toggled(self, x: int, y: int) -> "Map":
        """This map with one wall added or removed."""
        marks = self.marks.copy()
        marks[-1 - y, x] = b"." if marks[-1 - y, x] == b"#" else b"#"
        return Map(rows_of(marks), self.name.removesuffix(" (edited)") + " (edited)")


def _joined_at_the_edges(regions: "NDArray[np.int32]") -> "NDArray[np.int32]":
    """Regions that are numbered from 1, with one number for those that meet on a torus."""
    import numpy as np
    from scipy.sparse import coo_array, csgraph

    pairs = np.hstack([regions[[0, -1]], regions.T[[0, -1]]])
    one, other = pairs[:, pairs.all(axis=0)]
    meetings = coo_array((np.ones(len(one)), (one, other)), (regions.max() + 1,) * 2)
    return csgraph.connected_components(meetings)[1][regions]
