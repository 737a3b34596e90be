"""Commands that play many runs: sweep, reproduce and compare."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from ...agents.errors import InputError
from ...agents.natures import Nature
from ...model.settings.config import ConfigFile
from ...model.settings.declaration import (
    COMMON_STEP_LIMIT,
    FROZEN_EPISODES,
    SETTINGS,
    settings_about,
)
from ...model.settings.keys import ROLES
from ...model.settings.settings import checked_as, laid_over
from ...model.settings.teams_as_text import split_at
from .frozen import evaluate_every_flag, frozen_episodes_flag, frozen_flag
from .options import (
    PATH,
    figures_flag,
    game_flag,
    given_settings,
    json_flag,
    setting_flags,
    source_flags,
    split_assignment,
    typed_settings,
)
from .output import FAILED, Command, advice_if_stopped, say, say_json, say_table

_CARRY_ON = "The finished runs are saved. The same command carries on from there."
_MOST_ROWS = 40
_OF_THE_SWEEP = ("seeds", "frozen_episodes", "frozen_step_limit", "evaluate_every")

workers_flag = click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="How many runs at once. [all cores]"
)
scheduler_flag = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
worst_case_flag = click.option(
    "--worst-case", is_flag=True, help="Also give the pursuers' steps against the best answer."
)


@click.command(cls=Command)
@click.option("--vary", multiple=True, metavar="NAME=A,B,…", help="A setting and its values.")
@click.option("--samples", type=PATH, metavar="FILE.csv", help="Points to try: a row for each.")
@click.option("--seeds", type=int, metavar="N", help="Use the seeds 0 to N − 1. [10]")
@click.option("--out", type=PATH, required=True, help="The sweep folder.")
@frozen_episodes_flag
@frozen_flag(
    "step_limit",
    f"The step limit of frozen play. [the runs' own, or {COMMON_STEP_LIMIT} if that is varied]",
)
@evaluate_every_flag
@click.option("--keep-runs", is_flag=True, help="Keep each trained model, as a run folder.")
@worst_case_flag
@figures_flag
@game_flag
@workers_flag
@scheduler_flag
@json_flag
@source_flags
@setting_flags()
def sweep(
    vary: tuple[str, ...],
    out: Path,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Train every combination of some settings, over several seeds.

    A --config file may also have `seeds`, `frozen_episodes`, `frozen_step_limit`,
    `evaluate_every` and a table [vary].
    """
    typed, fixed = typed_settings(flags), given_settings(flags, besides=("vary", *_OF_THE_SWEEP))
    varied, own = _sweep_file(flags["config"], flags["walls"])
    own |= {name: flags[name] for name in _OF_THE_SWEEP if flags[name] is not None}
    varied = {name: values for name, values in varied.items() if name not in typed}
    assignments = [split_assignment("--vary", text) for text in vary]
    names = [name for name, _ in assignments]
    for name, listed in assignments:
        if names.count(name) > 1:
            raise InputError(f"{name} is given twice. List all its values once.", about="--vary")
        values = re.split(";" if ";" in listed else ",", listed)
        values = split_at(",", listed) if name in ROLES and ";" not in listed else values
        if ";" not in listed and (
            grouped := re.search(r"(?<![^,])-?\d{1,3},0\d\d(?![^,])", listed)
        ):
            raise InputError(
                f"{grouped[0]!r} could be one value of {name} or two. Write numbers "
                "without commas, or put semicolons between the values.",
                about="--vary",
            )
        varied[name] = [value.strip() for value in values if value.strip()]
    fixed = _under(varied, fixed, typed)
    fixed |= {"game": flags["game"]} if flags["game"] else {}
    from ..sweeps.plan import FrozenRequest, plan_grid, plan_samples
    from ..sweeps.run import run_sweep
    from ..sweeps.samples import read_samples

    every = own.get("evaluate_every")
    every = None if every is None else checked_as("episodes", "evaluate_every", every)
    frozen = FrozenRequest(own.get("frozen_episodes"), own.get("frozen_step_limit"), every)
    if flags["samples"]:
        if varied:
            raise InputError(
                "it lists the points itself, so nothing else can be varied.", about="--samples"
            )
        points = read_samples(flags["samples"])
        plan = plan_samples(points, own.get("seeds", 10), _under(points[0], fixed, typed), frozen)
    else:
        plan = plan_grid(varied, own.get("seeds", 10), fixed, frozen)
    extras = {name: flags[name] for name in ("keep_runs", "worst_case")}
    with advice_if_stopped(_CARRY_ON):
        tally, _, summary = run_sweep(
            plan, out, workers, scheduler, plots=flags["figures"] or "png", **extras
        )
    for failure in tally.failures:
        click.echo(failure, err=True)
    counts = {"runs": tally.runs, "skipped": tally.skipped, "failed": len(tally.failures)}
    if as_json:
        say_json(
            counts | {"failures": tally.failures, "frozen": tally.frozen.as_dict(), "out": out}
        )
    else:
        say(
            "{runs:,} runs: {skipped:,} were already finished, and {failed:,} failed".format(
                **counts
            )
        )
        if len(summary):
            _say_summary(summary.to_dict("records"), plan.varied)
            say(f"Frozen play is {tally.frozen}.", f"The tables and plots are in {out}.")
    if tally.failures:
        sys.exit(FAILED)


def _under(varied: Iterable[str], fixed: dict[str, Any], typed: dict[str, Any]) -> dict[str, Any]:
    """What is varied takes the place of a file's values, though not of those that are typed."""
    kept = laid_over(fixed, [*varied])
    return {n: fixed[n] for n in fixed if n in typed or (n in kept and n not in varied)}


