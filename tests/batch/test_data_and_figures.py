"""Frozen curves, frozen episodes and steps as tables, listed points, and figures."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import contents, pursuit, refusal, result_of
from games import assert_same_run
from matplotlib.figure import Figure
from scipy.stats import binomtest, qmc

from pursuit import batch
from pursuit.agents import InputError, Strategy
from pursuit.batch import load_run, load_sweep, sweep, train_and_evaluate
from pursuit.model.frozen_play import evaluation
from pursuit.model.frozen_play.evaluation import evaluate
from pursuit.model.frozen_play.frozen_tables import frozen_episodes, trajectories
from pursuit.model.pursuit_model import PursuitModel

QUICK = {"episodes": 20, "frozen_episodes": 10, "workers": 1, "progress": False}


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
def test_a_frozen_curve_does_not_change_the_training(engine):
    given = {"preset": "tuned", "seed": 3, "step_limit": 20, "detection": 0.8, "engine": engine}
    plain, measured = PursuitModel(**given), PursuitModel(**given)
    curve = train_and_evaluate(measured, 10, every=4, frozen_episodes=30)
    plain.train(8)
    figures = evaluate(plain, 30)
    plain.train(2)
    assert_same_run(plain, measured)
    last = curve.iloc[-1]
    assert curve["episode"].tolist() == [4, 8]
    assert last["mean_steps_low"] < last["mean_steps"] == figures["mean_steps"]
    wilson = binomtest(round(30 * figures["capture_rate"]), 30).proportion_ci(method="wilson")
    assert (last["capture_rate_low"], last["capture_rate_high"]) == pytest.approx(tuple(wilson))


def test_a_resumed_run_goes_on_with_its_curve():
    line = "train --seed 0 --evaluate-every 10 --frozen-episodes 20"
    pursuit(f"{line} --episodes 40 --out whole --figures svg")
    pursuit(f"{line} --episodes 25 --out parts")
    pursuit("train --out parts --resume --episodes 40")
    assert Path("parts/frozen.csv").read_text() == Path("whole/frozen.csv").read_text()
    assert {"curve.svg", "frozen.svg", "frozen.png"} < {path.name for path in contents("whole")}
    for every in ("0", "x", "20000", "1 --episodes 20000"):
        assert "evaluate_every" in refusal(f"train --evaluate-every {every}")


def test_a_sweep_measures_curves_and_keeps_its_runs():
    plain = sweep({"alpha": [0.3, 0.6]}, 2, "plain", **QUICK)
    more = {"evaluate_every": 10, "keep_runs": True, "figures": "pdf"}
    runs = sweep({"alpha": [0.3, 0.6]}, 2, "study", **QUICK, **more)
    assert runs.drop(columns="run").equals(plain)
    curves = pd.read_csv("study/frozen.csv")
    assert curves[curves["episode"] == 20]["mean_steps"].tolist() == runs["frozen_steps"].tolist()
    assert Path("study/frozen.pdf").read_bytes().startswith(b"%PDF")
    alone = PursuitModel(alpha=0.6, seed=1)
    alone.train(20)
    assert_same_run(load_run(runs["run"][3]), alone)
    with pytest.raises(InputError, match="after every 10 episodes"):
        sweep({"alpha": [0.3]}, 3, "study", **QUICK, evaluate_every=5)
    kept_later = sweep({"alpha": [0.3, 0.6]}, 2, "plain", **QUICK, keep_runs=True)
    assert_same_run(load_run(kept_later["run"][3]), alone)


def test_the_frozen_episodes_are_those_that_evaluate_plays(monkeypatch):
    monkeypatch.setattr(evaluation, "NUMBERS_AT_ONCE", 160)
    rules = "--pursuer chase --n-evaders 2 --stay --detection 0.7 --step-reward -0.5"
    pursuit(f"train {rules} --step-limit 30 --episodes 2 --frozen-episodes 1 --out run")
    model = load_run("run")
    episodes, steps = frozen_episodes(model, 40, seed=3), trajectories(model, 40, seed=3)
    assert_same_run(model, load_run("run"))
    line = "evaluate run --episodes 40 --seed 3"
    assert result_of(f"{line} --out e.csv --steps s.csv") == result_of(line)
    assert episodes["steps"].mean() == result_of(line)["mean_steps"]
    assert pd.read_csv("e.csv").astype(episodes.dtypes).equals(episodes)
    assert pd.read_csv("s.csv").astype(steps.dtypes).equals(steps)
    by_episode = steps.groupby("episode")
    assert by_episode["step"].agg(list).tolist() == [[*range(n + 1)] for n in episodes["steps"]]
    assert by_episode["reward"].sum().tolist() == episodes["reward"].tolist()
    assert "exists" in refusal(f"{line} --out e.csv")
    assert "named twice" in refusal(f"{line} --out a.csv --steps a.csv")


def test_a_row_has_the_action_that_led_to_it_and_what_was_then_known():
    model = PursuitModel(pursuer="chase", diagonal=True)
    steps = trajectories(model, 10)
    assert steps["pursuer_1_action"].isna().equals(steps["step"] == 0)
    for before, row in zip(steps.itertuples(), steps.iloc[1:].itertuples(), strict=False):
        if row.step:
            moved_to = model.board.moves[before.pursuer_1_cell, row.pursuer_1_action]
            assert row.pursuer_1_cell == moved_to
        if row.step and not row.evader_1_caught:
            sees = model.board.sees[row.pursuer_1_cell, row.evader_1_cell]
            known = row.evader_1_cell if sees else before.pursuer_1_target_cell
            assert (row.pursuer_1_target_in_sight, row.pursuer_1_target_cell) == (sees, known)


def test_a_sweep_over_points_gives_rows_in_their_order():
    points = pd.DataFrame(qmc.Halton(2, seed=0).random(3), columns=["alpha", "epsilon"])
    points = points.iloc[[2, 0, 2, 1]].assign(step_limit=[30.0, 40.0, 30.0, 50.0])
    runs = sweep(points, 1, "study", frozen_step_limit=30, **QUICK)
    assert runs["point"].tolist() == [0, 1, 2, 3]
    assert np.array_equal(runs[list(points)], points)
    assert len(load_sweep("study").runs()) == 3
    assert Path("study/points.png").exists()
    with pytest.raises(InputError, match="point 2: alpha"):
        sweep([{"alpha": 0.5}, {"alpha": 2}], **QUICK)
    with pytest.raises(InputError, match="columns=names"):
        sweep(np.eye(2), **QUICK)


@pytest.mark.parametrize(
    "text",
    [
        "alpha,evader\n0.25,flee\n0.5,random\n",
        '\ufeffAlpha; Evader;\r\n0.25;"flee";\r\n;;\r\n0.5;random;\r\n\r\n',
        ",alpha,evader\n0,0.25,flee\n1,5.0e-01,random",
    ],
)
def test_a_file_of_points_as_people_save_it(text):
    Path("points.csv").write_text(text, encoding="utf-8", newline="")
    pursuit("sweep --samples points.csv --seeds 1 --episodes 2 --workers 1 --out study")
    points = pd.read_csv("study/points.csv")[["alpha", "evader"]]
    assert points.to_numpy().tolist() == [[0.25, "flee"], [0.5, "random"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0.1,0.2\n0.3,0.4", "first row must name settings"),
        ("alpha,gamma\n0.1", "line 2: there is no value for gamma"),
        ("alpha,gamma\n1,0,5", "line 2: '5' is in a column without a name"),
        ("alpha;step_limit\n0.5;1.000", "could be 1 or 1000"),
        ("alpha", "a row for each point"),
    ],
)
def test_a_faulty_file_of_points_is_refused(text, cause):
    Path("points.csv").write_text(text)
    assert cause in refusal("sweep --samples points.csv --out study")
    assert not Path("study").exists()


def test_each_plot_draws_on_a_given_ax():
    model = PursuitModel(seed=0, step_limit=15)
    curve = train_and_evaluate(model, 20, 10, 10)
    sweep({"alpha": [0.3, 0.6], "gamma": [0.8, 0.9]}, 2, "study", evaluate_every=10, **QUICK)
    study = load_sweep("study")
    plots = [
        lambda ax: batch.learning_curve(model.datacollector.get_model_vars_dataframe(), ax=ax),
        lambda ax: batch.frozen_curve(curve, ax=ax),
        lambda ax: batch.sweep_curves(study, frozen=True, where={"gamma": 0.8}, ax=ax),
        lambda ax: batch.sweep_heat_map(study.summary(), "alpha", "gamma", ax=ax),
        lambda ax: batch.sweep_points(study.summary(), "alpha", ax=ax),
        lambda ax: batch.draw_misses(batch.diagnose(model, 3), ax=ax),
    ]
    for plot in plots:
        mine, other = (figure := Figure()).subplots(2)
        assert plot(mine) is figure
        assert mine.has_data()
        assert not (other.has_data() or figure.legends or figure.texts)


@pytest.mark.parametrize("name", ["misses.pdf", pytest.param("misses.svg", marks=pytest.mark.slow)])
def test_diagnose_replaces_only_its_own_drawing(name):
    pursuit("train --episodes 2 --frozen-episodes 1 --step-limit 5 --out run")
    for _ in range(2):
        pursuit("diagnose run --episodes 2 --out", name)
    Figure().savefig(name)
    assert "only a picture of its own" in refusal("diagnose run --out", name)


def test_a_frozen_curve_leaves_no_trace_in_what_a_class_remembers():
    class Counting(Strategy):
        moves, cells = 0, []

        def probabilities(self, knowledge):
            Counting.moves += 1
            self.cells.append(knowledge.cell)
            return [0.25] * 4

    model = PursuitModel(evader=Counting, step_limit=5, engine="mesa")
    train_and_evaluate(model, 4, every=2, frozen_episodes=3)
    assert Counting.moves == len(Counting.cells) == model.steps


def test_a_new_curve_never_replaces_a_users_own_file():
    pursuit("train --episodes 2 --frozen-episodes 1 --out run")
    Path("run/frozen.csv").write_text("mine")
    assert "not this run's" in refusal("train --out run --resume --episodes 4 --evaluate-every 2")


def test_points_of_a_curve_that_were_taken_back_are_measured_again():
    class TakingBack(PursuitModel):
        """Its sixth episode takes it back to the second, once."""

        taken_back = False

        def training(self, episodes, batch=None):
            for done in super().training(episodes, 1):
                if self.learning and done == 6 and not self.taken_back:
                    self.taken_back, self.episodes_done = True, 2
                    self.datacollector.truncate(2)
                    self.history = self.history._replace(frozen_curve=())
                yield self.episodes_done

    model = TakingBack(step_limit=2, engine="mesa")
    assert train_and_evaluate(model, 8, every=4, frozen_episodes=2)["episode"].tolist() == [4, 8]
