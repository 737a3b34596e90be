"""The commands that work an answer out: solve, exploit and cops."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...agents.support.shell import command_line
from ...model.settings.declaration import SETTINGS
from ...model.settings.keys import ROLES
from ...model.settings.settings import Settings
from .frozen import open_for_play
from .options import (
    PATH,
    game_flag,
    given_settings,
    json_flag,
    optional_run_argument,
    setting_flags,
    source_flags,
)
from .output import Command, say, say_json, say_table
from .runs import code_flags

if TYPE_CHECKING:
    from ...model.exact.equilibrium import GameValue


@click.command(cls=Command)
@json_flag
@source_flags
@setting_flags()
def solve(as_json: bool, **flags: Any) -> None:
    """Compute a lower bound on any pursuer's mean steps.

    With --evader perfect it is the value of the game, for one or two pursuers, or in turns three.
    """
    given = given_settings(flags)
    limit = (settings := Settings.create(**given)).step_limit
    from ...model.exact import lower_bound
    from ...model.exact.solver import on_solve
    from ..progress import progress_of_stages

    with progress_of_stages() as show, on_solve(show):
        solution = lower_bound.solve(progress=lambda done: show("Solving", done, limit), **given)
        # The best reward takes as long again, so it is given only where it is news.
        other_pay = given.keys() & {"step_reward", "capture_reward"}
        is_news = (
            other_pay
            and not (settings.turns or settings.steady)
            and isinstance(solution, lower_bound.Solution)
        )
        reward = {"best_reward": solution.best_reward} if is_news else {}
    if not isinstance(solution, lower_bound.Solution):
        return _say_value(solution, limit, settings.turns, as_json)
    hopeless = solution.hopeless_starts
    if as_json:
        result = {"floor_steps": solution.floor_steps, "catchable": hopeless < 1}
        return say_json(result | reward | {"hopeless_starts": hopeless, "states": solution.states})
    say(
        f"Lower bound: {solution.floor_steps:.4f} steps, over all starts, within {limit:,}.",
        "It is reached by a pursuer that sees everything and knows the strategy.",
        f"{solution.states:,} states can be reached.",
        *(f"The best mean reward is {best:.4f}." for best in reward.values()),
    )
    if hopeless:
        where = "any start" if hopeless == 1 else f"{hopeless:.2%} of the starts"
        say(f"One pursuer cannot catch this evader within the limit from {where}.")


def _say_value(value: "GameValue", limit: int, turns: bool, as_json: bool) -> None:
    if as_json:
        return say_json(asdict(value) | {"catchable": value.hopeless_starts < 1})
    say(f"The value of the game: {value.floor_steps:.4f} steps, over all starts, within {limit:,}.")
    rows = [
        ["The perfect pursuers, at most", f"{value.pursuer_worst_steps:.4f}"],
        ["The perfect evader, at least", f"{value.evader_worst_steps:.4f}"],
    ]
    if not turns:  # where the players follow the value itself
        say_table(["Certificate: against the best answer", "Steps"], rows)
    say(f"It took {value.sweeps:,} sweeps over {value.states:,} states.")
    if not value.is_reached:
        say("The two would meet with a strategy for each step, which needs a higher max_memory.")
    if hopeless := value.hopeless_starts:
        where = "every start" if hopeless == 1 else f"{hopeless:.2%} of the starts"
        say(f"The evader can stay free until the limit from {where}.")


@click.command(cls=Command)
@json_flag
@setting_flags(["map", "diagonal", "stay", "torus", "max_memory"])
def cops(as_json: bool, **flags: Any) -> None:
    """Find the fewest pursuers that always win the classical game."""
    from ...model.exact.cops import cop_number
    from ...model.exact.solver import on_solve
    from ..progress import progress_of_stages

    with progress_of_stages() as show, on_solve(show):
        number, rounds = cop_number(**given_settings(flags))
    rules = (
        "These are the classical rules, which differ from the thesis's: everyone sees everything, "
        "the pursuers choose their cells first, the sides move in turn, and anyone may stand still."
    )
    if as_json:
        return say_json({"cop_number": number, "capture_time": rounds, "rules": rules})
    time = (
        "more than max_memory allows to compute"
        if rounds is None
        else f"{rounds} round{'s' * (rounds != 1)}"
    )
    say(f"Cop number: {number}", f"Capture time: {time}", "", click.wrap_text(rules))


@click.command(cls=Command)
@optional_run_argument
@click.option(
    "--side",
    type=click.Choice(ROLES, case_sensitive=False),
    default="pursuer",
    help="Whose worst case. [pursuer]",
)
@click.option("--out", type=PATH, metavar="DIR", help="Keep the answer, to play as run:DIR.")
@json_flag
@click.option("--episodes", metavar="N", help="Of an exploiter's training, if one is needed.")
@click.option("--seed", metavar="N", help="The seed of that training. [0]")
@game_flag
@source_flags
@setting_flags([name for name in SETTINGS if name not in ("episodes", "seed")], defaults=False)
def exploit(run: Path | None, side: str, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Find a side's worst case: its mean steps against the best answer.

    The answer sees everything and knows the side's policy. Without RUN, --pursuer or --evader names
    a player that needs no training.
    """
    if not run and side == "evader" and "pursuer" not in given_settings(flags):
        flags["pursuer"] = "chase"  # whose place the answer takes
    model, asked = open_for_play(run, flags)
    from ...model.exact.worst_case import answered
    from ..figures.curves import matchup
    from ..progress import progress_of_stages
    from ..runs.save import require_unused, save_run

    if out:
        require_unused(out)
    title, replay = matchup(model), []
    with (
        progress_of_stages() as show,
        answered(model, side, **asked, progress=show, keep=bool(out)) as result,
    ):
        if out:
            save_run(model, out)
            replay = ["replay", out, "--out", "answer.gif", *code_flags(model)]
    if as_json:
        return say_json(result | {"out": out})
    steps, limit = result["worst_steps"], result["step_limit"]
    bound = "" if result["exact"] else "at least " if side == "pursuer" else "at most "
    shown = f"{steps:.4f}" if result["exact"] else f"{steps:.1f} ± {result['standard_error']:.1f}"
    say(title, f"The {side}'s worst case: {bound}{shown} steps, over all starts, within {limit:,}.")
    if not result["exact"]:
        why = f"This is only a bound, as {result['why_not_exact']}."
        why += f" The opponent that did most harm was {result['opponent']}."
        say(click.wrap_text(why, 90))
    if result["value"] is not None:
        say(f"The value of the game, which no {side} can better: {result['value']:.4f} steps.")
    if replay:
        say(f"The answer is in {out}. Watch it: {command_line(*replay)}")
