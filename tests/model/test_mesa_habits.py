"""What a Mesa user does to agents, the grid or the collector works, or is refused by name."""

import copy
import pickle

import mesa
import numpy as np
import pytest
from games import assert_same_run, game, on_both, rows

from pursuit.agents import InputError, PursuerAgent, WallAgent
from pursuit.batch import EpisodeModel, load_run, save_run
from pursuit.model import PursuitModel, evaluate
from pursuit.model.settings.declaration import OWN, SETTINGS


def wall_of(model):
    return model.agents_by_type[WallAgent][0]


REFUSED_AT_ONCE = [
    (lambda m: m.grid.move_agent(m.pursuers[0], wall_of(m).pos), "is not floor"),
    (lambda m: m.grid.move_agent(m.pursuers[0], (-1, 0)), "is not floor"),
    (lambda m: m.grid.place_agent(m.pursuers[0], (0, 0)), "on the grid already"),
    (lambda m: m.grid.swap_pos(m.pursuers[0], wall_of(m)), "is not floor"),
    (lambda m: m.grid.move_agent(wall_of(m), (0, 0)), "Walls come from the map"),
    (lambda m: m.grid.remove_agent(wall_of(m)), "Walls come from the map"),
    (lambda m: wall_of(m).remove(), "Walls come from the map"),
    (lambda m: setattr(m.pursuers[0], "pos", m.evaders[0].pos), "follows the grid"),
    (lambda m: setattr(m.pursuers[0], "pos", None), "follows the grid"),
    (lambda m: m.datacollector.collect(m), "collects by itself"),
    (lambda m: setattr(m, "gamma", 0.1), r"PursuitModel\(gamma=...\)"),
    (lambda m: m.agents_by_type[PursuerAgent].set("alpha", 2), "pursuer.1.alpha: 2 is not"),
    (lambda m: setattr(m.evaders[0], "speed", 2), "evader.1.speed: .* slow the others"),
    (lambda m: setattr(m.evaders[0], "state", "guess"), "evader.1.state: Flee does not learn"),
    (lambda m: setattr(m.evaders[0], "epsilon", 0), "evader.1.epsilon: Flee does not learn"),
    (lambda m: setattr(m.pursuers[0], "state", "gess"), "pursuer.1.state: .* mean 'guess'"),
    (lambda m: setattr(m, "speed", 0.5), "Assign it on an agent"),
    (lambda m: setattr(m.pursuers[0], "learning", False), "on the PursuitModel"),
    (lambda m: setattr(m.grid, "torus", True), "torus="),
    (lambda m: setattr(m.grid, "width", 30), "comes from the map"),
    (lambda m: setattr(m.grid, "height", 30), "comes from the map"),
    (lambda m: setattr(m, "settings", m.settings.replace(stay=True)), "built from its stay"),
]


@pytest.mark.parametrize(("habit", "message"), REFUSED_AT_ONCE)
def test_a_refusal_leaves_the_model_as_it_was(habit, message):
    model, untouched = PursuitModel(seed=0), PursuitModel(seed=0)
    with pytest.raises(InputError, match=message):
        habit(model)
    for each in model, untouched:
        each.train(2)
    assert_same_run(model, untouched)
    assert [len(cell) for cell in model.grid] == [len(cell) for cell in untouched.grid]


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
@pytest.mark.parametrize(
    ("habit", "message"),
    [
        (lambda m: m.grid.remove_agent(m.evaders[0]), "disagree about evader 1"),
        (lambda m: setattr(m.evaders[0], "caught", True), "disagree about evader 1"),
        (lambda m: setattr(m.pursuers[0], "cell", m.evaders[0].cell), "disagree about pursuer 1"),
        (lambda m: m.evaders[0].get_caught(m.pursuers[0]), "only in a step"),
    ],
)
def test_a_game_at_odds_with_its_grid_is_not_played(habit, message, engine):
    model = PursuitModel(seed=0, engine=engine)
    habit(model)
    with pytest.raises(InputError, match=message):
        model.train(1)


