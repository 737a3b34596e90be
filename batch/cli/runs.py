"""Commands that make and play runs: train, evaluate, replay and check."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...agents.errors import InputError
from ...agents.registry import REGISTRIES
from ...model.settings.declaration import SETTINGS, Settings
from .options import PATH, given_settings, json_flag, run_argument, setting_flags, source_flags
from .output import FAILED, Command, advice_if_stopped, command_line, say, say_json, say_table

if TYPE_CHECKING:
    from ...model.pursuit_model import PursuitModel

_OF_FROZEN_PLAY = ("episodes", "seed", "step_limit")
_COLUMNS = ("", "Reward", "Steps", "Caught")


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
@json_flag
@source_flags
@setting_flags()
def train(
    out: Path | None, resume: bool, checkpoint_every: float, as_json: bool, **flags: Any
) -> None:
    """Train a pursuer, and write a run folder."""
    given = given_settings(flags)
    Settings.create(**given)
    if resume and not (out and out.is_dir()):
        raise InputError("--resume: name the run's folder, which must exist, with --out.")
    from ...model.compiled.training import choose_engine
    from ...model.pursuit_model import PursuitModel
    from ..files import locked
    from ..opening import load_to_resume
    from ..progress import progress_bar
    from ..runs import new_folder, require_unused, train_into

    with ExitStack() as stack:
        if resume and out:
            stack.enter_context(locked(out))
            model = load_to_resume(out, **given)
        else:
            if out:
                require_unused(out)
            model = PursuitModel(**given)
            if model.settings.engine == "compiled":
                choose_engine(model)  # which may refuse, and must do so before a file is written
            out = out or new_folder(Path("runs"))
            stack.enter_context(locked(out))
            require_unused(out)
        again = command_line("train", "--out", out, "--resume", *code_flags(model))
        stack.enter_context(advice_if_stopped(f"To carry on from what was saved: {again}"))
        advance = stack.enter_context(progress_bar("Episodes", model.settings.episodes))
        advance(model.episodes_done)  # so that the bar shows while the engine compiles
        train_into(model, out, checkpoint_every, advance)
    _report_training(model, out, as_json)


def _report_training(model: "PursuitModel", out: Path, as_json: bool) -> None:
    from ...model.collector import RECENT, summarise
    from ...model.exact.lower_bound import known_lower_bound
    from ...model.play.evaluation import evaluate
    from ..runs import matchup

    learning, frozen = summarise(model.datacollector.model_vars), evaluate(model)
    bound, seed, engine = known_lower_bound(model), model.settings.seed, model.engine_used
    if as_json:
        extra = {"frozen": frozen, "floor_steps": bound, "seed": seed, "engine": engine, "out": out}
        return say_json(learning | extra)
    say(
        f"{matchup(model)}, seed {seed}",
        f"{learning['episodes']:,} episodes, {learning['total_steps']:,} steps"
        + (f", on the {engine} engine" if engine else ""),
    )
    recent = min(RECENT, learning["episodes"])
    rows = [
        _row(f"While learning (last {recent:,})", learning),
        _row(f"Frozen ({frozen['episodes']:,} episodes)", frozen),
    ]
    say_table(_COLUMNS, rows + _bound_rows(bound, model.settings.step_limit))
    if any(agent.q_table is not None for agent in model.pursuers):
        say(
            "They differ because frozen play neither explores nor updates: a greedy policy can",
            "circle for ever, where a learner's updates break the circle.",
            "",
        )
    say(f"Saved in {out}. The learning curve is {out / 'curve.png'}.")
    say(f"Watch it: {command_line('serve', out, *code_flags(model))}")


def _row(label: str, figures: dict[str, Any]) -> list[str]:
    reward, steps, caught = (figures[n] for n in ("mean_reward", "mean_steps", "capture_rate"))
    return [label, f"{reward:.1f}", f"{steps:.1f}", f"{caught:.1%}"]


def _bound_rows(bound: float | None, step_limit: int) -> list[list[str]]:
    label = f"Lower bound (any pursuer, limit {step_limit:,})"
    return [] if bound is None else [[label, "", f"{bound:.1f}", ""]]


def code_flags(model: "PursuitModel") -> list[str]:
    """The flags that name a run's own code, which opening the run will ask for."""
    settings, flags = model.current_settings(), []
    for setting in REGISTRIES:
        kinds = getattr(settings, setting)
        if ":" in (text := "+".join(kinds) if isinstance(kinds, tuple) else kinds):
            flags += [f"--{setting}", text]
    return flags


