"""Linear SARSA by hand, and the preset `portable` on maps that it has and has not seen."""

import numpy as np
import pytest
from commands import pursuit, result_of
from games import Always, game, on_both

from pursuit.agents import EAST, NORTH, InputError, LinearSarsa
from pursuit.agents.states.search import MOST_CELLS, least_moves
from pursuit.model import PursuitModel, evaluate


class Heading(LinearSarsa):
    """A user's own features: the action, and whether the target is more than a move away."""

    compiled = True

    def sizes(self):
        return 4, 2

    def features(self, state, knowledge, action):
        return action, int(knowledge.board.distances[knowledge.cell, knowledge.target.cell] > 1)

    def guess(self, state, knowledge, action):
        return 5.0 * (action == EAST)


def test_two_updates_by_hand():
    rates = {"alpha": 0.25, "gamma": 0.5, "epsilon": 0}
    model = game((0, 0), (2, 0), pursuer=Heading, evader=Always(NORTH), **rates)
    weights = model.pursuers[0].q_table
    weights[1, 0] = 4
    model.run_episode()
    first = 0.25 * (-1 + 5 + 0.5 * 4 - 5)
    second = 0.25 * (10 - (5 + first + 4))
    assert weights == pytest.approx(
        np.array([[0, first + second, 0, 0], [4 + second, first, 0, 0]])
    )


def test_a_users_features_run_on_both_engines():
    on_both(lambda model: model.train(20), pursuer=Heading, alpha=0.1, seed=0, step_limit=20)


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
def test_weights_that_blow_up_are_an_error(engine):
    model = PursuitModel(pursuer=Heading, engine=engine, seed=0)
    model.pursuers[0].q_table[:] = np.inf
    with pytest.raises(InputError, match="Heading put NaN or infinity"):
        model.train(1)


def test_an_agent_that_changes_between_a_table_and_weights_gets_the_right_one():
    model = PursuitModel(pursuer="sarsa+linear_sarsa", share_q=True, seed=0)
    assert [agent.visits is not None for agent in model.pursuers] == [True, False]
    model.pursuers[0].strategy = "linear_sarsa"
    assert model.pursuers[0].q_table is model.pursuers[1].q_table


def test_the_search_keeps_few_cells_and_leaves_the_ones_in_view():
    model = game(
        (0, 0), (59, 59), map="scatter:60x60:0", preset="portable", evader_speed=0, sight_range=3
    )
    search = model.pursuers[0].encoding
    for _ in range(60):
        model.step()
    assert MOST_CELLS // 2 < search.count <= MOST_CELLS

    model = game(
        (3, 0),
        (6, 0),
        preset="portable",
        evader_speed=0,
        sight_range=1,
        known_start=False,
        epsilon=0,
    )
    assert model.run_episode().steps < 20


def test_untrained_it_chases_and_searches():
    steps = [
        evaluate(PursuitModel(map="rooms", evader="random", seed=0, **given))["mean_steps"]
        for given in ({"preset": "portable"}, {"pursuer": "chase"})
    ]
    assert steps[0] < 1.05 * steps[1]


def test_what_two_learn_on_one_map_carries_to_another():
    game = "--map scatter:24x24:1 --n-pursuers 2 --evader dodge"
    pursuit(f"train --preset portable {game} --episodes 5000 --seed 0 --out run")
    carried = result_of("evaluate run --map rooms:40x40:1 --episodes 500")
    chase = PursuitModel(map="rooms:40x40:1", pursuer="chase+chase", evader="dodge")
    assert carried["mean_steps"] < 0.6 * evaluate(chase, 500)["mean_steps"]


def test_the_summary_says_when_a_table_is_too_large_to_learn():
    line = "train --map scatter:20x20:0 --episodes 20 --frozen-episodes 5 --seed 0"
    assert "--preset portable" in " ".join(pursuit(f"{line} --out table").stdout.split())
    assert "states" not in pursuit(f"{line} --preset portable --out weights").stdout


@pytest.mark.parametrize("rules", [{}, {"stay": True}, {"diagonal": True}])
def test_the_least_moves_are_the_distance_without_walls(rules):
    board = PursuitModel(map="....\n....\n....", pursuer="chase", **rules).board
    least = [[least_moves(board, a, b) for b in range(12)] for a in range(12)]
    assert least == board.distances.tolist()
