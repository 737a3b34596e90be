"""Commands that describe a game or a pursuer: solve, cops and diagnose."""

from pathlib import Path
from typing import Any

import click

from ...model.settings.declaration import FROZEN_EPISODES, Settings
from .frozen import open_for_play, play_flags
from .options import PATH, given_settings, json_flag, run_argument, setting_flags, source_flags
from .output import Command, command_line, say, say_json, say_table
from .runs import code_flags


@click.command(cls=Command)
@json_flag
@source_flags
@setting_flags()
def solve(as_json: bool, **flags: Any) -> None:
    """Compute a lower bound on any pursuer's mean steps."""
    given = given_settings(flags)
    limit = Settings.create(**given).step_limit
    from ...model.exact import lower_bound
    from ..progress import progress_bar

    with progress_bar("Steps solved", limit) as advance:
        solution = lower_bound.solve(progress=advance, **given)
        advance(limit)
        # The best reward takes as long again, so it is given only where it is news.
        other_pay = given.keys() & {"step_reward", "capture_reward"}
        reward = {"best_reward": solution.best_reward} if other_pay else {}
    hopeless = solution.hopeless_starts
    if as_json:
        figures = {"floor_steps": solution.floor_steps, "catchable": hopeless < 1}
        return say_json(figures | reward | {"hopeless_starts": hopeless, "states": solution.states})
    say(
        f"Lower bound: {solution.floor_steps:.4f} steps, over all starts, within {limit:,}.",
        "It is reached by a pursuer that sees everything and knows the strategy.",
        f"{solution.states:,} states can be reached.",
        *(f"The best mean reward is {best:.4f}." for best in reward.values()),
    )
    if hopeless:
        where = "any start" if hopeless == 1 else f"{hopeless:.2%} of the starts"
        say(f"One pursuer cannot catch this evader within the limit from {where}.")


@click.command(cls=Command)
@json_flag
@setting_flags(["map", "diagonal", "stay", "max_memory"])
def cops(as_json: bool, **flags: Any) -> None:
    """Find the fewest pursuers that always win the classical game."""
    from ...model.exact.cops import cop_number

    number, rounds = cop_number(**given_settings(flags))
    rules = (
        "These are the classical rules, which differ from this game's: everyone sees everything, "
        "the pursuers choose their cells first, the sides move in turn, and anyone may stand still."
    )
    if as_json:
        return say_json({"cop_number": number, "capture_time": rounds, "rules": rules})
    time = "more than max_memory allows to compute" if rounds is None else f"{rounds} rounds"
    say(f"Cop number: {number}", f"Capture time: {time}", "", click.wrap_text(rules))


@click.command(cls=Command)
@run_argument
@click.option("--out", type=PATH, metavar="FILE", help="A PNG, PDF or SVG. [RUN/misses.png]")
@json_flag
@play_flags("The seed of the first episode; each later one has the next.")
def diagnose(run: Path, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Sort a trained pursuer's misses by cause, and draw where they happen."""
    model, play = open_for_play(run, flags)
    from .. import diagnosis
    from ..figures.style import save_figure
    from ..pictures import first_free, require_free, signature
    from ..progress import progress_bar

    out = out or first_free(run / "misses.png", "diagnose")
    require_free(out, ".png, .pdf or .svg", "diagnose")
    with progress_bar("Episodes", play.get("episodes", FROZEN_EPISODES)) as advance:
        found = diagnosis.diagnose(model, **play, progress=advance)
    save_figure(diagnosis.draw_misses(found), out, signature("diagnose"))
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
