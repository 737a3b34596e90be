import gymnasium
import numpy as np
import pytest
from games import CORRIDOR, Always
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from pursuit.agents import EAST, NORTH, WEST, InputError
from pursuit.model import parse_map
from pursuit.model.env import parallel_env


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "settings", [{}, {"n_pursuers": 3, "n_evaders": 2, "control": "both"}, {"control": "evaders"}]
)
def test_pettingzoo_conformance(settings):
    parallel_api_test(parallel_env(**settings), num_cycles=500)
    parallel_seed_test(lambda: parallel_env(**settings))


@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasium_conformance():
    check_env(gymnasium.make("SarsaPursuit-v0", render_mode="rgb_array").unwrapped)


def started(*positions, **settings):
    env = parallel_env(**{"map": CORRIDOR} | settings)
    env.reset(seed=0)
    env.model.start_episode(positions)
    return env


@pytest.mark.parametrize(
    ("action", "ending"), [(EAST, (10, True, False)), (WEST, (-1, False, True))]
)
def test_termination_and_truncation_are_kept_apart(action, ending):
    env = started((0, 0), (1, 0), evader=Always(NORTH), step_limit=1)
    _, *parts, _ = env.step({"pursuer_0": action})
    assert tuple(part["pursuer_0"] for part in parts) == ending
    with pytest.raises(InputError, match="reset"):
        env.step({"pursuer_0": action})


def test_a_hidden_evader_is_not_given_away():
    walled = parse_map(".....\n.####\n.....")
    seen = [
        started((4, 2), (2, 0), map=walled, evader=Always(action)).step({"pursuer_0": NORTH})[0]
        for action in (EAST, WEST)
    ]
    assert seen[0]["pursuer_0"].tolist() == seen[1]["pursuer_0"].tolist()
    assert seen[0]["pursuer_0"].tolist() == [1, 1, 1, 1, 1, 0, 0.5, 0, 0, 1]


def test_it_renders_the_agents_where_they_are():
    image = started((0, 0), (6, 0), render_mode="rgb_array").render()
    middle = image.shape[0] // 2
    assert image.dtype == np.uint8
    assert image[middle, middle].tolist() == [0x00, 0x72, 0xB2]
    assert image[middle, -middle].tolist() == [0xD5, 0x5E, 0x00]
