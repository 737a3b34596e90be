"""What lies under the agents in a picture of a game, any part of which can be painted alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from ...agents.geometry import Position
from ..maps.map import Map
from . import palette

if TYPE_CHECKING:
    from ..maps.graph import GraphMap

SMOOTHING = 2  # drawn this much larger, then reduced
_LARGEST = 1024  # pixels a side, which a large map may take so that its cells can be made out
_SMALLEST_CELL = 4  # pixels, as long as the picture has room
_TOKENS_A_SIDE = 28  # an agent is no smaller than if the map had this many cells a side
TILE = 32  # pixels a side, before they are reduced. A tile is repainted whole or not at all.
_COLOURS = (
    palette.WALL,
    palette.FLOOR,
    palette.LIT,
    palette.PURSUER_START,
    palette.EVADER_START,
    "white",  # the rule round a floor cell
)
_WALL, _FLOOR, _LIT, _PURSUER_START, _EVADER_START, _RULE = range(len(_COLOURS))

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


def painted(shades: NDArray[np.uint8], colours: Sequence[str]) -> Image.Image:
    """An image with a pixel for each cell, in which `shades[x, y]` picks one of the colours."""
    image = Image.fromarray(np.ascontiguousarray(shades.T[::-1]))
    image.putpalette([part for colour in colours for part in ImageColor.getrgb(colour)])
    return image.convert("RGB")


class Ground:
    """The walls and the floor, with what is lit and where agents start, before they are reduced.

    Attributes:
        token_size: that of what stands on a cell, in pixels.
    """

    def __init__(self, game_map: Map, pixels: int) -> None:
        self._cells = width, height = game_map.width, game_map.height
        side, room = max(width, height), _LARGEST - _LARGEST // _TOKENS_A_SIDE - 2  # less a margin
        unit = max(pixels // side, _SMALLEST_CELL)
        self._is_ruled = unit * side <= max(pixels, room)
        longer = SMOOTHING * (unit * side if self._is_ruled else room)
        self._inner = max(1, round(longer * width / side)), max(1, round(longer * height / side))
        self._unit = longer / side
        self.token_size = max(self._unit, longer / _TOKENS_A_SIDE)
        # An agent that is larger than its cell needs a margin to be whole at the edge.
        self._margin = margin = round((self.token_size - self._unit) / 2)
        across, down = (_rounded_up(n + 2 * margin, 2 * SMOOTHING) for n in self._inner)
        self.size = across, down
        self._columns, self._rows = self._cells_along(0), self._cells_along(1)
        marks = game_map.marks.T
        unlit = [game_map.walls[:, ::-1], marks == b"P", marks == b"E"]
        shades = np.select(unlit, [_WALL, _PURSUER_START, _EVADER_START], _FLOOR)
        # These two are indexed from the top left. A last row and column of wall are the margin's.
        self._unlit = self._shades = np.pad(shades.astype(np.uint8), (0, 1))

    def centre(self, pos: Position) -> tuple[float, float]:
        across, down = pos[0] + 0.5, self._cells[1] - pos[1] - 0.5
        return self._margin + across * self._unit, self._margin + down * self._unit

    def light(self, positions: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Light these cells and no others. Returns the tiles that this changes."""
        shades, lit = self._unlit.copy(), (positions[:, 0], self._cells[1] - 1 - positions[:, 1])
        shades[lit] = np.where(shades[lit] == _FLOOR, _LIT, shades[lit])
        changed, self._shades = (shades != self._shades) | (self._unit < 1), shades
        for axis, cells in enumerate((self._columns, self._rows)):
            starts = range(0, len(cells), TILE)
            changed = np.logical_or.reduceat(changed.take(cells, axis), starts, axis)
        return changed

    def part(self, box: Box) -> Image.Image:
        left, top, right, bottom = box
        if self._unit < 1:  # a pixel is a blend of cells
            cells = painted(self._shades[:-1, -2::-1], _COLOURS)
            whole = Image.new("RGB", self.size, palette.WALL)
            corner = self._margin, self._margin
            whole.paste(cells.resize(self._inner, Image.Resampling.BOX), corner)
            return whole.crop(box)
        shades = self._shades.T[:, self._columns[left:right]].copy()[self._rows[top:bottom]]
        if self._is_ruled:
            rows, columns = (np.diff(n, prepend=-1) != 0 for n in (self._rows, self._columns))
            for line in (rows[top:bottom], np.s_[:, columns[left:right]]):
                shades[line] = np.where(shades[line] == _WALL, _WALL, _RULE)
        return painted(shades[::-1].T, _COLOURS)

    def _cells_along(self, axis: int) -> NDArray[np.int64]:
        """The cell that each column, or each row, of pixels shows. It is −1 in the margin."""
        numbers = Image.fromarray(np.arange(self._cells[axis], dtype=np.float32)[None])
        inner = np.array(numbers.resize((self._inner[axis], 1), Image.Resampling.BOX), int)[0]
        beyond = self.size[axis] - self._margin - len(inner)
        return np.pad(inner, (self._margin, beyond), constant_values=-1)


def _rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step


class GraphGround:
    """The same for a graph: its edges, and its nodes where they truly are."""

    def __init__(self, game_map: GraphMap, pixels: int) -> None:
        side = max(game_map.width, game_map.height)
        longer = SMOOTHING * max(pixels, min(_LARGEST, 3 * _SMALLEST_CELL * side))
        unit = longer / (side + 2 * max(0.3, side / _TOKENS_A_SIDE))
        margin, self.token_size = (
            (longer - unit * side) / 2,
            max(0.8 * unit, longer / _TOKENS_A_SIDE),
        )
        across, down = (round(unit * n + 2 * margin) for n in (game_map.width, game_map.height))
        self.size = _rounded_up(across, 2 * SMOOTHING), _rounded_up(down, 2 * SMOOTHING)
        centres = [
            (margin + (x + 0.5) * unit, margin + (game_map.height - y - 0.5) * unit)
            for x, y in game_map.points
        ]
        positions = map(tuple, np.argwhere(~game_map.walls).tolist())
        self.centre = dict(zip(positions, centres, strict=True)).__getitem__
        self._radius, self._lit = max(2, unit / 5), np.zeros((0, 2), np.int64)
        self._unlit = self._whole = Image.new("RGB", self.size, palette.FLOOR)
        pen = ImageDraw.Draw(self._unlit)
        for one, other in game_map.edges:
            pen.line([centres[one], centres[other]], palette.MUTED, max(2, round(unit / 16)))
        for centre in centres:
            pen.circle(centre, self._radius, palette.WALL)

    def light(self, positions: NDArray[np.int64]) -> NDArray[np.bool_]:
        if has_changed := not np.array_equal(positions, self._lit):
            self._whole, self._lit = self._unlit.copy(), positions
            pen = ImageDraw.Draw(self._whole)
            for x, y in positions.tolist():
                pen.circle(self.centre((x, y)), 0.7 * self._radius, palette.LIT_NODE)
        return np.array(has_changed)

    def part(self, box: Box) -> Image.Image:
        return self._whole.crop(box)


def ground_of(game_map: Any, pixels: int) -> Ground | GraphGround:
    return (GraphGround if game_map.nodes else Ground)(game_map, pixels)