def test_an_agent_that_is_moved_by_hand_acts_from_its_new_cell():
    model = game((0, 0), (3, 0), pursuer="chase", evader_speed=0)
    model.grid.move_agent(model.pursuers[0], (6, 0))
    model.step()
    assert model.pursuers[0].pos == (5, 0)

    def play(model):
        model.step()
        model.grid.remove_agent(model.pursuers[0])
        model.grid.place_agent(model.pursuers[0], (0, 0))
        model.train(2)

    on_both(play, seed=0)


def test_an_agent_is_removed_only_between_steps():
    class Eater(PursuerAgent):
        def capture(self):
            self.model.evaders[0].remove()

    model = PursuitModel(seed=0, n_evaders=2, engine="mesa")
    eater = Eater(model)
    with pytest.raises(InputError, match="only between steps"):
        model.step()
    model.deregister_agent(eater)
    model.train(1)
    assert (len(model.pursuers), len(model.evaders), len(rows(model))) == (1, 2, 1)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_plays_on_as_the_original_does(clone):
    model = PursuitModel(seed=0, n_pursuers=2, state="guess", step_limit=20)
    model.train(2)
    model.step()
    twin = clone(model)
    for each in twin, model:
        each.step()
        each.train(3)
    assert_same_run(model, twin)
    assert twin.engine_used == "compiled"

    batch = EpisodeModel(seed=0, episodes=5)
    batch.step()
    other = clone(batch)
    for each in other, batch:
        each.step()
    assert other.datacollector.model_vars == batch.datacollector.model_vars
    assert other.episodes_done == batch.episodes_done == 2


def test_every_setting_s_name_acts_or_is_refused():
    model, batch = PursuitModel(seed=0), EpisodeModel(seed=0)
    in_use = {model: {"alpha", "epsilon"}, batch: set()}
    in_use |= {agent: {*OWN, "shaping"} for agent in model.players}
    for owner, names in in_use.items():
        for name in SETTINGS.keys() - names:
            with pytest.raises(InputError, match=rf"^{name}: .* would do nothing"):
                setattr(owner, name, 0.1)
            assert not hasattr(owner, name)
    model.alpha = model.epsilon = 0.5
    model.run_episode()
    assert rows(model)[["alpha_now", "epsilon_now"]].values.tolist() == [[0.5, 0.5]]


class Discounting(PursuerAgent):
    alpha = speed = None

    def __init__(self, model, strategy=None):
        self.alpha = 0.25
        super().__init__(model, strategy)


class Keeping(PursuitModel):
    pursuer_class = Discounting

    def __init__(self, **settings):
        self.gamma = 0.5
        super().__init__(**settings)
        self.agents_by_type[Discounting].set("speed", 2)


def test_a_subclass_keeps_attributes_of_its_own_under_the_names_of_settings(tmp_path):
    model = Keeping(seed=0, engine="mesa", step_limit=3)
    model.gamma, model.pursuers[0].alpha = 0.75, 0.125
    with pytest.raises(InputError, match="step_limit"):
        model.step_limit = 5
    model.train(1)
    evaluate(model, 1)
    save_run(model, tmp_path / "run")
    opened = load_run(tmp_path / "run", game=Keeping)
    for each in model, copy.deepcopy(model), pickle.loads(pickle.dumps(model)), opened:
        assert (each.gamma, each.pursuers[0].alpha, each.pursuers[0].speed) == (0.75, 0.125, 2)
    del model.gamma
    assert not hasattr(model, "gamma")
    assert not model.current_settings().parameters


def test_an_agent_that_does_not_learn_may_have_a_state_of_its_own():
    class Moody(PursuerAgent):
        def move(self):
            self.state = "tired"
            super().move()

    agent = Moody(model := PursuitModel(seed=0), "chase")
    model.step()
    assert agent.state == "tired"


