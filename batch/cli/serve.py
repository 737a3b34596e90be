"""The command that starts the browser view."""

from pathlib import Path
from typing import Any

import click

from ...agents.registry import service
from .options import PATH, game_flag, given_settings, setting_flags, source_flags
from .output import Command, say


@click.command(cls=Command)
@click.argument("run", type=PATH, required=False)
@click.option("--port", type=click.IntRange(1, 65535), default=8765, help="[8765]")
@click.option("--host", default="127.0.0.1", help="The address to listen on. [127.0.0.1]")
@click.option("--open/--no-open", "browse", default=True, help="Open a browser, from a terminal.")
@game_flag
@source_flags
@setting_flags()
def serve(run: Path | None, port: int, host: str, browse: bool, **flags: Any) -> None:
    """Watch, train and inspect a pursuer in the browser. RUN is a run's folder or zip."""
    given = given_settings(flags)
    service("server")(run, flags["game"], given, host, port, browse, say)