def open_for_play(run: Path, flags: dict[str, Any]) -> tuple["PursuitModel", dict[str, Any]]:
    """The run's model, and whichever of episodes, seed and step_limit were given."""
    given = given_settings(flags)
    checked = Settings.create(**given)
    play = {name: getattr(checked, name) for name in _OF_FROZEN_PLAY if name in given}
    from ..opening import load_for_play

    return load_for_play(run, **{name: given[name] for name in given.keys() - play}), play


def play_flags(seed: str, episodes: bool = True) -> Any:
    """The flags of frozen play, and then the other settings, which default to the run's."""
    options = [
        click.option("--episodes", metavar="N", help="How many frozen episodes. [2000]"),
        click.option("--seed", metavar="N", help=f"{seed} [0]"),
        click.option("--step-limit", metavar="N", help="The most steps in an episode. [200]"),
        source_flags,
        setting_flags([name for name in SETTINGS if name not in _OF_FROZEN_PLAY], defaults=False),
    ]

    def decorate(command: Any) -> Any:
        for option in reversed(options if episodes else options[1:]):
            command = option(command)
        return command

    return decorate


@click.command(cls=Command)
@run_argument
@json_flag
@play_flags("The seed of the starting cells and of the play.")
def evaluate(run: Path, as_json: bool, **flags: Any) -> None:
    """Play a run's pursuer frozen. It changes nothing in RUN.

    The evader may be another, and so may the map if the state is `relative`.
    """
    model, play = open_for_play(run, flags)
    from ...model.exact.lower_bound import known_lower_bound
    from ...model.play import evaluation
    from ..progress import progress_bar
    from ..runs import matchup

    with progress_bar("Episodes", play.get("episodes", evaluation.FROZEN_EPISODES)) as advance:
        figures = evaluation.evaluate(model, **play, progress=advance)
    limit = play.get("step_limit", evaluation.FROZEN_STEP_LIMIT)
    bound = known_lower_bound(model, limit)
    if as_json:
        return say_json(figures | {"floor_steps": bound})
    say(matchup(model))
    row = _row(f"Frozen ({figures['episodes']:,} episodes)", figures)
    say_table(_COLUMNS, [row, *_bound_rows(bound, limit)])


@click.command(cls=Command)
@run_argument
@click.option("--out", type=PATH, required=True, metavar="FILE.gif", help="Where to write it.")
@json_flag
@play_flags("Which episode; `diagnose` gives the seeds of misses.", episodes=False)
def replay(run: Path, out: Path, as_json: bool, **flags: Any) -> None:
    """Animate a frozen episode as a GIF."""
    model, play = open_for_play(run, flags)
    from ...model.play.evaluation import FROZEN_STEP_LIMIT
    from ..animation import animate

    episode = animate(model, out, play.get("seed", 0), play.get("step_limit", FROZEN_STEP_LIMIT))
    if as_json:
        return say_json({"out": out, "steps": episode.steps, "caught": episode.caught})
    say(f"Wrote {out}: {'caught' if episode.caught else 'missed'} after {episode.steps} steps.")


@click.command(cls=Command)
@json_flag
@source_flags
@setting_flags()
def check(as_json: bool, **flags: Any) -> None:
    """Say what is wrong with your own evader, pursuer or state.

    For example: pursuit check --evader my_file.py:MyEvader
    """
    given = given_settings(flags)
    if not given.keys() & REGISTRIES:
        raise InputError("Name what to check, with --evader, --pursuer or --state.")
    from ...model.play.check import check_extension

    problems = check_extension(**given)
    if as_json:
        say_json({"ok": not problems, "problems": problems})
    else:
        say(*problems or ["No problems: it plays, repeats from its seed, and can be saved."])
    if problems:
        sys.exit(FAILED)
