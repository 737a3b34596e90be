"""Seeded simulations of a comparison's statistics, where the truth is known."""

import numpy as np
import pytest
from scipy import stats

from pursuit.batch.comparing.comparison import Comparison
from pursuit.batch.comparing.contenders import Entrant
from pursuit.batch.comparing.matches import METRICS, Cell, CellResult
from pursuit.batch.statistics import binned, blocks, difference, estimate
from pursuit.model import PursuitModel, Settings, frozen_episodes

TRUTH, TRIALS = 30, 1500
CHANCE = 3 * (0.05 * 0.95 / TRIALS) ** 0.5


def episodes(rng, starts, pursuers, evaders=1, seeds=2.0):
    """Skewed steps, with effects of the start, of each side's training seed, and of their mix."""
    effects = sum(
        rng.normal(0, seeds, s) for s in [(pursuers, 1, 1), (1, evaders, 1)] if max(s) > 1
    )
    noise = rng.exponential(8, (pursuers, evaders, len(starts))) - 8
    return TRUTH + starts + effects + noise


@pytest.mark.parametrize(
    ("pursuers", "evaders", "seeds", "starts"),
    [
        (1, 1, 0, 8),
        (5, 1, 4, 8),
        (3, 1, 4, 0),
        (5, 1, 0, 0),
        (5, 1, 0.1, 15),
        (5, 1, 1, 8),
        (5, 5, 2, 8),
    ],
)
def test_intervals_cover_the_truth_about_95_times_in_100(pursuers, evaders, seeds, starts):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        cell = estimate(episodes(rng, rng.normal(0, starts, 200), pursuers, evaders, seeds))
        covered += abs(cell.mean - TRUTH) <= cell.margin()
    assert 0.95 - CHANCE < covered / TRIALS < 0.985


@pytest.mark.parametrize(
    ("first", "second", "same_seeds"), [(1, 1, True), (5, 5, True), (5, 1, False), (3, 8, False)]
)
def test_two_equals_are_called_different_at_most_5_times_in_100(first, second, same_seeds):
    rng, called = np.random.default_rng(1), 0
    for _ in range(TRIALS):
        starts = rng.normal(0, 8, 100)
        pair = episodes(rng, starts, first), episodes(rng, starts, second)
        gap = difference(*pair, 0, same_seeds)
        called += abs(gap.mean) > gap.margin()
    assert 0.015 < called / TRIALS < 0.05 + CHANCE


def table(rng, advantage=0.0):
    """Four pursuers of five seeds against two evaders, which makes twelve comparisons."""
    played, runs = [], [Entrant("run", seed) for seed in range(5)]
    for evader in "xy":
        starts = rng.normal(0, 8, 30)
        for pursuer in "abcd":
            scores = episodes(rng, starts, 5) - advantage * (pursuer == "a")
            metrics = [dict.fromkeys(METRICS, 0.5)] * 5
            cell = Cell("map", pursuer, evader, runs, [Entrant("flee")])
            played.append(CellResult(cell, metrics, dict.fromkeys(METRICS, scores), None))
    return Comparison.of(played, Settings.create(), [])


def test_a_whole_table_of_equals_has_a_false_difference_at_most_5_times_in_100():
    rng = np.random.default_rng(2)
    tables = [table(rng).differences for _ in range(200)]
    assert all(each["different"].equals(each["p_value"] < 0.05) for each in tables)
    assert np.mean([each["different"].any() for each in tables]) <= 0.05
    assert (
        table(rng, advantage=25).results["among_best"].tolist() == [True, False, False, False] * 2
    )


def test_intervals_cover_the_truth_in_the_game_itself():
    steps = frozen_episodes(PursuitModel(pursuer="chase"), 700 * TRIALS)["steps"].to_numpy()
    cells = [estimate(blocks(part)[None, None]) for part in steps.reshape(TRIALS, -1)]
    covered = np.mean([abs(cell.mean - steps.mean()) <= cell.margin() for cell in cells])
    assert covered == pytest.approx(0.95, abs=CHANCE)


def test_with_seeds_alone_it_is_students_paired_test():
    first, second = np.random.default_rng(3).normal(size=(2, 6, 1, 1))
    gap, test = difference(first, second, 0, True), stats.ttest_rel(first.ravel(), second.ravel())
    assert gap.p_value() == pytest.approx(test.pvalue)
    assert gap.mean + gap.margin() == pytest.approx(test.confidence_interval().high)


def test_bins_of_a_given_width_leave_the_rest_to_the_last():
    middles, means = binned([1, 3, 5, 7, 12], width=2)
    assert (middles.tolist(), means.tolist()) == ([1.5, 4], [2, 8])
    assert binned([True, True, False, True], width=2)[1].tolist() == [1, 0.5]
    assert [len(each) for each in binned([], width=1)] == [0, 0]
