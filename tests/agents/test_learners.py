"""Each update, worked by hand."""

from types import SimpleNamespace

import numpy as np
import pytest
from games import Always, assert_same_run, game, rows

from pursuit.agents import EAST, NORTH, SOUTH, WEST, Sarsa, Transition, epsilon_greedy
from pursuit.agents.position import decayed
from pursuit.model import PursuitModel, parse_map

RATES = {"alpha": 0.5, "gamma": 0.9, "epsilon": 0}


def duel(evader_at=6, **settings):
    """The pursuer is on cell 0 and will go east. The evader stands still."""
    model = game((0, 0), (evader_at, 0), evader=Always(NORTH), **RATES | settings)
    q = model.pursuers[0].q_table
    q[:] = -10
    q[..., EAST] = -2
    return model, q


def test_a_sarsa_step_in_the_model():
    model, q = duel()
    q[1, 6, 1, EAST] = -4
    before = q.copy()
    model.step()
    assert q[0, 6, 1, EAST] == pytest.approx(-2 + 0.5 * (-1 + 0.9 * -4 + 2))
    assert np.count_nonzero(q != before) == 1
    assert np.argwhere(model.pursuers[0].visits).tolist() == [[0, 6, 1]]


@pytest.mark.parametrize(
    ("pursuer", "onward"),
    [("sarsa", 2), ("q_learning", 8), ("expected_sarsa", 0.2 * 4 + 0.8 * 8), ("sarsa_lambda", 2)],
)
def test_what_each_learner_takes_the_next_state_to_be_worth(pursuer, onward):
    model, q = duel(pursuer=pursuer)
    q[1, 6, 1] = [1, 2, 5, 8]
    step = Transition((0, 6, 1), EAST, -1, (1, 6, 1), EAST, False, 0.5, 0.9, 0.2, None, None, None)
    model.pursuers[0].strategy.update(q, step)
    assert q[0, 6, 1, EAST] == pytest.approx(-2 + 0.5 * (-1 + 0.9 * onward + 2))


def test_traces_carry_an_error_back():
    model, q = duel(2, pursuer="sarsa_lambda", trace_decay=0.5)
    model.run_episode()
    first_error, second_error = -1 + 0.9 * -2 + 2, 10 + 2
    assert q[1, 2, 1, EAST] == pytest.approx(-2 + 0.5 * second_error)
    assert q[0, 2, 1, EAST] == pytest.approx(-2 + 0.5 * first_error + 0.5 * second_error * 0.45)
    learned = q[0, 2, 1, EAST]
    model.start_episode([(4, 0), (5, 0)])
    model.run_episode()
    assert q[0, 2, 1, EAST] == learned  # the traces were cleared


def test_double_q_lets_one_estimate_choose_and_the_other_value():
    model, q = duel(pursuer="double_q")
    learner, here, there = model.pursuers[0].strategy, (0, 6, 1), (1, 6, 1)
    first, second = np.array([1, 6, 2, 0]), np.array([9, 3, 2, 0])
    for coin, updated, onward in (0.1, 1, second[1]), (0.9, -1, first[0]):
        q[there], learner.gap[there] = (first + second) / 2, (first - second) / 2
        q[here], learner.gap[here] = -2, 0
        rng = SimpleNamespace(random=lambda coin=coin: coin)
        learner.update(q, Transition(here, EAST, -1, there, 0, False, 0.5, 0.9, 0, None, None, rng))
        mean, gap = q[here][EAST], learner.gap[here][EAST]
        assert mean + updated * gap == pytest.approx(-2 + 0.5 * (-1 + 0.9 * onward + 2))
        assert mean - updated * gap == pytest.approx(-2)


@pytest.mark.parametrize(
    ("limit", "targets"),
    [
        (9, [-1 - 0.9 + 0.81 * -2, -1 + 0.9 * 10, 10]),  # the capture settles the last two steps
        (2, [-1 - 0.9 + 0.81 * -2, -1 + 0.9 * -2, -2]),  # and so does the limit, from Q(S′, A′)
    ],
)
def test_two_step_sarsa(limit, targets):
    model, q = duel(3, pursuer="n_step_sarsa", step_limit=limit, **{"pursuer.n": 2})
    model.run_episode()
    assert q[:3, 3, 1, EAST] == pytest.approx([-2 + 0.5 * (target + 2) for target in targets])


def test_one_step_sarsa_is_sarsa():
    one_step = PursuitModel(pursuer="n_step_sarsa", seed=0, **{"pursuer.n": 1})
    plain = PursuitModel(seed=0)
    for model in one_step, plain:
        model.train(30)
    assert_same_run(one_step, plain)


def test_a_trace_is_replaced_and_not_added_to():
    model, q = duel(pursuer="sarsa_lambda", trace_decay=1)
    q[0, 6, 1, WEST] = 0  # into the edge, so the state repeats
    model.step()
    model.step()
    assert q[0, 6, 1, WEST] == pytest.approx(-0.5 + 0.5 * (-1 + 0.9 * -0.5 + 0.5))


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
def test_lambda_zero_is_sarsa(engine):
    plain = PursuitModel(seed=3, engine=engine)
    traced = PursuitModel(seed=3, engine=engine, pursuer="sarsa_lambda", trace_decay=0)
    plain.train(40)
    traced.train(40)
    assert rows(plain).equals(rows(traced))
    assert np.array_equal(plain.pursuers[0].q_table, traced.pursuers[0].q_table)