class Tutorial(PursuitModel):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.datacollector = mesa.DataCollector({"clock": "steps"})

    def step(self):
        super().step()
        self.datacollector.collect(self)


def test_a_collector_of_one_s_own_has_only_the_rows_that_one_collects():
    model = Tutorial(seed=0, step_limit=1, engine="mesa")
    model.train(6)
    assert evaluate(model, 2)["total_steps"] == 2
    assert rows(model)["clock"].tolist() == [1, 2, 3, 4, 5, 6]
    assert model.episode_record.column("episode").tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
@pytest.mark.parametrize("hold", [np.asarray, memoryview])
def test_a_column_that_is_held_keeps_its_rows_while_play_goes_on(hold, engine):
    model, untouched = (PursuitModel(seed=0, step_limit=5, engine=engine) for _ in "12")
    model.train(2)
    held = [hold(column) for column in model.datacollector.model_vars.values()]
    model.train(2)
    untouched.train(4)
    assert_same_run(model, untouched)
    assert [list(column) for column in held] == rows(model)[:2].T.values.tolist()
    assert {column.itemsize for column in model.datacollector.model_vars.values()} == {8}


@pytest.mark.parametrize("failing", [1, 2])
def test_a_reporter_that_fails_leaves_a_whole_row(failing):
    model, untouched = (PursuitModel(seed=0, step_limit=5, engine="mesa") for _ in "12")
    model.datacollector.add_reporter("odds", lambda m: 1 / (m.episodes_done - failing))
    for each in model, untouched:
        PursuerAgent(each)  # whose columns come after the reporter's
    with pytest.raises((ZeroDivisionError, RuntimeError), match="by zero"):
        model.train(3)
    model.train(3 - failing)
    untouched.train(3)
    assert rows(model).drop(columns="odds").equals(rows(untouched))
    assert rows(model)["odds"].isna().tolist() == [number == failing for number in (1, 2, 3)]


def test_truncating_drops_the_later_rows_of_the_model_and_of_its_agents():
    model = PursuitModel(seed=0, step_limit=5, engine="mesa")
    collector = model.datacollector
    collector.add_agent_reporter("cell", "cell")
    model.train(3)
    before, agents = rows(model), collector.get_agent_vars_dataframe()
    held = np.asarray(collector.model_vars["steps"])
    collector.truncate(1)
    assert rows(model).equals(before[:1])
    assert collector.get_agent_vars_dataframe().equals(agents[:2])
    assert held.tolist() == before["steps"].tolist()


@pytest.mark.parametrize("asks_for_empties", [False, True])
def test_the_grid_is_true_after_every_step(asks_for_empties):
    model = PursuitModel(seed=0, n_pursuers=2, n_evaders=2, pursuer="chase", step_limit=20)
    grid = model.grid
    for _ in range(60):
        model.step()
        standing = {(agent, agent.pos) for agent in model.agents if agent.pos}
        assert {(agent, pos) for cell, pos in grid.coord_iter() for agent in cell} == standing
        empty = model.board.cell_at.keys() - {pos for _, pos in standing}
        assert set(grid.select_cells(only_empty=True)) == empty
        assert not asks_for_empties or grid.empties == empty


def test_a_replaced_move_agent_has_a_say_in_moves_and_none_in_the_start():
    model = PursuitModel(seed=0, pursuer="chase")
    asked = []
    model.grid.move_agent = lambda agent, pos: asked.append((agent, pos))
    model.start_episode([(0, 0), (3, 0)])
    model.step()
    assert [agent.pos for agent in model.players] == [(0, 0), (3, 0)]
    assert asked[0] == (model.pursuers[0], (1, 0))


def test_an_agent_that_is_taken_out_of_the_schedule_s_set_stands_still():
    model = game((0, 0), (3, 0), pursuer="chase", evader="flee")
    model.schedule.agents.remove(model.evaders[0])
    model.step()
    assert [agent.pos for agent in model.players] == [(1, 0), (3, 0)]
