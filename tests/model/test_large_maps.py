"""A large board reads as a small one does, and the game on it takes memory as the map does."""

import tracemalloc

import numpy as np
import pytest
from extensions import Restless
from games import assert_same_run, maps, on_both
from hypothesis import given, settings
from hypothesis import strategies as st

from pursuit.agents import Board, InputError
from pursuit.model import PursuitModel, parse_map, solve
from pursuit.model.maps import large_board
from pursuit.model.maps.large_board import LargeBoard
from pursuit.model.maps.sight import sight_among
from pursuit.model.settings import setup
from pursuit.model.settings.settings import Settings

BOARDS = st.fixed_dictionaries(
    {"map": maps(least=2, side=9), "sight_shape": st.sampled_from(["round", "square", "moves"])}
    | dict.fromkeys(["diagonal", "torus"], st.booleans())
) | st.fixed_dictionaries({"map": st.sampled_from(["petersen", "streets:40:1"])})
TABLES = ("sees", "distances", "catches", "to_cover")


def both_boards(**given):
    board = setup.board_for(Settings.create(**given))
    return board, LargeBoard(*board.__reduce__()[1])


@pytest.fixture
def as_large(monkeypatch):
    """From the call on, every board is a large one, which keeps only a few searches."""

    def switch():
        monkeypatch.setattr(setup, "MOST_TABLED_CELLS", 0)
        monkeypatch.setattr(large_board, "searches_kept", lambda cells: 3)
        monkeypatch.setattr("pursuit.model.compiled.players.is_tabulated", lambda *_: False)
        setup._board.cache_clear()

    yield switch
    setup._board.cache_clear()


@settings(max_examples=60)
@given(BOARDS, st.sampled_from([None, 2.5]), st.integers(0, 2))
def test_every_entry_is_that_of_the_whole_table(board, sight_range, capture_range):
    whole, lazy = both_boards(**board, sight_range=sight_range, capture_range=capture_range)
    for name in TABLES:
        assert np.array_equal(getattr(lazy, name)[:, :], getattr(whole, name)), name
        assert np.array_equal(np.asarray(getattr(lazy, name)), getattr(whole, name)), name


@settings(max_examples=60)
@given(maps(least=2, side=12), st.sampled_from([None, 4.5]), st.data())
def test_the_view_of_a_few_cells_is_that_of_the_whole_table(game_map, sight_range, data):
    whole, lazy = both_boards(map=game_map, sight_range=sight_range)
    cells = np.array(data.draw(st.lists(st.integers(-1, whole.cells - 1), max_size=4)), np.int64)
    for cell in range(whole.cells):
        found = sight_among(lazy.work.terrain, cell, cells)
        assert np.array_equal(found, whole.sees[cell, cells])


@pytest.mark.parametrize(
    "index",
    [(3, 70), (-1, 0), 5, ([1, 2], 9), (9, [[1], [2]]), ([1, 2], [3, 4]), np.s_[2:5, ::40], [4, 4]],
)
def test_numpys_indices_read_the_same(index):
    whole, lazy = both_boards()
    for name in TABLES:
        expected, found = getattr(whole, name)[index], getattr(lazy, name)[index]
        assert np.array_equal(found, expected) and found.dtype == expected.dtype
    with pytest.raises(IndexError):
        lazy.distances[0, 90]


@pytest.mark.parametrize(
    "given",
    [
        {"pursuer": "chase+sarsa", "evader": "hide+dodge", "capture_range": 1, "shaping": 0.5},
        {"preset": "portable", "n_pursuers": 2, "evader": Restless},
        {"preset": "tuned", "evader": "flee"},
    ],
)
@pytest.mark.slow
def test_the_game_is_the_same_on_either_board(given, as_large):
    given = given | {"seed": 2, "step_limit": 15}
    reference = PursuitModel(**given)
    reference.train(4)
    as_large()
    model, _ = on_both(lambda model: model.train(4), **given)
    assert type(model.board) is LargeBoard and type(reference.board) is Board
    assert_same_run(model, reference)


def test_the_solver_takes_a_large_board(as_large):
    as_large()
    assert solve(evader="random").floor_steps == pytest.approx(9.1870, abs=5e-5)


@pytest.mark.slow
def test_a_large_map_is_played_without_a_table_over_pairs():
    given = {"pursuer": "chase+chase", "evader": "hide", "seed": 0, "episodes": 2}
    PursuitModel(map="scatter:50x50:1", **given).train(2)  # so that compiling is not counted
    tracemalloc.start()
    model = PursuitModel(map="scatter:200x200:1", **given)
    model.train(2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(peak, model.check_memory()) < model.board.cells**2 / 10


def test_a_table_over_pairs_that_cannot_fit_is_refused_with_the_way_out():
    with pytest.raises(InputError, match=r"max_memory: .* the preset `portable`"):
        PursuitModel(map=parse_map("\n".join(["." * 300] * 300)))
