import threading

import mesa
import numpy as np
import pytest
from games import CORRIDOR, assert_same_run

from pursuit.agents import Flee, StateEncoding, Strategy
from pursuit.agents.registry import PURSUERS, STATES
from pursuit.model import PursuitModel, evaluate
from pursuit.model.settings.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore::pursuit.agents.PursuitWarning")
needs_events = pytest.mark.skipif(
    not hasattr(mesa.Model, "schedule_event"), reason="events came with Mesa 3.5"
)


@pytest.mark.parametrize("limit", [30, 500])
def test_the_step_limit_is_the_models_own(limit):
    model = PursuitModel(pursuer="chase", evader="dodge", step_limit=limit, seed=0)
    assert evaluate(model, 5)["mean_steps"] == limit
    assert evaluate(model, 5, step_limit=7)["mean_steps"] == 7


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
@pytest.mark.parametrize(
    "settings",
    [{"pursuer": name} for name in PURSUERS.built_in]
    + [
        {
            "state": name,
            "n_pursuers": 2,
            "n_evaders": 2,
            "map": CORRIDOR if name == "joint" else "thesis",
        }
        for name in STATES.built_in
    ],
    ids=str,
)
def test_a_run_goes_on_as_if_it_had_not_been_evaluated(settings, engine):
    models = [PursuitModel(seed=3, step_limit=40, engine=engine, **settings) for _ in range(2)]
    for model in models:
        model.train(3)
        for _ in range(7):
            model.step()
    evaluate(models[0], 3)
    assert [a.trail for a in models[0].players] == [a.trail for a in models[1].players]
    for model in models:
        model.train(3)
    assert_same_run(*models)


def test_frozen_play_leaves_the_positions_that_portable_remembers():
    model = PursuitModel(preset="portable", seed=0, engine="mesa")
    model.step()
    recent = model.pursuers[0].strategy.recent.tolist()
    evaluate(model, 1)
    assert model.pursuers[0].strategy.recent.tolist() == recent


class Numbering(StateEncoding):
    def __init__(self):
        self.numbers = {}

    def shape(self, board):
        return (board.cells**2,)

    def encode(self, knowledge):
        pair = knowledge.cell, knowledge.target.cell
        return (self.numbers.setdefault(pair, len(self.numbers)),)


def test_a_states_memory_keeps_no_trace():
    model = PursuitModel(state=Numbering, seed=0)
    model.train(1)
    encoding = model.pursuers[0].encoding
    before = dict(encoding.numbers)
    evaluate(model, 5)
    assert model.pursuers[0].encoding is encoding
    assert encoding.numbers == before


class Diarist(Strategy):
    def __init__(self):
        self.lock, self.cells = threading.Lock(), []

    def probabilities(self, knowledge):
        self.cells.append(knowledge.cell)
        return np.full(4, 0.25)


def test_a_strategy_that_cannot_be_copied_whole_keeps_no_trace():
    model = PursuitModel(evader=Diarist, seed=0)
    assert evaluate(model, 2)["total_steps"] > 0
    assert model.evaders[0].strategy.cells == []


class Refereed(PursuitModel):
    def __init__(self, **settings):
        self.draws, self.moves = [], 0
        super().__init__(**settings)
        self.referee = mesa.Agent(self)
        self.referee.seen = []
        self.grid.place_agent(self.referee, self.board.positions[0])

    def step(self):
        super().step()
        self.moves += 1
        self.draws.append(self.random.random())
        self.referee.seen.append(self.pursuers[0].pos)
        self.grid.move_agent(self.referee, self.pursuers[0].pos)
        self.pursuers[0].followed = True


def test_a_subclass_and_its_own_agents_keep_no_trace():
    model, twin = Refereed(seed=0), Refereed(seed=0)
    evaluate(model, 2)
    assert (model.moves, model.draws, model.referee.seen) == (0, [], [])
    assert not hasattr(model.pursuers[0], "followed")
    assert model.referee in model.grid.get_cell_list_contents([model.board.positions[0]])
    assert model.random.random() == twin.random.random()


@needs_events
def test_scheduled_events_wait_for_the_run():
    from mesa.time import Schedule

    model, fired = PursuitModel(seed=0), []

    def note():
        fired.append(model.time)

    model.schedule_event(note, at=5)
    model.schedule_recurring(note, Schedule(interval=4, start=4, count=2))
    model.step()
    assert evaluate(model, 3) == evaluate(PursuitModel(seed=0), 3)
    assert fired == []
    for _ in range(11):
        model.step()
    assert (fired, model.steps, model.time) == ([4, 5, 8], 12, 12)


def test_a_new_wander_takes_the_place_of_an_evaders_own():
    saved = PursuitModel(evader=[Flee(0.2), Flee(0.3)]).current_settings()
    model = PursuitModel(**saved.replace(wander=0.5).keywords())
    assert [evader.strategy.wander for evader in model.evaders] == [0.5, 0.5]
    both = Settings.create().replace(**{"wander": 0.9, "evader.wander": 0.1})
    assert both.parameters == {"evader.wander": 0.1}
