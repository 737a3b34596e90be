"""The compiled engine plays the Mesa model's game, or says why it will not."""

import signal

import mesa
import pytest
from games import Always, assert_same_run, on_both, rows
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from own_games import Tollgate
from pandas.testing import assert_frame_equal
from setups import SETTINGS, setups, without_contradictions

from pursuit.agents import (
    Dodge,
    Flee,
    InputError,
    PursuerAgent,
    Sarsa,
    Strategy,
)
from pursuit.agents.errors import PursuitWarning
from pursuit.model import PursuitModel, evaluate, parse_map, trajectories
from pursuit.model.compiled.bridge import Batch


def with_marks(given, marks):
    """Turn the first floor cells of the map into start marks."""
    if given["map"].nodes:
        return given
    text = given["map"].text()
    for mark in marks:
        text = text.replace(".", mark, 1)
    return given | {"map": parse_map(text)}


@pytest.mark.parametrize("examples", [6, pytest.param(120, marks=pytest.mark.slow)])
def test_both_engines_give_one_run(examples):
    marks = st.sampled_from(["", "", "PPP", "EEEPPP"])
    drawn = given(setups(), st.integers(0, 9), marks)
    settings(max_examples=examples)(drawn(give_one_run))()


def give_one_run(given, steps, marks):
    def play(model):
        model.train(4)
        for _ in range(steps):
            model.step()
        model.train(4)

    on_mesa, compiled = on_both(play, **with_marks(given, marks))
    assert evaluate(on_mesa, 2, step_limit=9) == evaluate(compiled, 2, step_limit=9)


def all_that_shows(agent):
    grid, there = agent.model.grid, [agent.pos] if agent.pos else []
    shown = [agent.pos, agent in grid.get_cell_list_contents(there), agent.previous_cell]
    shown += agent.caught, agent.action, agent.exploring, agent.plan, agent.captures, agent.state
    shown += agent.knowledge[1:], agent.q_table is not None and agent.q_table.sum()
    return repr(shown).replace("np.int64", "").replace("(", "").replace(")", "")


@pytest.mark.slow
@settings(max_examples=25, phases=[Phase.generate])
@given(
    SETTINGS.map(without_contradictions),
    st.sampled_from([PursuitModel, Tollgate]),
    st.sampled_from(["sarsa", "sarsa+chase+sarsa"]),
    st.sampled_from(["flee+learner", "hide+dodge"]),
)
def test_they_do_so_with_reporters_tables_of_steps_and_rules_of_a_subclass(
    given, game, pursuer, evader
):
    # Few kinds of loop, since each takes some seconds to compile.
    given |= {"pursuer": pursuer, "evader": evader, "state": "last_seen", "swap_captures": False}
    given |= {"known_start": False, "captors": min(given["captors"], pursuer.count("+") + 1)}
    models = [game(**given, engine=engine) for engine in ("mesa", "compiled")]
    for model in models:
        record = model.datacollector
        record.add_reporter("model", lambda m: (m.steps, m.alpha, m.running, repr(m.episode)))
        record.add_agent_reporter("agent", all_that_shows)
        model.train(3)
        model.step()
        model.train(2)
    assert_same_run(*models)
    for table in (
        lambda m: m.datacollector.get_agent_vars_dataframe(),
        lambda m: trajectories(m, 3),
    ):
        assert_frame_equal(*map(table, models))


@pytest.mark.parametrize("preset", ["thesis", "research", "tuned"])
@pytest.mark.slow
def test_long_runs_agree(preset):
    on_both(lambda model: model.train(400), preset=preset, seed=1)


@pytest.mark.parametrize(
    "given",
    [
        {"preset": "tuned", "map": "maze", "pursuer.memory_size": 50},
        {"preset": "tuned", "n_evaders": 2},
        {"pursuer": "sarsa_lambda+chase", "evader": "learner+hide+flee", "state": "guess"},
        {"state": "guess", "n_evaders": 3, "known_start": False, "detection": 0.5, "shaping": 1},
        {"turns": True, "pursuer": "chase+minimax_q", "evader": "linear_sarsa+minimax_q+sarsa"},
    ],
)
@pytest.mark.slow
def test_the_engines_can_take_turns_at_any_step(given):
    reference, mixed = PursuitModel(**given, seed=4), PursuitModel(**given, seed=4)
    batch = None
    for _ in range(150):
        (batch := Batch.ready_for(mixed, batch)).play(10, [3])
        mixed.step()
        for _ in range(4):
            reference.step()
    assert_same_run(reference, mixed)


class Drift(Strategy):
    pure = True
    heading = 0

    def probabilities(self, knowledge):
        return [0.7 if action == Drift.heading else 0.1 for action in range(4)]


