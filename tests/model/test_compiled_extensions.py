"""A class that says `compiled = True` runs its own methods on the compiled engine."""

import os
import subprocess
import sys
from pathlib import Path

import extensions
import numpy as np
import pytest
from extensions import Age, Bookkeeper, Restless, Sluggish, TwoTables
from games import assert_same_run, on_both

from pursuit.agents import InputError, LastSeen, Learner, Sarsa, StateEncoding, Strategy
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import load_run, save_run
from pursuit.model import PursuitModel

TEAMS = {"n_pursuers": 2, "n_evaders": 2, "seed": 1, "step_limit": 30}


def with_handovers(model):
    for _ in range(3):
        model.train(10)
        model.step()


@pytest.mark.parametrize(
    "given", [{"pursuer": TwoTables}, {"state": Age}, {"evader": Restless}, {"evader": Sluggish}]
)
def test_both_engines_give_one_run(given):
    on_both(with_handovers, **given, **TEAMS)


def test_python_and_a_checkpoint_see_the_attributes_that_it_changed():
    on_mesa, compiled = on_both(with_handovers, pursuer=Bookkeeper, **TEAMS)
    save_run(compiled, "run")
    expected = on_mesa.pursuers[1].strategy
    assert expected.calls > 100
    for model in compiled, load_run("run", pursuer=Bookkeeper):
        learner = model.pursuers[1].strategy
        for name in ("calls", "total", "last", "old", "new", "fading"):
            assert np.array_equal(getattr(learner, name), getattr(expected, name)), name
        assert learner.tally.count == expected.tally.count


def test_each_agent_has_a_state_of_its_own_that_is_reset_and_saved():
    model = PursuitModel(state=Age, sight_range=0, **TEAMS)
    first, second = (agent.encoding for agent in model.pursuers)
    for _ in range(3):
        model.step()
    assert (first.unseen, second.unseen) == (4, 4)  # the start, and three steps
    save_run(model, "run")
    opened = load_run("run", state=Age)
    assert opened.pursuers[0].encoding.unseen == 4
    for each in model, opened:
        each.train(3)
    assert_same_run(model, opened)
    model.start_episode()
    assert (first.unseen, second.unseen) == (1, 1)


def test_a_subclass_that_replaces_a_method_must_ask_again():
    class Tuned(Sluggish):
        wander = 0.1

        def describe(self):
            return "replaces nothing"

    class Changed(TwoTables):
        def reset(self):
            pass

    PursuitModel(evader=Tuned, engine="compiled").train(1)
    with pytest.warns(PursuitWarning, match="Changed does not ask .* Add `compiled = True`"):
        PursuitModel(pursuer=Changed).train(1)


@pytest.mark.parametrize(("flag", "twin"), [("omniscient", "full"), ("tracks", "guess")])
def test_a_flag_set_in_a_subclass_of_a_built_in_state_has_its_effect(flag, twin):
    flagged = type("Flagged", (LastSeen,), {flag: True})
    models = [PursuitModel(state=state, seed=0, engine="compiled") for state in (flagged, twin)]
    for model in models:
        model.train(20)
    assert_same_run(*models)


def test_changes_made_inside_training_have_their_effect():
    def play(model):
        pursuer = model.pursuers[0]
        for done in model.training(6, batch=2):
            if done == 2:
                model.evaders[0].strategy = "dodge"
                pursuer.q_table = room[: pursuer.q_table.size].reshape(pursuer.q_table.shape)

    room = np.zeros(200_000, np.float32)
    on_both(play, seed=0, step_limit=20)
    assert not room.any()


@pytest.mark.parametrize("learner", ["sarsa_lambda", "replay_sarsa", "n_step_sarsa"])
def test_a_table_in_fortran_order_and_a_raised_limit_change_nothing(learner):
    given = {"pursuer": learner, "evader": "dodge", "seed": 0, "gamma": 1, "trace_decay": 1}
    reference = PursuitModel(**given, step_limit=150)
    reference.train(2)

    def play(model):
        model.settings = model.settings.model_copy(update={"step_limit": 150})
        model.pursuers[0].q_table = np.asfortranarray(model.pursuers[0].q_table)
        model.train(2)

    assert_same_run(on_both(play, **given, step_limit=2)[1], reference)


class Stray(Sarsa):
    compiled = True
    way = 0

    def prepare(self, task):
        self.room = np.zeros(12)
        self.counts = self.room[4:8]

    def onward(self, values, step):
        if self.way == 0:
            self.counts[4] = 1
        elif self.way == 1:
            self.counts[-5] = 1
        elif self.way == 2:
            self.counts[np.array([1, 5])] = 1
        return step.after.opponents[1].cell


@pytest.mark.parametrize("way", range(4))
def test_an_index_out_of_range_is_an_error_and_never_a_write(way):
    model = PursuitModel(pursuer=Stray, engine="compiled", seed=0)
    learner = model.pursuers[0].strategy
    learner.way = way
    with pytest.raises(IndexError) as error:
        model.train(1)
    assert "raised in Stray" in error.value.__notes__[0]
    assert not learner.room[:4].any() and not learner.room[8:].any()


