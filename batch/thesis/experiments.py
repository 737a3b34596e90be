"""The thesis's experiments, and the measurements that are taken from them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.settings.declaration import COMMON_STEP_LIMIT
from ..sweeps.folder import SweepFolder
from ..sweeps.plan import FrozenRequest, Plan, plan_points

PerSeed = NDArray[Any]

# The thesis says that γ decays, but not how, so everything is run under two readings.
READINGS: dict[str, dict[str, Any]] = {
    "with γ's decay": {},
    "without γ's decay": {"gamma_decay": 1},
}
DEFAULT = "defaults"
EXPERIMENTS: dict[str, dict[str, Any]] = {
    DEFAULT: {},
    "random evader": {"evader": "random"},
    "α = 0.6": {"alpha": 0.6},
    "α = 0.8": {"alpha": 0.8},
    "ε = 0.75": {"epsilon": 0.75},
    "ε = 0.6": {"epsilon": 0.6},
    "γ = 0.85": {"gamma": 0.85},
    "γ = 0.75": {"gamma": 0.75},
    "limit 50": {"step_limit": 50},
    "limit 100": {"step_limit": 100},
    "limit 400": {"step_limit": 400},
    "no decay": {"alpha_decay": 1, "epsilon_decay": 1, "gamma_decay": 1},
}
FITTED = {"epsilon_decay": (0.997, 0.999, 0.9995), "wander": (0.25, 0.75)}
"""The two fitted defaults, and the other values at which they are tried."""


def variant(setting: str, value: float) -> str:
    return f"{setting} = {value}"


def thesis_plan(seeds: int) -> Plan:
    variants = {variant(name, v): {name: v} for name, values in FITTED.items() for v in values}
    points = [
        ({"preset": "thesis"} | changes | form, {"experiment": name, "reading": reading})
        for name, changes in (EXPERIMENTS | variants).items()
        for reading, form in READINGS.items()
    ]
    return plan_points(points, seeds, FrozenRequest(step_limit=COMMON_STEP_LIMIT))


class Measurements:
    """The runs under one reading. A measurement has a number for each seed, in order."""

    def __init__(self, folder: SweepFolder, runs: pd.DataFrame, reading: str) -> None:
        self._folder = folder
        self._runs = runs[runs["reading"] == reading]
        self._keys = {
            labels["experiment"]: key
            for key, labels in folder.labels.items()
            if labels["reading"] == reading
        }

    def rows(self, experiment: str) -> Any:
        """An experiment's rows of runs.csv."""
        return self._runs[self._runs["experiment"] == experiment]

    def metric(self, experiment: str, name: str = "mean_reward") -> PerSeed:
        """A column of runs.csv."""
        return np.asarray(self.rows(experiment)[name])

    def series(self, experiment: str, column: str = "reward") -> list[NDArray[Any]]:
        return list(self._folder.column(self._keys[experiment], column))

    def over(self, experiment: str, first: int, last: int, column: str = "reward") -> PerSeed:
        """The mean from episode `first` to episode `last`."""
        return np.array([run[first - 1 : last].mean() for run in self.series(experiment, column)])

    def gain(self, experiment: str) -> PerSeed:
        """The reward of the last 1,000 episodes, less that of the first 250."""
        return self.metric(experiment) - self.over(experiment, 1, 250)

    def settling(self, experiment: str) -> PerSeed:
        """The first episode at which the mean of the last 250 has made 90% of the gain."""
        goals = self.metric(experiment) - 0.1 * self.gain(experiment)
        means = (pd.Series(run).rolling(250).mean() for run in self.series(experiment))
        return np.array(
            [1 + np.argmax(mean >= goal) for mean, goal in zip(means, goals, strict=True)]
        )
