"""Worst cases and perfect players in sweeps and comparisons."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from commands import contents, pursuit, refusal, result_of
from scipy import stats

from pursuit.batch import compare, load_run, load_sweep, sweep
from pursuit.batch.comparing import playing
from pursuit.batch.sweeps import run
from pursuit.model import PursuitModel, solve, worst_case
from pursuit.model.exact.solver import Solver

RULES = {"map": "ring.txt", "evader_speed": 0.5, "step_limit": 20}
FLAGS = "--map ring.txt --evader-speed 0.5 --step-limit 20"
QUIET = RULES | {"episodes": 30, "workers": 1, "progress": False}
SWEEP = f"sweep {FLAGS} --episodes 30 --frozen-episodes 10 --workers 1"


@pytest.fixture(autouse=True)
def ring(in_scratch_folder):
    Path("ring.txt").write_text("....\n.##.\n....")


def worst_of(pursuer, **changes):
    return worst_case(PursuitModel(pursuer=pursuer, **RULES | changes))["worst_steps"]


@pytest.mark.slow
def test_each_run_has_its_worst_case_under_the_frozen_limit_and_is_otherwise_the_same():
    given = QUIET | {"frozen_step_limit": 12, "frozen_episodes": 10}
    runs = sweep({}, 2, "out", worst_case=True, keep_runs=True, **given)
    expected = [worst_case(load_run(each), step_limit=12)["worst_steps"] for each in runs["run"]]
    assert runs["worst_steps"].tolist() == pytest.approx(expected)
    summary = load_sweep("out").summary().iloc[0]
    assert summary["worst_exact"]
    ends = stats.t.interval(0.95, 1, sum(expected) / 2, stats.sem(expected))
    assert summary[["worst_steps_low", "worst_steps_high"]].tolist() == pytest.approx(ends)
    plain = sweep({}, 2, **given)
    assert plain.equals(runs.drop(columns=["worst_steps", "worst_exact", "why_not_exact", "run"]))

    cell = compare("run:out", "flee,random", worst_case=True, **QUIET | {"step_limit": 12}).results
    for name in "worst_steps", "worst_exact":
        assert cell[name].tolist() == pytest.approx([summary[name]] * 2)
    assert cell["worst_steps_high"][0] == pytest.approx(min(12, ends[1]))


@pytest.mark.slow
def test_a_folder_never_mixes_runs_with_and_without():
    pursuit(f"{SWEEP} --seeds 1 --out plain")
    before = contents("plain")
    assert "finished without it" in refusal(f"{SWEEP} --seeds 2 --out plain --worst-case")
    assert contents("plain") == before
    assert not any(b"worst" in data for data in before.values())
    pursuit(f"{SWEEP} --seeds 1 --out worst --worst-case")
    assert "Worst case" in pursuit(f"{SWEEP} --seeds 2 --out worst").stdout
    assert pd.read_csv("worst/runs.csv")["worst_steps"].count() == 2


@pytest.mark.slow
def test_a_sweep_marks_a_bound_and_keeps_the_run_that_was_trained():
    line = f"{SWEEP} --seeds 1 --vary pursuer=sarsa,sarsa|random --keep-runs"
    said = pursuit(f"{line} --out worst --worst-case").stdout
    assert [row.split()[0] for row in said.splitlines() if "≥" in row] == ["sarsa|random", "≥"]
    reasons = load_sweep("worst").runs()["why_not_exact"].tolist()
    assert reasons == ["", "pursuer 1 has a pool (against hide)"]
    pursuit(f"{line} --out plain")
    shutil.rmtree("plain/runs")
    shutil.copytree("worst/runs", "plain/runs")
    folder = load_sweep("plain")
    assert all(folder.is_as_kept(key, 0) for key in folder.finished)


def test_worst_cases_together_respect_max_memory(monkeypatch):
    asked = []
    monkeypatch.setattr(run, "run_jobs", lambda _, most, *__: asked.append(most) or (_ for _ in ()))
    for wanted in False, True:
        sweep({}, 3, worst_case=wanted, n_pursuers=2, progress=False)
    assert asked == [3, 1]


def test_a_pursuer_is_answered_once_on_each_map_and_the_game_is_not_solved(monkeypatch):
    Path("line.txt").write_text(".....")
    maps = "ring.txt", "line.txt"
    expected = [worst_of(each, map=name) for name in maps for each in ("chase", "random")]
    calls, real = [], playing.worst_case_of
    monkeypatch.setattr(playing, "worst_case_of", lambda *given: calls.append(1) or real(*given))
    for method in "equilibrium", "known_value":
        monkeypatch.setattr(Solver, method, lambda _: pytest.fail("the value is not needed"))
    given = {name: value for name, value in QUIET.items() if name != "map"}
    result = compare("chase,random", "flee,random", maps, worst_case=True, **given)
    assert len(calls) == 4
    for _, cells in result.results.groupby("evader"):
        assert cells["worst_steps"].tolist() == pytest.approx(expected)
    head, _, chase = ([*map(str.strip, row.split("|"))] for row in str(result).splitlines()[:3])
    shown = dict(zip(head, chase, strict=True))
    assert shown["Worst case on ring.txt"] == f"{expected[0]:.2f}"
    assert shown["Worst case on line.txt"] == f"{expected[2]:.2f}"


@pytest.mark.slow
def test_bounds_are_marked_everywhere_and_workers_agree():
    line = f"compare --pursuers chase --evaders flee,flee+flee {FLAGS} --episodes 30"
    pursuit(f"{line} --workers 1 --out here")
    said = pursuit(f"{line} --workers 1 --out here --worst-case").stdout
    assert "with --worst-case" in refusal(f"{line} --out here")
    exact, bound = pd.read_csv("here/results.csv").to_dict("records")
    assert (exact["worst_exact"], bound["worst_exact"]) == (True, False)
    assert bound["worst_steps_low"] < bound["worst_steps"] < bound["worst_steps_high"]
    files = [Path("here", name).read_text("utf-8") for name in ("table.md", "report.html")]
    latex = Path("here/table.tex").read_text("ascii").replace(r"\ensuremath{\geq}", "≥")
    for text in said, latex, *files:
        assert f"≥ {bound['worst_steps']:.2f}" in text
        assert f"{worst_of('chase'):.2f}" in text
        assert f"≥ {worst_of('chase'):.2f}" not in text
        assert "Worst case like flee+flee" in text
    pursuit(f"{line} --workers 2 --out there --worst-case")
    assert contents("here").keys() and all(
        Path("there", path.name).read_bytes() == data for path, data in contents("here").items()
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The teams differ")
def test_the_row_of_lower_bounds_holds_for_every_team():
    values = [solve(evader="perfect", n_pursuers=n, **RULES).floor_steps for n in (1, 2)]
    told = {"pursuer.omniscient": True}
    result = compare("perfect,perfect+perfect", "perfect", worst_case=True, **QUIET | told)
    assert result.results["lower_bound"].tolist() == values
    assert result.results["worst_steps"].tolist() == pytest.approx(values, abs=0.002)
    [row] = [row for row in str(result).splitlines() if "Lower bound" in row]
    assert f"{values[1]:.2f}" in row
    assert "the value of the game for two pursuers" in str(result)


@pytest.mark.slow
def test_the_workers_of_a_sweep_solve_the_game_once_and_the_folder_resumes(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    Path("counting.py").write_text(
        "from pursuit.model import PursuitModel, on_solve\n"
        "def count(what, done, total):\n"
        "    if what == 'Solving states':\n"
        "        with open('solved', 'a') as file:\n"
        "            file.write('x')\n"
        "class Counting(PursuitModel):\n"
        "    def __init__(self, **settings):\n"
        "        with on_solve(count):\n"
        "            super().__init__(**settings)\n"
    )
    sides = "--vary pursuer=sarsa,perfect --vary evader=perfect,flee --game counting.py:Counting"
    line = f"{SWEEP} {sides} --workers 2 --out out"
    assert result_of(line, "--seeds=1")["failed"] == 0
    keys = json.loads(Path("out/sweep.json").read_text())["combinations"].keys()
    again = result_of(line, "--seeds=2")
    assert (again["runs"], again["skipped"], again["failed"]) == (8, 4, 0)
    assert load_sweep("out").finished == {key: [0, 1] for key in keys}
    assert Path("solved").read_text() == "x"
