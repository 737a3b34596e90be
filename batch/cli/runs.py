"""Commands that make and show a run: train, replay and serve."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...agents.errors import InputError
from ...agents.registry import service
from ...agents.support.shell import command_line
from ...model.settings.declaration import FROZEN_EPISODES
from ...model.settings.keys import Key
from ...model.settings.settings import Settings
from ...model.settings.teams_as_text import as_typed_team
from .frozen import (
    evaluate_every_flag,
    frozen_episodes_flag,
    open_for_play,
    play_flags,
    report_training,
)
from .options import (
    PATH,
    figures_flag,
    game_flag,
    given_settings,
    json_flag,
    optional_run_argument,
    setting_flags,
    source_flags,
)
from .output import Command, advice_if_stopped, say, say_json

if TYPE_CHECKING:
    from ...model.pursuit_model import PursuitModel


@click.command(cls=Command)
@click.option("--out", type=PATH, help="The run folder. [a new one under runs/]")
@click.option("--resume", is_flag=True, help="Carry the run in --out on, to --episodes in total.")
@click.option("--from", "source", type=PATH, metavar="RUN", help="Start with this run's tables.")
@click.option(
    "--checkpoint-every",
    type=click.FloatRange(min=0),
    default=10,
    metavar="SECONDS",
    help="How often to save while training. [10]",
)
@frozen_episodes_flag
@evaluate_every_flag
@figures_flag
@game_flag
@json_flag
@source_flags
@setting_flags()
def train(out: Path | None, checkpoint_every: float, as_json: bool, **flags: Any) -> None:
    """Train a pursuer, and write a run folder."""
    given, resume, figures = given_settings(flags), flags["resume"], flags["figures"]
    Settings.create(**given)
    if resume and not (out and out.is_dir()):
        raise InputError("name the run's folder, which must exist, with --out.", about="--resume")
    from ..files import locked
    from ..progress import progress_bar
    from ..runs.save import files_of, new_folder, require_unused, train_into

    with ExitStack() as stack:
        if resume and out:
            stack.enter_context(locked(out))
            model = _resumed(out, given, flags)
            frozen_episodes = _plan_frozen_play(model, flags)
        else:
            if out:
                require_unused(out)
            model = _new_model(given, flags)
            frozen_episodes = _plan_frozen_play(model, flags)
            _check_before_training(model)
            out = out or new_folder(Path("runs"))
            stack.enter_context(locked(out))
            require_unused(out, files_of(model, figures))
        again = command_line(
            "train", "--out", out, "--resume", *code_flags(model), *_unsaved_flags(flags)
        )
        stack.enter_context(advice_if_stopped(f"To carry on from what was saved: {again}"))
        advance = stack.enter_context(progress_bar("Episodes", model.settings.episodes))
        advance(model.episodes_done)  # so that the bar shows while the engine compiles
        train_into(model, out, checkpoint_every, advance, figures)
    report_training(model, out, frozen_episodes, as_json)
    if not as_json:
        say(f"Saved in {out}. The learning curve is {out / 'curve.png'}.")
        if model.history.frozen_curve:
            say(f"The frozen learning curve is {out / 'frozen.png'}.")
        say(f"Watch it: {command_line('serve', out, *code_flags(model))}")


def _new_model(given: dict[str, Any], flags: dict[str, Any]) -> "PursuitModel":
    from ...model.subclasses import new_game
    from ..runs.reuse import continue_from

    if flags["source"]:
        return continue_from(flags["source"], flags["game"], **given)
    return new_game(flags["game"], **given)


def _resumed(out: Path, given: dict[str, Any], flags: dict[str, Any]) -> "PursuitModel":
    from ..files import require_free_folder
    from ..runs.folder import FROZEN, FROZEN_CURVE
    from ..runs.resume import load_to_resume

    model, source = load_to_resume(out, flags["game"], **given), flags["source"]
    parents = [ancestor["run"] for ancestor in model.history.ancestry[-1:]]
    if source and parents != [str(source.resolve())]:
        raise InputError(
            f"{out} did not start from {source}. Leave out --from or --resume.", about="--from"
        )
    if flags["evaluate_every"] and not model.history.frozen_play:
        require_free_folder(
            out,
            lambda name: f"{out / name} is not this run's. Move it elsewhere.",
            (FROZEN, FROZEN_CURVE),
            about="--evaluate-every",
        )
    return model


def _plan_frozen_play(model: "PursuitModel", flags: dict[str, Any]) -> int:
    """Returns the number of frozen episodes. A resumed run's curve goes on in its own way."""
    from ...model.frozen_play.evaluation import bytes_with_frozen_play
    from ..frozen_curves import measure_every

    so_far = model.history.frozen_play or {}
    episodes = flags["frozen_episodes"] or so_far.get("episodes", FROZEN_EPISODES)
    bytes_with_frozen_play(model.settings, episodes)
    if every := flags["evaluate_every"] or so_far.get("every"):
        measure_every(model, model.settings.episodes, every, episodes)
        if (play := model.history.frozen_play) and play["every"] > model.settings.episodes:
            raise InputError(
                f"the run has only {model.settings.episodes:,} episodes.", about="evaluate_every"
            )
    return episodes


def _check_before_training(model: "PursuitModel") -> None:
    """Whatever would stop a new run later stops it now, before it trains or writes a file."""
    from ...model.game.training import choose_engine
    from ..runs.checkpoint import require_savable
    from ..runs.folder import config_of

    require_savable(model)
    config_of(model, model.settings.episodes)
    if model.settings.engine == "compiled":
        choose_engine(model)


def _unsaved_flags(flags: dict[str, Any]) -> list[str]:
    """Those that shape only the command's last output, and so are not kept with the run."""
    given = [name for name in ("frozen_episodes", "figures") if flags[name]]
    return [word for name in given for word in (f"--{name.replace('_', '-')}", flags[name])]


def code_flags(model: "PursuitModel") -> list[str]:
    """The flags that name a run's own code, which opening the run will ask for."""
    from ...agents.support.inspection import is_ours
    from ...model.subclasses import GAMES
    from ..runs.gate import naming_code

    settings, flags = model.current_settings(), []
    for name in naming_code(stored := settings.keywords()):
        text = as_typed_team(stored[name])
        flags += ["--set", f"{name}={text}"] if Key(name).owner else [f"--{name}", text]
    return flags if is_ours(type(model)) else [*flags, "--game", GAMES.spec_of(type(model))]


@click.command(cls=Command)
@optional_run_argument
@click.option("--out", type=PATH, required=True, metavar="FILE.gif", help="Where to write it.")
@json_flag
@play_flags("Which episode; `diagnose` gives the seeds of misses.", episodes=False)
def replay(run: Path | None, out: Path, as_json: bool, **flags: Any) -> None:
    """Animate a frozen episode as a GIF. Without RUN, --pursuer names who plays."""
    model, play = open_for_play(run, flags)
    from ..figures import animation

    episode = animation.replay(model, out, play.get("seed", 0), play.get("step_limit"))
    if as_json:
        return say_json({"out": out, "steps": episode.steps, "caught": episode.caught})
    ending = episode.ending if episode.caught or episode.escaped else "not caught"
    say(f"Wrote {out}: {ending} after {episode.steps} step{'s' * (episode.steps != 1)}.")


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
