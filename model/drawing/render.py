"""Draw the game as an image."""

from PIL import Image, ImageDraw

from ...agents.board import Position
from ..pursuit_model import PursuitModel
from . import palette
from .scene import scene_of

_SMOOTHING = 2  # drawn this much larger, then reduced


def draw_board(model: PursuitModel, pixels: int = 440) -> Image.Image:
    """The board, about `pixels` along its longer side, with north at the top."""
    board, scene = model.board, scene_of(model)
    unit = _SMOOTHING * max(4, pixels // max(board.width, board.height))
    image = Image.new("RGB", (board.width * unit, board.height * unit), palette.WALL)
    pen = ImageDraw.Draw(image, "RGBA")

    def centre(pos: Position) -> tuple[float, float]:
        return (pos[0] + 0.5) * unit, (board.height - pos[1] - 0.5) * unit

    def box(pos: Position, radius: float) -> tuple[float, float, float, float]:
        (x, y), reach = centre(pos), radius * unit
        return x - reach, y - reach, x + reach, y + reach

    lit, line = set(scene.lit), max(1, unit // 14)
    for pos in board.positions:
        pen.rectangle(box(pos, 0.5), palette.LIT if pos in lit else palette.FLOOR, "white")
    for token in scene.tokens:
        colour = palette.PURSUER if token.role == "pursuer" else palette.EVADER
        pen.line([centre(pos) for pos in token.trail], colour + "60", 2 * line, joint="curve")
    for pos in scene.last_seen:
        pen.regular_polygon((*centre(pos), 0.34 * unit), 4, 45, None, palette.EVADER, line)
    for token in scene.tokens:
        if token.role == "pursuer":
            pen.ellipse(box(token.pos, 0.34), palette.PURSUER, "white", line)
            continue
        if token.caught:
            pen.ellipse(box(token.pos, 0.62), None, palette.CAPTURE, 2 * line)
        radius = (0.24 if token.caught else 0.4) * unit
        pen.regular_polygon((*centre(token.pos), radius), 4, 45, palette.EVADER, "white", line)
    return image.reduce(_SMOOTHING)
