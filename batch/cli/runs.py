"""Commands that make and play runs: train and replay."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...agents.errors import InputError
from ...agents.registry import REGISTRIES
from ...model.settings.declaration import FROZEN_EPISODES, Settings
from .frozen import frozen_episodes_flag, open_for_play, play_flags, report_training
from .options import PATH, given_settings, json_flag, run_argument, setting_flags, source_flags
from .output import Command, advice_if_stopped, command_line, say, say_json

if TYPE_CHECKING:
    from ...model.pursuit_model import PursuitModel


@click.command(cls=Command)
@click.option("--out", type=PATH, help="The run folder. [a new one under runs/]")
@click.option("--resume", is_flag=True, help="Carry the run in --out on, to --episodes in total.")
@click.option(
    "--checkpoint-every",
    type=click.FloatRange(min=0),
    default=10,
    metavar="SECONDS",
    help="How often to save while training. [10]",
)
@frozen_episodes_flag
@json_flag
@source_flags
@setting_flags()
def train(
    out: Path | None, resume: bool, checkpoint_every: float, as_json: bool, **flags: Any
) -> None:
    """Train a pursuer, and write a run folder."""
    given = given_settings(flags)
    Settings.create(**given)
    frozen_episodes = flags["frozen_episodes"] or FROZEN_EPISODES
    if resume and not (out and out.is_dir()):
        raise InputError("--resume: name the run's folder, which must exist, with --out.")
    from ...model.play.evaluation import bytes_with_frozen_play
    from ...model.pursuit_model import PursuitModel
    from ..files import locked
    from ..opening import load_to_resume
    from ..progress import progress_bar
    from ..runs import new_folder, require_unused, train_into

    with ExitStack() as stack:
        if resume and out:
            stack.enter_context(locked(out))
            model = load_to_resume(out, **given)
            bytes_with_frozen_play(model.settings, frozen_episodes)
        else:
            if out:
                require_unused(out)
            model = PursuitModel(**given)
            bytes_with_frozen_play(model.settings, frozen_episodes)
            _refuse_now_if_ever(model)
            out = out or new_folder(Path("runs"))
            stack.enter_context(locked(out))
            require_unused(out)
        again = command_line("train", "--out", out, "--resume", *code_flags(model))
        stack.enter_context(advice_if_stopped(f"To carry on from what was saved: {again}"))
        advance = stack.enter_context(progress_bar("Episodes", model.settings.episodes))
        advance(model.episodes_done)  # so that the bar shows while the engine compiles
        train_into(model, out, checkpoint_every, advance)
    report_training(model, out, frozen_episodes, as_json)
    if not as_json:
        say(f"Saved in {out}. The learning curve is {out / 'curve.png'}.")
        say(f"Watch it: {command_line('serve', out, *code_flags(model))}")


def _refuse_now_if_ever(model: "PursuitModel") -> None:
    """Whatever would stop a new run later stops it now, before it trains or writes a file."""
    from ...model.compiled.training import choose_engine
    from ..checkpoint import require_savable
    from ..runs import config_of

    require_savable(model)
    config_of(model, model.settings.episodes)
    if model.settings.engine == "compiled":
        choose_engine(model)


def code_flags(model: "PursuitModel") -> list[str]:
    """The flags that name a run's own code, which opening the run will ask for."""
    from ...model.settings.kinds import names_code

    settings, flags = model.current_settings(), []
    for setting in REGISTRIES:
        kinds = getattr(settings, setting)
        specs = kinds if isinstance(kinds, tuple) else (kinds,)
        if any(map(names_code, specs)):
            flags += [f"--{setting}", "+".join(specs)]
    return flags


@click.command(cls=Command)
@run_argument
@click.option("--out", type=PATH, required=True, metavar="FILE.gif", help="Where to write it.")
@json_flag
@play_flags("Which episode; `diagnose` gives the seeds of misses.", episodes=False)
def replay(run: Path, out: Path, as_json: bool, **flags: Any) -> None:
    """Animate a frozen episode as a GIF."""
    model, play = open_for_play(run, flags)
    from ..animation import MOST_FRAMES, animate

    limit = play.get("step_limit", min(model.settings.step_limit, MOST_FRAMES))
    episode = animate(model, out, play.get("seed", 0), limit)
    if as_json:
        return say_json({"out": out, "steps": episode.steps, "caught": episode.caught})
    say(f"Wrote {out}: {'caught' if episode.caught else 'not caught'} after {episode.steps} steps.")
