"""The routine for matrix games, and the learners whose policies are mixed."""

import numpy as np
import pytest
from games import Always, game, on_both, rows
from scipy.optimize import linprog

from pursuit.agents import EAST, NORTH, WEST, InputError, MinimaxQ, MixedLearner, WolfPhc
from pursuit.agents.learners.matrix_games import room_for, solve_game
from pursuit.model import PursuitModel, evaluate, parse_map, solve, trajectories, worst_case


def solved(costs):
    costs = np.array(costs, float)
    mixes = [np.zeros(size) for size in costs.shape]
    return solve_game(costs, *mixes, room_for(*costs.shape)), *mixes


def test_games_that_are_worked_by_hand():
    value, row_mix, column_mix = solved([[2, -1], [-1, 1]])
    assert (value, *row_mix, *column_mix) == pytest.approx((0.2, 0.4, 0.6, 0.4, 0.6))
    value, row_mix, column_mix = solved([[3, 1], [3, 2], [4, 0]])  # two rows are safe
    assert (value, *row_mix, *column_mix) == (3, 0.5, 0.5, 0, 1, 0)


def value_by_highs(costs):
    rows, columns = costs.shape
    below = np.column_stack([costs.T, -np.ones(columns)])
    bounds = [(0, None)] * rows + [(None, None)]
    return linprog(
        np.eye(rows + 1)[-1], below, np.zeros(columns), [[1] * rows + [0]], [1], bounds
    ).fun


def few_values(rng, shape):
    return rng.choice([0.0, 1.0, 200.0], shape)


def repeated_lines(rng, shape):
    return rng.random(shape)[rng.integers(0, 3, shape[0])][:, rng.integers(0, 3, shape[1])]


def nearly_equal(rng, shape):
    return few_values(rng, shape) + 10.0 ** rng.integers(-13, -5, shape) * rng.normal(size=shape)


def of_low_rank(rng, shape):
    return 24 + rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1]))


