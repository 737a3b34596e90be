"""A seed gives the episodes that it gave in release 1.0.0, from which these figures were taken."""

import numpy as np
import pytest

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


def outcome(model):
    """The steps made, the last agent's cell, and the sum of the Q-tables."""
    tables = [agent.q_table for agent in model.players if agent.q_table is not None]
    return model.steps, model.players[-1].cell, round(float(sum(map(np.sum, tables))), 3)


@pytest.mark.parametrize(("given", "expected"), AFTER_300_EPISODES)
def test_a_seed_gives_the_run_that_it_gave(given, expected):
    model = PursuitModel(**{"preset": "thesis"} | given, seed=3, engine="compiled")
    model.train(300)
    assert outcome(model) == expected