def test_a_change_between_calls_takes_effect(monkeypatch):
    def play(model):
        evader, pursuer = model.evaders[0], model.pursuers[0]
        for change in (
            lambda: setattr(evader.strategy, "wander", 1.0),
            lambda: setattr(evader, "strategy", Dodge()),
            lambda: setattr(evader, "strategy", "learner"),
            lambda: setattr(evader, "strategy", Drift()),
            lambda: monkeypatch.setattr(Drift, "heading", 2),
            lambda: setattr(pursuer, "q_table", -pursuer.q_table),
            lambda: setattr(pursuer, "strategy", "sarsa_lambda"),
            lambda: setattr(model, "epsilon", 0.1),
            lambda: setattr(model, "learning", False),
        ):
            model.step()
            change()
            model.train(3)
        monkeypatch.undo()

    on_both(play, seed=0, step_limit=40)


class Lazy(Flee):
    def probabilities(self, knowledge):
        return [1, 0, 0, 0]


class Peeking(Strategy):
    pure = True

    def probabilities(self, knowledge):
        return [1, 0, 0, 0] if len(knowledge.opponents) > 1 else [0, 1, 0, 0]


class Eager(Sarsa):
    def onward(self, values, step):
        return 0.0


class Still(PursuerAgent):
    def move(self):
        pass


def patch(owner, name):
    original = getattr(owner, name)
    return lambda *arguments: original(*arguments)


CHANGES = {
    "Always does not ask": lambda m, _: setattr(m.evaders[0], "strategy", Always(0)),
    "Lazy does not ask": lambda m, _: setattr(m.evaders[0], "strategy", Lazy()),
    "reads `teammates` or `opponents`": lambda m, _: setattr(m.evaders[0], "strategy", Peeking()),
    "Eager does not ask": lambda m, _: setattr(m.pursuers[0], "strategy", Eager()),
    "Still overrides `move`": lambda m, _: Still(m),
    "overrides `capture`": lambda m, _: setattr(m.pursuers[0], "capture", lambda: None),
    "overrides `learn`": lambda _, mp: mp.setattr(
        PursuerAgent, "learn", patch(PursuerAgent, "learn")
    ),
    "`step` has been replaced": lambda m, _: setattr(m, "step", patch(m, "step")),
    "has been replaced": lambda m, _: setattr(
        m, "datacollector", mesa.DataCollector({"n": "steps"})
    ),
    "schedule": lambda m, _: setattr(m.schedule, "stages", (*m.schedule.stages, "step")),
    "another shape or type": lambda m, _: setattr(
        m.pursuers[0], "visits", m.pursuers[0].visits.astype("i4")
    ),
}


@pytest.mark.parametrize("reason", CHANGES)
def test_what_the_compiled_engine_would_ignore(reason, monkeypatch):
    automatic, insisting = (PursuitModel(engine=e, step_limit=5) for e in ("auto", "compiled"))
    for model in (automatic, insisting):
        CHANGES[reason](model, monkeypatch)
    with pytest.warns(PursuitWarning, match=reason):
        automatic.train(2)
    assert (automatic.engine_used, automatic.episodes_done) == ("mesa", 2)
    with pytest.raises(InputError, match=reason):
        insisting.train(2)


def test_a_subclass_is_compiled_unless_it_overrides():
    class Named(PursuitModel):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            self.name = "mine"

    class Counting(Named):
        calls = 0

        def step(self):
            self.calls += 1
            super().step()

    named, counting = Named(seed=1), Counting(seed=1)
    named.train(3)
    with pytest.warns(PursuitWarning, match="Counting overrides `step`"):
        counting.train(3)
    assert named.engine_used == "compiled"
    assert counting.calls == rows(named)["steps"].sum()


@pytest.mark.skipif(not hasattr(mesa.Model, "schedule_event"), reason="Mesa 3.3 has no events")
def test_scheduled_events_are_kept():
    model, fired = PursuitModel(seed=0), []
    model.train(3)
    assert model.time == model.steps

    def note():
        fired.append(model.steps)

    due = model.steps + 2
    model.schedule_event(note, after=2)
    with pytest.warns(PursuitWarning, match="scheduled events"):
        model.train(3)
    assert fired == [due]


def test_ctrl_c_in_the_middle_of_a_step_leaves_the_model_whole():
    class Interrupted(PursuerAgent):
        def capture(self):
            if self.model.steps == 30:
                signal.raise_signal(signal.SIGINT)
            super().capture()

    class Model(PursuitModel):
        pursuer_class = Interrupted

    stopped, unbroken = Model(seed=0, engine="mesa"), PursuitModel(seed=0)
    with pytest.raises(KeyboardInterrupt):
        stopped.train(10**6)
    stopped.train(150 - stopped.episodes_done)
    unbroken.train(150)
    assert_same_run(stopped, unbroken)
