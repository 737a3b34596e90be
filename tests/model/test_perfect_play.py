"""The value of the game, the players that keep to it, and worst cases."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from games import Always, assert_same_run, on_both
from planners import Peeking
from platformdirs import user_cache_path
from scipy.optimize import linprog

from pursuit.agents import Chase, InputError, Strategy
from pursuit.model import CAUGHT
from pursuit.model.env import Policy
from pursuit.model.exact import solver
from pursuit.model.exact.lower_bound import known_lower_bound, solve
from pursuit.model.exact.solver import on_solve
from pursuit.model.exact.worst_case import answered, worst_case
from pursuit.model.frozen_play.evaluation import evaluate
from pursuit.model.frozen_play.frozen_tables import frozen_episodes
from pursuit.model.game.planning import NO_MOVE
from pursuit.model.maps.reading import parse_map
from pursuit.model.pursuit_model import PursuitModel

RING = parse_map("....\n.##.\n....")
TWO, SLOW, SWAP = {"n_pursuers": 2}, {"evader_speed": 0.75}, {"swap_captures": True}
RULES = [{}, SWAP, SLOW, TWO, TWO | SWAP, TWO | {"stay": True}]
# From an independent implementation, whose games of one step agree with OpenSpiel's and HiGHS's.
VALUES = {
    "...": [3.0809, 1.6667, 2.6868, 1.1220, 1.0, 1.1220],
    ".....": [5.3829, 3.0, 4.0748, 2.1556, 1.7667, 2.1556],
    "...\n...\n...": [200, 200, 5.4479, 3.4458, 2.7047, 3.4035],
    "thesis": [200, 200, 18.9563, 24.0384, 18.5312, 19.9367],
}


@pytest.mark.parametrize(
    ("rows", "rules", "value"),
    [
        pytest.param(
            rows, rules, value, marks=[pytest.mark.slow] * (rows == "thesis" and place > 2)
        )
        for rows, values in VALUES.items()
        for place, (rules, value) in enumerate(zip(RULES, values, strict=True))
    ],
)
def test_the_values_and_their_certificates(rows, rules, value):
    found = solve(map=rows if rows == "thesis" else parse_map(rows), evader="perfect", **rules)
    for steps in found.floor_steps, found.pursuer_worst_steps, found.evader_worst_steps:
        assert steps == pytest.approx(value, abs=1e-3)


def value_by_brute_force(model):
    """Shapley's induction, with HiGHS for each game and no use of symmetry."""
    rules, actions, cells = model.roster.rules, model.board.actions, range(model.board.cells)
    states = [*itertools.product(cells, repeat=rules.n_players)]
    values = dict.fromkeys(states, 0.0)

    def cost(state, joint):
        total = 0.0
        for done in itertools.product([True, False], repeat=len(joint)):
            chance = np.prod(np.where(done, rules.speeds, 1 - rules.speeds))
            after = (
                tuple(rules.outcome(state, np.where(done, joint, NO_MOVE)).cells) if chance else ()
            )
            total += chance * values[after] if after and CAUGHT not in after else 0
        return total

    def value(state):
        joints = itertools.product(actions, repeat=rules.n_players)
        costs = np.reshape([cost(state, joint) for joint in joints], (-1, len(actions))) + 1
        return -1 / linprog(-np.ones(len(costs)), costs.T, np.ones(len(actions))).fun

    for _ in range(model.settings.step_limit):
        values = {state: value(state) for state in states}
    return np.mean([values[state] for state in states if len({*state}) == len(state)])


@pytest.mark.slow
@pytest.mark.parametrize(
    "given",
    [
        {"pursuer.1.speed": 0.5, "pursuer.2.speed": 0.8, "evader.speed": 0.9},
        {"pursuer.2.capture_range": 1, "captors": 2, "blocking": True},
        {"surround": True, "blocking": True, "pursuer.speed": 0.7},
    ],
)
def test_the_value_under_other_rules_is_that_of_brute_force(given):
    given = given | TWO | {"map": parse_map("...\n#.#"), "step_limit": 3}
    found = solve(evader="perfect", **given)
    assert found.floor_steps == pytest.approx(value_by_brute_force(PursuitModel(**given)))
    assert found.is_reached


def assert_plays_to(model, expected, episodes=20_000):
    steps = frozen_episodes(model, episodes).steps
    assert abs(steps.mean() - expected) <= 4 * steps.sem() + 1e-9


