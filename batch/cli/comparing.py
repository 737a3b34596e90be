"""The command compare."""

from pathlib import Path
from typing import Any

import click

from ...agents.support.errors import InputError
from ...model.settings.declaration import FROZEN_EPISODES, OF_THE_PLAYERS, SETTINGS
from .options import (
    PATH,
    figures_flag,
    game_flag,
    given_settings,
    json_flag,
    setting_flags,
    source_flags,
)
from .output import Command, say, say_json, say_table

_RULES = [name for name in SETTINGS if name not in (*OF_THE_PLAYERS, "episodes", "seed")]


@click.command(cls=Command)
@click.option("--pursuers", required=True, metavar="A,B,…", help="Names, files or run:FOLDER.")
@click.option("--evaders", required=True, metavar="X,Y,…", help="The same, for the other side.")
@click.option("--maps", metavar="M,N,…", help="Several maps, in place of --map.")
@click.option("--episodes", metavar="N", help=f"Frozen episodes in a match. [{FROZEN_EPISODES}]")
@click.option("--seed", metavar="N", help="The seed of the starting cells and of the play. [0]")
@click.option("--out", type=PATH, help="A folder for the tables, the heat map and the report.")
@figures_flag
@game_flag
@json_flag
@source_flags
@setting_flags(_RULES)
def compare(pursuers: str, evaders: str, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Play every pursuer against every evader, frozen.

    run:FOLDER is a trained run, or a sweep that has kept its runs. The map and the rules are
    those given here, and not a run's.
    """
    # A run's config.toml lends its rules. Its players, its length and its seed are its own.
    own = (*OF_THE_PLAYERS, "episodes", "seed") if _is_a_runs(flags["config"]) else ()
    given = given_settings(flags | {"plays_a_run": True}, besides=own)
    if flags["maps"] and flags["map"]:
        raise InputError("give either this or --map.", about="--maps")
    maps = given.pop("map", None)
    from ..comparing import run, tables

    options = {"out": out, "game": flags["game"], "figures": flags["figures"]}
    result = run.compare(pursuers, evaders, flags["maps"] or maps, **options, **given)
    if as_json:
        frames = {name: getattr(result, name) for name in ("results", "differences")}
        rows = {name: frame.to_dict("records") for name, frame in frames.items()}
        return say_json(rows | {"notes": tables.caption(result) + result.notes, "out": out})
    table = tables.table_of(result)
    rows = (
        [name, *(f"{'* ' * entry.bold}{entry}" for entry in entries)]
        for name, entries in table.all_rows()
    )
    say_table(["Pursuer", *table.headings()], rows)
    caption = " ".join(tables.caption(result)).replace("In bold:", "With a star:")
    say(click.wrap_text(caption, 90))
    if out:
        say("", f"Open {out / run.REPORT} for the differences, the heat map and the tables.")


def _is_a_runs(config: Path | None) -> bool:
    return config is not None and config.with_name("checkpoint.npz").exists()
