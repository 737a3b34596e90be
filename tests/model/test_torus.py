"""A board whose opposite edges join."""

import numpy as np
import pytest
from games import Always, game

from pursuit.agents import EAST, WEST, PursuitWarning
from pursuit.model import PursuitModel
from pursuit.model.drawing.images import picture_of


def test_a_move_over_the_edge_leaves_no_trail_across_the_board():
    model = game((1, 0), (4, 0), torus=True, pursuer=Always(WEST), evader=Always(WEST))
    for _ in range(3):
        model.step()
    assert model.grid.torus and model.pursuers[0].pos == (5, 0)
    assert picture_of(model).tokens[0].trail == [[(1, 0), (0, 0)], [(6, 0), (5, 0)]]
    model.grid.move_agent(model.pursuers[0], (-1, 0))
    assert model.pursuers[0].pos == (6, 0)


def test_the_scripts_go_by_the_shortest_offset():
    model = game((0, 0), (5, 0), torus=True, pursuer="chase")
    model.step()
    assert [agent.action for agent in model.players] == [WEST, WEST]
    assert [model.board.offset(0, cell)[0] for cell in range(7)] == [0, 1, 2, 3, -3, -2, -1]
    assert model.board.shifted(6, 2, 5) == 1 and model.board.heading(6, 0) == EAST


def test_floor_that_is_joined_across_the_edge_is_played():
    with pytest.warns(PursuitWarning, match="cut off"):
        assert PursuitModel(map="..#.\n..#.").board.cells == 4
    board = PursuitModel(map="..#.\n..#.", torus=True).board
    assert board.cells == 6 and np.max(board.distances) == 3
