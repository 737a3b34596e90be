"""Flags, made from the declaration of the settings."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from ...agents.errors import InputError
from ...agents.registry import REGISTRIES
from ...agents.support.paths import given_path
from ...model.maps.map import BUILT_IN
from ...model.settings.config import HISTORY, SUBCLASSES, ConfigFile
from ...model.settings.declaration import CHOICES, SETTINGS, UNLIMITED
from ...model.settings.keys import ROLES, tidy_name
from ...model.settings.presets import PRESETS
from ...model.settings.settings import check_name, laid_over

F = TypeVar("F", bound=Callable[..., Any])

_OTHER_PLAYERS = " A team: a+b. A pool: a|b. Your own: file.py:Class. Trained: run:FOLDER."


class _GivenPath(click.Path):
    def coerce_path_result(self, value: Any) -> Any:
        return given_path(value)


PATH = _GivenPath()
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
walls_flag = click.option(
    "--walls", metavar="MARKS", help="The marks that are wall in the map's file. The rest is floor."
)
game_flag = click.option(
    "--game", metavar="FILE.py:Class", help="Play your own subclass of PursuitModel."
)
figures_flag = click.option(
    "--figures",
    type=click.Choice(["png", "pdf", "svg"], case_sensitive=False),
    help="Write each figure in this format as well as PNG.",
)
run_argument = click.argument("run", type=PATH)
optional_run_argument = click.argument("run", type=PATH, required=False)


def choices_of(name: str) -> list[str]:
    """The built-in names that a setting takes, if it takes names."""
    if name in REGISTRIES:
        return list(REGISTRIES[name].built_in)
    return list(BUILT_IN if name == "map" else CHOICES.get(name, ()))


def default_of(name: str) -> str:
    default = SETTINGS[name].default
    if isinstance(default, bool):
        return "on" if default else "off"
    return str({"sight_range": UNLIMITED, "seed": "new"}.get(name, default))


class _Switch(click.Option):
    """An on-off setting, whose --no- form is named in its help and not listed again."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        return f"--[no-]{self.opts[0][2:]}", self.help or ""


def setting_flags(names: Iterable[str] = SETTINGS, defaults: bool = True) -> Callable[[F], F]:
    """A flag for each setting. Its value stays text, for `Settings` to check."""

    def decorate(command: F) -> F:
        for name in reversed(list(names)):
            field, flag = SETTINGS[name], name.replace("_", "-")
            choices = f" Built in: {', '.join(choices_of(name))}." if choices_of(name) else ""
            choices += _OTHER_PLAYERS if name in ROLES else ""
            default = f" [{default_of(name)}]" if defaults else ""
            text = f"{field.description}{choices}{default}"
            if field.annotation is bool:
                option = click.option(f"--{flag}/--no-{flag}", cls=_Switch, default=None, help=text)
            else:
                option = click.option(f"--{flag}", metavar="NAME" if choices else "N", help=text)
            command = option(walls_flag(command) if name == "map" else command)
        return command

    return decorate


def source_flags(command: F) -> F:
    """--preset, --config and --set."""
    for option in (
        click.option(
            "--set",
            "assignments",
            multiple=True,
            metavar="NAME=VALUE",
            help="A side's or an agent's setting, or a class's parameter: pursuer.2.speed=0.5.",
        ),
        click.option("--config", type=PATH, help="A TOML file of settings. Flags override it."),
        click.option("--preset", metavar="NAME", help=f"Start from: {', '.join(PRESETS)}."),
    ):
        command = option(command)
    return command


def split_assignment(flag: str, text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not value.strip():
        raise InputError(f"expected NAME=VALUE, not {text!r}.", about=flag)
    if (flag, tidy_name(name)) != ("--vary", "game"):
        check_name(tidy_name(name))
    return tidy_name(name), value.strip()


def typed_settings(flags: dict[str, Any]) -> dict[str, Any]:
    """The settings that stand on the command line itself."""
    named = {name: flags.get(name) for name in (*SETTINGS, "preset", "walls")}
    given = {name: value for name, value in named.items() if value is not None}
    return given | dict(split_assignment("--set", text) for text in flags.get("assignments", ()))


def given_settings(flags: dict[str, Any], besides: tuple[str, ...] = ()) -> dict[str, Any]:
    """The flags laid over the --config file, checked."""
    given, path = typed_settings(flags), flags.get("config")
    if path is None:
        return given
    file, game = ConfigFile(path, flags.get("walls")), flags.get("game")
    # Its history matters only to a command that would claim to repeat the run from nothing.
    besides += HISTORY if any(map(flags.get, ("plays_a_run", "source", "resume"))) else ()
    if game and SUBCLASSES in file.contents:
        from ..runs.resume import require_same_game

        require_same_game(file, game)
        besides += (SUBCLASSES,)
    is_a_runs = path.name == "config.toml" and path.with_name("checkpoint.npz").exists()
    if not is_a_runs:
        return laid_over(file.settings(besides), given) | given
    from ..runs.resume import own_rules_of, settings_to_repeat, stored_settings

    stored = settings_to_repeat(path, stored_settings(file, besides), given, game)
    if "pursuer" in besides:
        stored = own_rules_of(file) | stored
    return laid_over(stored, given) | given
