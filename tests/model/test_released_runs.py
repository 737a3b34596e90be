"""A seed gives the episodes that it gave in the releases from which these figures were taken.

The engines share their rules, so their agreement says nothing about those. These runs do.
"""

import numpy as np
import pytest
from games import tables_of

from pursuit.model import PursuitModel

TEAMS = {"n_pursuers": 2, "n_evaders": 2, "evader": "hide+dodge"}
RULES = {"capture_range": 1, "evader_speed": 0.7, "swap_captures": True, "sight_range": 3}
AFTER_300_EPISODES = [
    ({"pursuer": "sarsa", "evader": "flee"}, (50574, 87, -47680.632)),
    ({"pursuer": "expected_sarsa", "evader": "dodge"}, (60000, 78, -43852.826)),
    ({"pursuer": "q_learning", "evader": "hide"}, (60000, 80, -46821.896)),
    ({"pursuer": "sarsa_lambda", "evader": "random"}, (36636, 47, -83839.256)),
    ({"pursuer": "replay_sarsa", "evader": "learner"}, (16538, 34, -328809.264)),
    ({"pursuer": "chase", "evader": "flee"}, (3082, 85, 0.0)),
    ({"pursuer": "random", "evader": "dodge"}, (60000, 9, 0.0)),
    ({"state": "full", **TEAMS}, (59957, 80, -104705.534)),
    ({"state": "guess", **TEAMS}, (60000, 0, -104100.738)),
    ({"state": "team", **TEAMS}, (59930, 0, -371458.611)),
    ({"state": "relative", **TEAMS}, (59892, 6, -71564.353)),
    ({"preset": "tuned"}, (3263, 25, -319428.56)),
    ({"preset": "tuned", "map": "maze", "evader": "hide"}, (49241, 74, -1107419.961)),
    ({"preset": "tuned", "n_evaders": 2, "state": "last_seen"}, (6141, 8, -316684.659)),
    (
        {"pursuer": "sarsa+chase", "evader": "learner+flee", "share_sight": False, **RULES},
        (3917, 80, -63804.915),
    ),
]

