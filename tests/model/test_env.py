"""The environments' interfaces: conformance, layouts, seeds, options and bad input."""

import pickle

import gymnasium
import numpy as np
import pytest
from games import CORRIDOR, Always
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.test.state_test import state_test

from pursuit.agents import EAST, NORTH, WEST, InputError
from pursuit.model import parse_map
from pursuit.model.env import PursuerEnv, PursuerVectorEnv, parallel_env, vector_env
from pursuit.model.env import env as aec_env

pytestmark = pytest.mark.filterwarnings("ignore:Using the slower Mesa engine")
OBSERVATIONS = pytest.mark.parametrize("observation", ["vector", "grid", "discrete"])
WALLED = parse_map(".....\n.####\n.....")


@OBSERVATIONS
@pytest.mark.parametrize(
    "settings", [{}, {"n_pursuers": 3, "n_evaders": 2, "control": "both"}, {"control": "evaders"}]
)
def test_pettingzoo_conformance(settings, observation, recwarn):
    settings = settings | {"observation": observation, "seed": 0}
    parallel_api_test(parallel_env(**settings), num_cycles=500)
    parallel_seed_test(lambda: parallel_env(**settings))
    assert not recwarn.list
    api_test(aec_env(**settings), num_cycles=300)
    seed_test(lambda: aec_env(**settings), num_cycles=50)
    state_test(aec_env(**settings), parallel_env(**settings))


@OBSERVATIONS
@pytest.mark.parametrize("render_mode", [None, "rgb_array"])
@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasium_conformance(observation, render_mode):
    name = "pursuit.model.env:SarsaPursuit-v0"
    check_env(gymnasium.make(name, observation=observation, render_mode=render_mode).unwrapped)


@OBSERVATIONS
def test_make_vec_is_native_and_equals_gymnasiums_own_loop(observation):
    settings = {"observation": observation, "map": CORRIDOR, "step_limit": 5}
    native, looped = (
        RecordEpisodeStatistics(gymnasium.make_vec("SarsaPursuit-v0", 4, mode, **settings))
        for mode in (None, "sync")
    )
    assert isinstance(native.unwrapped, PursuerVectorEnv)
    assert native.observation_space == looped.observation_space
    assert native.action_space == looped.action_space
    np.testing.assert_equal(native.reset(seed=3), looped.reset(seed=3))
    for step, actions in enumerate(np.random.default_rng(0).integers(4, size=(40, 4))):
        ours, theirs = native.step(actions), looped.step(actions)
        for one, other in zip(ours[:4], theirs[:4], strict=True):
            assert (one.dtype, one.tolist()) == (other.dtype, other.tolist())
        if step % 7 == 0:
            mask = actions == actions[0]
            resets = [e.unwrapped.reset(options={"reset_mask": mask}) for e in (native, looped)]
            np.testing.assert_equal(*resets)
    assert native.return_queue == looped.return_queue


def test_make_vec_takes_gymnasiums_time_limit():
    env = gymnasium.make_vec("SarsaPursuit-v0", 2, max_episode_steps=2, map=CORRIDOR)
    env.reset(options={"positions": [(0, 0), (6, 0)]})
    assert [env.step([WEST, WEST])[3].all() for _ in range(3)] == [False, True, False]


def test_supersuit_vectorises_a_team_whose_members_are_caught():
    supersuit = pytest.importorskip("supersuit")  # it lacks wheels, so only the extra `dev` has it
    team = parallel_env(control="evaders", pursuer="chase", n_evaders=3, step_limit=20)
    copies = supersuit.pettingzoo_env_to_vec_env_v1(supersuit.black_death_v3(team))
    env = supersuit.concat_vec_envs_v1(copies, 4)
    seen, _ = env.reset()
    assert len({game.tobytes() for game in seen.reshape(4, -1)}) == 4
    endings = sum(env.step(np.zeros(12, int))[2].astype(int) for _ in range(63))
    assert endings.min() >= 3


def started(*positions, **settings):
    env = parallel_env(**{"map": CORRIDOR} | settings)
    env.reset(seed=0, options={"positions": positions})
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
    assert env.step({}) == ({}, {}, {}, {}, {})


@OBSERVATIONS
@pytest.mark.parametrize("state", ["last_seen", "guess", "relative", "full"])
def test_only_an_omniscient_state_gives_a_hidden_evader_away(observation, state):
    settings = {"map": WALLED, "observation": observation, "state": state}
    seen = [
        started((4, 2), (2, 0), evader=Always(action), **settings).step({"pursuer_0": NORTH})[0]
        for action in (EAST, WEST)
    ]
    assert np.array_equal(seen[0]["pursuer_0"], seen[1]["pursuer_0"]) == (state != "full")


def test_the_layouts():
    def first(**settings):
        env = parallel_env(map=WALLED, n_pursuers=2, n_evaders=2, share_sight=False, **settings)
        places = {"pursuer_1": (4, 2), "pursuer_0": (3, 2), "evader_0": (2, 0), "evader_1": (1, 2)}
        return env.reset(options={"positions": places})[0]["pursuer_0"], env

    vector, env = first()
    assert vector.tolist() == [0.75, 1, 1, 0, 1, 0, 1, 1, 1, 1, 0.5, 0, 0, 1, 0.25, 1, 1, 1]
    assert env.state().tolist() == [0.75, 1, 1, 1, 1, 1, 0.5, 0, 1, 0.25, 1, 1, 0]
    cells = env.games.board.cell_at
    assert first(observation="discrete")[0] == (cells[3, 2] * len(cells) + cells[1, 2]) * 2 + 1
    walls, *others = first(observation="grid", window=5)[0].transpose(2, 0, 1)
    assert walls.tolist() == [[0, 1, 0, 1, 1]] * 4 + [[1] * 5]
    assert [np.argwhere(c).tolist() for c in others] == [[[2, 2], [3, 2]], [[0, 2]], [[1, 0]]]


