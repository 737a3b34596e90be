"""A run's curve in a fixed number of points, which can be kept once its model is gone."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...model.collector import RECENT, EpisodeCollector
from ...model.settings.declaration import Settings

_BINS, _DOTS = 100, 500


@dataclass
class Curve:
    """Means over bins of `width` episodes, centred on `middles`, and a sample of the episodes."""

    episodes: int
    width: int
    middles: NDArray[Any]
    reward: NDArray[Any]
    caught: NDArray[Any]
    sampled: NDArray[Any]
    sampled_reward: NDArray[Any]
    recent: tuple[int, float, float] | None
    """How many of the last episodes, their mean reward, and their share of captures."""

    @classmethod
    def of(cls, history: EpisodeCollector) -> Self:
        reward, caught = (np.asarray(history.model_vars[name]) for name in ("reward", "caught"))
        count = len(reward)
        width = max(1, round(count / _BINS))
        starts = np.arange(count // width) * width  # the last bin takes in what is left over
        sizes = np.diff(starts, append=count)
        sampled = np.arange(0, count, max(1, math.ceil(count / _DOTS)))
        means = [np.add.reduceat(c, starts) / sizes if count else sizes for c in (reward, caught)]
        last = slice(-RECENT, None)
        recent = (min(count, RECENT), reward[last].mean(), caught[last].mean()) if count else None
        middles = starts + (sizes + 1) / 2
        return cls(count, width, middles, means[0], means[1], sampled + 1, reward[sampled], recent)


@dataclass
class Evaluation:
    """The means of `evaluate`, and how many episodes had been trained by then."""

    trained: int
    figures: dict[str, Any]


@dataclass
class Earlier:
    """What is left of a model that was replaced."""

    number: int
    settings: Settings
    curve: Curve
    evaluation: Evaluation | None
    hidden: bool = False
