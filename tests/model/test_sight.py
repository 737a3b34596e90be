from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from games import maps
from hypothesis import given, settings
from hypothesis import strategies as st

from pursuit.agents.board import Board, Layout
from pursuit.model import load_map
from pursuit.model.maps.sight import sight_table, visible_pairs
from pursuit.model.settings.settings import Settings
from pursuit.model.settings.setup import board_for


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


def sight_over(walls, sight_range=None, shape="round", torus=False):
    layout = Layout(walls, sight_table, shape, diagonal=False, stay=False, torus=torus, graph=None)
    return Board(layout, sight_range, 0).sees


@settings(max_examples=30)
@given(maps(side=6), st.sampled_from([None, 1, 2.3]), st.sampled_from(["round", "square"]))
def test_on_a_torus_sight_follows_any_shortest_line(game_map, sight_range, shape):
    walls, measure = game_map.walls, np.hypot if shape == "round" else max
    tiled, size = np.tile(walls, (3, 3)), np.array(walls.shape)
    table = sight_over(walls, sight_range, shape, torus=True)
    for (i, a), (j, b) in product(enumerate(np.argwhere(~walls)), repeat=2):
        offsets = [b - a + size * turn for turn in product((-1, 0, 1), repeat=2)]
        lines = [each for each in offsets if (2 * abs(each) <= size).all()]
        near = sight_range is None or measure(*abs(lines[0])) <= sight_range
        ends = [((a + size).tolist(), (a + size + line).tolist()) for line in lines]
        assert table[i, j] == (near and any(traced(tiled, *pair) for pair in ends)), (a, b)


@pytest.mark.parametrize(("shape", "seen"), [("round", 11), ("square", 21), ("moves", 11)])
def test_the_shapes_of_sight(shape, seen):
    walls = np.zeros((5, 5), bool)
    walls[2, 3] = True  # it hides the three cells behind it, and makes one of them 4 moves away
    assert sight_over(walls, 2, shape)[12].sum() == seen


@settings(max_examples=60)
@given(maps(side=9), st.sampled_from([None, 0, 1, 2.3, 5]))
def test_sight_follows_the_rule_and_is_symmetric(game_map, sight_range):
    walls = game_map.walls
    cells = np.argwhere(~walls).tolist()
    table = sight_over(walls, sight_range)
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
    assert sight_over(marks == "#")[floor.index("a"), floor.index("b")] == visible


def test_the_thesis_map():
    game_map = load_map("thesis")
    assert (game_map.free_cells, visible_pairs(board_for(Settings.create()))) == (90, 4382)