@pytest.mark.parametrize(
    "given",
    [
        SLOW,
        SLOW | {"step_limit": 12},  # for which each step has a strategy of its own
        TWO | {"map": RING},
        pytest.param(
            TWO
            | {"map": RING, "pursuer.1.speed": 0.5, "pursuer.2.capture_range": 1, "diagonal": True},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_perfect_against_perfect_plays_to_the_value(given):
    model = PursuitModel(
        pursuer="perfect", evader="perfect", **given, **{"pursuer.omniscient": True}
    )
    value = solve(evader="perfect", **given)
    assert value.is_reached
    assert known_lower_bound(model) == value.floor_steps
    assert_plays_to(model, value.floor_steps)


@pytest.mark.slow
def test_two_perfect_pursuers_need_little_more_with_the_games_own_sight():
    result = evaluate(PursuitModel(pursuer="perfect", evader="perfect", **TWO), 10_000)
    assert (23.8 < result["mean_steps"] <= 25, result["capture_rate"]) == (True, 1)


def test_where_no_capture_can_be_forced_a_perfect_pursuer_still_closes_in():
    assert evaluate(PursuitModel(pursuer="perfect"))["mean_steps"] < 12


@pytest.mark.slow
def test_perfect_players_are_the_same_on_both_engines_and_in_a_copy():
    given = {"map": RING, "pursuer": "perfect", "evader": "perfect|flee", "seed": 0, **TWO}
    given |= {"detection": 0.7, "known_start": False}
    model = on_both(lambda model: (model.train(8), model.step()), **given)[1]
    twins = copy.deepcopy(model), pickle.loads(pickle.dumps(model))
    for each in model, *twins:
        each.train(3)
    for twin in twins:
        assert_same_run(model, twin)


def test_a_perfect_player_follows_a_change_of_the_game():
    model = PursuitModel(map=RING, pursuer="chase", evader="perfect")
    model.evaders[0].speed = 0.5
    assert (
        known_lower_bound(model) == solve(map=RING, evader="perfect", evader_speed=0.5).floor_steps
    )
    assert known_lower_bound(model, 3) < 3
    type(model.pursuers[0])(model)
    with pytest.raises(InputError, match=r"one or two pursuers .* not for 3 against 1"):
        type(model.pursuers[0])(model)
    assert evaluate(model, 5)["capture_rate"] == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"n_evaders": 2}, "n_evaders: perfect play is worked out for"),
        (
            {"map": "scatter:40x40:1", **TWO},
            r"max_memory: perfect play, in a game of [\d,]{11,} states",
        ),
    ],
)
def test_a_game_that_cannot_be_solved_is_refused_at_once(given, message):
    with on_solve(pytest.fail), pytest.raises(InputError, match=message):
        solve(evader="perfect", **given)


def test_a_change_whose_solving_is_stopped_leaves_the_model_as_it_was():
    def stop(what, done, total):
        if what == "Solving":
            raise KeyboardInterrupt

    given = {"map": RING, "evader": "sarsa", "evader_speed": 0.321, "seed": 0}
    model, untouched = PursuitModel(**given), PursuitModel(**given)
    with on_solve(stop), pytest.raises(KeyboardInterrupt):
        model.evaders[0].strategy = "perfect"
    for each in model, untouched:
        each.train(2)
        each.evaders[0].strategy = "perfect"
    with on_solve(stop), pytest.raises(KeyboardInterrupt):
        model.evaders[0].speed = 0.654
    for each in model, untouched:
        each.train(2)
    assert_same_run(model, untouched)


def test_the_answer_is_kept_on_disk_and_solving_can_be_stopped():
    given, stages = {"map": RING, "evader": "perfect", "evader_speed": 0.123}, []

    def stop(what, done, total):
        if (what, done) == ("Solving", 3):
            raise KeyboardInterrupt

    with on_solve(stop), pytest.raises(KeyboardInterrupt):
        solve(**given)
    first = solve(**given)
    for is_damaged in False, True:
        solver._latest.clear()
        for file in user_cache_path("sarsa-pursuit").glob("solved/*.kept") if is_damaged else ():
            (data := bytearray(file.read_bytes()))[-1] ^= 4
            file.write_bytes(data)
        with on_solve(lambda what, *_: stages.append(what)):
            assert solve(**given) == first
        assert ("Solving" in stages) == is_damaged


@pytest.mark.parametrize(
    ("sight", "steps"), [({}, 125.8002), ({"pursuer.omniscient": True}, 25.4248)]
)
def test_the_worst_case_of_chase(sight, steps):
    assert worst_case(PursuitModel(pursuer="chase", **SLOW, **sight)) == {
        "worst_steps": pytest.approx(steps, abs=1e-4),
        "exact": True,
        "value": pytest.approx(18.9563, abs=1e-4),
        "side": "pursuer",
        "step_limit": 200,
        "why_not_exact": None,
        "opponent": None,
        "standard_error": 0,
    }


@pytest.mark.parametrize("evader", ["flee", "random", "hide"])
def test_an_evaders_worst_case_is_the_lower_bound_against_it(evader):
    given = {"map": RING, "evader": evader, "sight_range": 1.5, "pursuer.speed": 0.8}
    found = worst_case(PursuitModel(**given), "evader")
    assert found["worst_steps"] == pytest.approx(solve(**given).floor_steps, abs=1e-4)


class Second(Chase):
    """It reads its teammates' cells, and is not pure."""

    def probabilities(self, knowledge):
        is_behind = knowledge.cell < knowledge.teammates[0]
        return [0.25] * 4 if is_behind else super().probabilities(knowledge)


