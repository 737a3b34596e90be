from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from games import maps
from hypothesis import given, settings
from hypothesis import strategies as st

from pursuit.model import load_map
from pursuit.model.maps.sight import sight_table, visible_pairs


def traced(walls, a, b):
    """The rule, word for word: cut the segment wherever it crosses a grid line."""
    half, d = Fraction(1, 2), (b[0] - a[0], b[1] - a[1])
    cuts = [{(k + half) / abs(length) for k in range(abs(length))} for length in d]

    def wall(tx, ty):
        return walls[round(a[0] + tx * d[0]), round(a[1] + ty * d[1])]

    tiny = Fraction(1, 10**6)
    inside = any(wall(t + tiny, t + tiny) for t in cuts[0] | cuts[1])
    pinched = any(wall(t + tiny, t - tiny) and wall(t - tiny, t + tiny) for t in cuts[0] & cuts[1])
    return not (inside or pinched)


@settings(max_examples=60)
@given(maps(side=9), st.sampled_from([None, 0, 1, 2.3, 5]))
def test_sight_follows_the_rule_and_is_symmetric(game_map, sight_range):
    walls = game_map.walls
    cells = np.argwhere(~walls).tolist()
    table = sight_table(walls, sight_range)
    assert np.array_equal(table, table.T)
    for (i, a), (j, b) in product(enumerate(cells), repeat=2):
        if i <= j:
            near = sight_range is None or np.hypot(a[0] - b[0], a[1] - b[1]) <= sight_range
            assert table[i, j] == (near and traced(walls, a, b)), (a, b)


@pytest.mark.parametrize(
    ("drawing", "visible"),
    [
        ("#b a.", True),  # grazes one corner
        ("#b a#", False),  # between two walls that touch
        ("..b .#. a..", False),
        ("..b #.# a..", True),  # grazes two, at different points
        (".#.b a.#.", False),
        (".#.b a...", True),
    ],
)
def test_corner_cases(drawing, visible):
    marks = np.array([list(row) for row in drawing.split()])
    floor = marks[marks != "#"].tolist()
    assert sight_table(marks == "#")[floor.index("a"), floor.index("b")] == visible


def test_the_thesis_map():
    game_map = load_map("thesis")
    assert (game_map.free_cells, visible_pairs(game_map.walls)) == (90, 4382)
