"""Moves in turn and steady speeds, in games that are worked by hand."""

from fractions import Fraction

import pytest
from games import Always, assert_same_run, game, on_both

from pursuit.agents import EAST, NORTH, WEST, InputError, Sarsa
from pursuit.batch import load_run, save_run
from pursuit.model import PursuitModel, solve, trajectories


class Noting(Sarsa):
    """Takes one action, and keeps its transitions."""

    def __init__(self, action):
        self.action, self.steps = action, []

    def choose(self, values, epsilon, rng):
        return self.action, False

    def update(self, q, step):
        self.steps.append(step)


def test_the_evader_sees_the_pursuers_move_before_it_decides():
    model = game((0, 0), (3, 0), turns=True, pursuer=Always(EAST), evader=Always(EAST))
    model.step()
    pursuer, evader = (agent.strategy.known[0] for agent in model.players)
    assert (pursuer.pos, pursuer.target.pos) == ((0, 0), (3, 0))
    assert (evader.pos, evader.target.pos) == ((3, 0), (1, 0))
    assert (model.episode.steps, model.episode.reward) == (1, -1)


@pytest.mark.parametrize(("start", "action", "end"), [(1, EAST, 1), (1, WEST, 1), (2, WEST, 1)])
def test_a_capture_follows_either_sides_move(start, action, end):
    model = game((0, 0), (start, 0), turns=True, pursuer=Always(EAST), evader=Always(action))
    model.step()
    assert (model.episode.caught, model.episode.reward, model.evaders[0].cell) == (1, 10, end)


@pytest.mark.parametrize(
    ("start", "limit", "expected"),
    [
        (1, 9, []),  # it is caught before it has decided anything
        (3, 9, [(1, 2, 1, False, False), (2, 2, 1 - 10, True, False)]),
        (6, 2, [(1, 2, 1, False, False), (2, 2, 1, False, True)]),
    ],
)
def test_an_evaders_transition_runs_from_one_decision_to_the_next(start, limit, expected):
    given = {"pursuer": Always(EAST), "evader": Noting(NORTH), "step_limit": limit}
    model = game((0, 0), (start, 0), turns=True, **given)
    model.run_episode()
    assert expected == [
        (s.before.target.cell, s.after.target.cell, s.reward, s.terminal, s.truncated)
        for s in model.evaders[0].strategy.steps
    ]


def test_only_the_side_that_has_moved_is_blocked():
    given = {"pursuer": Always(EAST), "evader": Always(WEST), "surround": True, "blocking": True}
    model = game((0, 0), (2, 0), turns=True, **given)
    model.step()
    assert [agent.pos for agent in model.players] == [(1, 0), (2, 0)]


def test_an_evader_that_is_caught_first_has_no_action_in_the_table_of_steps():
    model = PursuitModel(map="PE.", turns=True, pursuer="chase")
    last = trajectories(model).iloc[-1]
    assert last.step == 1 and last.pursuer_1_action == EAST and last.isna().evader_1_action


CROWD = {"turns": True, "map": "ring", "seed": 3, "pursuer": "chase+sarsa", "step_limit": 12}
CROWD |= {"evader": "linear_sarsa+sarsa+minimax_q", "detection": 0.8, "shared_reward": False}


def test_either_engine_goes_on_from_half_a_step():
    def play(model):
        for steps in range(60):
            for _ in range(steps % 7):
                model.step()
            model.half_step()
            model.train(1)

    on_both(play, **CROWD)


def test_a_run_that_is_saved_between_any_two_moves_goes_on_the_same():
    model = PursuitModel(**CROWD, engine="mesa")
    for number in range(6):
        for _ in range(5):
            model.next_move()
        save_run(model, f"run{number}")
        opened = load_run(f"run{number}")
        for each in model, opened:
            each.train(1)
        assert_same_run(model, opened)


@pytest.mark.parametrize("speed", ["0.5", "0.7", "0.58", "0.1", "0"])
def test_a_steady_speed_keeps_to_its_exact_decimal(speed):
    given = {"pursuer": Always(NORTH), "evader": Always(EAST), "evader_speed": speed}
    model = game((0, 0), (1, 0), map="open:120x1", steady=True, **given)
    for step in range(1, 101):
        model.step()
        assert model.evaders[0].cell == 1 + int(step * Fraction(speed))


def test_a_planner_is_told_the_outcome_in_turns_and_by_the_beat():
    rules = game((0, 0), (1, 0), turns=True, steady=True, evader_speed=0.5).roster.rules
    assert rules.outcome([0, 1], [EAST, EAST]).is_over
    moved = [rules.draw([0, 3], [NORTH, EAST], None, step).cells[1] for step in (1, 2)]
    assert moved == [3, 4]
    with pytest.raises(InputError, match="number of the step"):
        rules.draw([0, 3], [NORTH, EAST], None)


def test_what_has_no_meaning_is_refused():
    with pytest.raises(InputError, match="swap_captures: in turns"):
        PursuitModel(turns=True, swap_captures=True)
    with pytest.raises(InputError, match="only a game in turns"):
        PursuitModel().half_step()
    with pytest.raises(InputError, match=r"^steady: .*unless the game is in turns"):
        solve(steady=True, evader="perfect")