@pytest.mark.parametrize(
    ("side", "given"),
    [
        ("pursuer", {"state": "joint", "share_sight": False, "known_start": False, **TWO}),
        ("pursuer", {"pursuer": "wolf_phc+random", "pursuer.2.speed": 0.5, "blocking": True}),
        ("pursuer", {"pursuer": ["chase", Second], "engine": "mesa"}),
        ("evader", {"evader": "dodge", "pursuer.1.speed": 0.5, **TWO}),
        pytest.param(
            "evader",
            {"evader": "minimax_q", "stay": True, "evader_speed": 0.9},
            marks=pytest.mark.slow,
        ),
        ("evader", {"evader": "perfect", **TWO}),
    ],
)
def test_the_best_answer_plays_to_the_worst_case(side, given):
    model = PursuitModel(map=RING, seed=0, step_limit=15, **given)
    model.train(30)
    before = copy.deepcopy(model)
    with answered(model, side) as found:
        assert found["exact"]
        assert_plays_to(model, found["worst_steps"], 300 if "engine" in given else 20_000)
    assert (found["worst_steps"] - found["value"]) * (1 if side == "pursuer" else -1) > -1e-3
    for each in model, before:
        each.train(2)
    assert_same_run(model, before)


class Counting(Strategy):
    asked = 0

    def probabilities(self, knowledge):
        self.asked += 1
        return [0.25] * 4


class Recalling(Strategy):
    goal = [0]  # noqa: RUF012

    def probabilities(self, knowledge):
        self.goal[0] = knowledge.target.cell if knowledge.target.in_sight else self.goal[0]
        return np.eye(4)[self.goal[0] % 4]


def recalling_policy():
    last = [0]

    def act(observation):
        last[0] = int(observation[-4] > observation[0]) if observation[-2] else last[0]
        return last[0]

    return Policy(act)


@pytest.mark.parametrize("pursuer", [Recalling, recalling_policy()], ids=["class", "closure"])
def test_a_memory_outside_the_object_is_found(pursuer):
    model = PursuitModel(map=RING, pursuer=pursuer, step_limit=2, engine="mesa")
    assert not worst_case(model, episodes=1)["exact"]


def test_the_best_evader_does_not_give_itself_up_in_the_last_step():
    with answered(model := PursuitModel(map=parse_map("..."), pursuer="chase")) as found:
        assert (found["worst_steps"], evaluate(model, 50)["capture_rate"]) == (200, 0)


def test_a_game_that_cannot_be_won_is_solved_in_few_sweeps():
    found = solve(map=RING, evader="perfect", step_limit=1_000_000)
    assert (found.floor_steps, found.sweeps < 9) == (1_000_000, True)


def test_perfect_pursuers_that_know_different_things_do_as_well_in_either_order():
    given = {"map": RING, "pursuer": "perfect", "evader": "perfect", "sight_range": 0, **TWO}
    first, second = (
        evaluate(PursuitModel(**given, **{f"pursuer.{number}.omniscient": True}), 5000)
        for number in (1, 2)
    )
    assert first["mean_steps"] == pytest.approx(second["mean_steps"], rel=0.1)


class Doubled(PursuitModel):
    def reward(self):
        return 2 * super().reward()


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"state": "guess"}, "a chance for every cell"),
        (
            {
                "pursuer": "chase",
                "max_memory": 0.003,
                "map": parse_map("\n".join(["......"] * 5)),
                **TWO,
            },
            "too many situations",
        ),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ({"pursuer": "chase|sarsa"}, "has a pool"),
                ({"pursuer": "chase", "detection": 0.5}, "may overlook"),
                ({"pursuer": "chase", "n_evaders": 2}, "several evaders"),
                ({"pursuer": "linear_sarsa"}, "draws its actions in its own way"),
                ({"pursuer": "perfect"}, "PerfectPursuer has a memory"),
                ({"pursuer": Peeking}, "Peeking remembers things, or draws"),
                ({"pursuer": Always(0), "engine": "mesa"}, "Always has a memory"),
                ({"pursuer": Counting, "engine": "mesa"}, "Counting remembers things"),
                ({"game": Doubled, "engine": "mesa"}, "a subclass has changed the rules"),
            ]
        ),
    ],
)
def test_otherwise_an_exploiter_gives_a_bound(given, why):
    given = {"map": RING, "seed": 0, "step_limit": 20, "episodes": 1, **SLOW, **given}
    model = given.pop("game", PursuitModel)(**given)
    before = copy.deepcopy(model)
    found = worst_case(model, episodes=200)
    assert (found["exact"], why in found["why_not_exact"]) == (False, True), found
    assert found["worst_steps"] > 0.9 * evaluate(model, 200)["mean_steps"]
    assert_same_run(model, before)


def test_a_trained_exploiter_comes_near_the_exact_answer():
    given = {"map": RING, "pursuer": "chase", "step_limit": 60, **SLOW}
    exact = worst_case(PursuitModel(**given))["worst_steps"]
    bound = worst_case(PursuitModel(**given | {"pursuer": "chase|chase"}), episodes=20_000)
    assert 0.9 * exact < bound["worst_steps"] < exact + 4 * bound["standard_error"]