class NotANumber(Learner):
    compiled = True

    def onward(self, values, step):
        return np.nan


class Wild(StateEncoding):
    compiled = True

    def shape(self, board):
        return (3,)

    def encode(self, knowledge):
        return (0 if knowledge.cell == 0 else -1,)


class Greedy(Strategy):
    compiled = True

    def probabilities(self, knowledge):
        return [0.5] * 4


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"pursuer": NotANumber}, "NotANumber put NaN or infinity in the Q-table"),
        ({"evader": Greedy}, r"Greedy\.probabilities"),
    ],
)
def test_an_answer_that_cannot_be_used_names_the_class(given, message, engine):
    with pytest.raises(InputError, match=message):
        PursuitModel(**given, engine=engine, seed=0).train(5)


def test_a_state_outside_its_shape_names_the_class():
    model = PursuitModel(pursuer="chase", state=Wild, engine="compiled", seed=0)
    model.start_episode([model.board.positions[0], (5, 5)])
    model.pursuers[0].strategy = "sarsa"
    with pytest.raises(InputError, match=r"Wild\.encode"):
        model.train(5)


FAULTS = {
    "self.seen[knowledge.cell] = 1": r"Mine\.seen is a dict",
    "self.later = 1": r"Mine\.later does not exist",
    "self.listed[0] = 1": "Use a NumPy array",
    "self.array.flat[9] = 1": "`flat` does not check its indices",
    "TABLE[0] = 1": "read-only",
    "open('notes.txt')": "`open` is not something that compiled code can use",
    "sum(cell for cell in knowledge.teammates)": "generator expression",
    "self.model.steps": r"Mine\.model is a PursuitModel",
}
MINE = """\
import numpy as np
from pursuit.agents import Strategy
TABLE = np.zeros(3)

class Mine(Strategy):
    compiled = True
    def __init__(self):
        self.seen, self.listed, self.array = {}, [0, 0], np.zeros(10)
    def probabilities(self, knowledge):
        %s
        return [0.25] * 4
"""


@pytest.mark.parametrize("line", FAULTS)
def test_code_that_cannot_be_compiled_gets_its_file_line_and_cause(line):
    Path("mine.py").write_text(MINE % line)
    model = PursuitModel(evader="mine.py:Mine", engine="compiled")
    model.evaders[0].strategy.model = model
    with pytest.raises(InputError, match=FAULTS[line]) as error:
        model.train(1)
    message = str(error.value)
    assert "mine.py, line 10" in message and line in message
    assert len(message) < 600


def test_code_that_cannot_be_compiled_runs_on_the_mesa_engine():
    Path("mine.py").write_text(MINE % "self.seen[knowledge.cell] = 1")
    model = PursuitModel(evader="mine.py:Mine", step_limit=5)
    with pytest.warns(PursuitWarning, match="Mine cannot be compiled"):
        model.train(2)
    assert model.evaders[0].strategy.seen


def test_an_edit_in_memory_to_a_global_is_noticed(monkeypatch):
    def play(model):
        model.train(2)
        monkeypatch.setattr(extensions, "WEIGHTS", [0.5, 0.5])
        model.train(2)
        monkeypatch.undo()

    class Cautious(Learner):
        compiled = True

        def onward(self, values, step):
            return extensions.blend(values)

    on_both(play, pursuer=Cautious, seed=0, step_limit=20)


SCRIPT = """\
from helper import worth
from pursuit.agents import Learner
from pursuit.model import PursuitModel

class Mine(Learner):
    compiled = True
    def update(self, q, step):
        q[step.state][step.action] = worth()

model = PursuitModel(pursuer=Mine, seed=0, engine="compiled")
model.train(1)
print(model.pursuers[0].q_table.max())
"""


@pytest.mark.slow
def test_the_cache_on_disk_serves_a_class_without_a_file_until_its_helper_is_edited():
    def run(worth):
        Path("helper.py").write_text(f"WORTH = {worth}\ndef worth():\n    return WORTH\n")
        command = [sys.executable, "-B", "-c", SCRIPT]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        return float(done.stdout), "Compiling Mine" in done.stderr

    fresh = int.from_bytes(os.urandom(4))  # so that no earlier run has left it in the cache
    assert [run(fresh), run(fresh)] == [(fresh, True), (fresh, False)]
    assert run(fresh + 1) == (fresh + 1, True)


@pytest.mark.slow
def test_the_cache_serves_the_same_class_once_its_first_module_has_gone():
    source = SCRIPT.replace("from helper import worth", f"worth = lambda: {os.getpid()}.5")
    for module in "first", "second":
        Path(f"{module}.py").write_text(source)
        command = [sys.executable, "-c", f"import {module}"]
        assert float(subprocess.check_output(command)) == os.getpid() + 0.5
        Path(f"{module}.py").unlink()
