"""Draw a map with no game on it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from ...agents.errors import InputError
from ..maps.map import MAX_SIDE, Map
from . import palette

_PIXELS = 1024  # along the longer side, unless the map has more cells
_LARGEST_CELL, _SMALLEST_RULED, _SMALLEST_SHAPE = 40, 8, 12  # pixels


def painted(shades: NDArray[np.uint8], colours: Sequence[str]) -> Image.Image:
    """An image with a pixel for each cell, in which `shades[x, y]` picks one of the colours."""
    image = Image.fromarray(np.ascontiguousarray(shades.T[::-1]))
    image.putpalette([part for colour in colours for part in ImageColor.getrgb(colour)])
    return image.convert("RGB")


def enlarged(cells: Image.Image, walls: NDArray[np.bool_], unit: int) -> Image.Image:
    """With `unit` pixels for each cell, and a rule round floor cells if there is room for one."""
    image = cells.resize((cells.width * unit, cells.height * unit), Image.Resampling.NEAREST)
    if unit >= _SMALLEST_RULED:
        rule = np.ones((unit, unit), dtype=bool)
        rule[1:, 1:] = False
        image.paste("white", mask=Image.fromarray(np.kron(~walls.T[::-1], rule)))
    return image


def draw_map(game_map: Map, unit: int | None = None) -> Image.Image:
    """The map, with `unit` pixels a cell. The middle of each cell tells what it is."""
    side = max(game_map.width, game_map.height)
    unit = unit or max(1, min(_LARGEST_CELL, _PIXELS // side))
    if unit * side > MAX_SIDE:
        raise InputError(
            f"A picture has at most {MAX_SIDE:,} pixels a side, "
            f"so a cell of this map can have at most {MAX_SIDE // side}."
        )
    marks = game_map.marks[::-1].T
    layers = [(palette.UNVISITED, marks != b"#"), (palette.FLOOR, ~game_map.walls)]
    if unit < _SMALLEST_SHAPE:
        layers += [(palette.PURSUER, marks == b"P"), (palette.EVADER, marks == b"E")]
    shades = np.zeros(marks.shape, dtype=np.uint8)
    for shade, (_, where) in enumerate(layers, start=1):
        shades[where] = shade
    cells = painted(shades, [palette.WALL, *(colour for colour, _ in layers)])
    image = enlarged(cells, game_map.walls, unit)
    if unit >= _SMALLEST_SHAPE:
        pen = ImageDraw.Draw(image)
        for x, y in game_map.pursuer_starts:
            centre = (x + 0.5) * unit, (game_map.height - y - 0.5) * unit
            pen.circle(centre, 0.34 * unit, palette.PURSUER)
        for x, y in game_map.evader_starts:
            centre = (x + 0.5) * unit, (game_map.height - y - 0.5) * unit
            pen.regular_polygon((centre, 0.4 * unit), 4, 45, palette.EVADER)
    return image
