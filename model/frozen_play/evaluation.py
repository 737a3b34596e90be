"""Frozen play: learning off and ε = 0, on starting cells that every pursuer meets alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError
from ..game.collector import ESCAPED, EpisodeCollector, scored_steps, summarise
from ..game.episode import Episode
from ..game.step_log import StepLog, Steps, width_for
from ..pursuit_model import PursuitModel
from ..settings.declaration import FROZEN_EPISODES
from ..settings.settings import Settings
from ..settings.setup import Setup
from ..subclasses import emptied
from .sandbox import sandbox

NUMBERS_AT_ONCE = 500_000
"""The most in a block of rows, which bounds the memory of writing a long table."""

Progress = Callable[[int], object]


class FrozenPlay(NamedTuple):
    """How to play frozen."""

    episodes: int = FROZEN_EPISODES
    step_limit: int | None = None
    """None is the model's own."""
    seed: int | None = 0
    """In a sweep it may be None, for each run's own seed."""
    every: int | None = None
    """For a frozen learning curve: after how many episodes of training each time."""
    epsilon: float = 0.0
    """The chance that a pursuer's action is replaced by a random one."""

    def seed_for(self, run_seed: int) -> int:
        return run_seed if self.seed is None else self.seed

    def __str__(self) -> str:
        limit = f" of at most {self.step_limit:,} steps" if self.step_limit else ""
        seed = "each run's own seed" if self.seed is None else f"seed {self.seed}"
        when = (
            f", and likewise after every {self.every:,} episodes of training" if self.every else ""
        )
        return f"{self.episodes:,} episodes{limit}, on {seed}{when}"

    def as_dict(self) -> dict[str, int | None]:
        return {
            n: value
            for n, value in self._asdict().items()
            if n not in ("every", "epsilon") or value
        }


class Outcomes(NamedTuple):
    """How each frozen episode went."""

    reward: NDArray[Any]
    steps: NDArray[Any]
    caught: NDArray[Any]
    escaped: NDArray[Any]
    step_limit: int

    def scores(self) -> dict[str, NDArray[Any]]:
        """Each episode's part in three of the summary's means, by their names."""
        steps = scored_steps(self.steps, self.caught, self.step_limit)
        return {"mean_reward": self.reward, "mean_steps": steps, "capture_rate": self.caught}

    def summary(self) -> dict[str, Any]:
        means = summarise(self._asdict(), last=None, step_limit=self.step_limit)
        return means | {"escape_rate": float(self.escaped.mean())}


