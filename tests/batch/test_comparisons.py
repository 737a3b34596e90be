"""`compare`: its cells, its contenders and its files."""

import json
from pathlib import Path

import pandas as pd
import pytest
from commands import PURSUIT, TIMID, contents, pursuit, refusal, result_of, running, wait_until
from matplotlib.figure import Figure
from scipy import stats

from pursuit.agents import Flee, InputError
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import compare, comparison_heat_map, load_run, sweep
from pursuit.model import PursuitModel, evaluate, frozen_episodes, solve

QUICK = {"preset": "research", "frozen_episodes": 1, "workers": 1, "progress": False}


def test_each_cell_equals_evaluate_and_no_run_is_touched():
    pursuit("train --preset research --episodes 500 --seed 0 --frozen-episodes 1 --out a")
    pursuit("train --pursuer chase --evader learner --episodes 50 --frozen-episodes 1 --out b")
    before = contents("a") | contents("b")
    play = "--episodes 120 --seed 7 --step-limit 60"
    said = pursuit(f"compare --pursuers run:a,run:b --evaders flee,run:b {play} --out c").stdout
    assert contents("a") | contents("b") == before
    results = pd.read_csv("c/results.csv")
    assert results["pursuer"].tolist() == ["run:a", "run:a", "run:b", "run:b"]
    for row in results.itertuples():
        alone = result_of(f"evaluate {row.pursuer[4:]} --evader {row.evader} {play}")
        for name in ("mean_steps", "capture_rate", "mean_reward"):
            assert getattr(row, name) == pytest.approx(alone[name], rel=1e-14)
    bound = pytest.approx(solve(step_limit=60).floor_steps)
    assert results["lower_bound"].fillna(0).tolist() == [bound, 0, bound, 0]
    assert "one training seed for run:a and run:b" in " ".join(said.split())


def test_without_training_seeds_the_episodes_are_paired():
    result = compare(["chase", "random"], "random", episodes=200, seed=3, progress=False)
    models = (PursuitModel(pursuer=name, evader="random") for name in ("chase", "random"))
    chase, random = (frozen_episodes(model, 200, seed=3)["steps"] for model in models)
    test, row = stats.ttest_rel(chase, random), result.differences.iloc[0]
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(
        tuple(test.confidence_interval())
    )
    assert result.results["among_best"].tolist() == [True, False]
    assert result.results["capture_rate_low"][0] < result.results["capture_rate"][0] == 1


def test_a_sweep_enters_as_a_contender_for_each_combination_on_its_own_maps():
    vary = {"pursuer": ["sarsa", "q_learning"], "map": ["thesis", "ring"]}
    runs = sweep(vary, 3, "study", episodes=60, keep_runs=True, **QUICK)
    result = compare("run:study,chase", "flee", "ring,thesis", episodes=40, progress=False)
    assert result.results["pursuer"].tolist() == ["sarsa", "q_learning", "chase"] * 2
    assert result.results["pursuer_seeds"].tolist() == [3, 3, 0] * 2
    folders = runs.query("pursuer == 'q_learning' and map == 'ring'")["run"].tolist()
    means = [evaluate(load_run(folder), 40)["mean_steps"] for folder in folders]
    cell = result.results.iloc[1]
    assert cell["mean_steps"] == pytest.approx(sum(means) / 3)
    over_seeds = stats.ttest_1samp(means, 0).confidence_interval()
    assert cell["mean_steps_low"] <= max(1, over_seeds.low + 1e-9)
    assert len(result.differences) == 6
    by_hand = {"q": [f"run:{folder}" for folder in folders[::-1]]}
    again = compare(by_hand, "flee", map="ring", episodes=40, progress=False).results
    assert again["mean_steps_high"][0] == cell["mean_steps_high"]
    with pytest.raises(InputError, match="another map"):
        compare("run:study", "flee", "maze")
    with pytest.raises(InputError, match="another seed"):
        compare({"twice": [by_hand["q"][0]] * 2}, "flee", "ring")


def test_both_sides_may_have_several_seeds():
    sweep({}, 2, "duel", evader="learner", episodes=20, keep_runs=True, **QUICK)
    result = compare("run:duel", "run:duel,flee", episodes=20, progress=False)
    seeds = result.matches[["pursuer_seed", "evader_seed"]].to_numpy()[:4].tolist()
    assert seeds == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert result.differences[["first", "second"]].to_numpy().tolist() == [["run:duel", "flee"]]


def test_parameters_go_to_those_that_take_them_and_the_game_may_be_ones_own():
    class Double(PursuitModel):
        def reward(self):
            return 2 * super().reward()

    Path("timid.py").write_text(TIMID)
    given = {"evader.fear": 0.9, "engine": "mesa", "map": "open"}
    evaders = ["timid.py:Timid", Flee(0.1)]
    results = compare("chase", evaders, episodes=20, game=Double, progress=False, **given).results
    alone = evaluate(PursuitModel(pursuer="chase", evader=evaders[0], **given), 20)
    assert results["evader"].tolist() == ["timid.py:Timid", "Flee(wander=0.1)"]
    assert results["mean_reward"][0] == 2 * alone["mean_reward"]


