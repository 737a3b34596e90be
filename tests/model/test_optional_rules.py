"""The optional rules, on hand-worked cases and against exact values."""

import numpy as np
import pytest
from games import Always, game, maps, rows
from hypothesis import given
from hypothesis import strategies as st

from pursuit.agents import EAST, NORTH, SOUTH, WEST, InputError, Sarsa, Strategy
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import load_run, save_run
from pursuit.model import PursuitModel, cop_number, evaluate, parse_map, solve
from pursuit.model.exact.lower_bound import known_lower_bound
from pursuit.model.game.changed_rules import changed_rule

OPEN = parse_map("...\n...\n...")
STILL = {"evader": "random", "evader_speed": 0}


def cells(model):
    return [agent.pos for agent in model.players]


def test_a_diagonal_needs_floor_on_both_sides_and_staying_comes_last():
    board = PursuitModel(map=parse_map(".#.\n...\n..#"), diagonal=True, stay=True).board
    after = [board.positions[cell] for cell in board.moves[board.cell_at[1, 1]]]
    assert after == [(1, 1), (2, 1), (1, 0), (0, 1), (1, 1), (1, 1), (0, 0), (1, 1), (1, 1)]
    assert board.action_names[4::2] == ("north-east", "south-west", "stay")
    assert board.distances[board.cell_at[0, 0], board.cell_at[2, 2]] == 3


def test_a_strategy_with_four_chances_never_takes_the_further_actions():
    class Four(Strategy):
        def probabilities(self, knowledge):
            return [0.25] * 4

    model = PursuitModel(evader=Four, pursuer="random", diagonal=True, stay=True, seed=0)
    taken = [(model.step(), [agent.action for agent in model.players])[1] for _ in range(200)]
    assert [set(side) for side in zip(*taken, strict=True)] == [set(range(9)), set(range(4))]


@pytest.mark.parametrize(
    ("actions", "after"),
    [
        ((EAST, WEST, EAST), [0, 1, 4]),  # a swap
        ((EAST, EAST, WEST), [0, 1, 3]),  # two meet, which puts the third back too
        ((EAST, EAST, EAST), [1, 2, 4]),  # following is allowed
    ],
)
def test_blocking(actions, after):
    team = [Always(action) for action in actions]
    model = game((0, 0), (1, 0), (3, 0), (6, 0), pursuer=team, blocking=True, **STILL)
    model.step()
    assert [x for x, _ in cells(model)[:3]] == after


@given(st.data(), maps(least=6, side=4), st.booleans())
def test_under_blocking_the_order_of_agents_changes_nothing(data, game_map, surround):
    floor = [tuple(pos) for pos in np.argwhere(~game_map.walls).tolist()]
    starts = data.draw(st.permutations(floor))[:6]
    actions = data.draw(st.lists(st.integers(0, 3), min_size=6, max_size=6))
    shuffled = data.draw(st.permutations(range(4))) + data.draw(st.permutations([4, 5]))
    ends = []
    for order in range(6), shuffled:
        team = [Always(actions[place]) for place in order]
        rules = {"map": game_map, "blocking": True, "surround": surround}
        model = game(*(starts[p] for p in order), pursuer=team[:4], evader=team[4:], **rules)
        model.step()
        ends.append({p: (a.cell, a.caught) for p, a in zip(order, model.players, strict=True)})
        assert len({agent.cell for agent in model.pursuers}) == 4
    assert ends[0] == ends[1]


def test_captors_must_hold_the_evader_in_the_same_step():
    team = [Always(EAST, NORTH), Always(NORTH, WEST), Always(NORTH)]
    model = game((0, 0), (2, 0), (6, 0), (1, 0), pursuer=team, captors=2, **STILL)
    model.step()
    assert not model.episode.over
    model.step()
    assert (model.episode.caught_by, model.episode.reward) == ([1], 9)


def test_surround_counts_walls_and_not_a_shared_cell():
    model = game(
        (0, 0),
        (3, 0),
        (1, 0),
        pursuer=[Always(EAST, WEST), Always(WEST, NORTH)],
        surround=True,
        **STILL,
    )
    model.step()
    assert not model.episode.over
    model.step()
    assert model.episode.caught


