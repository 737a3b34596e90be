"""The command `pursuit`. Each command imports the heavy libraries only once it runs."""

import click

from .analysis import cops, diagnose, solve
from .check import check
from .comparing import compare
from .frozen import evaluate
from .maps import map_
from .output import Commands
from .runs import replay, train
from .serve import serve
from .studies import reproduce, sweep


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sarsa-pursuit")
def main() -> None:
    """Study pursuit and evasion with reinforcement learning. Start with `pursuit train`."""


for command in (
    train,
    evaluate,
    serve,
    replay,
    sweep,
    compare,
    reproduce,
    map_,
    solve,
    cops,
    diagnose,
    check,
):
    main.add_command(command)
