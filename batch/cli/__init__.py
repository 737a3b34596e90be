"""The command `pursuit`. Each command imports the heavy libraries only once it runs."""

import click

from .analysis import check, diagnose, map_
from .exact import cops, exploit, solve
from .frozen import evaluate
from .output import Commands
from .runs import replay, serve, train
from .studies import compare, reproduce, sweep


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
    exploit,
    cops,
    diagnose,
    check,
):
    main.add_command(command)
