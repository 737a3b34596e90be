"""Draw a game, or a bare map, as an image. GIFs and the environments use this."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from ...agents.board import Position
from ...agents.errors import InputError
from ..maps.map import MAX_SIDE, Map
from ..snapshot import Playable
from . import palette

_SHOWN_TRAIL = 14
_LONGEST_LOOP = 16
_BRIEFEST_LOOP = 12


class Token(NamedTuple):
    role: str
    number: int
    pos: Position
    trail: list[Position]
    caught: bool


class Picture(NamedTuple):
    lit: NDArray[np.int64]
    """The positions that some pursuer sees, as rows of x and y."""
    last_seen: list[Position]
    """Where the pursuers take the evaders to be that they cannot see."""
    tokens: list[Token]


def picture_of(model: Playable) -> Picture:
    board, positions = model.board, model.board.positions
    lit = np.zeros(board.cells, dtype=bool)
    for cell in {pursuer.cell for pursuer in model.pursuers}:
        lit |= board.sees[cell]
    remembered = {
        sighting.pos
        for pursuer in model.pursuers
        for evader, sighting in pursuer.sightings.items()
        if not (sighting.in_sight or evader.caught)
    }
    tokens = [
        Token(
            agent.role,
            agent.number,
            positions[agent.cell],
            [positions[cell] for cell in agent.trail][-_SHOWN_TRAIL:],
            agent.caught,
        )
        for agent in model.players
    ]
    return Picture(board.xy[lit], sorted(remembered), tokens)


def loop_length(cells: Sequence[int]) -> int | None:
    """The length of the loop that a path ends in, if it has gone round three times.

    1 means standing still. The loop must have lasted `_BRIEFEST_LOOP` steps.
    """
    cells = list(cells)
    for length in range(1, _LONGEST_LOOP + 1):
        span = max(3 * length, _BRIEFEST_LOOP)
        if len(cells) >= span and cells[-span + length :] == cells[-span:-length]:
            return length
    return None


_SMOOTHING = 2  # drawn this much larger, then reduced
_LARGEST = 1024  # pixels a side, which a large map may take so that its cells can be made out
_SMALLEST_CELL = 4  # pixels, as long as the picture has room
_TOKENS_A_SIDE = 28  # an agent is no smaller than if the map had this many cells a side
_COLOURS = (palette.WALL, palette.FLOOR, palette.LIT, palette.PURSUER_START, palette.EVADER_START)


def draw_board(model: Playable, pixels: int = 440) -> Image.Image:
    """The board, about `pixels` along its longer side, with north at the top.

    Its width and height are even, as video encoders ask.
    """
    board, picture = model.board, picture_of(model)
    ground = _ground(model.settings.map, picture, pixels)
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

    for token in picture.tokens:
        colour = palette.PURSUER if token.role == "pursuer" else palette.EVADER
        pen.line([centre(pos) for pos in token.trail], colour + "60", 2 * line, joint="curve")
    for pos in picture.last_seen:
        pen.regular_polygon((centre(pos), 0.34 * size), 4, 45, None, palette.EVADER, line)
    for token in picture.tokens:
        if token.role == "pursuer":
            pen.circle(centre(token.pos), 0.34 * size, palette.PURSUER, "white", line)
            continue
        if token.caught:
            pen.circle(centre(token.pos), 0.62 * size, None, palette.CAPTURE, 2 * line)
        radius = (0.24 if token.caught else 0.4) * size
        pen.regular_polygon((centre(token.pos), radius), 4, 45, palette.EVADER, "white", line)
    return image.reduce(_SMOOTHING)


def _ground(game_map: Map, picture: Picture, pixels: int) -> Image.Image:
    """The walls and the floor, with what is lit and where agents start."""
    shades, marks = (~game_map.walls).astype(np.uint8), game_map.marks[::-1].T
    shades[picture.lit[:, 0], picture.lit[:, 1]] = _COLOURS.index(palette.LIT)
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
