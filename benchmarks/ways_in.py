"""Each way into the game, as a user's program takes it, for `interfaces.py` to time.

It uses only public names, so that another installation can run it too. As a program, it reads
requests from standard input and answers each with a line of JSON.
"""

import hashlib
import inspect
import json
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageSequence

from pursuit.batch import EpisodeModel, compare, diagnose, replay, save_run
from pursuit.model import PursuitModel, trajectories
from pursuit.model.env import parallel_env

Game = dict[str, Any]


class Timed(NamedTuple):
    work: int
    seconds: float
    result: str
    """A digest of what came out."""


def timed(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> Any:
    started = clock()
    return work(), clock() - started


def digest(*parts: object) -> str:
    as_bytes = (p.tobytes() if isinstance(p, np.ndarray) else repr(p).encode() for p in parts)
    return hashlib.sha256(b"".join(as_bytes)).hexdigest()


def run_of(model: PursuitModel) -> str:
    rows = model.datacollector.get_model_vars_dataframe().to_csv()
    return digest(model.steps, rows, *(agent.q_table for agent in model.players))


def training(model: PursuitModel, episodes: int) -> Timed:
    _, seconds = timed(partial(model.train, episodes))
    return Timed(model.steps, seconds, run_of(model))


def trained(game: Game) -> PursuitModel:
    model = PursuitModel(**game)
    model.train(2000)
    return model


def train(game: Game, episodes: int) -> Timed:
    return training(PursuitModel(**game), episodes)


def mesa_engine(game: Game, episodes: int) -> Timed:
    return train(game | {"engine": "mesa"}, episodes)


def model_reporter(game: Game, episodes: int) -> Timed:
    model = PursuitModel(**game)
    model.datacollector.add_reporter("x", lambda model: model.pursuers[0].pos[0])
    return training(model, episodes)


def agent_reporter(game: Game, episodes: int) -> Timed:
    model = PursuitModel(**game)
    model.datacollector.add_agent_reporter("position", "pos")
    found = training(model, episodes)
    rows = model.datacollector.get_agent_vars_dataframe().to_csv()
    return found._replace(result=digest(found.result, rows))


def one_at_a_time(game: Game, episodes: int) -> Timed:
    model = PursuitModel(**game)
    _, seconds = timed(lambda: [model.train(1) for _ in range(episodes)])
    return Timed(episodes, seconds, run_of(model))


def small_batches(game: Game, episodes: int) -> Timed:
    model = PursuitModel(**game)
    _, seconds = timed(lambda: [[*model.training(5)] for _ in range(0, episodes, 5)])
    return Timed(model.episodes_done, seconds, run_of(model))


class Reporting(EpisodeModel):
    """With a reporter of its own, it cannot play ahead of its rows."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        reporters = self.datacollector.model_reporters | {"moves": lambda model: model.game.steps}
        self.datacollector = type(self.datacollector)(reporters)


def episode_model(game: Game, episodes: int) -> Timed:
    model = Reporting(**game)
    _, seconds = timed(lambda: [model.step() for _ in range(episodes)])
    return Timed(episodes, seconds, digest(model.datacollector.model_vars))


class OwnRules(PursuitModel):
    """The stakes are doubled, and the first evader can escape."""

    compiled = True

    def reward(self) -> float:
        return 2 * super().reward()

    def is_terminal(self) -> bool:
        return super().is_terminal() or self.evaders[0].cell == 0


def long_run(cls: type[PursuitModel], game: Game, episodes: int) -> Timed:
    """On the compiled engine the episodes are too few to time, so 300 times as many follow."""
    found = training(model := cls(**game), episodes)
    if model.engine_used != "compiled":
        return found
    _, seconds = timed(partial(model.train, 300 * episodes))
    return Timed(model.steps, found.seconds + seconds, found.result)


def step_table(game: Game, episodes: int) -> Timed:
    rows, seconds = timed(partial(trajectories, trained(game), episodes))
    return Timed(len(rows), seconds, digest(rows.to_csv()))


def step_file(game: Game, episodes: int) -> Timed:
    command = entry_points(group="console_scripts")["pursuit"].load()
    with TemporaryDirectory() as folder:
        save_run(trained(game), run := Path(folder, "run"))
        file = Path(folder, "steps.csv")
        line = ["evaluate", str(run), "--episodes", str(episodes), "--steps", str(file)]
        _, seconds = timed(partial(command, line, standalone_mode=False))
        rows = file.read_bytes().splitlines()
    return Timed(len(rows) - 1, seconds, digest(rows))


def diagnosis(game: Game, episodes: int) -> Timed:
    found, seconds = timed(partial(diagnose, trained(game), episodes))
    causes = {cause: [miss.seed for miss in misses] for cause, misses in found.by_cause().items()}
    return Timed(episodes, seconds, digest(causes))


def environment(render_mode: str | None, game: Game, steps: int) -> Timed:
    rules = {name: value for name, value in game.items() if name not in ("seed", "preset")}
    env = parallel_env(render_mode=render_mode, **rules)
    env.reset(seed=0)
    choices = np.random.default_rng(0).integers(4, size=(steps, len(env.agents))).tolist()

    def step(chosen: list[int]) -> Any:
        if not env.agents:
            env.reset()
        return env.step(dict(zip(env.agents, chosen, strict=True)))[1]

    rewards, seconds = timed(lambda: [*map(step, choices)])
    return Timed(steps, seconds, digest(rewards, env.state()))


def animation(game: Game, steps: int) -> Timed:
    model = PursuitModel(**game | {"pursuer": "chase", "evader": "dodge"})
    with TemporaryDirectory() as folder:
        file = Path(folder, "episode.gif")
        episode, seconds = timed(partial(replay, model, file, step_limit=steps))
        with Image.open(file) as gif:
            frames = [digest(np.array(each.convert("RGB"))) for each in ImageSequence.Iterator(gif)]
    return Timed(episode.steps + 1, seconds, digest(frames))


def comparison(workers: int, game: Game, episodes: int) -> Timed:
    """By the clock, as the work is in other processes."""
    options = {"workers": workers} if "workers" in inspect.signature(compare).parameters else {}
    sides = ["chase", "random"], ["flee", "random", "dodge", "hide"]
    play = partial(compare, *sides, episodes=episodes, progress=False, **game, **options)
    found, seconds = timed(play, time.perf_counter)
    return Timed(len(found.matches) * episodes, seconds, digest(found.results.to_csv()))


WAYS: dict[str, Callable[[Game, int], Timed]] = {
    "built_in": partial(long_run, PursuitModel),
    "own_rules": partial(long_run, OwnRules),
    "not_rendered": partial(environment, None),
    "rendered": partial(environment, "rgb_array"),
    "one_worker": partial(comparison, 1),
    "two_workers": partial(comparison, 2),
} | {
    way.__name__: way
    for way in (
        *(train, mesa_engine, model_reporter, agent_reporter, one_at_a_time, small_batches),
        *(episode_model, step_table, step_file, diagnosis, animation),
    )
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for request in sys.stdin:
        name, game, size = json.loads(request)
        with redirect_stdout(sys.stderr):
            answer = WAYS[name](game, size)
        print(json.dumps(answer._asdict()), flush=True)
