"""What a Mesa user does to agents, the grid or the collector works, or is refused by name."""

import copy
import pickle

import pytest
from games import assert_same_run, game, on_both, rows

from pursuit.agents import InputError, PursuerAgent, WallAgent
from pursuit.batch import EpisodeModel
from pursuit.model import PursuitModel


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
