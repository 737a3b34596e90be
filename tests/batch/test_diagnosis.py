from pathlib import Path

import pytest
from commands import pursuit, result_of

from pursuit.batch.diagnosis import Tail, signs_of
from pursuit.model.drawing.images import loop_length


def tail(cells, swapped=False, in_sight=True, visits=99):
    pushed = [cell == cells[n - 1] for n, cell in enumerate(cells)]
    return Tail([*cells], pushed, *([each] * len(cells) for each in (swapped, in_sight, visits)))


@pytest.mark.parametrize(
    ("steps", "signs"),
    [
        (tail([4] * 60), ["wall"]),
        (tail([1, 2] * 30), ["loop"]),
        (tail([*range(10)] * 6), ["loop"]),
        (tail([1, 2] * 30, swapped=True), ["swapping", "loop"]),
        (tail([4] * 60, visits=2, in_sight=False), ["seldom_visited", "wall", "lost_sight"]),
        (tail(range(60), in_sight=False), ["lost_sight"]),
        (tail(range(60)), ["other"]),
    ],
)
def test_the_signs_of_a_miss(steps, signs):
    assert signs_of(steps) == signs


def test_loop_length():
    assert loop_length([9, 8] + [1, 2, 3, 4] * 3) == 4
    assert loop_length([1, 2] * 5) is None
    assert loop_length([1, 2] * 9 + [3]) is None


def test_every_miss_is_counted_once_and_its_seed_replays_it():
    pursuit("train --seed 1 --out run")
    result = result_of("diagnose run --episodes 60")
    missed = sorted(seed for cause in result["causes"].values() for seed in cause["seeds"])
    assert len(missed) == len(set(missed)) == result["misses"] > 5
    caught = next(seed for seed in range(60) if seed not in missed)
    assert result_of(f"replay run --out a.gif --seed {missed[1]}")["caught"] == 0
    assert result_of(f"replay run --out a.gif --seed {caught}")["caught"] == 1
    assert Path(result["figure"]).exists()
