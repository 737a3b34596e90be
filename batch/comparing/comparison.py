"""A comparison's results, as tables."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ...model.settings.keys import ROLES
from ...model.settings.settings import Settings
from ..statistics import (
    ERROR_RATE,
    Interval,
    difference,
    estimate,
    with_unseen_outcomes,
)
from . import tables
from .matches import METRICS, CellResult

Row = dict[str, Any]


@dataclass(repr=False)
class Comparison:
    """What `compare` returns. Printed, it is the table of mean steps."""

    results: pd.DataFrame
    """A row for each map, pursuer and evader: results.csv."""
    differences: pd.DataFrame
    """A row for each pair of rivals against one opponent on one map: differences.csv."""
    matches: pd.DataFrame
    """A row for each pair of training seeds within a cell: matches.csv."""
    rivals: str
    """The side whose contenders are set against each other: the pursuers, unless there is one."""
    settings: Settings
    """The rules that were played. Its `episodes` and `seed` are those of the frozen play."""
    notes: list[str]
    bounded_teams: list[str]
    """The evaders against which the lower bound is known for a team, and not only for one."""

    @classmethod
    def of(
        cls,
        played: list[CellResult],
        settings: Settings,
        notes: list[str],
        worst: Sequence[Row] = (),
    ) -> Self:
        """`worst` has the columns of each cell's worst case, if those were asked for."""
        rivals = "pursuer" if len({each.cell.pursuer for each in played}) > 1 else "evader"
        results = pd.DataFrame(_result(each, settings) for each in played)
        differences = _differences(played, rivals)
        results["among_best"] = _among_best(results, differences, rivals)
        results = results.join(pd.DataFrame(worst)) if worst else results
        teams = {
            each.cell.evader: None for each in played if each.lower_bound and each.team_size > 1
        }
        matches = pd.DataFrame(row for each in played for row in _matches(each))
        return cls(results, differences, matches, rivals, settings, notes, [*teams])

    def markdown(self) -> str:
        """The table of mean steps, with its caption."""
        return tables.markdown(self)

    def latex(self) -> str:
        """The same, for a document that uses the package booktabs."""
        return tables.latex(self)

    def __repr__(self) -> str:
        return self.markdown()

    _repr_markdown_ = __repr__


def _place(played: CellResult) -> Row:
    return {name: getattr(played.cell, name) for name in ("map", *ROLES)}


def _result(played: CellResult, settings: Settings) -> Row:
    cell, row = played.cell, _place(played)
    for name in METRICS:
        mean = float(np.mean([metrics[name] for metrics in played.metrics]))
        margin = estimate(played.scores[name]).margin()
        if name == "capture_rate":
            ends = mean + np.array([-1, 1]) * np.nan_to_num(margin)  # one episode has no margin
            trials = settings.episodes * len(played.metrics)
            found = with_unseen_outcomes(Interval(mean, *ends), trials)
        else:
            limits = (1, settings.step_limit) if name == "mean_steps" else (-np.inf, np.inf)
            found = Interval(mean, *np.clip([mean - margin, mean + margin], *limits))
        row |= found.columns(name)
    return row | {
        "lower_bound": math.nan if played.lower_bound is None else played.lower_bound,
        "episodes": settings.episodes,
        "pursuer_seeds": len(cell.pursuers) if cell.pursuers[0].seed is not None else 0,
        "evader_seeds": len(cell.evaders) if cell.evaders[0].seed is not None else 0,
    }


def _matches(played: CellResult) -> list[Row]:
    return [
        _place(played) | {"pursuer_seed": pursuer.seed, "evader_seed": evader.seed} | metrics
        for (pursuer, evader), metrics in zip(played.cell.matches(), played.metrics, strict=True)
    ]


def _differences(played: list[CellResult], rivals: str) -> pd.DataFrame:
    """Bonferroni's correction: the 5% of error is shared among all the pairs in the table."""
    axis, groups = ROLES.index(rivals), {}
    for each in played:
        groups.setdefault((each.cell.map, getattr(each.cell, ROLES[1 - axis])), []).append(each)
    count = sum(math.comb(len(group), 2) for group in groups.values())
    rows = []
    for place, group in groups.items():
        for pair in itertools.combinations(group, 2):
            seeds = [[entrant.seed for entrant in getattr(p.cell, f"{rivals}s")] for p in pair]
            first, second = (each.scores["mean_steps"] for each in pair)
            gap = difference(first, second, axis, seeds[0] == seeds[1])
            margin = gap.margin(ERROR_RATE / count)
            names = (getattr(each.cell, rivals) for each in pair)
            ends, p_value = (gap.mean - margin, gap.mean + margin), gap.p_value() * count
            rows.append(
                (*place, *names, gap.mean, *ends, min(p_value, 1.0), abs(gap.mean) > margin)
            )
    numbers = ["difference", "difference_low", "difference_high", "p_value", "different"]
    return pd.DataFrame(rows, columns=["map", "against", "first", "second", *numbers])


def _among_best(results: pd.DataFrame, differences: pd.DataFrame, rivals: str) -> list[bool]:
    """Whether no rival is significantly better. A pursuer wants few steps, and an evader many."""
    beaten = {
        (row["map"], row["against"], row["first" if first_is_worse else "second"])
        for row in differences.to_dict("records")
        for first_is_worse in [(row["difference"] > 0) == (rivals == "pursuer")]
        if row["different"]
    }
    against = "evader" if rivals == "pursuer" else "pursuer"
    places = zip(results["map"], results[against], results[rivals], strict=True)
    return [place not in beaten for place in places]
