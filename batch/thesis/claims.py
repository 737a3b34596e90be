"""The thesis's ten claims, each as ranges in which measurements must lie.

A check holds if its whole 95% interval lies in the range, does not hold if none of it does, and
is otherwise undecided. Comparisons pair runs by seed.
"""

from collections.abc import Callable, Iterable
from math import inf
from typing import Any, NamedTuple

from ...model.game.collector import RECENT
from ..statistics import Interval, interval, with_unseen_outcomes
from .experiments import DEFAULT, Measurements, PerSeed

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"
DEPENDS = "depends on the reconstruction"
MARGIN = 5
"""What "near" and "little difference" mean, in reward or steps: a fifth of the thesis's −25."""
RANDOM = "random evader"


class Check(NamedTuple):
    what: str
    low: float
    high: float
    measure: Callable[[Measurements], PerSeed]
    percentage_of: int = 0
    """If it measures a rate: of how many episodes of each run."""

    def interval(self, runs: Measurements) -> Interval:
        found = interval(values := self.measure(runs))
        trials = self.percentage_of * len(values)
        return with_unseen_outcomes(found, trials, whole=100) if trials else found

    @property
    def criterion(self) -> str:
        if self.high == inf:
            return f"above {self.low:g}"
        return f"below {self.high:g}" if self.low == -inf else f"{self.low:g} to {self.high:g}"

    def verdict(self, measured: Interval) -> str:
        if self.low < measured.low and measured.high < self.high:
            return HOLDS
        return FAILS if measured.high < self.low or measured.low > self.high else UNDECIDED


class Claim(NamedTuple):
    text: str
    figures: tuple[int, ...]
    checks: list[Check]


def _near(what: str, centre: float, measure: Callable[[Measurements], PerSeed]) -> Check:
    return Check(what, centre - MARGIN, centre + MARGIN, measure)


def _alike(experiment: str, other: str = DEFAULT) -> Check:
    what = f"Final reward, {experiment} less {other}"
    return _near(what, 0, lambda runs: runs.metric(experiment) - runs.metric(other))


def _early_lead(experiment: str, other: str) -> Callable[[Measurements], PerSeed]:
    return lambda runs: runs.over(experiment, 1, 1250) - runs.over(other, 1, 1250)


def _slower(experiment: str, by: float) -> Check:
    def measure(runs: Measurements) -> PerSeed:
        return runs.metric(experiment, "frozen_steps") - runs.metric(DEFAULT, "frozen_steps")

    return Check(f"Frozen steps, {experiment} less limit 200", by, inf, measure)


def _early_share(runs: Measurements) -> PerSeed:
    return 100 * (runs.over(DEFAULT, 1126, 1375) - runs.over(DEFAULT, 1, 250)) / runs.gain(DEFAULT)


def _late_misses(runs: Measurements) -> PerSeed:
    return 100 * (1 - runs.metric(DEFAULT, "capture_rate"))


def _early_captures(runs: Measurements) -> PerSeed:
    return 100 * (runs.over(RANDOM, 1, 250, "caught") - runs.over(DEFAULT, 1, 250, "caught"))


def _settling_delay(runs: Measurements) -> PerSeed:
    return runs.settling(RANDOM) - runs.settling(DEFAULT)


CLAIMS = [
    Claim(
        "SARSA learns to catch the fleeing evader, and settles near −25, or 35 steps",
        (3,),
        [
            _near("Final reward", -25, lambda runs: runs.metric(DEFAULT)),
            _near("Final steps", 35, lambda runs: runs.metric(DEFAULT, "mean_steps")),
        ],
    ),
    Claim(
        "Most of the learning is done by episode 1,250",
        (3,),
        [Check("% of the gain made by episodes 1,126 to 1,375", 50, inf, _early_share)],
    ),
    Claim(
        "It still misses at times, late in training",
        (3,),
        [Check("% missed of the last 1,000 episodes", 1, inf, _late_misses, RECENT)],
    ),
    Claim(
        "A random evader is caught more often at first, and learning settles later",
        (4,),
        [
            Check("% caught in episodes 1 to 250, random less flee", 0, inf, _early_captures),
            Check("Episodes to make 90% of the gain, random less flee", 0, inf, _settling_delay),
        ],
    ),
    Claim(
        "Against a random evader it settles near −25 too",
        (4,),
        [_near("Final reward", -25, lambda runs: runs.metric(RANDOM))],
    ),
    Claim("α = 0.6 or 0.8 changes little", (5, 6), [_alike("α = 0.6"), _alike("α = 0.8")]),
    Claim(
        "ε = 0.75 learns faster at first, and a lower ε adds nothing",
        (7, 8),
        [
            Check("Early reward, ε = 0.75 less defaults", 0, inf, _early_lead("ε = 0.75", DEFAULT)),
            _near("Early reward, ε = 0.6 less ε = 0.75", 0, _early_lead("ε = 0.6", "ε = 0.75")),
            _alike("ε = 0.6", "ε = 0.75"),
        ],
    ),
    Claim("γ = 0.85 or 0.75 changes little", (9, 10), [_alike("γ = 0.85"), _alike("γ = 0.75")]),
    Claim(
        "A step limit under 200 spoils learning, and a higher one does not help",
        (11,),
        [_slower("limit 50", MARGIN), _slower("limit 100", MARGIN), _slower("limit 400", -MARGIN)],
    ),
    Claim(
        "Without decay it does not improve",
        (12,),
        [Check("Gain in reward, with no decay", -inf, MARGIN, lambda runs: runs.gain("no decay"))],
    ),
]


def joint_verdict(verdicts: Iterable[str]) -> str:
    """A claim needs all of its checks."""
    found = set(verdicts)
    return FAILS if FAILS in found else UNDECIDED if UNDECIDED in found else HOLDS


def judge(number: int, claim: Claim, readings: dict[str, Measurements]) -> dict[str, Any]:
    """A claim with its measurements and verdicts, as plain data."""
    checks = []
    for check in claim.checks:
        measured = {name: check.interval(runs) for name, runs in readings.items()}
        results = {
            name: mean._asdict() | {"verdict": check.verdict(mean)}
            for name, mean in measured.items()
        }
        checks.append({"what": check.what, "criterion": check.criterion, "results": results})
    verdicts = {
        name: joint_verdict(check["results"][name]["verdict"] for check in checks)
        for name in readings
    }
    found = set(verdicts.values())
    return {
        "number": number,
        "claim": claim.text,
        "figures": claim.figures,
        "checks": checks,
        "verdicts": verdicts,
        "verdict": found.pop() if len(found) == 1 else UNDECIDED if UNDECIDED in found else DEPENDS,
    }
