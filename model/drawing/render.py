"""Draw the game as an image."""

from PIL import Image, ImageDraw

from ...agents.board import Position
from ..playable import Playable
from . import palette
from .scene import scene_of

_SMOOTHING = 2  # drawn this much larger, then reduced
_LARGEST = 1024  # pixels a side, which a large map may take so that its cells can be made out
_SMALLEST_TOKEN = 10  # pixels


def draw_board(model: Playable, pixels: int = 440) -> Image.Image:
    """The board, about `pixels` along its longer side, with north at the top."""
    board, scene = model.board, scene_of(model)
    side = max(board.width, board.height)
    unit = _SMOOTHING * max(1, min(4, _LARGEST // side), pixels // side)
    size = max(unit, _SMOOTHING * _SMALLEST_TOKEN)  # of what stands on a cell
    image = Image.new("RGB", (board.width * unit, board.height * unit), palette.WALL)
    pen = ImageDraw.Draw(image, "RGBA")

    def centre(pos: Position) -> tuple[float, float]:
        return (pos[0] + 0.5) * unit, (board.height - pos[1] - 0.5) * unit

    def box(pos: Position, reach: float) -> tuple[float, float, float, float]:
        x, y = centre(pos)
        return x - reach, y - reach, x + reach, y + reach

    lit, line = set(scene.lit), max(1, size // 14)
    rule = "white" if unit >= 4 * _SMOOTHING else None  # it would hide a smaller cell's colour
    for pos in board.positions:
        pen.rectangle(box(pos, unit / 2), palette.LIT if pos in lit else palette.FLOOR, rule)
    for token in scene.tokens:
        colour = palette.PURSUER if token.role == "pursuer" else palette.EVADER
        pen.line([centre(pos) for pos in token.trail], colour + "60", 2 * line, joint="curve")
    for pos in scene.last_seen:
        pen.regular_polygon((*centre(pos), 0.34 * size), 4, 45, None, palette.EVADER, line)
    for token in scene.tokens:
        if token.role == "pursuer":
            pen.ellipse(box(token.pos, 0.34 * size), palette.PURSUER, "white", line)
            continue
        if token.caught:
            pen.ellipse(box(token.pos, 0.62 * size), None, palette.CAPTURE, 2 * line)
        radius = (0.24 if token.caught else 0.4) * size
        pen.regular_polygon((*centre(token.pos), radius), 4, 45, palette.EVADER, "white", line)
    return image.reduce(_SMOOTHING)