UNDER_EVERY_RULE = [
    ({"diagonal": True, "evader": "dodge", "evader_speed": 0.8}, (2400, 0, -66606.596, -2400.0)),
    (
        {"stay": True, "evader": "hide", "pursuer": "q_learning", "evader_speed": 0.6},
        (2289, 5, -41529.683, -2256.0),
    ),
    (
        {"diagonal": True, "stay": True, "state": "relative", "evader": "flee"},
        (2352, 88, -53892.982, -2319.0),
    ),
    ({"swap_captures": True, "evader": "random"}, (2006, 21, -33776.811, -1786.0)),
    ({"capture_range": 2, "sight_range": 2.5}, (2031, 3, -33825.632, -1888.0)),
    ({"capture_range": 1, "diagonal": True, "evader": "dodge"}, (2312, 89, -66479.304, -2279.0)),
    (
        {"blocking": True, "pursuer": "chase+chase+sarsa", "evader": "flee+random"},
        (890, 47, -31789.517, 396.0),
    ),
    (
        {"captors": 2, "pursuer": "chase+chase+sarsa", "evader": "random"},
        (1272, 89, -32760.836, -656.0),
    ),
    (
        {
            "captors": 2,
            "blocking": True,
            "capture_range": 1,
            "pursuer": "chase+sarsa",
            "evader": "random+flee",
        },
        (2399, 73, -34144.59, -2168.0),
    ),
    (
        {"captors": 2, "swap_captures": True, "pursuer": "chase+chase+sarsa", "evader": "random"},
        (770, 24, -32263.57, -110.0),
    ),
    (
        {"surround": True, "pursuer": "chase+chase+random+sarsa", "evader": "flee"},
        (1697, 5, -33220.247, -1191.0),
    ),
    (
        {
            "surround": True,
            "blocking": True,
            "diagonal": True,
            "pursuer": "chase+chase+chase+sarsa",
            "evader": "flee+learner",
        },
        (2384, 46, -128957.284, -2252.0),
    ),
    (
        {"detection": 0.6, "pursuer": "sarsa+chase", "evader": "learner"},
        (721, 89, -64415.525, -72.0),
    ),
    (
        {"detection": 0.6, "share_sight": False, "state": "guess", "n_pursuers": 2, "n_evaders": 2},
        (2359, 57, -68420.221, -2227.0),
    ),
    (
        {"known_start": False, "state": "guess", "sight_range": 3, "n_evaders": 2},
        (2400, 6, -34268.048, -2334.0),
    ),
    (
        {"known_start": False, "pursuer": "chase+sarsa", "evader": "hide+dodge", "sight_range": 2},
        (2400, 58, -34206.94, -2235.0),
    ),
    (
        {"step_reward": -0.3, "capture_reward": 2.5, "evader": "learner"},
        (2251, 40, -64383.587, -650.1),
    ),
    (
        {"shared_reward": False, "n_pursuers": 2, "evader": "learner+learner"},
        (2319, 23, -129430.908, -1879.0),
    ),
    ({"shaping": 0.5, "n_evaders": 2, "pursuer.gamma": 0.8}, (2392, 14, -32569.686, -2315.0)),
    (
        {"share_q": True, "n_pursuers": 2, "state": "team", "evader": "dodge"},
        (2376, 8, -330885.883, -2365.0),
    ),
    ({"state": "joint", "map": "ring", "evader": "random"}, (2001, 30, -26966.323, -1847.0)),
    ({"map": "P...#....\n.#..#..#.\nP.......E", "n_pursuers": 2}, (2166, 20, -6055.521, -1979.0)),
    ({"pursuer": "n_step_sarsa+double_q", "evader": "random"}, (2031, 74, -70487.925, -1789.0)),
    ({"preset": "minimax", "evader_speed": 0.75}, (1383, 73, 2766.0, -822.0)),
    ({"pursuer": "wolf_phc", "state": "full", "evader": "random"}, (2231, 84, -15235.61, -2154.0)),
    ({"preset": "portable", "n_pursuers": 2, "evader": "dodge"}, (1506, 87, -99.238, -1055.0)),
    (
        {"preset": "portable", "diagonal": True, "evader": "hide", "map": "rooms"},
        (2039, 59, -12.706, -1863.0),
    ),
    (
        {"preset": "portable", "pursuer": "shrinking_sarsa", "pursuer.slack": 0.3},
        (786, 8, 2.839, -126.0),
    ),
    (
        {
            "preset": "tuned",
            "stay": True,
            "shared_reward": False,
            "known_start": False,
            "share_sight": False,
        },
        (702, 86, -402859.365, -42.0),
    ),
    (
        {
            "pursuer": "sarsa|chase+q_learning",
            "evader": "2*flee|learner|hide",
            "evader.member_1.wander": 0.1,
        },
        (1635, 78, -98239.01, -1338.0),
    ),
    (
        {
            "n_pursuers": 2,
            "pursuer.1.speed": 0.6,
            "pursuer.2.sight_range": 2,
            "pursuer.2.capture_range": 1,
            "evader": "hide",
            "evader.detection": 0.7,
        },
        (2144, 13, -67984.879, -2045.0),
    ),
    (
        {
            "state": "guess",
            "pursuer.omniscient": True,
            "evader": "learner",
            "evader.state": "full",
            "evader.alpha_decay": 0.9,
            "evader.epsilon": 0.2,
        },
        (2143, 65, -65707.519, -2000.0),
    ),
    (
        {
            "pursuer": "perfect",
            "evader": "perfect",
            "evader_speed": 0.5,
            "map": "....\n.#..\n....",
            "sight_range": 1,
        },
        (270, 10, 0.0, 390.0),
    ),
]
"""From release 2.0.0: the outcome of 60 episodes of at most 40 steps, and their total reward."""

IN_THE_CLASSICAL_GAMES = [
    (
        {"turns": True, "evader": "sarsa+flee", "pursuer": "chase+sarsa"},
        (956, 0, -64281.835, 364.0),
    ),
    ({"steady": True, "evader_speed": 0.7, "evader": "dodge"}, (2361, 8, -34269.074, -2350.0)),
    (
        {"torus": True, "sight_shape": "square", "sight_range": 2, "evader": "hide"},
        (2400, 61, -34358.453, -2400.0),
    ),
    (
        {"sight_shape": "moves", "sight_range": 3, "pursuer": "cover+cover", "evader": "trailmax"},
        (1478, 17, 0.0, -1005.0),
    ),
    ({"map": "streets:30:1", "sight_range": 2, "stay": True}, (2325, 0, -6300.387, -2281.0)),
    (
        {"map": "dodecahedron", "turns": True, "preset": "portable", "evader": "dodge"},
        (1971, 0, -7.239, -1850.0),
    ),
]
"""The same, from release 3.0.0."""


def outcome(model):
    """The steps made, the last agent's cell, and the sum of the Q-tables."""
    return model.steps, model.players[-1].cell, round(float(sum(map(np.sum, tables_of(model)))), 3)


@pytest.mark.parametrize(("given", "expected"), AFTER_300_EPISODES)
def test_a_seed_gives_the_run_that_it_gave(given, expected):
    model = PursuitModel(**{"preset": "thesis"} | given, seed=3, engine="compiled")
    model.train(300)
    assert outcome(model) == expected


@pytest.mark.parametrize("engine", ["mesa", pytest.param("compiled", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("given", "expected"), UNDER_EVERY_RULE + IN_THE_CLASSICAL_GAMES)
def test_each_rule_gives_the_run_that_it_gave(given, expected, engine):
    model = PursuitModel(**given, step_limit=40, seed=3, engine=engine)
    model.train(60)
    assert (*outcome(model), round(model.datacollector.column("reward").sum(), 3)) == expected
