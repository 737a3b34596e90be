"""The speed of each way into the game, on a small game and a larger one."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from common import Ask, answering, rounded, sized, table

ROUNDS = 3
ENOUGH_SECONDS = 3  # after which a measurement is not repeated
Game = dict[str, Any]

GAMES: Sequence[Game] = {}, {"map": "scatter:20x20:3", "n_pursuers": 3, "n_evaders": 2}
CITIES: Sequence[Game] = [
    {"map": f"scatter:{side}x{side}:1", "step_limit": 2000} for side in (230, 400)
]
PORTABLE = [city | {"preset": "portable"} for city in CITIES]
HIDE = [city | {"preset": "portable", "evader": "hide"} for city in CITIES]
BOARDS: Sequence[Game] = {}, {"map": "scatter:256x256:1"}


class Row(NamedTuple):
    title: str
    way: str
    """Its name in `ways_in.py`."""
    unit: str
    sizes: tuple[int, int]
    """How many episodes or steps are played in each game."""
    games: Sequence[Game] = GAMES


ROWS = [
    Row("`train`, built-in agents", "built_in", "steps", (300, 60)),
    Row("A subclass's own rules, compiled", "own_rules", "steps", (300, 60)),
    Row("The Mesa engine", "mesa_engine", "steps", (200, 60)),
    Row("A model reporter", "model_reporter", "steps", (1000, 200)),
    Row("An agent reporter", "agent_reporter", "steps", (1000, 200)),
    Row("`train(1)` in a loop", "one_at_a_time", "episodes", (500, 500)),
    Row("`training(5)` in a loop", "small_batches", "episodes", (2500, 2500)),
    Row("`EpisodeModel.step`, with a reporter", "episode_model", "episodes", (500, 500)),
    Row("`trajectories`", "step_table", "rows", (1000, 200)),
    Row("`evaluate --steps`", "step_file", "rows", (1000, 200)),
    Row("`diagnose`", "diagnosis", "episodes", (1000, 200)),
    Row("An environment", "not_rendered", "steps", (10_000, 5000)),
    Row("The same with a `render_mode`", "rendered", "steps", (10_000, 5000)),
    Row("`portable` on a large map", "train", "steps", (30, 10), PORTABLE),
    Row("`portable` against `hide` there", "train", "steps", (20, 5), HIDE),
    Row("`replay`", "animation", "frames", (100, 100), BOARDS),
    Row("`compare`, one worker", "one_worker", "episodes", (100_000, 25_000)),
    Row("`compare`, two workers", "two_workers", "episodes", (100_000, 25_000)),
]


class Best(NamedTuple):
    rate: float
    result: str


def best_of_each(installations: list[Ask], way: str, game: Game, size: int) -> list[Best]:
    """They take turns, after a short run that compiles."""
    game = {"seed": 0} | game
    runs: list[list[dict[str, Any]]] = [[] for _ in installations]
    for ask in installations:
        ask([way, game, 2])
    for _ in range(sized(ROUNDS)):
        for ask, done in zip(installations, runs, strict=True):
            if sum(run["seconds"] for run in done) < ENOUGH_SECONDS:
                done.append(ask([way, game, max(2, sized(size))]))
    return [Best(max(r["work"] / r["seconds"] for r in done), done[0]["result"]) for done in runs]


def cells(installations: list[Ask], row: Row) -> list[str]:
    games = zip(row.games, row.sizes, strict=True)
    found = [best_of_each(installations, row.way, game, size) for game, size in games]
    shown = [row.title, row.unit, *(rounded(ours.rate) for ours, *_ in found)]
    if len(installations) > 1:
        shown += [f"{ours.rate / theirs.rate:,.1f}" for ours, theirs in found]
        shown += ["yes" if all(ours.result == theirs.result for ours, theirs in found) else "no"]
    return shown


def interfaces(_: Path, beside: str | None = None) -> None:
    """`beside` is another installation's Python, which makes the same measurements."""
    header = ["", "In a second", "Small game", "Larger game"]
    header += ["Small ÷ other", "Larger ÷ other", "Same results"] if beside else []
    program = str(Path(__file__).with_name("ways_in.py"))
    with ExitStack() as stack:
        pythons = filter(None, (sys.executable, beside))
        installations = [stack.enter_context(answering([python, program])) for python in pythons]
        table("Every way in", header, (cells(installations, row) for row in ROWS))
