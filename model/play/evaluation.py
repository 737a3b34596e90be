"""Frozen play: learning off and ε = 0, on starting cells that every pursuer meets alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ..collector import EpisodeCollector, summarise
from ..episode import Episode
from ..pursuit_model import PursuitModel
from ..settings.declaration import FROZEN_EPISODES, Settings
from ..settings.setup import Setup
from .additions import emptied
from .stand_ins import stand_ins


@contextmanager
def frozen(
    model: PursuitModel, seed: int = 0, step_limit: int | None = None
) -> Iterator[PursuitModel]:
    """Inside the block the model plays frozen, from episode 1. After it, it is as it was.

    The step limit is the model's own, unless another is given.
    """
    limit = model.settings.step_limit if step_limit is None else step_limit
    checked = Settings.create(seed=seed, step_limit=limit)
    with stand_ins(model):
        model.settings = model.settings.model_copy(update={"step_limit": checked.step_limit})
        model.learning, model.episodes_done = False, 0
        model.episode = Episode(model.settings.gamma, [], [], over=True)
        reseed(model, checked.seed or 0)
        if model.datacollector is not model.episode_record:
            own: Any = emptied(model.datacollector)
            model.datacollector = own
        model.start_record(EpisodeCollector())
        yield model


def reseed(model: PursuitModel, seed: int) -> None:
    """Make the next frozen episode the one that `seed` names."""
    model.start_rng = np.random.default_rng([seed, 1])
    model.rng = np.random.default_rng([seed, 2])
    model.random.seed(seed)
    model.episode.over = True


def evaluate(
    model: PursuitModel,
    episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    step_limit: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> dict[str, Any]:
    """The means over frozen episodes, in which a miss counts as the limit. It changes nothing."""
    episodes = Settings.create(episodes=episodes).episodes
    with frozen(model, seed, step_limit):
        for done in model.training(episodes):
            if progress:
                progress(done)
        return summarise(model.episode_record.model_vars, last=None)


def bytes_with_frozen_play(settings: Settings, episodes: int) -> int:
    """The memory for a run and then so many frozen episodes. It is refused if that is too much."""
    try:
        return Setup(settings.model_copy(update={"episodes": settings.episodes + episodes})).bytes
    except InputError as error:
        Setup(settings)  # which raises if the run is at fault by itself
        raise InputError(
            f"{error} That counts {episodes:,} frozen episodes; --frozen-episodes sets how many."
        ) from None