def test_the_action_that_was_learned_from_is_the_one_then_taken():
    steps = []

    class Noting(Sarsa):
        def update(self, q, step):
            steps.append(step)
            super().update(q, step)

    model = PursuitModel(seed=1, pursuer=Noting(), evader="dodge", epsilon=0.7)
    taken = []
    for _ in range(200):
        model.step()
        taken.append(model.pursuers[0].action)
    assert [step.next_action for step in steps[:-1]] == taken[1:]
    assert [step.next_state for step in steps[:-1]] == [step.state for step in steps[1:]]
    assert len(set(taken)) == 4


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
def test_a_time_out_bootstraps(engine):
    model = game((0, 0), (6, 0), step_limit=1, engine=engine, **RATES)
    q = model.pursuers[0].q_table
    q[:] = [-10, -2, -10, -10]
    q[1, 6, 1, EAST] = 6
    model.train(1)
    assert rows(model)["caught"].tolist() == [0]
    assert q[0, 6, 1, EAST] == pytest.approx(-2 + 0.5 * (-1 + 0.9 * 6 + 2))


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
def test_a_capture_does_not_bootstrap(engine):
    model = game((5, 0), (6, 0), engine=engine, **RATES)
    q = model.pursuers[0].q_table
    q[:] = 100
    q[5, 6, 1] = [-10, -2, -10, -10]
    model.train(1)
    assert q[5, 6, 1, EAST] == pytest.approx(-2 + 0.5 * (10 + 2))


def test_gamma_decays_late_in_an_episode():
    model, q = duel(alpha=1, gamma=0.8, gamma_decay=0.5, gamma_decay_after=1)
    for _ in range(4):
        model.step()
    assert q[:4, 6, 1, EAST] == pytest.approx([-1 + gamma * -2 for gamma in (0.8, 0.8, 0.4, 0.2)])


def test_rates_decay_to_their_floors():
    model = PursuitModel(alpha=0.8, alpha_decay=0.5, alpha_min=0.15, epsilon=0.4, epsilon_decay=0.5)
    model.train(4)
    assert rows(model)["alpha_now"].tolist() == [0.8, 0.4, 0.2, 0.15]
    assert rows(model)["epsilon_now"].tolist() == [0.4, 0.2, 0.1, 0.05]
    assert decayed(0.1, 0.5, 0.2) == 0.1  # a floor never raises a rate


def test_epsilon_greedy_has_the_right_chances():
    picks = [epsilon_greedy([1, 3, 0, 3], 0.2, (n + 0.5) / 1000) for n in range(1000)]
    assert np.bincount([action for action, _ in picks]).tolist() == [50, 450, 50, 450]
    assert sum(exploring for _, exploring in picks) == 200


def test_values_start_below_zero_but_for_terminal_states():
    q = PursuitModel(seed=0).pursuers[0].q_table
    terminal = np.zeros(q.shape, dtype=bool)
    terminal[range(90), range(90), 1] = True
    assert (q[terminal] == 0).all()
    assert ((q[~terminal] > -1) & (q[~terminal] < 0)).all()


def test_a_learning_evader_gets_the_negated_reward():
    model = game((5, 0), (6, 0), pursuer=Always(EAST), evader="learner", **RATES)
    q = model.evaders[0].q_table
    q[6, 5, 1] = [0, -1, -1, -1]
    model.step()
    assert q[6, 5, 1, NORTH] == pytest.approx(0.5 * -10)


def test_replay_learns_about_all_four_actions_from_one_seen_move():
    model, q = duel(pursuer="replay_sarsa", **{"pursuer.replays": 0})
    model.start_episode([(1, 0), (0, 0)])
    model.step()  # east, away from an evader that stays put
    assert q[1, 0, 1, EAST] == pytest.approx(-2 + 0.5 * (-1 + 0.9 * -2 + 2))
    assert q[1, 0, 1, WEST] == pytest.approx(-10 + 0.5 * (10 + 10))
    assert q[1, 0, 1, NORTH] == pytest.approx(-10 + 0.5 * (-1 + 0.9 * -2.4 + 10))
    assert q[1, 0, 1, SOUTH] == q[1, 0, 1, NORTH]


def test_replay_learns_again_from_what_it_remembers():
    options = {"pursuer.replays": 2, "pursuer.all_actions": False}
    model, q = duel(1, pursuer="replay_sarsa", **options)
    model.step()
    assert q[0, 1, 1, EAST] == pytest.approx(10 - 12 / 8)


def test_tuned_learns_nothing_from_where_a_hidden_evader_really_is():
    walled = parse_map("........\n.#######\n........")
    tables = []
    for action in (EAST, WEST):
        model = game((7, 2), (4, 0), map=walled, preset="tuned", evader=Always(action))
        for _ in range(3):
            model.step()
        tables.append((model.pursuers[0].q_table, model.pursuers[0].knowledge.target))
    assert np.array_equal(tables[0][0], tables[1][0])
    assert tables[0][1] == tables[1][1]
