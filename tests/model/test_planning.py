"""Strategies that plan, teammates that share, and learners that see the others' actions."""

import numpy as np
import pytest
from games import CORRIDOR, Always, assert_same_run, game, on_both
from hypothesis import given, settings
from planners import Marking, Peeking, Tallying
from setups import setups

from pursuit.agents import EAST, NORTH, WEST, Chase, InputError, Strategy
from pursuit.model import CAUGHT
from pursuit.model.exact.lower_bound import solve
from pursuit.model.frozen_play.evaluation import evaluate
from pursuit.model.frozen_play.frozen_tables import frozen_episodes
from pursuit.model.game.planning import NO_MOVE
from pursuit.model.pursuit_model import PursuitModel


class Asking(Always):
    def prepare(self, task):
        self.task = task


def rules_of(**settings):
    return PursuitModel(map=CORRIDOR, pursuer=Asking(0), **settings).pursuers[0].strategy.task.rules


def test_the_rules_answer_as_worked_by_hand():
    rules = rules_of(n_evaders=2)
    cells, reward, is_over = rules.outcome([0, 2, 5], [EAST, WEST, NO_MOVE])
    assert (cells.tolist(), reward, is_over) == ([1, CAUGHT, 5], 10, False)
    assert rules.outcome([4, CAUGHT, 5], [EAST, 0, NORTH])[1:] == (10, True)
    assert rules.outcome([0, 1, 5], [EAST, WEST, EAST]).cells.tolist() == [1, 0, 6]
    assert rules_of(swap_captures=True).outcome([0, 1], [EAST, WEST]).is_over
    for cells, actions in ([0, 1], [0, 0]), ([0, 1, 7], [0, 0, 0]), ([0, 1, 2], [0, 4, 0]):
        with pytest.raises(InputError, match="The rules"):
            rules.outcome(cells, actions)


@settings(max_examples=20)
@given(setups())
def test_the_rules_say_what_the_model_does(given):
    given |= {"steady": True} if given.get("turns") else {}  # whose draws come in another order
    given |= {"map": "ring"} if given["map"].nodes else {}  # which has the four actions
    model = PursuitModel(**given, engine="mesa")
    model.pursuers[0].speed = 0.5  # which those who hold the rules must see
    for agent in model.players:
        agent.strategy = Asking(agent.number % 4, 1, 2, 2, 3, 0, 0)
    model.start_episode()
    rules, rng = model.evaders[0].strategy.task.rules, np.random.default_rng()
    while not model.episode.over:
        cells = [CAUGHT if agent.caught else agent.cell for agent in model.players]
        rng.bit_generator.state = model.rng.bit_generator.state
        rng.random(len(model.schedule.active))  # the draws of the actions
        model.step()
        actions = [agent.action or 0 for agent in model.players]
        outcome = rules.draw(cells, actions, rng, model.episode.steps)
        assert outcome.cells.tolist() == [CAUGHT if a.caught else a.cell for a in model.players]
        assert outcome[1:] == (model.episode.last_reward, model.episode.all_caught)


def test_a_planner_knows_everyones_cell_in_the_order_of_the_players():
    model = game((0, 0), (2, 0), (4, 0), (6, 0), pursuer=Asking(0), n_pursuers=2, n_evaders=2)
    model.evaders[1].strategy = Asking(0)
    for agent in *model.pursuers, model.evaders[1]:
        task = agent.strategy.task
        assert task.rules.cells_known(agent.knowledge).tolist() == [0, 2, 4, 6]
    model.pursuers[0].remove()
    model.start_episode([(1, 0), (3, 0), (5, 0)])
    assert task.rules.cells_known(agent.knowledge).tolist() == [1, 3, 5]


def test_a_planner_is_compiled_and_its_draws_follow_the_seed():
    given = {"pursuer": Peeking, "evader_speed": 0.5, "step_limit": 20}
    models = on_both(lambda model: model.train(5), **given, seed=0)
    assert models[1].engine_used == "compiled"
    untrained = PursuitModel(**given, seed=1)
    assert frozen_episodes(models[1], 9, seed=3).equals(frozen_episodes(untrained, 9, seed=3))
    for model in models:
        model.train(2)
    assert_same_run(*models)


@pytest.mark.parametrize(("flag", "state"), [("omniscient", "full"), ("tracks", "guess")])
def test_a_strategy_can_know_what_a_state_can(flag, state):
    cls = type("Knowing", (Chase,), {flag: True})
    on_both(lambda model: model.train(20), pursuer=cls, seed=0)
    known = []
    for pursuer in {"pursuer": cls}, {"state": state}, {"pursuer": Chase}:
        model = game((0, 0), (6, 0), sight_range=1, evader_speed=0, **pursuer)
        model.pursuers[0].speed = 0
        model.grid.move_agent(model.evaders[0], (3, 0))
        for _ in range(30):
            model.step()
        known.append(model.pursuers[0].knowledge.target)
    assert known[0] == known[1] != known[2]


def test_the_solver_prepares_a_pure_strategy():
    class Still(Strategy):
        pure = True

        def prepare(self, task):
            self.answer = np.eye(len(task.board.actions))[-1]

        def probabilities(self, knowledge):
            return self.answer

    assert solve(map=CORRIDOR, evader=Still, stay=True).floor_steps == pytest.approx(8 / 3)


def test_a_transition_has_the_others_actions():
    team = {"pursuer": [Tallying(), Always(EAST)], "evader": [Always(WEST), Always(NORTH)]}
    model = game((0, 0), (2, 0), (4, 0), (6, 0), **team, **{"pursuer.1.speed": 0})
    model.step()  # in which the first evader is caught
    model.step()
    assert model.pursuers[0].strategy.counts.tolist() == [
        [0, 2, 0, 0],
        [1, 0, 0, 1],
        [1, 0, 0, 0],
    ]
    given = {"pursuer": [Tallying, "chase"], "n_evaders": 2, "seed": 0, "step_limit": 30}
    on_mesa, compiled = (m.pursuers[0].strategy for m in on_both(lambda m: m.train(5), **given))
    assert on_mesa.counts.tolist() == compiled.counts.tolist()


def test_a_team_shares_an_object_which_frozen_play_leaves_as_it_was():
    given = {"pursuer": Marking, "n_pursuers": 2, "evader": Marking, "seed": 0, "step_limit": 9}
    for model in on_both(lambda model: (model.train(2), evaluate(model, 2)), **given):
        first, second, evader = (agent.strategy.marks for agent in model.players)
        assert first is second
        assert (first.sum(), evader.sum()) == (2 * model.steps, model.steps)
