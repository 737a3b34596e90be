"""Draw a game, or a bare map, as an image. GIFs and the environments use this."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ...agents.board import Board
from ...agents.errors import InputError
from ...agents.geometry import Position
from ..maps.map import MAX_SIDE, Map
from . import palette
from .ground import SMOOTHING, TILE, Box, ground_of, painted

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

_SHOWN_TRAIL = 14
_LONGEST_LOOP = 16
_BRIEFEST_LOOP = 12


class Token(NamedTuple):
    role: str
    number: int
    pos: Position
    trail: list[list[Position]]
    """In strokes, since it may cross the edge of a torus."""
    caught: bool


class Picture(NamedTuple):
    lit: NDArray[np.int64]
    """The positions that some pursuer sees, as rows of x and y."""
    last_seen: list[Position]
    """Where the pursuers take the evaders to be that they cannot see."""
    tokens: list[Token]


def picture_of(model: PursuitModel) -> Picture:
    board, positions = model.board, model.board.positions
    lit = np.zeros(board.cells, dtype=bool)
    for own, cell in {(pursuer.board, pursuer.cell) for pursuer in model.pursuers}:
        lit |= own.sees[cell]
    remembered = {
        sighting.pos
        for pursuer in model.pursuers
        for evader, sighting in zip(model.evaders, pursuer.sightings(), strict=True)
        if not (sighting.in_sight or evader.caught)
    }
    tokens = [
        Token(
            agent.role,
            agent.number,
            positions[agent.cell],
            [
                [positions[cell] for cell in stroke]
                for stroke in strokes_of(board, agent.trail, agent.cell)
            ],
            agent.caught,
        )
        for agent in model.players
    ]
    return Picture(board.xy[lit], sorted(remembered), tokens)


def strokes_of(board: Board, trail: Sequence[int], cell: int) -> list[list[int]]:
    """What is shown of a trail that leads to a cell."""
    return board.strokes([*trail, *[cell] * (trail[-1] != cell)][-_SHOWN_TRAIL:])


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


def draw_board(model: PursuitModel, pixels: int = 440) -> Image.Image:
    """The board, about `pixels` along its longer side, with north at the top.

    Its width and height are even, as video encoders ask.
    """
    return Painter(model.settings.map, pixels).draw(model)


class Painter:
    """Draws the positions of games on one map, repainting only what has changed since the last."""

    def __init__(self, game_map: Map, pixels: int = 440) -> None:
        self._ground = ground = ground_of(game_map, pixels)
        self._large = Image.new("RGB", ground.size)
        self._image = Image.new("RGB", (ground.size[0] // SMOOTHING, ground.size[1] // SMOOTHING))
        self._covered = np.ones([-(-side // TILE) for side in ground.size], bool)

    def draw(self, model: PursuitModel) -> Image.Image:
        """The picture that `draw_board` gives. The next call paints over it."""
        picture = picture_of(model)
        stale = self._covered | self._ground.light(picture.lit)
        for box in self._boxes_round(stale):
            self._large.paste(self._ground.part(box), box)
        self._draw_agents(picture)
        self._covered = self._tiles_under(picture)
        for box in self._boxes_round(stale | self._covered):
            corner = box[0] // SMOOTHING, box[1] // SMOOTHING
            self._image.paste(self._large.reduce(SMOOTHING, box), corner)
        return self._image

    def _draw_agents(self, picture: Picture) -> None:
        centre, size = self._ground.centre, self._ground.token_size
        pen, line = ImageDraw.Draw(self._large, "RGBA"), max(1, int(size / 14))
        for token in picture.tokens:
            colour = palette.PURSUER if token.role == "pursuer" else palette.EVADER
            for stroke in token.trail:
                pen.line([*map(centre, stroke)], colour + "60", 2 * line, joint="curve")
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

    def _tiles_under(self, picture: Picture) -> NDArray[np.bool_]:
        """Those that the agents, their trails and the marks of where they were last seen touch."""
        tiles, reach = np.zeros_like(self._covered), 0.62 * self._ground.token_size + 2
        paths = [stroke for token in picture.tokens for stroke in token.trail]
        for path in paths + [[pos] for pos in picture.last_seen]:
            centres = np.array([*map(self._ground.centre, path)])
            corners = np.array([centres.min(axis=0) - reach, centres.max(axis=0) + reach])
            (left, top), (right, bottom) = (corners.clip(0) // TILE).astype(int)
            tiles[left : right + 1, top : bottom + 1] = True
        return tiles

    def _boxes_round(self, tiles: NDArray[np.bool_]) -> list[Box]:
        """A box round each group of tiles that touch."""
        from scipy import ndimage  # which is slow to import

        (width, height), groups = self._ground.size, np.empty(tiles.shape, np.int32)
        ndimage.label(tiles, output=groups)
        return [
            (x.start * TILE, y.start * TILE, min(x.stop * TILE, width), min(y.stop * TILE, height))
            for x, y in ndimage.find_objects(groups)
        ]


_PIXELS = 1024  # along the longer side, unless the map has more cells
_LARGEST_CELL, _SMALLEST_RULED, _SMALLEST_SHAPE = 40, 8, 12  # pixels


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
    if game_map.nodes:
        ground = ground_of(game_map, _PIXELS)
        return ground.part((0, 0, *ground.size)).reduce(SMOOTHING)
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
