"""Draw the game as an image."""

import numpy as np
from PIL import Image, ImageDraw

from ...agents.board import Position
from ..maps.map import Map
from ..playable import Playable
from . import palette
from .plan import enlarged, painted
from .scene import Scene, scene_of

_SMOOTHING = 2  # drawn this much larger, then reduced
_LARGEST = 1024  # pixels a side, which a large map may take so that its cells can be made out
_SMALLEST_CELL = 4  # pixels, as long as the picture has room
_TOKENS_A_SIDE = 28  # an agent is no smaller than if the map had this many cells a side
_COLOURS = (palette.WALL, palette.FLOOR, palette.LIT, palette.PURSUER_START, palette.EVADER_START)


def draw_board(model: Playable, pixels: int = 440) -> Image.Image:
    """The board, about `pixels` along its longer side, with north at the top.

    Its width and height are even, as video encoders ask.
    """
    board, scene = model.board, scene_of(model)
    ground = _ground(model.settings.map, scene, pixels)
    unit = max(ground.size) / max(board.width, board.height)
    size = max(unit, max(ground.size) / _TOKENS_A_SIDE)  # of what stands on a cell
    # An agent that is larger than its cell needs a margin to be whole at the edge.
    margin = round((size - unit) / 2)
    width, height = (_rounded_up(side + 2 * margin, 2 * _SMOOTHING) for side in ground.size)
    image = Image.new("RGB", (width, height), palette.WALL)
    image.paste(ground, (margin, margin))
    pen, line = ImageDraw.Draw(image, "RGBA"), max(1, int(size / 14))

    def centre(pos: Position) -> tuple[float, float]:
        return margin + (pos[0] + 0.5) * unit, margin + (board.height - pos[1] - 0.5) * unit

    for token in scene.tokens:
        colour = palette.PURSUER if token.role == "pursuer" else palette.EVADER
        pen.line([centre(pos) for pos in token.trail], colour + "60", 2 * line, joint="curve")
    for pos in scene.last_seen:
        pen.regular_polygon((centre(pos), 0.34 * size), 4, 45, None, palette.EVADER, line)
    for token in scene.tokens:
        if token.role == "pursuer":
            pen.circle(centre(token.pos), 0.34 * size, palette.PURSUER, "white", line)
            continue
        if token.caught:
            pen.circle(centre(token.pos), 0.62 * size, None, palette.CAPTURE, 2 * line)
        radius = (0.24 if token.caught else 0.4) * size
        pen.regular_polygon((centre(token.pos), radius), 4, 45, palette.EVADER, "white", line)
    return image.reduce(_SMOOTHING)


def _ground(game_map: Map, scene: Scene, pixels: int) -> Image.Image:
    """The walls and the floor, with what is lit and where agents start."""
    shades, marks = (~game_map.walls).astype(np.uint8), game_map.marks[::-1].T
    shades[scene.lit[:, 0], scene.lit[:, 1]] = _COLOURS.index(palette.LIT)
    shades[marks == b"P"] = _COLOURS.index(palette.PURSUER_START)
    shades[marks == b"E"] = _COLOURS.index(palette.EVADER_START)
    cells, side = painted(shades, _COLOURS), max(shades.shape)
    room = _LARGEST - _LARGEST // _TOKENS_A_SIDE - 2  # without the margin
    unit = max(pixels // side, _SMALLEST_CELL)
    if unit * side <= max(pixels, room):
        return enlarged(cells, game_map.walls, _SMOOTHING * unit)
    size = [max(1, round(_SMOOTHING * room * length / side)) for length in cells.size]
    return cells.resize((size[0], size[1]), Image.Resampling.BOX)


def _rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step
