import inspect

import mesa
import pandas as pd
import pytest
from games import rows

from pursuit.agents import InputError
from pursuit.batch import EpisodeModel
from pursuit.model import PursuitModel, Settings

HAS_RNG = "rng" in inspect.signature(mesa.batch_run).parameters


def batch(model=EpisodeModel, options=None, **parameters):
    options = {"data_collection_period": 1, "display_progress": False} | (options or {})
    return pd.DataFrame(mesa.batch_run(model, parameters, **options))


def trained(episodes, **settings):
    model = PursuitModel(**settings)
    model.train(episodes)
    return rows(model)


@pytest.mark.parametrize("processes", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_one_right_row_for_each_episode(processes):
    options = {"number_processes": processes, "max_steps": 2000}
    found = batch(options=options, alpha=[0.6, 1], seed=range(2), episodes=1100)
    assert len(found) == 4 * 1100
    for (alpha, seed), run in found.groupby(["alpha", "seed"]):
        expected = trained(1100, alpha=alpha, seed=seed)
        assert run[list(expected)].reset_index(drop=True).equals(expected)
        assert run["finished"].tolist() == [False] * 1099 + [True]
        assert run["recent_reward"].iloc[-1] == pytest.approx(expected["reward"][100:].mean())
        assert set(run["run_seed"]) == {seed}


def test_the_default_row_says_that_the_run_was_cut_short():
    (row,) = mesa.batch_run(EpisodeModel, {"seed": [1]}, display_progress=False)
    assert row["episode"] in (1000, 1001)  # Mesa 3.3 takes a step more than it is told
    assert not row["finished"]


def test_runs_without_a_seed_differ_and_can_be_repeated():
    found = batch(options={"rng": [None] * 2} if HAS_RNG else {"iterations": 2}, episodes=30)
    assert found["run_seed"].nunique() == 2
    for seed, run in found.groupby("run_seed"):
        assert run["reward"].tolist() == trained(30, seed=seed)["reward"].tolist()


def test_rng_is_honoured():
    found = batch(options={"rng": [7]}, episodes=9) if HAS_RNG else batch(rng=[7], episodes=9)
    assert found["reward"].tolist() == trained(9, seed=7)["reward"].tolist()


def test_no_column_is_named_after_a_setting():
    model = EpisodeModel(n_evaders=2)
    model.step()
    assert model.game.engine_used == "compiled"
    assert not model.datacollector.model_vars.keys() & Settings.model_fields.keys()


def test_an_added_reporter_sees_the_game_in_step_with_the_rows():
    class Watched(EpisodeModel):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            self.datacollector._new_model_reporter("done", lambda model: model.game.episodes_done)

    assert batch(Watched, episodes=5)["done"].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("period", [1, -1])
def test_pursuit_model_out_of_habit(period):
    options = {"data_collection_period": period}
    if HAS_RNG:
        found = batch(PursuitModel, options, seed=[1], episodes=3)
        assert found["reward"].tolist() == trained(3, seed=1)["reward"].tolist()[-len(found) :]
        assert len(found) == (3 if period == 1 else 1)
    else:
        with pytest.raises(InputError, match="EpisodeModel"):
            batch(PursuitModel, options, seed=[1], episodes=3)


@pytest.mark.parametrize(("episodes", "kept"), [(30, [1, 11, 21, 30]), (21, [1, 11, 21])])
def test_a_collection_period_keeps_the_last_episode(episodes, kept):
    parameters = {"seed": 1, "episodes": episodes}
    rows = mesa.batch_run(
        EpisodeModel, parameters, data_collection_period=10, display_progress=False
    )
    assert [row["episode"] for row in rows] == kept
