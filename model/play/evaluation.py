"""Frozen play: learning off and ε = 0, on starting cells that every pursuer meets alike."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...agents.stock import overridden, stock_class
from ..collector import EpisodeCollector, summarise
from ..episode import Episode
from ..pursuit_model import PursuitModel
from ..settings.declaration import Settings
from ..snapshot import Snapshot

FROZEN_EPISODES = 2000
FROZEN_STEP_LIMIT = 200
_SET_ASIDE = ("settings", "rng", "start_rng", "learning", "datacollector", "engine_used")


@contextmanager
def frozen(
    model: PursuitModel, seed: int = 0, step_limit: int = FROZEN_STEP_LIMIT
) -> Iterator[PursuitModel]:
    """Inside the block the model plays frozen, from episode 1. After it, it is as it was."""
    checked = Settings.create(seed=seed, step_limit=step_limit)
    snapshot = Snapshot.of(model)
    attributes = {name: getattr(model, name) for name in _SET_ASIDE}
    strategies = [agent.strategy for agent in model.players]
    try:
        model.settings = model.settings.model_copy(update={"step_limit": checked.step_limit})
        model.learning, model.episodes_done = False, 0
        model.episode = Episode(checked.gamma, [], [], over=True)
        reseed(model, checked.seed or 0)
        model.datacollector = EpisodeCollector()
        if len(strategies) > 2:
            model.datacollector.track_captures(len(model.evaders))
        for agent, strategy in zip(model.players, strategies, strict=True):
            agent._strategy = _stand_in(strategy, model)
        yield model
    finally:
        vars(model).update(attributes)
        for agent, strategy in zip(model.players, strategies, strict=True):
            agent._strategy = strategy
        snapshot.restore(model)


def reseed(model: PursuitModel, seed: int) -> None:
    """Make the next frozen episode the one that `seed` names."""
    model.start_rng = np.random.default_rng([seed, 1])
    model.rng = np.random.default_rng([seed, 2])
    model.episode.over = True


def evaluate(
    model: PursuitModel,
    episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    step_limit: int = FROZEN_STEP_LIMIT,
    progress: Callable[[int], object] | None = None,
) -> dict[str, Any]:
    """The means over frozen episodes, in which a miss counts as the limit. It changes nothing."""
    episodes = Settings.create(episodes=episodes).episodes
    with frozen(model, seed, step_limit):
        for done in model.training(episodes):
            if progress:
                progress(done)
        return summarise(model.datacollector.model_vars, last=None)


def _stand_in(strategy: Any, model: PursuitModel) -> Any:
    """A copy, so that frozen play leaves no trace in a strategy's memory."""
    if getattr(strategy, "pure", False) and not overridden(strategy):
        return strategy
    if stock_class(strategy) is type(strategy):
        return copy.copy(strategy)  # built-in learners write to their arrays only when learning
    return copy.deepcopy(strategy, {id(model): model})