def test_a_run_that_plays_under_other_rules_than_its_own_is_noted():
    pursuit("train --episodes 5 --sight-range 2 --frozen-episodes 1 --out run")
    with pytest.warns(PursuitWarning, match="sight_range = 2.0, and plays with unlimited"):
        compare("run:run", "flee", episodes=2, progress=False)
    line = "compare --pursuers run:run --evaders flee --config run/config.toml"
    (row,) = result_of(line)["results"]
    assert row["mean_steps"] == result_of("evaluate run")["mean_steps"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--pursuers chase,sarsa", "sarsa has a learner that is untrained"),
        ("--pursuers chase,chase", "given twice"),
        ("--pursuers chase,run:gone", "not a run folder"),
        ("--pursuers chace", "Did you mean 'chase'"),
        ("--pursuers ,", "at least one"),
        ("--pursuers chase --set evader.fear=1", "no contender has"),
        ("--pursuers chase --episodes 0", "episodes"),
        ("--pursuers chase --episodes 100000000", "max_memory"),
        ("--pursuers chase --maps open,nowhere", "nowhere"),
    ],
)
def test_bad_input_is_refused_before_any_play(flags, cause):
    assert cause in refusal(f"compare --evaders flee --out c {flags}")
    assert not Path("c").exists()


def test_a_folder_is_written_again_only_by_the_same_comparison():
    line = "compare --pursuers chase,random --evaders flee --episodes 10 --figures svg --out"
    pursuit(line, "c")
    first = contents("c")
    pursuit(line, "c")
    assert "another comparison" in refusal(line, "c", "--sight-range", 3)
    assert contents("c") == first
    assert json.loads(first[Path("c/comparison.json")])["pursuers"] == ["chase", "random"]
    sweep({}, 1, "study", episodes=1, **QUICK)
    assert "never overwritten" in refusal(line, "study")
    assert "--keep-runs" in refusal("compare --pursuers run:study --evaders flee")


def test_names_stay_text_in_every_file():
    name = r"=<b>a|b</b> _c_ $1 & 5% \x [y]"
    result = compare({name: "chase"}, {"[z]": "flee"}, episodes=5, out="c", progress=False)
    assert pd.read_csv("c/results.csv")["pursuer"][0] == f"'{name}"
    assert "<b>" not in Path("c/report.html").read_text("utf-8")
    assert r"| =\<b\>a\|b\</b\> \_c\_ \$1 \& 5% \\x \[y\] |" in result.markdown()
    escaped = r"a\textbar{}b\textless{}/b\textgreater{} \_c\_ \$1 \& 5\% \textbackslash{}x {[}y] &"
    assert escaped in Path("c/table.tex").read_text("utf-8")
    axes = (figure := Figure()).subplots()
    assert comparison_heat_map(result, ax=axes) is figure
    assert [label.get_text() for label in axes.get_yticklabels()] == [name, "Lower bound"]


@pytest.mark.slow
def test_a_killed_comparison_damages_no_run():
    pursuit("train --episodes 5 --frozen-episodes 1 --out run")
    before = contents("run")
    line = "compare --pursuers run:run --evaders flee --out c --episodes"
    with running([*PURSUIT, *line.split(), 5_000_000]):
        wait_until(Path("c/.lock").exists)
    assert contents("run") == before
    pursuit(line, 5)


@pytest.mark.slow
def test_a_sweep_of_ones_own_class_enters_once_its_file_is_named():
    Path("timid.py").write_text(TIMID)
    runs = sweep({}, 2, "study", evader="timid.py:Timid", episodes=1, keep_runs=True, **QUICK)
    file = Path("timid.py").resolve()
    assert f"--evader {file}:Timid" in refusal("evaluate", runs["run"][0])
    assert f"run:study@{file}" in refusal("compare --pursuers chase --evaders run:study")
    line = "compare --pursuers chase --episodes 5 --evaders run:study@timid.py"
    assert result_of(line)["results"][0]["evader_seeds"] == 2


@pytest.mark.parametrize(
    ("given", "about"),
    [
        ({"pursuers": "sarsa"}, "pursuers"),
        ({"evaders": {"two": ["flee", "random"]}}, "evaders"),
        ({"state": "cells"}, "state"),
        ({"evader.fear": 1}, "evader.fear"),
    ],
)
def test_a_refusal_has_its_subject_as_a_field(given, about):
    with pytest.raises(InputError) as refused:
        compare(**{"pursuers": "chase", "evaders": "random"} | given)
    assert refused.value.about == about
    assert str(refused.value) == f"{about}: {refused.value.reason}"
