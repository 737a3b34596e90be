"""Vector environments beside Gymnasium's own loop: seeds, autoreset and folded teams."""

import gymnasium
import numpy as np
import pytest
from games import CORRIDOR
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import (
    NormalizeObservation,
    NormalizeReward,
    RecordEpisodeStatistics,
)

from pursuit.agents import InputError
from pursuit.model import PursuitModel
from pursuit.model.env import PursuerEnv, parallel_env, vector_env

ENGINES = pytest.mark.parametrize("engine", ["compiled", "mesa"])
SHORT = {"map": CORRIDOR, "step_limit": 5}
HUNTED = {"map": CORRIDOR, "control": "evaders", "pursuer": "chase", "n_evaders": 2}
HUNTED |= {"step_limit": 4, "shared_reward": False}


def transcript(env, seed=None):
    actions = np.random.default_rng(0).integers(4, size=(40, env.num_envs))
    return [env.reset(seed=seed), *map(env.step, actions)]


class Moody(PursuitModel):
    """It draws a number of its own when it is made."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.mood = self.rng.random()


@ENGINES
@pytest.mark.parametrize("own", [{"detection": 0.5}, {"evader": "learner"}, {"game": Moody}])
@pytest.mark.parametrize("at_reset", [None, 20])
def test_game_i_is_the_single_environment_with_the_seed_plus_i(engine, own, at_reset):
    settings = SHORT | own | {"engine": engine}
    native = gymnasium.make_vec("SarsaPursuit-v0", 3, seed=7, **settings)
    singles = SyncVectorEnv([lambda s=s: PursuerEnv(seed=s, **settings) for s in (7, 8, 9)])
    np.testing.assert_equal(transcript(native, at_reset), transcript(singles, at_reset))


@ENGINES
def test_the_first_resets_seed_gives_an_opponent_its_table(engine):
    settings = SHORT | {"evader": "learner", "engine": engine}
    expected = transcript(gymnasium.make_vec("SarsaPursuit-v0", 3, seed=7, **settings), 7)
    for mode in (None, "sync"):
        env = gymnasium.make_vec("SarsaPursuit-v0", 3, mode, **settings)
        np.testing.assert_equal(transcript(env, 7), expected)


def test_a_model_that_was_asked_for_is_the_one_that_plays():
    env = PursuerEnv(evader="learner", engine="mesa")
    model = env.model
    env.reset(seed=0)
    assert env.model is model


@ENGINES
def test_a_teams_game_i_starts_as_the_parallel_environment_does(engine):
    seen, _ = vector_env(3, seed=7, engine=engine, **HUNTED).reset()
    singles = [parallel_env(seed=seed, engine=engine, **HUNTED).reset()[0] for seed in (7, 8, 9)]
    assert np.array_equal(seen, [[*single.values()] for single in singles])


def test_a_game_whose_map_changes_with_the_seed_is_refused():
    class Mazes(PursuitModel):
        def __init__(self, seed, **settings):
            super().__init__(seed=seed, map=f"scatter:6x6:{seed}", **settings)

    with pytest.raises(InputError, match="Mazes has another map with each seed"):
        vector_env(2, game=Mazes, seed=1)


@ENGINES
@pytest.mark.parametrize("observation", ["vector", "discrete"])
@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, "Disabled"])
def test_autoreset_is_that_of_gymnasiums_own_loop(engine, observation, mode):
    settings = SHORT | {"engine": engine, "observation": observation}
    native = gymnasium.make_vec("SarsaPursuit-v0", 4, autoreset_mode=mode, **settings)
    looped = SyncVectorEnv([lambda: PursuerEnv(**settings)] * 4, autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] is looped.autoreset_mode
    np.testing.assert_equal(native.reset(seed=3), looped.reset(seed=3))
    endings = 0
    for actions in np.random.default_rng(0).integers(4, size=(30, 4)):
        (*ours, our_info), (*theirs, their_info) = native.step(actions), looped.step(actions)
        np.testing.assert_equal(ours, theirs)
        for info in (our_info, their_info):
            info["final_obs"] = [(type(seen), seen) for seen in info.get("final_obs", ())]
        np.testing.assert_equal(our_info, their_info)
        endings += (ended := ours[2] | ours[3]).sum()
        if mode == "Disabled" and ended.any():
            with pytest.raises(InputError, match=f"Game {ended.argmax()} is over"):
                native.step(actions)
            resets = [env.reset(options={"reset_mask": ended}) for env in (native, looped)]
            np.testing.assert_equal(*resets)
    assert endings >= 24


def test_an_unknown_autoreset_mode_is_refused():
    with pytest.raises(InputError, match=r"autoreset_mode: .* Did you mean 'SameStep'"):
        vector_env(2, autoreset_mode="Samestep")


def test_a_teams_same_step_waits_for_its_last_agent():
    same, plain = (vector_env(1, autoreset_mode=m, **HUNTED) for m in ("SameStep", "NextStep"))
    for env in (same, plain):
        env.reset(seed=0, options={"positions": [(0, 0), (1, 0), (6, 0)]})
    for step in range(4):
        (seen, *flags, info), (last, *same_flags, _) = same.step([[0, 0]]), plain.step([[0, 0]])
        np.testing.assert_equal(flags, same_flags)
        assert flags[1][0, 0]
        assert ("final_obs" in info) == (step == 3)
    assert np.array_equal(info["final_obs"][0], last[0])
    assert np.array_equal(seen, plain.step([[0, 0]])[0])


@ENGINES
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_folded_rows_give_each_agent_one_episode_in_each_game(engine, mode):
    settings = HUNTED | {"engine": engine, "autoreset_mode": mode}
    team, rows = vector_env(3, **settings), vector_env(3, fold_agents=True, **settings)
    assert np.array_equal(team.reset(seed=1)[0].reshape(6, -1), rows.reset(seed=1)[0])
    out, waits = np.zeros((3, 2), bool), 0
    for actions in np.random.default_rng(0).integers(4, size=(30, 3, 2)):
        seen, rewards, terminated, truncated, _ = team.step(actions)
        *folded, info = rows.step(actions.ravel())
        assert folded[0] in rows.observation_space
        assert np.array_equal(info["acted"], ~out.ravel())
        over = (out := terminated | truncated).all(axis=1, keepdims=True)
        flags = (terminated & over).ravel(), (truncated & over).ravel()
        np.testing.assert_equal(folded, [seen.reshape(6, -1), rewards.ravel(), *flags])
        assert np.array_equal(rows.state(), team.state().repeat(2, axis=0))
        if mode == "SameStep":
            assert np.array_equal(info.get("_final_obs", [False] * 6), over.repeat(2))
            out &= ~over
        waits += (terminated & ~over).sum()
    assert waits


def test_gymnasiums_wrappers_count_an_agent_that_is_caught_early_once():
    recorded = RecordEpisodeStatistics(vector_env(1, fold_agents=True, **HUNTED))
    env = NormalizeReward(NormalizeObservation(recorded))
    env.reset(seed=0, options={"positions": [(0, 0), (1, 0), (6, 0)]})
    steps = [env.step(np.zeros(2, int)) for _ in range(4)]
    assert [step[4]["acted"].tolist() for step in steps] == [[True, True]] + [[False, True]] * 3
    assert [step[2].tolist() for step in steps] == [[False, False]] * 3 + [[True, False]]
    assert [step[3].tolist() for step in steps] == [[False, False]] * 3 + [[False, True]]
    assert ([*recorded.return_queue], [*recorded.length_queue]) == ([-10, 4], [4, 4])
    assert np.sign([step[1] for step in steps]).tolist() == [[-1, 1]] + [[0, 1]] * 3
    assert env.env.obs_rms.mean.shape == (14,)


def test_folded_rows_are_reset_by_whole_games_and_share_one_space():
    env = vector_env(2, True, map=CORRIDOR, control="both", observation="discrete", state="full")
    assert env.single_observation_space.n == max(s.n for s in env.games.observation_spaces)
    before, _ = env.reset(options={"positions": [(0, 0), (6, 0)]})
    with pytest.raises(InputError, match="all 2 rows of a game"):
        env.reset(options={"reset_mask": np.array([True, False, False, False])})
    options = {"reset_mask": np.arange(4) > 1, "positions": [(1, 0), (5, 0)]}
    assert (env.reset(options=options)[0] == before).tolist() == [True, True, False, False]
