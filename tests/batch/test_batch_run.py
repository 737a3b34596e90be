import copy
import inspect
import itertools
import subprocess
import sys

import mesa
import numpy as np
import pandas as pd
import pytest
from games import rows

from pursuit.agents import EvaderAgent, InputError, PursuerAgent, WallAgent
from pursuit.batch import EpisodeModel, sweep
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


def changed_by(change):
    """A subclass of EpisodeModel whose __init__ ends with `change`."""

    class Changed(EpisodeModel):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            change(self)

    return Changed


def with_game(change):
    """The same, for the __init__ of its game."""

    class Game(PursuitModel):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            change(self)

    return type("WithGame", (EpisodeModel,), {"game_class": Game})


def replacing(**reporters):
    return lambda model: setattr(model, "datacollector", mesa.DataCollector(**reporters))


def adding(name, reporter):
    return lambda model: model.datacollector.add_agent_reporter(name, reporter)


def cell(agent):
    return agent.cell


def played_by_hand(episodes, **settings):
    """The episode, the agent's id and its cell, as each episode ends."""
    model = PursuitModel(**settings, engine="mesa")
    return [
        [episode, agent.unique_id, agent.cell]
        for episode in range(1, episodes + 1)
        if model.run_episode()
        for agent in model.players
    ]


BY_TYPE = {PursuerAgent: {"at": "cell"}, EvaderAgent: {"at": cell}}
WAYS = {
    "added": changed_by(adding("at", "cell")),
    "assigned": changed_by(lambda model: model.datacollector.agent_reporters.update(at=cell)),
    "replaced": changed_by(replacing(agent_reporters={"at": [getattr, ["cell"]]})),
    "by type": changed_by(replacing(agenttype_reporters=BY_TYPE)),
    "added to the game": changed_by(lambda model: adding("at", cell)(model.game)),
    "added by the game": with_game(adding("at", "cell")),
    "replaced by the game": with_game(replacing(agent_reporters={"at": cell})),
    "by type in the game": with_game(replacing(agenttype_reporters=BY_TYPE)),
}


@pytest.mark.filterwarnings("ignore:Using the slower")
@pytest.mark.parametrize(("period", "kept"), [(1, range(1, 7)), (3, [1, 4, 6]), (-1, [6])])
@pytest.mark.parametrize("way", WAYS)
def test_agent_reporters_reach_the_rows(way, period, kept):
    settings = {"seed": 3, "step_limit": 5}
    found = batch(WAYS[way], {"data_collection_period": period}, episodes=6, **settings)
    expected = [row for row in played_by_hand(6, **settings) if row[0] in kept]
    assert found[["episode", "AgentID", "at"]].values.tolist() == expected


def test_reporters_for_a_type_take_in_its_subclasses_and_no_others():
    class Scout(PursuerAgent):
        pass

    typed = {PursuerAgent: {"number": "number"}, Scout: {"scouts": lambda agent: True}}

    class Mixed(changed_by(replacing(agenttype_reporters=typed))):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            Scout(self.game, "chase")

    found = batch(Mixed, episodes=2, step_limit=3, engine="mesa")
    assert found[["number", "scouts"]].values.tolist() == [[1, None], [2, True]] * 2


def test_the_game_s_reporters_are_asked_once_and_beside_the_model_s():
    def change(model):
        count = itertools.count()
        model.game.datacollector.add_agent_reporter("asked", lambda agent: next(count))
        model.game.datacollector.add_reporter("text", lambda game: f"#{game.episodes_done}")
        model.datacollector.add_agent_reporter("role", "role")
        model.datacollector.add_reporter("done", lambda model: model.game.episodes_done)

    assert batch(changed_by(change), episodes=2)[["asked", "text", "role", "done"]].to_dict(
        "list"
    ) == {
        "asked": [0, 1, 2, 3],
        "text": ["#1", "#1", "#2", "#2"],
        "role": ["pursuer", "evader"] * 2,
        "done": [1, 1, 2, 2],
    }


