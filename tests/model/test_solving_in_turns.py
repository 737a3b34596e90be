"""The value of the game in turns, its perfect players, and the two scripts that they measure."""

import networkx as nx
import pytest
from commands import pursuit, refusal
from games import maps, on_both
from hypothesis import given, settings
from hypothesis import strategies as st

from pursuit.agents import Chase
from pursuit.model import PursuitModel, evaluate, frozen_episodes, solve, worst_case
from pursuit.model.exact import solver, turn_solving
from pursuit.model.exact.worst_case import answered

PERFECT = {"turns": True, "evader": "perfect"}
SEEING = {"pursuer.omniscient": True, "evader.omniscient": True}
SMALL = {"map": "....\n.#..\n..#.\n....", "step_limit": 25, "evader_speed": 0.7}


@pytest.mark.parametrize(
    ("rules", "values"),
    [
        ({}, [192.6959, 12.6260]),
        ({"stay": True}, [None, 11.8668]),
        ({"diagonal": True}, [None, 6.9138]),
        ({"step_limit": 10}, [None, 9.0377]),
        ({"evader_speed": 0.75}, [17.5620]),
        pytest.param({"evader_speed": 0.75}, [None, 9.0354], marks=pytest.mark.slow),
        ({"evader_speed": 0.5, "steady": True}, [10.3658]),
        ({"evader_speed": 0.8, "steady": True}, [18.2610]),
        ({"torus": True}, [None, 180.5659]),
        ({"map": "open:6x6", "torus": True, "stay": True}, [None, 156.5210, 2.9378]),
        ({"map": "petersen", "stay": True}, [133.6667, 83.9167, 1.2381]),
        ({"map": "dodecahedron", "stay": True}, [168.5789, 140.6491, 2.2446]),
        ({"map": nx.Graph(nx.karate_club_graph().edges), "stay": True}, [106.5160, 2.2488, 1.8909]),
    ],
)
def test_the_values_of_an_independent_solver(rules, values):
    for pursuers, value in enumerate(values, start=1):
        if value:
            found = solve(**PERFECT, **rules, n_pursuers=pursuers)
            assert found.floor_steps == pytest.approx(value, abs=1e-3)


@st.composite
def games_without_chance(draw):
    pursuers = draw(st.integers(1, 3))
    rules = {"map": draw(maps(least=5, side=(9, 4, 3)[pursuers - 1])), "n_pursuers": pursuers}
    rules |= {name: draw(st.booleans()) for name in ("stay", "torus")}
    rules |= {
        name: draw(st.sampled_from([1, 0.5, 0.75])) for name in ("evader_speed", "pursuer.1.speed")
    }
    return rules | {
        "pursuer.1.capture_range": draw(st.integers(0, 2)),
        "steady": True,
        "step_limit": 12,
    }


@settings(max_examples=25)
@given(games_without_chance())
def test_the_fast_method_agrees_with_the_plain_one(rules):
    solver._latest.clear()
    fast = solve(**PERFECT, **rules)
    solver._latest.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(turn_solving, "is_fast", lambda *_: False)
        assert solve(**PERFECT, **rules).floor_steps == pytest.approx(fast.floor_steps)
    solver._latest.clear()


def test_a_chase_can_be_longer_than_255_steps():
    """The evader runs to the far end of a corridor, and waits."""
    found = solve(**PERFECT, map="P.E" + "." * 299, step_limit=1000)
    assert (found.floor_steps, found.hopeless_starts) == (301, 0)


@pytest.mark.parametrize(
    "rules",
    [
        {"n_pursuers": 2},
        {"evader_speed": 0.8, "steady": True},
        {"map": "petersen", "n_pursuers": 3},
        SMALL,
        SMALL | {"n_pursuers": 2, "blocking": True, "pursuer.2.speed": 0.5, "step_limit": 4},
    ],
)
@pytest.mark.slow
def test_the_perfect_players_take_the_value(rules):
    model = PursuitModel(**PERFECT, **SEEING, **rules, pursuer="perfect")
    steps = frozen_episodes(model, 10_000)["steps"]
    assert steps.mean() == pytest.approx(solve(**PERFECT, **rules).floor_steps, abs=4 * steps.sem())


def test_both_engines_play_them_alike_with_limited_sight():
    models = on_both(lambda model: model.train(4), **PERFECT, pursuer="perfect+perfect", seed=0)
    assert evaluate(models[1], 300)["capture_rate"] == 1


@pytest.mark.parametrize(
    "rules", [{"turns": True}, {"steady": True}, {"turns": True, "steady": True}]
)
@pytest.mark.parametrize(("side", "pursuers"), [("pursuer", 1), ("evader", 1), ("evader", 2)])
@pytest.mark.slow
def test_the_best_answer_does_the_harm_that_was_worked_out(rules, side, pursuers):
    model = PursuitModel(**SMALL, **rules, pursuer="chase", evader="dodge", n_pursuers=pursuers)
    with answered(model, side) as found:
        steps = frozen_episodes(model, 20_000)["steps"]
    assert found["exact"] and found["opponent"] is None
    assert steps.mean() == pytest.approx(found["worst_steps"], abs=4 * steps.sem())


def test_cover_and_trailmax_come_near_the_value():
    rules = {"turns": True, "stay": True, "n_pursuers": 2, **SEEING}
    value = solve(**rules, evader="perfect").floor_steps
    cover = evaluate(PursuitModel(**rules, pursuer="cover", evader="perfect"), 1000)
    assert cover["capture_rate"] == 1 and value < cover["mean_steps"] < 1.25 * value
    trailmax = evaluate(PursuitModel(**rules, pursuer="perfect", evader="trailmax"), 1000)
    assert 0.85 * value < trailmax["mean_steps"] < value


class Disguised(Chase):
    compiled = True
    count = 0

    def probabilities(self, knowledge):
        self.count += 1
        return super().probabilities(knowledge)


@pytest.mark.slow
def test_a_counter_that_changes_no_move_leaves_the_worst_case_within_a_tenth():
    rules = {"map": "scatter:9x9:5", "evader_speed": 0.6}
    exact, bound = (worst_case(PursuitModel(**rules, pursuer=kind)) for kind in (Chase, Disguised))
    assert exact["exact"] and not bound["exact"] and bound["opponent"] == "a newly trained learner"
    assert bound["worst_steps"] == pytest.approx(exact["worst_steps"], rel=0.1)


def test_the_command_gives_the_value_and_refuses_what_is_too_large():
    assert "12.6260" in pursuit("solve --turns --evader perfect --n-pursuers 2").stdout
    assert "max_memory" in refusal("solve --turns --evader perfect --n-pursuers 2 --map open:50x50")
    assert "n_pursuers" in refusal("solve --turns --evader perfect --n-pursuers 4")
