"""Frozen play on the command line: its flags, its table, and the command evaluate."""

import statistics
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...agents.errors import InputError, PursuitWarning
from ...model.settings.declaration import FROZEN_EPISODES, SETTINGS
from ...model.settings.settings import Settings, checked_as
from .options import (
    PATH,
    game_flag,
    given_settings,
    json_flag,
    optional_run_argument,
    setting_flags,
    source_flags,
    typed_settings,
)
from .output import Command, advice_if_stopped, say, say_json, say_table

if TYPE_CHECKING:
    from ...model.frozen_play.evaluation import FrozenPlay
    from ...model.pursuit_model import PursuitModel

_OF_FROZEN_PLAY = ("episodes", "seed", "step_limit")
_SMALL_MAP, _STEPS_FOR_A_PAIR = 150, 25  # floor cells, and steps for each pair of them
_COLUMNS = ("", "Reward", "Steps", "Caught")


def frozen_flag(setting: str, text: str) -> Any:
    """A flag such as --frozen-episodes, which is checked as the setting is."""

    def check(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
        return None if value is None else checked_as(setting, f"frozen_{setting}", value)

    flag = f"--frozen-{setting.replace('_', '-')}"
    return click.option(flag, metavar="N", callback=check, help=text)


frozen_episodes_flag = frozen_flag(
    "episodes", f"How many frozen episodes to play after training. [{FROZEN_EPISODES}]"
)

evaluate_every_flag = click.option(
    "--evaluate-every", metavar="N", help="Also play frozen every N episodes, into frozen.csv."
)


def open_for_play(run: Path | None, flags: dict[str, Any]) -> tuple["PursuitModel", dict[str, Any]]:
    """The model that is to play, and whichever of episodes, seed and step_limit were given."""
    given = given_settings(flags | {"plays_a_run": run is not None})
    checked = Settings.create(**given)
    play = {name: getattr(checked, name) for name in _OF_FROZEN_PLAY if name in given}
    from ..runs.reuse import load_for_play, new_for_play

    make = partial(load_for_play, run) if run else new_for_play
    model = make(flags["game"], **{name: given[name] for name in given.keys() - play})
    if "wander" in typed_settings(flags) and not _can_wander(model):
        warnings.warn("wander changes nothing, as this evader has none.", PursuitWarning, 1)
    return model, play


def _can_wander(model: "PursuitModel") -> bool:
    from ...model.settings.kinds import parameters_of

    free = (mind for mind in model.minds if not mind.frozen)
    return any("wander" in parameters_of(type(mind.strategy)) for mind in free)


def play_flags(seed: str, episodes: bool = True, besides: tuple[str, ...] = ()) -> Any:
    """The flags of frozen play, and then the other settings, which default to the run's."""
    options = [
        click.option(
            "--episodes", metavar="N", help=f"How many frozen episodes. [{FROZEN_EPISODES}]"
        ),
        click.option("--seed", metavar="N", help=f"{seed} [0]"),
        click.option("--step-limit", metavar="N", help="The most steps in an episode. [the run's]"),
        game_flag,
        source_flags,
        setting_flags(
            [name for name in SETTINGS if name not in (*_OF_FROZEN_PLAY, *besides)], defaults=False
        ),
    ]

    def decorate(command: Any) -> Any:
        for option in reversed(options if episodes else options[1:]):
            command = option(command)
        return command

    return decorate


@click.command(cls=Command)
@optional_run_argument
@click.option("--out", type=PATH, metavar="FILE.csv", help="Write a row for each episode.")
@click.option("--steps", type=PATH, metavar="FILE.csv", help="Write a row for each step.")
@click.option(
    "--heat-maps",
    type=PATH,
    metavar="FILE.png",
    help="Draw where each side goes and where captures happen. It may be a .pdf or .svg too.",
)
@json_flag
@click.option("--epsilon", metavar="N", help="The chance that a pursuer moves at random. [0]")
@play_flags("The seed of the starting cells and of the play.", besides=("epsilon",))
def evaluate(
    run: Path | None,
    out: Path | None,
    steps: Path | None,
    heat_maps: Path | None,
    epsilon: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Play a run's pursuer frozen. It changes nothing in RUN.

    The evader and the rules may be others, as long as the run's tables keep their meaning.
    Without RUN, --pursuer names a player that needs no training.
    """
    model, asked = open_for_play(run, flags)
    from ...model.exact.lower_bound import known_lower_bound
    from ...model.frozen_play.evaluation import FrozenPlay, play_frozen, playing
    from ...model.frozen_play.frozen_tables import episode_blocks, reporting, step_blocks
    from ..figures.curves import matchup
    from ..files import require_free_file, save_csv_blocks
    from ..progress import progress_bar

    for flag, path in ("--out", out), ("--steps", steps):
        if path:
            require_free_file(path, ".csv", about=flag)
    if out and steps and out.resolve() == steps.resolve():
        raise InputError(f"{steps} is named twice. Each table needs its own file.", about="--steps")
    if heat_maps:
        require_free_file(heat_maps, ".png, .pdf or .svg", "evaluate", about="--heat-maps")
    play = FrozenPlay(**asked, epsilon=checked_as("epsilon", "epsilon", epsilon or 0))
    if heat_maps:
        _save_heat_maps(model, play, heat_maps)
    if steps:
        with progress_bar("Trajectories", play.episodes) as advance, playing(model, play) as loop:
            save_csv_blocks(step_blocks(loop, advance), steps)
    with progress_bar("Frozen episodes", play.episodes) as advance:
        if out:
            with reporting(model, play) as loop:
                save_csv_blocks(episode_blocks(loop, advance), out)
                outcomes = loop.outcomes()
        else:
            outcomes = play_frozen(model, play, advance)
    metrics, limit = outcomes.summary(), outcomes.step_limit
    bound = known_lower_bound(model, limit)
    if as_json:
        return say_json(metrics | {"step_limit": limit, "floor_steps": bound})
    say(matchup(model))
    noise = f", ε = {play.epsilon:g}" if play.epsilon else ""
    row = _row(f"Frozen ({metrics['episodes']:,} episodes{noise})", metrics)
    say_table(_COLUMNS, [row, *_bound_rows(bound, limit)])
    _say_escapes(metrics, limit)
    for path in filter(None, (out, steps, heat_maps)):
        say(f"Wrote {path}.")


def _save_heat_maps(model: "PursuitModel", play: "FrozenPlay", path: Path) -> None:
    from ...model.frozen_play.cell_counts import counts_in
    from ..figures.heat_maps import draw_cell_counts
    from ..figures.style import save_figure
    from ..files import signature
    from ..progress import progress_bar

    with progress_bar("Heat maps", play.episodes) as advance:
        counts = counts_in(model, play, advance)
    save_figure(draw_cell_counts(counts), path, signature("evaluate"))


def report_training(model: "PursuitModel", out: Path, episodes: int, as_json: bool) -> None:
    """Say how a run did while learning, and how it does over so many frozen episodes."""
    from ...agents.learners.mixed import MixedLearner
    from ...model.exact.lower_bound import known_lower_bound
    from ...model.frozen_play import evaluation
    from ...model.game.collector import RECENT, scored_steps, summarise
    from ..figures.curves import matchup
    from ..progress import progress_bar

    record, limit = model.episode_record, model.settings.step_limit
    learning = summarise(record.model_vars, step_limit=limit)
    with (
        advice_if_stopped(f"The run is finished, and saved in {out}."),
        progress_bar("Frozen episodes", episodes) as advance,
    ):
        frozen = evaluation.evaluate(model, episodes, progress=advance)
    bound, seed, engine = known_lower_bound(model), model.settings.seed, model.engine_used
    if as_json:
        extra = {"frozen": frozen, "floor_steps": bound, "seed": seed, "engine": engine, "out": out}
        return say_json(learning | extra)
    say(
        f"{matchup(model)}, seed {seed}",
        f"{learning['episodes']:,} episodes, {learning['total_steps']:,} steps"
        + (f", on the {engine} engine" if engine else ""),
    )
    steps, caught = (record.column(name, -RECENT) for name in ("steps", "caught"))
    recent = scored_steps(steps, caught, limit).tolist()
    rows = [
        _row(f"While learning (last {len(recent):,})", learning),
        _row(f"Frozen ({frozen['episodes']:,} episodes)", frozen),
    ]
    say_table(_COLUMNS, rows + _bound_rows(bound, limit))
    _say_escapes(frozen, limit)
    minds = [mind for agent in model.pursuers for mind in agent.minds]
    learns = any(mind.is_in_training for mind in minds)
    is_greedy = not any(isinstance(mind.strategy, MixedLearner) for mind in minds)
    explanation = too_many_states(model) or (is_greedy and explain_difference(recent, frozen))
    if learns and explanation:
        say(click.wrap_text(explanation, 90), "")


def too_many_states(model: "PursuitModel") -> str | None:
    """Advice, if a table over pairs of cells had far too few steps to learn from."""
    cells = model.board.cells
    for visits in (m.visits for agent in model.pursuers for m in agent.minds if not m.frozen):
        if visits is None or visits.shape[:2] != (cells, cells):
            continue
        if cells > _SMALL_MAP and model.steps < _STEPS_FOR_A_PAIR * cells**2:
            tried = sum(int((row >= 10).sum()) for row in visits)
            return (
                f"The table is too large to learn in this many episodes: of its {visits.size:,} "
                f"states, {tried:,} ({tried / visits.size:.1%}) were visited ten times or more. "
                "With --preset portable, what is learned in one place holds everywhere."
            )
    return None


def explain_difference(learning_steps: Sequence[int], frozen: dict[str, Any]) -> str | None:
    """Why frozen play differs, if it does: by a tenth, and by more than three standard errors."""
    mean, deviation = statistics.fmean(learning_steps), statistics.pstdev(learning_steps)
    error = deviation * (1 / len(learning_steps) + 1 / frozen["episodes"]) ** 0.5
    gap = frozen["mean_steps"] - mean
    if abs(gap) <= max(0.1 * mean, 3 * error):
        return None
    if gap < 0:
        return "Frozen play is faster because it never explores, and uses all that was learned."
    return (
        "Frozen play is slower because it neither explores nor updates: a greedy policy can go "
        "round in circles, where a learner's updates break the circle."
    )


def _say_escapes(frozen: dict[str, Any], step_limit: int) -> None:
    if share := frozen["escape_rate"]:
        say(f"{share:.1%} of frozen episodes were escapes, which count as {step_limit:,} steps.")


def _row(label: str, metrics: dict[str, Any]) -> list[str]:
    reward, steps, caught = (metrics[n] for n in ("mean_reward", "mean_steps", "capture_rate"))
    return [label, f"{reward:.1f}", f"{steps:.1f}", f"{caught:.1%}"]


def _bound_rows(bound: float | None, step_limit: int) -> list[list[str]]:
    label = f"Lower bound (any pursuer, limit {step_limit:,})"
    return [] if bound is None else [[label, "", f"{bound:.1f}", ""]]