@pytest.mark.parametrize(
    ("rules", "steps"),
    [
        ({}, 6.496),
        ({"captors": 2}, 83.600),
        ({"blocking": True}, 6.104),
        ({"surround": True}, 84.446),
        ({"surround": True, "blocking": True}, 85.207),
    ],
)
def test_random_play_takes_the_steps_that_its_markov_chain_gives(rules, steps):
    model = PursuitModel(map=OPEN, pursuer="random+random", evader="random", seed=0, **rules)
    model.train(100_000)
    lengths = rows(model)["steps"]
    assert lengths.mean() == pytest.approx(steps, abs=3.5 * lengths.sem())


@pytest.mark.parametrize(
    ("rules", "flee", "random", "cops"),
    [
        ({"stay": True}, 8.8588, 8.6879, (2, 10)),
        ({"diagonal": True}, 6.8684, 7.7756, (2, 6)),
        ({"diagonal": True, "stay": True}, 6.8702, 7.2594, (2, 6)),
    ],
)
def test_the_exact_values_under_other_moves(rules, flee, random, cops):
    bounds = [solve(evader=evader, **rules).floor_steps for evader in ("flee", "random")]
    assert bounds == pytest.approx([flee, random], abs=5e-5)
    assert cop_number(**rules) == cops


def test_one_cop_wins_on_an_open_map_with_diagonals():
    assert cop_number(map=OPEN, diagonal=True) == (1, 1)


@pytest.mark.parametrize(
    ("step", "capture", "best"), [(-1, 10, 8), (-0.5, 0, -1), (1, 0, 5), (1, 9, 13)]
)
def test_the_solver_takes_the_start_marks_and_the_rewards(step, capture, best):
    rewards = {"step_reward": step, "capture_reward": capture}
    solution = solve(map=parse_map("P..E."), step_limit=5, **STILL, **rewards)
    assert (solution.floor_steps, solution.best_reward) == pytest.approx((3, best))


@pytest.mark.parametrize("rule", [{"surround": True}, {"detection": 0.5}, {"known_start": False}])
def test_no_bound_is_given_under_a_rule_that_the_solver_does_not_model(rule):
    with pytest.raises(InputError, match=f"{next(iter(rule))}: the solver does not model"):
        solve(**rule)
    assert known_lower_bound(PursuitModel(**rule)) is None


def test_sides_start_on_their_marks_or_on_the_rest():
    model = PursuitModel(map=parse_map("P.P.."), seed=0)
    starts = [(model.start_episode(), cells(model))[1] for _ in range(60)]
    assert [{x for x, _ in side} for side in zip(*starts, strict=True)] == [{0, 2}, {1, 3, 4}]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"captors": 2}, "captors: 2 are needed, but n_pursuers is 1"),
        ({"surround": True, "captors": 2, "n_pursuers": 2}, "surround: .* captors"),
        ({"surround": True, "capture_range": 1}, "surround: .* capture_range"),
        ({"surround": True, "swap_captures": True}, "surround: .* swap_captures"),
        ({"blocking": True, "captors": 2, "n_pursuers": 2}, "blocking: .* capture_range"),
        ({"map": parse_map("P..E."), "n_evaders": 2}, "n_evaders: .* start marks"),
        ({"step_reward": float("inf")}, "step_reward"),
    ],
)
def test_a_combination_that_makes_no_sense_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        PursuitModel(**given)


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
def test_any_rewards_are_recorded_and_saved_and_do_not_move_the_end(engine):
    rules = {"map": parse_map("P..E."), "step_reward": 0.25, "capture_reward": 0}
    model = PursuitModel(pursuer="chase", engine=engine, **rules, **STILL)
    model.train(2)
    save_run(model, "run")
    assert rows(load_run("run"))[["steps", "reward"]].values.tolist() == [[3, 0.5]] * 2


def test_without_a_shared_reward_only_the_captors_and_the_caught_feel_a_capture():
    team = [Always(EAST), Always(WEST), Always(NORTH)]
    starts = (0, 0), (2, 0), (4, 0), (1, 0), (6, 0)
    model = game(*starts, pursuer=team, n_evaders=2, shared_reward=False, **STILL)
    model.step()
    assert [model.reward_for(agent) for agent in model.players] == [10, 10, -1, -10, 1]
    assert model.episode.reward == 10


class Noting(Sarsa):
    def prepare(self, task):
        self.rewards = []

    def choose(self, values, epsilon, rng):
        return EAST, False

    def update(self, q, step):
        self.rewards.append(step.reward)


def test_shaping_reaches_the_learner_and_not_the_record():
    model = game((0, 0), (2, 0), pursuer=Noting, shaping=3, gamma=0.5, **STILL)
    assert model.run_episode().reward == 9
    assert model.pursuers[0].strategy.rewards == [-1 + 0.5 * -3 + 6, 10 + 3]


