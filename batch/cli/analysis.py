"""Commands that examine a game, a pursuer or a map: solve, cops, diagnose, check and map."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...agents.errors import InputError
from ...agents.registry import REGISTRIES
from ...agents.support.shell import command_line
from ...model.maps.map import Map
from ...model.settings.declaration import FROZEN_EPISODES
from ...model.settings.settings import Settings
from .frozen import open_for_play, play_flags
from .options import (
    PATH,
    game_flag,
    given_settings,
    json_flag,
    run_argument,
    setting_flags,
    source_flags,
    walls_flag,
)
from .output import FAILED, Command, say, say_json, say_table
from .runs import code_flags


@click.command(cls=Command)
@run_argument
@click.option("--out", type=PATH, metavar="FILE", help="A PNG, PDF or SVG. [RUN/misses.png]")
@json_flag
@play_flags("The seed of the first episode; each later one has the next.")
def diagnose(run: Path, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Sort a trained pursuer's misses by cause, and draw where they happen."""
    model, play = open_for_play(run, flags)
    from .. import diagnosis
    from ..figures.heat_maps import draw_misses
    from ..figures.style import save_figure
    from ..files import first_free, require_free_file, signature
    from ..progress import progress_bar

    out = out or first_free(run / "misses.png", "diagnose")
    require_free_file(out, ".png, .pdf or .svg", "diagnose")
    with progress_bar("Episodes", play.get("episodes", FROZEN_EPISODES)) as advance:
        found = diagnosis.diagnose(model, **play, progress=advance)
    save_figure(draw_misses(found), out, signature("diagnose"))
    causes = {
        cause: {
            "count": len(misses),
            "shown_by": found.showing(cause),
            "seeds": [m.seed for m in misses],
        }
        for cause, misses in found.by_cause().items()
    }
    if as_json:
        counts = {"episodes": found.episodes, "misses": len(found.misses)}
        return say_json(counts | {"causes": causes, "figure": out})
    say(f"{len(found.misses):,} misses in {found.episodes:,} frozen episodes")
    rows = (
        [
            diagnosis.CAUSES[cause],
            row["count"],
            row["shown_by"],
            ", ".join(map(str, row["seeds"][:3])),
        ]
        for cause, row in causes.items()
    )
    say_table(["Cause", "Misses", "Shown by", "Seeds"], rows)
    say("A miss may show several signs. It is counted under the first, from the top.")
    say(f"Where they happen: {out}")
    if found.misses:
        seed = max(causes.values(), key=lambda row: row["count"])["seeds"][0]
        rest = code_flags(model)
        for name, value in given_settings(flags).items():
            if name not in ("seed", "episodes") and isinstance(value, str | int | float):
                rest += ["--set", f"{name}={value}"]
        say(f"Watch one: {command_line('replay', run, '--seed', seed, '--out', 'miss.gif', *rest)}")


if TYPE_CHECKING:
    from ...model.check import ClassTrial, EngineTrial

_AGREEMENTS = {
    "exact": "The two engines agree bit for bit.",
    "rounding": "The two engines play the same episodes. Their Q-values differ only by rounding.",
    "none": "The two engines do not agree.",
}


@click.command(cls=Command)
@json_flag
@game_flag
@source_flags
@setting_flags()
def check(as_json: bool, **flags: Any) -> None:
    """Say what is wrong with your own evader, pursuer, state or game, and how fast it can run.

    For example: pursuit check --evader my_file.py:MyEvader
    """
    given = given_settings(flags)
    if not (given.keys() & REGISTRIES or flags["game"]):
        raise InputError("Name what to check, with --evader, --pursuer, --state or --game.")
    from ...model.check import examine

    problems, trial = examine(given | {"game": flags["game"]}, full=True)
    if as_json:
        classes = [found._asdict() for found in trial.classes]
        say_json({"ok": not problems, "problems": problems, **trial._asdict(), "classes": classes})
    else:
        say(*problems or ["No problems: it plays, repeats from its seed, and can be saved."])
        for line in _findings(trial):
            if line not in problems:
                say(line)
    if problems:
        sys.exit(FAILED)


def _findings(trial: "EngineTrial") -> list[str]:
    lines = [_verdict(found) for found in trial.classes]
    if trial.agreement:
        lines.append(_AGREEMENTS[trial.agreement])
    if trial.speed_up:
        lines.append(f"The compiled engine is {trial.speed_up:,.0f} times as fast as Mesa's.")
    return [*lines, trial.remark] if trial.remark else lines


def _verdict(found: "ClassTrial") -> str:
    if found.fault and found.pure and not found.asks:
        return f"{found.fault}\nIt is pure, so the compiled engine plays it from a table."
    if found.fault:
        return found.fault
    if found.asks:
        return f"{found.name} compiles."
    return f"{found.name} can be compiled. Add `compiled = True` to its class."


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
@setting_flags(["sight_range", "sight_shape", "torus"])
def map_(
    name_or_file: str,
    walls: str | None,
    out: Path | None,
    cell_pixels: int | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Draw and describe a map.

    Name a built-in map such as thesis or petersen, a file, or a recipe: open:9x9,
    scatter:32x32:7, maze:32x32:7, rooms:32x32:7 or streets:200:7.
    """
    if cell_pixels and not out:
        raise InputError("--cell-pixels is for a picture, so name one with --out.")
    settings = Settings.create(map=name_or_file, walls=walls, **given_settings(flags))
    game_map, pairs = settings.map, None
    if out:
        _write_picture(game_map, out, cell_pixels)
    if game_map.free_cells <= _MOST_COUNTED:
        from ...model.maps.sight import visible_pairs
        from ...model.settings.setup import board_for

        pairs = visible_pairs(board_for(settings))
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
    elif not _can_be_printed(game_map):
        say("It cannot be drawn here. For a picture, add --out map.png.")


def _can_be_printed(game_map: Map) -> bool:
    return not game_map.nodes and max(game_map.width, game_map.height) <= _LARGEST_DRAWING


def _describe(game_map: Map, pairs: int | None) -> None:
    cells = game_map.free_cells
    if _can_be_printed(game_map):
        say(*game_map.as_played().rows, "")
    size = f"{game_map.width} wide, {game_map.height} high, {cells:,} floor cells"
    say(f"{game_map.name}: {f'a graph of {cells:,} nodes' if game_map.nodes else size}")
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
    from ..files import atomic, require_free_file, signature

    require_free_file(path, ".png", "map")
    picture, notes = draw_map(game_map, cell_pixels), PngInfo()
    notes.add_text("Comment", signature("map"))
    notes.add_text(CELL_PIXELS, str(picture.width // game_map.width))
    with atomic(path) as file:
        picture.save(file, "PNG", pnginfo=notes)
