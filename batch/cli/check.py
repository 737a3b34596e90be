"""The command `check`, which tries a user's own evader, pursuer or state."""

import sys
from typing import TYPE_CHECKING, Any

import click

from ...agents.registry import REGISTRIES
from ...agents.support.errors import InputError
from .options import given_settings, json_flag, setting_flags, source_flags
from .output import FAILED, Command, say, say_json

if TYPE_CHECKING:
    from ...model.check import ClassTrial, EngineTrial

_AGREEMENTS = {
    "exact": "The two engines agree bit for bit.",
    "rounding": "The two engines play the same episodes. Their Q-values differ only by rounding.",
    "none": "The two engines do not agree.",
}


@click.command(cls=Command)
@json_flag
@source_flags
@setting_flags()
def check(as_json: bool, **flags: Any) -> None:
    """Say what is wrong with your own evader, pursuer or state, and how fast it can run.

    For example: pursuit check --evader my_file.py:MyEvader
    """
    given = given_settings(flags)
    if not given.keys() & REGISTRIES:
        raise InputError("Name what to check, with --evader, --pursuer or --state.")
    from ...model.check import examine

    problems, trial = examine(given, full=True)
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
        return f"{found.name} is compiled."
    return f"{found.name} can be compiled. Add `compiled = True` to its class."
