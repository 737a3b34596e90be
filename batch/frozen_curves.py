"""Play a model frozen every so many episodes of its training, which that leaves as it is."""

from collections.abc import Iterator

import pandas as pd

from ..agents.errors import InputError
from ..model.frozen_play.evaluation import FrozenPlay, play_frozen
from ..model.game.history import Record
from ..model.pursuit_model import PursuitModel
from ..model.settings.declaration import FROZEN_EPISODES
from ..model.settings.settings import checked_as
from .statistics import Interval, interval, share_interval

MOST_POINTS = 10_000


def train_and_evaluate(
    model: PursuitModel,
    episodes: int,
    every: int,
    frozen_episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    step_limit: int | None = None,
) -> pd.DataFrame:
    """Train for so many more episodes. Returns the frozen learning curve, a row for each point."""
    measure_every(model, episodes, every, frozen_episodes, seed, step_limit)
    for _ in measured_training(model, episodes):
        pass
    return pd.DataFrame(model.history.frozen_curve)


def measure_every(
    model: PursuitModel,
    episodes: int,
    every: int,
    frozen_episodes: int,
    seed: int = 0,
    step_limit: int | None = None,
) -> None:
    """Say how a model's curve is measured from now on. It is saved with the run."""
    every = checked_every(every, episodes)
    count = checked_as("episodes", "frozen_episodes", frozen_episodes)
    play = FrozenPlay(count, step_limit, seed, every)
    model.history = model.history._replace(frozen_play=play.as_dict())


def checked_every(every: object, episodes: int) -> int:
    checked: int = checked_as("episodes", "evaluate_every", every)
    if episodes // checked > MOST_POINTS:
        raise InputError(
            f"that is {episodes // checked:,} evaluations, and the limit is {MOST_POINTS:,}.",
            about="evaluate_every",
        )
    return checked


def measured_training(model: PursuitModel, episodes: int) -> Iterator[int]:
    """`model.training`, with a pause for each point of the model's frozen curve, if it has one."""
    if not (play := model.history.frozen_play):
        yield from model.training(episodes)
        return
    goal, every = model.episodes_done + episodes, play["every"]
    model.check_memory(goal)
    while True:
        # Looking first also makes up a point at which an earlier command was stopped.
        done, curve = model.episodes_done, model.history.frozen_curve
        is_due = done and done % every == 0 and model.episode.over
        if is_due and not (curve and curve[-1]["episode"] == done):
            point = {"episode": done} | _point(model, FrozenPlay(**play))
            model.history = model.history._replace(frozen_curve=(*curve, point))
        # The last call plays nothing, but has the engines compared once more.
        for now in model.training(episodes := min(goal - done, every - done % every)):
            yield now
            if now < done:  # episodes were taken back, and points of the curve may be due again
                break
            done = now
        else:
            if not episodes:
                return


def _point(model: PursuitModel, play: FrozenPlay) -> Record:
    outcomes = play_frozen(model, play)
    scores = outcomes.scores()
    metrics = {
        "mean_reward": interval(scores["mean_reward"]),
        "mean_steps": interval(scores["mean_steps"], (1, outcomes.step_limit)),
        "capture_rate": share_interval(scores["capture_rate"].mean(), play.episodes),
    }
    point: Record = {"frozen_episodes": play.episodes}
    for name, mean in metrics.items():
        point |= Interval(*map(float, mean)).columns(name)
    return point