@pytest.mark.parametrize("count", [30, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "draw", [np.random.Generator.random, few_values, repeated_lines, nearly_equal, of_low_rank]
)
def test_the_value_is_that_of_highs(draw, count):
    rng = np.random.default_rng(0)
    for number in range(count):
        costs = draw(rng, [(4, 4), (16, 4), (3, 9), (25, 5), (81, 9)][number % 5])
        value, row_mix, column_mix = solved(costs)
        slack = 2e-7 * max(1, np.ptp(costs))
        assert value == pytest.approx(value_by_highs(costs), abs=slack)
        for mix in row_mix, column_mix:
            assert (mix.sum(), mix.min() >= 0) == (pytest.approx(1), True)
        assert (row_mix @ costs).max() - slack <= value <= (costs @ column_mix).min() + slack


RATES = {"alpha": 0.5, "gamma": 0.5, "epsilon": 0, "evader": Always(NORTH), "pursuer.speed": 0}


def test_two_updates_of_minimax_q_by_hand():
    model = game((0, 0), (3, 0), pursuer=MinimaxQ(patience=1, head_start=False), **RATES)
    pursuer = model.pursuers[0]
    values, tries = pursuer.q_table[pursuer.state]
    values[:] = [[6, 2, 9, 9], [2, 6, 9, 9], [0, 0, 0, 0], [0, 0, 0, 0]]
    assert pursuer.action_chances() == pytest.approx([0.5, 0.5, 0, 0])  # so V is 4
    pursuer.plan = NORTH, False
    model.step()
    assert values[NORTH, NORTH] == pytest.approx(6 + 0.5 * (-1 + 0.5 * 4 - 6))  # which is 3.5
    pursuer.plan = NORTH, False
    model.step()
    value = (3.5 * 6 - 2 * 2) / (3.5 + 6 - 2 - 2)
    assert values[NORTH, NORTH] == pytest.approx(3.5 + 0.25 * (-1 + 0.5 * value - 3.5))
    assert (tries[NORTH, NORTH], tries.sum()) == (2, 2)


def test_minimax_q_starts_from_the_distance_that_a_pair_of_actions_leaves():
    pursuer, evader = game((2, 0), (4, 0), preset="minimax").players
    assert pursuer.q_table[pursuer.state][0][[EAST, WEST, EAST], [WEST, EAST, EAST]].tolist() == [
        10,
        10 - (10 + 4),
        10 - (10 + 2),
    ]
    assert np.array_equal(evader.q_table[evader.state][0], -pursuer.q_table[pursuer.state][0].T)


def test_two_updates_of_wolf_phc_by_hand():
    model = game((0, 0), (3, 0), pursuer=WolfPhc(win_step=0.03, lose_step=0.3), **RATES)
    pursuer = model.pursuers[0]
    values, policy, _ = pursuer.q_table[pursuer.state]
    values[:], policy[:] = [0, 4, 0, 0], [0.05, 0.35, 0.3, 0.3]
    pursuer.plan = NORTH, False
    model.step()  # the policy is its own mean, so it is not winning
    assert [*values, *policy] == pytest.approx([0.5, 4, 0, 0, 0, 0.6, 0.2, 0.2])
    pursuer.plan = NORTH, False
    model.step()
    assert [*values, *policy] == pytest.approx([0.75, 4, 0, 0, 0, 0.62, 0.19, 0.19])


class Fixed(MixedLearner):
    chances = (0.1, 0.6, 0.3, 0.0)
    compiled = True

    def probabilities(self, q, state, knowledge):
        return self.chances

    def update(self, q, step):
        q[step.state][step.action] += 1


@pytest.mark.slow
def test_frozen_play_keeps_the_mixture():
    for model in on_both(lambda model: model.train(3), pursuer=Fixed, seed=0, step_limit=50):
        actions = trajectories(model, 60).pursuer_1_action.value_counts(normalize=True)
        assert actions.sort_index().tolist() == pytest.approx([0.1, 0.6, 0.3], abs=0.03)
    model.pursuers[0].strategy.chances = (0.5, 0.6, 0.0, 0.0)
    with pytest.raises(InputError, match=r"Fixed\.probabilities"):
        evaluate(model, 1)


@pytest.mark.slow
def test_in_a_corridor_minimax_q_comes_near_the_value_and_q_learning_is_evaded():
    given = {"map": parse_map("..."), "preset": "minimax", "seed": 0}
    mixed, greedy = (PursuitModel(pursuer=name, **given) for name in ("minimax_q", "q_learning"))
    for model in mixed, greedy:
        model.train(30_000)
    assert (
        worst_case(mixed)["worst_steps"]
        < 1.03 * solve(map=given["map"], evader="perfect").floor_steps
    )
    assert worst_case(greedy)["worst_steps"] > 60


@pytest.mark.slow
def test_a_million_episodes_bring_minimax_q_within_a_step_of_the_value():
    model = PursuitModel(preset="minimax", evader_speed=0.75, seed=0)
    assert worst_case(model)["worst_steps"] == pytest.approx(21.1, abs=0.05)
    model.train(1_000_000)
    assert worst_case(model)["worst_steps"] <= 20


def test_the_preset_gives_its_state_only_to_an_evader_that_learns():
    assert PursuitModel(preset="minimax", evader="wolf_phc").evaders[0].omniscient
    assert not PursuitModel(preset="minimax", evader="flee").evaders[0].omniscient


def test_epsilon_replaces_that_share_of_the_pursuers_moves():
    models = [PursuitModel(pursuer="chase+sarsa", seed=0, engine=e) for e in ("mesa", "compiled")]
    assert evaluate(models[0], 20, epsilon=0.3) == evaluate(models[1], 20, epsilon=0.3)
    assert evaluate(models[1], 20, epsilon=0.3) != evaluate(models[1], 20)
    wholly, at_random = (
        evaluate(PursuitModel(pursuer=name), 5000, epsilon=epsilon)["mean_steps"]
        for name, epsilon in (("chase", 1), ("random", 0))
    )
    assert wholly == pytest.approx(at_random, rel=0.03)
    assert rows(models[0]).empty
    with pytest.raises(InputError, match="epsilon"):
        evaluate(models[0], epsilon=2)