def test_detection_is_a_draw_for_each_observer_before_sight_is_shared():
    team = [Always(NORTH), Always(SOUTH)]
    rules = {"detection": 0.3, "step_limit": 10_000}
    model = game((0, 0), (1, 0), (5, 0), pursuer=team, **rules, **STILL)
    seen = [
        (model.step(), [a.knowledge.target.in_sight for a in model.players])[1] for _ in range(3000)
    ]
    assert np.mean(seen, axis=0) == pytest.approx([1 - 0.7**2] * 3, abs=0.03)
    assert all(first == second for first, second, _ in seen)


def test_a_tracker_starts_uniform_and_only_discounts_the_cells_in_view():
    rules = {"state": "guess", "known_start": False, "detection": 0.75, "sight_range": 1}
    model = game((0, 0), (6, 0), pursuer=Noting, **rules, **STILL)
    model.step()
    (belief,) = model.pursuers[0].senses.beliefs
    assert belief == pytest.approx(np.array([0.25] * 3 + [1] * 4) / 4.75)


@given(maps(least=6), st.integers(0, 999), st.sampled_from([0, 0.4, 1]), st.booleans())
def test_nobody_knows_a_cell_that_it_has_not_noticed(game_map, seed, detection, known_start):
    rules = {"detection": detection, "known_start": known_start, "share_sight": False}
    teams = {"pursuer": "sarsa+chase", "evader": "dodge+hide"}
    model = PursuitModel(map=game_map, seed=seed, sight_range=2, **rules, **teams)
    noticed = {(a, o): o.cell for a in model.players for o in a.opponents if known_start}
    home = {agent: agent.cell for agent in model.players}
    while not model.episode.over and model.episode.steps < 12:
        for agent in model.schedule.agents:
            for other, sighting in zip(agent.opponents, agent.knowledge.opponents, strict=True):
                if sighting.in_sight:
                    assert detection and model.board.sees[agent.cell, other.cell]
                    noticed[agent, other] = other.cell
                assert sighting.cell == noticed.get((agent, other), home[agent])
            known = [noticed[agent, o] for o in agent.opponents if (agent, o) in noticed]
            assert agent.knowledge.target.cell in (known or [home[agent]])
        model.step()


def test_a_subclass_has_its_own_reward_and_its_own_ending():
    class Exit(PursuitModel):
        def escaped(self):
            return self.evaders[0].pos == (6, 0)

        def reward(self):
            return -2.5 if self.escaped() else super().reward()

        def is_terminal(self):
            return self.escaped() or super().is_terminal()

    model = Exit(map=parse_map("P...E.."), evader=Always(EAST), alpha=1, engine="mesa", seed=0)
    model.step()
    state, action = model.pursuers[0].state, model.pursuers[0].plan[0]
    model.step()
    assert rows(model)[["steps", "reward", "caught"]].values.tolist() == [[2, -3.5, 0]]
    assert model.pursuers[0].q_table[state][action] == pytest.approx(-2.5)
    assert evaluate(model, 3)["mean_reward"] == -3.5


class FirstCapture(PursuitModel):
    def pursuers_won(self):
        return any(self.episode.caught_by)


def test_a_subclass_says_when_the_pursuers_have_won():
    settings = {"map": parse_map("......."), "n_evaders": 2, "evader_speed": 0, "seed": 0}
    model = FirstCapture(**settings, alpha=1, epsilon=0, epsilon_min=0)
    model.pursuers[0].q_table[..., EAST] = 100
    model.start_episode([(0, 0), (1, 0), (6, 0)])
    state = model.pursuers[0].state
    model.step()
    assert rows(model)[["steps", "caught", "evader_2_caught_by"]].values.tolist() == [[1, 1, 0]]
    assert model.pursuers[0].q_table[state][EAST] == 10  # nothing further is expected
    assert not model.episode.escaped and changed_rule(model)
    with pytest.warns(PursuitWarning, match="FirstCapture overrides `pursuers_won`"):
        model.train(1)


def test_catching_everyone_without_winning_is_an_escape():
    class TooLate(PursuitModel):
        def pursuers_won(self):
            return super().pursuers_won() and self.episode.steps < 3

    model = TooLate(map=parse_map("P..E"), pursuer="chase", evader_speed=0, step_limit=3)
    episode = model.run_episode()
    assert (episode.steps, episode.caught, episode.escaped) == (3, 0, True)