class FrozenLoop:
    """Plays the episodes of a model that has just been frozen, in blocks or a step at a time."""

    def __init__(self, model: PursuitModel, way: FrozenPlay) -> None:
        self.model, self.seed = model, way.seed or 0
        self.episodes = Settings.create(episodes=way.episodes).episodes
        model.check_memory(self.episodes)
        self.record = model.episode_record
        self.record.track_escapes()
        self._kept: dict[str, list[NDArray[Any]]] = {
            name: [] for name in ("reward", "steps", "caught", ESCAPED)
        }

    def blocks(self) -> Iterator[pd.DataFrame | None]:
        """The episodes' rows, on the fastest engine. While a block is played, None comes often."""
        size = max(1, NUMBERS_AT_ONCE // len(self.record.model_vars))
        while left := self.episodes - self.model.episodes_done:
            # Rows are final only when the call that plays them has ended.
            for _ in self.model.training(min(left, size)):
                yield None
            for name, parts in self._kept.items():
                parts.append(self.record.column(name))
            rows = self.record.get_model_vars_dataframe()
            self.record.truncate(0)
            yield rows

    def logged_steps(self, seed_each: bool = False) -> Iterator[Steps | None]:
        """The rows of whole episodes, on the fastest engine. Meanwhile, None comes often.

        With `seed_each`, they come an episode at a time. Each is then the first of the next seed,
        so that it can be replayed.
        """
        model = self.model
        log = self.record.step_log = StepLog()
        each = width_for(len(model.pursuers), len(model.evaders)) * len(model.players)
        size = 1 if seed_each else max(1, NUMBERS_AT_ONCE // (each * model.settings.step_limit))
        while left := self.episodes - model.episodes_done:
            if seed_each:
                reseed(model, self.seed + model.episodes_done)
            for _ in model.training(min(left, size)):
                yield None
            self.record.truncate(0)
            yield log.take()

    def steps(self) -> Iterator[Episode]:
        """The episode on Mesa's grid, at its start and after each move, for those who draw it."""
        model = self.model
        for _ in range(self.episodes):
            model.start_episode()
            yield model.episode
            while not model.episode.over:
                model.next_move()
                yield model.episode
            self.record.truncate(0)

    def outcomes(self) -> Outcomes:
        """Those of the episodes that `blocks` has given."""
        reward, steps, caught, escaped = map(np.concatenate, self._kept.values())
        return Outcomes(reward, steps, caught, escaped, self.model.settings.step_limit)


@contextmanager
def playing(model: PursuitModel, way: FrozenPlay) -> Iterator[FrozenLoop]:
    """A `frozen` block, with the loop that plays it in this way."""
    with frozen(model, way.seed or 0, way.step_limit, way.epsilon):
        yield FrozenLoop(model, way)


@contextmanager
def frozen(
    model: PursuitModel, seed: int = 0, step_limit: int | None = None, epsilon: float = 0.0
) -> Iterator[PursuitModel]:
    """Inside the block the model plays frozen, from episode 1. After it, it is as it was.

    The step limit is the model's own, unless another is given. With the chance `epsilon`, each
    pursuer's action is replaced by a random one, which can free a greedy policy from a loop.
    """
    limit = model.settings.step_limit if step_limit is None else step_limit
    checked = Settings.create(seed=seed, step_limit=limit, epsilon=epsilon)
    with sandbox(model):
        model.settings = model.settings.model_copy(update={"step_limit": checked.step_limit})
        model.learning, model.episodes_done = False, 0
        for pursuer in model.pursuers:
            pursuer.slip_chance = checked.epsilon
        model.episode = Episode(model.settings.gamma, [], [], over=True)
        model.start_rng = np.random.default_rng(0)
        reseed(model, checked.seed or 0)
        if model.datacollector is not model.episode_record:
            own: Any = emptied(model.datacollector)
            model.datacollector = own
        model.start_record(EpisodeCollector())
        yield model


def reseed(model: PursuitModel, seed: int) -> None:
    """Make the next frozen episode the one that `seed` names."""
    for stream, rng in enumerate([model.start_rng, model.rng], start=1):
        assert rng
        rng.bit_generator.state = np.random.PCG64([seed, stream]).state  # compiled code holds it
    model.random.seed(seed)
    model.episode.over = True


def play_frozen(model: PursuitModel, way: FrozenPlay, progress: Progress | None = None) -> Outcomes:
    """Play all the episodes. `progress` gets the number so far."""
    with playing(model, way) as loop:
        for rows in loop.blocks():
            if progress and rows is None:
                progress(model.episodes_done)
        return loop.outcomes()


def evaluate(
    model: PursuitModel,
    episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    step_limit: int | None = None,
    progress: Progress | None = None,
    epsilon: float = 0.0,
) -> dict[str, Any]:
    """The means over frozen episodes, in which a miss counts as the limit. It changes nothing."""
    way = FrozenPlay(episodes, step_limit, seed, epsilon=epsilon)
    return play_frozen(model, way, progress).summary()


def bytes_with_frozen_play(settings: Settings, episodes: int) -> int:
    """The memory for a run and then so many frozen episodes. It is refused if that is too much."""
    try:
        return Setup(settings.model_copy(update={"episodes": settings.episodes + episodes})).bytes
    except InputError as error:
        Setup(settings)  # which raises if the run is at fault by itself
        raise InputError(
            f"{error} That counts {episodes:,} frozen episodes; --frozen-episodes sets how many."
        ) from None
