"""Frozen play on the command line: its flags, its table, and the command evaluate."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...model.settings.declaration import SETTINGS, Settings
from .options import given_settings, json_flag, run_argument, setting_flags, source_flags
from .output import Command, say, say_json, say_table

if TYPE_CHECKING:
    from ...model.pursuit_model import PursuitModel

_OF_FROZEN_PLAY = ("episodes", "seed", "step_limit")
_COLUMNS = ("", "Reward", "Steps", "Caught")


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


def report_training(model: "PursuitModel", out: Path, as_json: bool) -> None:
    """Say how a run did while learning, and how it does frozen."""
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


def _row(label: str, figures: dict[str, Any]) -> list[str]:
    reward, steps, caught = (figures[n] for n in ("mean_reward", "mean_steps", "capture_rate"))
    return [label, f"{reward:.1f}", f"{steps:.1f}", f"{caught:.1%}"]


def _bound_rows(bound: float | None, step_limit: int) -> list[list[str]]:
    label = f"Lower bound (any pursuer, limit {step_limit:,})"
    return [] if bound is None else [[label, "", f"{bound:.1f}", ""]]