def test_a_seed_gives_the_games_of_the_first_release():
    env = PursuerEnv()
    env.reset(seed=7)
    last = [env.step(step % 3)[0] for step in range(20)][-1]
    assert last.tolist() == pytest.approx([1.0, 0.4444444, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0])


@pytest.mark.parametrize("engine", ["compiled", "mesa"])
def test_copies_start_alike_only_if_they_were_seeded(engine):
    def distinct_starts(env):
        copies = [pickle.loads(pickle.dumps(env)) for _ in range(3)]
        return len({twin.reset()[0].tobytes() for twin in copies})

    env = vector_env(4, engine=engine)
    assert distinct_starts(env) == 3
    assert len({game.tobytes() for game in env.reset(seed=0)[0]}) == 4
    assert distinct_starts(env) == distinct_starts(vector_env(4, engine=engine, seed=0)) == 1


@pytest.mark.parametrize("engine", ["compiled", "mesa"])
def test_a_seed_leaves_what_an_opponent_has_learned(engine):
    env = PursuerEnv(evader="learner", engine=engine)
    env.reset(options={"positions": [(0, 0), (9, 9)]})
    for _ in range(3):
        env.step(WEST)
    env.reset(seed=1)
    assert env.model.evaders[0].visits.sum() == 3


@pytest.mark.parametrize("action", [np.array([EAST]), np.array(EAST), np.uint8(EAST), 1.0])
def test_an_action_may_come_as_an_array(action):
    env = PursuerEnv(map=CORRIDOR)
    env.reset(options={"positions": [(0, 0), (6, 0)]})
    assert env.step(action)[0][0] == pytest.approx(1 / 6)


@pytest.mark.parametrize("action", [4, -1, 0.5, np.nan, None, "1", np.array([1, 2]), [[1], 2]])
def test_a_wrong_action_is_refused_and_the_episode_goes_on(action):
    one, many = PursuerEnv(), gymnasium.make_vec("SarsaPursuit-v0", 2)
    one.reset(seed=0), many.reset(seed=0)
    with pytest.raises(InputError, match="pursuer_0: the action must be 0 to 3"):
        one.step(action)
    with pytest.raises(InputError, match="actions: "):
        many.step([0, action])
    assert one.step(0)[0].tolist() == many.step([0, 0])[0][0].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": {"position": []}}, "Did you mean 'positions'"),
        ({"options": {"positions": [(0, 0)]}}, "for each of pursuer_0, evader_0"),
        ({"options": {"positions": [(0, 0), (-1, 0)]}}, r"\(-1, 0\) is not a floor cell"),
        ({"options": {"positions": [(0, 0), (0, 0)]}}, "a cell each"),
        ({"options": {"positions": {"evader_0": (0, 0)}}}, "name each of"),
        ({"options": {"reset_mask": [1, 0]}}, "2 booleans"),
        ({"options": {"reset_mask": [True, False]}}, "all the games once"),
        ({"seed": -1}, "seed: expected"),
        ({"seed": [1]}, "a list of 2"),
    ],
)
def test_a_wrong_reset_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        vector_env(2).reset(**arguments)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"observation": "gird"}, "Did you mean 'grid'"),
        ({"observation": "grid", "window": 4}, "an odd number"),
        ({"window": 5}, "only the observation 'grid'"),
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 10**9}, "max_memory"),
        ({"n_pursuers": 2, "engine": "mesa"}, "n_pursuers: .* use vector_env"),
    ],
)
def test_wrong_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make_vec("SarsaPursuit-v0", **settings)


def test_a_vector_environment_draws_each_game_and_plays_on_undisturbed():
    drawn, plain = (vector_env(2, map=CORRIDOR, render_mode=m) for m in ("rgb_array", None))
    places = [[(0, 0), (6, 0)], [(5, 0), (1, 0)]]
    for env in (drawn, plain):
        env.reset(seed=0, options={"positions": places})
    singles = [started(*each, render_mode="rgb_array").render() for each in places]
    assert np.array_equal(drawn.render(), singles)
    np.testing.assert_equal(drawn.step([[1], [1]]), plain.step([[1], [1]]))


def test_it_renders_the_agents_where_they_are():
    image = started((0, 0), (6, 0), render_mode="rgb_array").render()
    middle = image.shape[0] // 2
    assert image.dtype == np.uint8
    assert image[middle, middle].tolist() == [0x00, 0x72, 0xB2]
    assert image[middle, -middle].tolist() == [0xD5, 0x5E, 0x00]


@pytest.mark.parametrize("make", [PursuerEnv, parallel_env])
def test_the_keywords_may_come_as_one_dict(make):
    env = make({"map": CORRIDOR, "step_limit": 3, "render_mode": "rgb_array"}, engine="mesa")
    assert (env.model.board.cells, env.model.settings.step_limit) == (7, 3)
    assert env.render_mode == "rgb_array"