@pytest.mark.parametrize(
    "change",
    [
        lambda game: game.datacollector.add_reporter("done", "episodes_done"),
        replacing(model_reporters={"done": "episodes_done"}),
    ],
)
def test_model_reporters_of_the_game_reach_the_rows(change):
    found = batch(with_game(change), episodes=3, step_limit=3, engine="mesa")
    assert found["done"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("subclass", [changed_by, with_game])
def test_a_reported_array_is_as_it_was_in_that_episode(subclass):
    found = batch(subclass(adding("table", "visits")), seed=0, episodes=3)[::2]
    assert np.diff([table.sum() for table in found["table"]]).tolist() == [*found["steps"][1:]]


def test_the_collector_s_own_table_of_agents_goes_by_episode():
    model = WAYS["added"](seed=3, step_limit=5)
    for _ in range(3):
        model.step()
    assert model.game.engine_used == "compiled"
    table = model.datacollector.get_agent_vars_dataframe().reset_index()
    assert table.values.tolist() == played_by_hand(3, seed=3, step_limit=5)


def in_turn(*changes):
    return lambda model: [change(model) for change in changes]


def collecting(model):
    model.datacollector.collect(model)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (adding("caught", "caught"), "two columns named 'caught'"),
        (adding("alpha", cell), "two columns named 'alpha'"),
        (in_turn(adding("at", cell), adding("at", cell)), "two columns named 'at'"),
        (in_turn(adding("at", cell), lambda m: adding("at", cell)(m.game)), "named 'at'"),
        (lambda model: model.game.datacollector.add_reporter("finished", "steps"), "'finished'"),
        (replacing(agenttype_reporters={WallAgent: {"at": "pos"}}), "Walls get no rows"),
        (replacing(agenttype_reporters={"pursuer": {"at": "pos"}}), "a class of agents"),
        (collecting, "collects by itself"),
        (in_turn(replacing(model_reporters={"n": "steps"}), collecting), "collects by itself"),
        (in_turn(adding("at", cell), lambda model: model.game.train(2)), "step to train"),
        (in_turn(adding("at", "pos"), mesa.Agent), "any agent of your own"),
    ],
)
def test_reporters_that_would_give_wrong_rows_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        batch(changed_by(change), episodes=2, alpha=0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (adding("at", cell), "since its first step"),
        (lambda model: adding("at", cell)(model.game), "since its first step"),
        (collecting, "collects by itself"),
    ],
)
def test_a_change_after_the_first_step_is_refused(change, message):
    model = EpisodeModel(episodes=3)
    model.step()
    change(model)
    with pytest.raises(InputError, match=message):
        model.step()


@pytest.mark.parametrize("model", [EpisodeModel, WAYS["replaced"]])
def test_frozen_episodes_fill_the_last_row_as_a_sweep_does(model):
    options = {"data_collection_period": 7, "max_steps": 20}
    found = batch(model, options, seed=range(2), episodes=20, frozen_episodes=30)
    runs = sweep({"episodes": [20]}, seeds=2, frozen_episodes=30, workers=1)
    columns = ["seed", "frozen_steps", "frozen_capture_rate"]
    last = found["episode"] == 20
    assert found[last][columns].drop_duplicates().values.tolist() == runs[columns].values.tolist()
    assert found[~last][columns[1:]].isna().all(axis=None)


def test_frozen_play_leaves_the_agents_rows_as_training_ended():
    settings = {"seed": 3, "step_limit": 5}
    found = batch(WAYS["added"], episodes=2, frozen_episodes=4, **settings)
    assert found[["episode", "AgentID", "at"]].values.tolist() == played_by_hand(2, **settings)


@pytest.mark.parametrize("episodes", [0, -1, 2.5, True, "many", 10**12])
def test_bad_frozen_episodes_are_refused_at_once(episodes):
    with pytest.raises(InputError, match=r"frozen[_-]episodes"):
        EpisodeModel(frozen_episodes=episodes)


@pytest.mark.parametrize("processes", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_frozen_episodes_of_a_run_that_is_cut_short(processes):
    options = {"max_steps": 5, "number_processes": processes}
    with pytest.raises(InputError, match="Give batch_run max_steps=20"):
        batch(options=options, episodes=20, frozen_episodes=5)


def test_a_run_with_frozen_episodes_can_be_read_and_copied_part_way():
    model = EpisodeModel(episodes=2, frozen_episodes=5)
    model.step()
    assert rows(model)["frozen_steps"].isna().all()
    twin = copy.deepcopy(model)
    for each in model, twin:
        each.step()
    assert rows(twin).equals(rows(model))


SEVERAL_PROCESSES = """
import mesa
from pursuit.batch import EpisodeModel

class Reporting(EpisodeModel):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.game.datacollector.add_agent_reporter("at", lambda agent: agent.cell)

if __name__ == "__main__":
    parameters = {"seed": range(2), "episodes": 5, "frozen_episodes": 5}
    one, two = (
        mesa.batch_run(Reporting, parameters, number_processes=n, data_collection_period=1)
        for n in (1, 2)
    )
    assert len(one) == 20 and sorted(two, key=lambda row: row["seed"]) == one
"""


@pytest.mark.slow
def test_several_processes_give_the_same_agents_rows(tmp_path):
    (script := tmp_path / "study.py").write_text(SEVERAL_PROCESSES)
    subprocess.run([sys.executable, script], check=True, timeout=120)
