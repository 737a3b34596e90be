"""Linear SARSA by hand, and the preset `portable` on maps that it has and has not seen."""

import numpy as np
import pytest
from commands import pursuit, result_of
from games import Always, game, on_both

from pursuit.agents import EAST, NORTH, InputError, LinearSarsa
from pursuit.agents.states.search import MOST_CELLS
from pursuit.model import PursuitModel, evaluate
from pursuit.server.commands.scenes import SCENES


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


@pytest.mark.slow
def test_what_two_learn_on_one_map_carries_to_another():
    game = "--map scatter:24x24:1 --n-pursuers 2 --evader dodge"
    pursuit(f"train --preset portable {game} --episodes 5000 --seed 0 --out run")
    carried = result_of("evaluate run --map rooms:40x40:1 --episodes 500")
    chase = PursuitModel(map="rooms:40x40:1", pursuer="chase+chase", evader="dodge")
    assert carried["mean_steps"] < 0.6 * evaluate(chase, 500)["mean_steps"]


def blocks_of(model):
    """The advantages and the values, in the open and then in corridors."""
    return np.split(model.pursuers[0].q_table, 4)


def in_a_corridor(**given):
    """The evader stands still at the dead end, two cells east of the pursuer."""
    still = {"evader_speed": 0, "epsilon": 0, "engine": "mesa"}
    return game((1, 0), (3, 0), map="....", preset="portable", **still | given)


def test_the_cost_of_a_chase_goes_to_the_states_values_and_not_to_the_move():
    model = in_a_corridor(alpha=0.1, gamma=0.5, step_reward=-1)
    *in_the_open, advantages, values = blocks_of(model)
    values[0] = -4
    model.step()
    error = -1 + (0 + 0.5 * -4) - (-1 + -4)
    assert values.sum(axis=1) - [-4 * values.shape[1], *[0] * 8] == pytest.approx([0.1 * error] * 9)
    assert not advantages.any() and not np.any(in_the_open)


def test_another_move_is_judged_against_the_best():
    model = in_a_corridor(alpha=0.1, gamma=0.5, epsilon=1, seed=0)
    *_, advantages, values = blocks_of(model)
    values[0] = -4
    model.step()
    moves = 3 - model.pursuers[0].pos[0]
    assert moves > 1
    error = -1 + (1 - moves + 0.5 * -4) - (-1 + -4 + (1 - moves))
    assert sorted(advantages[0][advantages[0] != 0]) == pytest.approx([-0.1 * error, 0.1 * error])


def test_no_weights_can_keep_it_waiting():
    model = in_a_corridor(alpha=0)
    pursuer = model.pursuers[0]
    blocks_of(model)[2][0, :240].reshape(4, 3, 10, 2)[:, 1] = 100  # for getting no nearer
    assert np.argmax(pursuer.action_values()) != EAST
    assert model.run_episode().steps == 6


def test_it_follows_the_search_whatever_its_weights():
    model = in_a_corridor(sight_range=1)
    pursuer = model.pursuers[0]
    pursuer.q_table[:] = np.random.default_rng(0).normal(size=pursuer.q_table.shape)
    hidden = pursuer.knowledge._replace(target=pursuer.knowledge.target._replace(in_sight=False))
    assert pursuer.strategy.action_values(pursuer.q_table, (3,), hidden) == [-2, -1, -2, -3]


@pytest.mark.slow
@pytest.mark.parametrize(
    "given", [{}, {"pursuer": "shrinking_sarsa"}, {"diagonal": True, "stay": True}]
)
def test_a_team_learns_the_same_on_both_engines(given):
    team = {"map": "scatter:12x12:1", "n_pursuers": 2, "evader": "dodge", "step_limit": 40}
    on_both(lambda model: model.train(15), preset="portable", seed=0, **team, **given)


@pytest.mark.slow
def test_training_does_no_harm_in_the_town():
    models = [PursuitModel(**SCENES["town"].settings, seed=seed) for seed in range(3)]
    steps = []
    for more in (0, 100, 200, 700):
        for model in models:
            model.train(more)
        steps.append(np.mean([evaluate(model, 1000)["mean_steps"] for model in models]))
    assert max(steps[1:]) < 1.04 * steps[0]


@pytest.mark.slow
@pytest.mark.parametrize("episodes", [100, 1000])
def test_a_team_from_an_empty_room_does_no_harm_among_walls(episodes):
    team = {"preset": "portable", "n_pursuers": 2, "evader": "dodge", "seed": 0}
    source = PursuitModel(map="\n".join(["." * 20] * 20), **team)
    source.train(episodes)
    for recipe, most in (("scatter:24x24:1", 0.7), ("maze:21x21:1", 1.0)):
        model = PursuitModel(map=recipe, **team)
        untrained = evaluate(model, 500)["mean_steps"]
        model.pursuers[0].q_table[:] = source.pursuers[0].q_table
        assert evaluate(model, 500)["mean_steps"] <= most * untrained


@pytest.mark.slow
def test_training_does_not_make_it_lose_the_evader_on_a_large_map():
    model = PursuitModel(preset="portable", map="rooms:230x230:1", step_limit=2000, seed=0)
    model.train(100)
    assert evaluate(model, 100)["capture_rate"] >= 0.95


def test_the_summary_says_when_a_table_is_too_large_to_learn():
    line = "train --map scatter:20x20:0 --episodes 20 --frozen-episodes 5 --seed 0"
    assert "--preset portable" in " ".join(pursuit(f"{line} --out table").stdout.split())
    assert "states" not in pursuit(f"{line} --preset portable --out weights").stdout


@pytest.mark.parametrize("rules", [{}, {"stay": True}, {"diagonal": True}])
def test_the_least_moves_are_the_distance_without_walls(rules):
    board = PursuitModel(map="....\n....\n....", pursuer="chase", **rules).board
    least = [[board.least_moves(a, b) for b in range(12)] for a in range(12)]
    assert least == board.distances.tolist()