def _sweep_file(
    path: Path | None, walls: str | None
) -> tuple[dict[str, list[Any]], dict[str, Any]]:
    """A settings file's varied values, and what it says of the sweep itself."""
    if path is None:
        return {}, {}
    file = ConfigFile(path, walls)
    entries = file.entries(file.contents)
    table = entries.get("vary", {})
    own = {name: entries[name] for name in _OF_THE_SWEEP if name in entries}
    for name in own.keys() - {"seeds", "evaluate_every"}:
        with file.blaming(name):
            own[name] = checked_as(name.removeprefix("frozen_"), name, own[name])
    with file.blaming("vary"):
        if not isinstance(table, dict):
            raise InputError("vary must be a table, with a list of values for each setting.")
    varied = {
        name: [file.checked(name, v) for v in (values if isinstance(values, list) else [values])]
        for name, values in file.entries(table).items()
    }
    return varied, own


def _say_summary(rows: list[dict[Any, Any]], varied: list[str]) -> None:
    from ..sweeps.identity import short
    from ..sweeps.worst_cases import AT_LEAST

    def spread(row: dict[str, Any], name: str) -> str:
        half = f" ± {row[f'{name}_high'] - row[name]:.1f}" if row["seeds"] > 1 else ""
        return f"{row[name]:.1f}{half}"

    def worst(row: dict[str, Any]) -> str:
        return AT_LEAST * (not row["worst_exact"]) + spread(row, "worst_steps")

    has_worst = "worst_steps" in rows[0]
    table = (
        [
            *(short(row[name]) for name in varied),
            spread(row, "mean_reward"),
            spread(row, "frozen_steps"),
            *([worst(row)] if has_worst else []),
            f"{row['frozen_capture_rate']:.1%}",
        ]
        for row in rows[:_MOST_ROWS]
    )
    steps = ["Frozen steps", *["Worst case"] * has_worst]
    say_table([*varied, "Reward (last 1,000)", *steps, "Frozen caught"], table, len(varied))
    more = f" summary.csv has all {len(rows):,} rows." if len(rows) > _MOST_ROWS else ""
    say(f"± is half of a 95% interval over seeds.{more}")
    if has_worst and not all(row["worst_exact"] for row in rows[:_MOST_ROWS]):
        say(f"{AT_LEAST}marks a bound: the true worst case is at least as bad. runs.csv says why.")


@click.command(cls=Command)
@click.option("--out", type=PATH, required=True, help="The folder for the report.")
@click.option("--seeds", type=int, default=20, metavar="N", help="Seeds for each set-up. [20]")
@workers_flag
@scheduler_flag
@figures_flag
@json_flag
def reproduce(
    out: Path,
    seeds: int,
    workers: int | None,
    scheduler: str | None,
    figures: str | None,
    as_json: bool,
) -> None:
    """Redraw the thesis's figures, and give a verdict on each claim."""
    from ..thesis import report
    from ..thesis.experiments import READINGS

    with advice_if_stopped(_CARRY_ON):
        result = report.reproduce(out, seeds, workers, scheduler, figures)
    if as_json:
        return say_json(result | {"report": out / report.REPORT})
    rows = ([c["number"], c["claim"], *c["verdicts"].values()] for c in result["claims"])
    say_table(["", "Claim", *READINGS], rows, left=4)
    say("Claim 1 is matched by two fitted defaults, so it is a calibration and not evidence.")
    say(f"Open {out / report.REPORT} for the criteria, the measurements and the figures.")


_OF_A_RUN = (*settings_about(Nature.PLAYERS | Nature.LEARNING | Nature.SEED), "episodes")
_RULES = [name for name in SETTINGS if name not in _OF_A_RUN]


@click.command(cls=Command)
@click.option("--pursuers", required=True, metavar="A,B,…", help="Names, files or run:FOLDER.")
@click.option("--evaders", required=True, metavar="X,Y,…", help="The same, for the other side.")
@click.option("--maps", metavar="M,N,…", help="Several maps, in place of --map.")
@click.option("--episodes", metavar="N", help=f"Frozen episodes in a match. [{FROZEN_EPISODES}]")
@click.option("--seed", metavar="N", help="The seed of the starting cells and of the play. [0]")
@click.option("--out", type=PATH, help="A folder for the tables, the heat map and the report.")
@worst_case_flag
@figures_flag
@game_flag
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many matches at once. [all cores, if it is long and has no code of yours]",
)
@scheduler_flag
@json_flag
@source_flags
@setting_flags(_RULES)
def compare(pursuers: str, evaders: str, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Play every pursuer against every evader, frozen.

    run:FOLDER is a trained run, or a sweep that has kept its runs. The map and the rules are
    those given here, and not a run's.
    """
    # A run's config.toml lends its rules. Its players, its length and its seed are its own.
    own = _OF_A_RUN if _is_a_runs(flags["config"]) else ()
    given = given_settings(flags | {"plays_a_run": True}, besides=own)
    if flags["maps"] and flags["map"]:
        raise InputError("give either this or --map.", about="--maps")
    maps = given.pop("map", None)
    from ..comparing import run, tables

    passed_on = ("game", "figures", "workers", "scheduler", "worst_case")
    options = {"out": out} | {name: flags[name] for name in passed_on}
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
    caption = " ".join(tables.caption(result, marked="With a star"))
    say(click.wrap_text(caption, 90))
    if out:
        say("", f"Open {out / run.REPORT} for the differences, the heat map and the tables.")


def _is_a_runs(config: Path | None) -> bool:
    return config is not None and config.with_name("checkpoint.npz").exists()
