"""The command that describes a map."""

from pathlib import Path

import click

from ...agents.support.errors import InputError
from ...model.maps.map import Map
from ...model.settings.declaration import Settings
from .options import PATH, json_flag, setting_flags, walls_flag
from .output import Command, say, say_json

_LARGEST_DRAWING = 100  # cells a side
_MOST_COUNTED = 65_000  # floor cells, above which counting who sees whom takes minutes


@click.command("map", cls=Command)
@click.argument("name_or_file")
@walls_flag
@click.option("--out", type=PATH, metavar="FILE.png", help="Write the map as a picture.")
@click.option(
    "--cell-pixels",
    type=click.IntRange(min=1),
    metavar="N",
    help="The side of a cell in the picture. [to suit the map]",
)
@json_flag
@setting_flags(["sight_range"])
def map_(
    name_or_file: str,
    walls: str | None,
    out: Path | None,
    cell_pixels: int | None,
    as_json: bool,
    sight_range: str | None,
) -> None:
    """Draw and describe a map.

    Name thesis, open, rooms, maze or ring, a file, or a recipe with a size and a seed:
    scatter:32x32:7, maze:32x32:7 or rooms:32x32:7.
    """
    if cell_pixels and not out:
        raise InputError("--cell-pixels is for a picture, so name one with --out.")
    settings = Settings.create(map=name_or_file, walls=walls, sight_range=sight_range)
    game_map, pairs = settings.map, None
    if out:
        _write_picture(game_map, out, cell_pixels)
    if game_map.free_cells <= _MOST_COUNTED:
        from ...model.maps.sight import visible_pairs

        pairs = visible_pairs(game_map.walls, settings.sight_range)
    if as_json:
        facts = ("width", "height", "free_cells", "cut_off_cells")
        facts += ("pursuer_starts", "evader_starts")
        return say_json(
            {name: getattr(game_map, name) for name in facts}
            | {"visible_pairs": pairs, "rows": game_map.as_played().rows, "out": out}
        )
    _describe(game_map, pairs)
    if out:
        say(f"The picture is {out}.")
    elif max(game_map.width, game_map.height) > _LARGEST_DRAWING:
        say("It is too large to draw here. For a picture, add --out map.png.")


def _describe(game_map: Map, pairs: int | None) -> None:
    cells = game_map.free_cells
    if max(game_map.width, game_map.height) <= _LARGEST_DRAWING:
        say(*game_map.as_played().rows, "")
    say(f"{game_map.name}: {game_map.width} wide, {game_map.height} high, {cells:,} floor cells")
    if pairs is not None:
        share = pairs / max(1, cells * (cells - 1))
        say(f"{pairs:,} ordered pairs of cells see each other ({share:.0%}).")
    starts = {"Pursuers": game_map.pursuer_starts, "Evaders": game_map.evader_starts}
    for side, marked in starts.items():
        if marked:
            where = "the cell" if len(marked) == 1 else f"the {len(marked):,} cells"
            say(f"{side} start on {where} marked {side[0]}.")
    if note := game_map.cut_off_note:
        say(note)


def _write_picture(game_map: Map, path: Path, cell_pixels: int | None) -> None:
    from PIL.PngImagePlugin import PngInfo

    from ...model.drawing.images import draw_map
    from ...model.maps.images import CELL_PIXELS
    from ..files import atomic
    from ..pictures import require_free, signature

    require_free(path, ".png", "map")
    picture, notes = draw_map(game_map, cell_pixels), PngInfo()
    notes.add_text("Comment", signature("map"))
    notes.add_text(CELL_PIXELS, str(picture.width // game_map.width))
    with atomic(path) as file:
        picture.save(file, "PNG", pnginfo=notes)
