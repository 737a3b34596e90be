"""Which worst cases a comparison needs, and each cell's share of them."""

from typing import Any

import numpy as np

from ...model.settings.own import in_force, own_values
from ...model.settings.settings import Settings
from ..statistics import Estimate, Interval, estimate
from ..sweeps.worst_cases import WorstCase
from .matches import CellResult, Match, Tournament

_DEGREES_OF_FREEDOM = 199  # an exploiter is scored on at least 200 episodes


class WorstCases:
    """A pursuer has one on each map, for each number and speed of evaders that it meets there."""

    def __init__(self, tournament: Tournament, played: list[CellResult]) -> None:
        self._played, self._limit = played, 0
        self._keys: list[list[tuple[Any, ...]]] = []
        self._hardest: dict[tuple[Any, ...], tuple[float, Match]] = {}
        for result in played:
            self._keys.append([])
            for pair, metrics in zip(result.cell.matches(), result.metrics, strict=True):
                settings = tournament.settings_of(result.cell, pair)
                key, steps = (
                    (result.cell.map, id(pair[0]), _speeds(settings)),
                    metrics["mean_steps"],
                )
                if key not in self._hardest or steps > self._hardest[key][0]:
                    self._hardest[key] = steps, (result.cell, pair)
                self._keys[-1].append(key)
                self._limit = settings.step_limit

    def matches(self) -> list[Match]:
        """One for each. It has the evader that lasted longest, which an exploiter must beat."""
        return [match for _, match in self._hardest.values()]

    def columns(self, found: list[WorstCase]) -> list[dict[str, Any]]:
        """For each cell, its columns of results.csv. `found` is in the order of `matches`."""
        by_key, first_alike, rows = dict(zip(self._hardest, found, strict=True)), {}, []
        for (cell, *_), keys in zip(self._played, self._keys, strict=True):
            cases = [by_key[key] for key in keys]
            reasons = dict.fromkeys(case.why_not_exact for case in cases if case.why_not_exact)
            alike = cell.map, frozenset(speeds for *_, speeds in keys)
            rows.append(
                self._interval(cases, seeds=len(cell.pursuers)).columns("worst_steps")
                | {
                    "worst_exact": not reasons,
                    "why_not_exact": "; ".join(reasons),
                    "worst_like": first_alike.setdefault(alike, cell.evader),
                }
            )
        return rows

    def _interval(self, cases: list[WorstCase], seeds: int) -> Interval:
        """Over the training seeds, and over the episodes of any that is only a bound."""
        steps = np.reshape([case.steps for case in cases], (seeds, -1))
        mean, parts = estimate(steps.mean(axis=1))
        if variance := float(np.mean([case.standard_error**2 for case in cases])):
            parts.append((variance, _DEGREES_OF_FREEDOM))
        margin = Estimate(mean, parts).margin()
        return Interval(mean, *np.clip([mean - margin, mean + margin], 1, self._limit))


def _speeds(settings: Settings) -> tuple[float, ...]:
    """Those of the evaders. The best answer takes nothing else over from them."""
    keys, numbers = settings.own_keys(), range(1, 1 + settings.n_evaders)
    givens = (own_values(settings, keys, "evader", number) for number in numbers)
    return tuple(in_force(settings, "evader", given).speed for given in givens)
