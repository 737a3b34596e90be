"""The environments in turns and on graphs."""

import numpy as np
import pytest
from games import Always
from pettingzoo.test import api_test

from pursuit.agents import EAST, NORTH, InputError
from pursuit.model.env import PursuerEnv, env, parallel_env, vector_env

ENGINES = pytest.mark.parametrize("engine", ["mesa", "compiled"])


def places(pursuer, evader):
    return {"positions": [(pursuer, 0), (evader, 0)]}


@ENGINES
def test_an_evader_outside_sees_the_pursuers_move_and_is_paid_all_since_it_decided(engine):
    game = PursuerEnv(map="open:5x1", turns=True, control="evaders", pursuer="chase", engine=engine)
    seen, _ = game.reset(seed=0, options=places(0, 3))
    assert seen[6] == 1 / 4
    seen, *rest = game.step(NORTH)
    assert (seen[6], *rest) == (2 / 4, 1, False, False, {})
    assert game.step(NORTH)[1:4] == (1 - 10, True, False)
    game.reset(options=places(0, 1))  # it is caught before it can decide
    assert game.step(EAST)[1:4] == (-10, True, False)


@ENGINES
def test_the_aec_form_gives_each_side_its_turn(engine):
    game = env(map="open:5x1", turns=True, control="both", engine=engine)
    game.reset(seed=0, options=places(0, 2))
    asked = []
    for name in game.agent_iter():
        seen, reward, terminated, *_ = game.last()
        asked.append((name[0], seen[6] * 4, reward, terminated))
        game.step(None if terminated else EAST if name[0] == "p" else NORTH)
    assert asked[:3] == [("p", 2, 0, False), ("e", 1, 0, False), ("p", 2, -1, False)]
    assert sorted((name, reward, end) for name, _, reward, end in asked[3:]) == [
        ("e", 1 - 10, True),
        ("p", 10, True),
    ]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.slow
def test_pettingzoos_own_test_passes_in_turns_on_a_graph():
    api_test(env(map="petersen", turns=True, control="both", n_pursuers=2, n_evaders=2), 300)


@pytest.mark.parametrize("control", ["pursuers", "evaders"])
def test_both_engines_give_the_same_games(control):
    given = {"map": "petersen", "turns": True, "n_pursuers": 2, "evader": "sarsa+flee", "seed": 1}
    games = [
        vector_env(3, control=control, step_limit=6, engine=e, **given)
        for e in ("mesa", "compiled")
    ]
    np.testing.assert_equal(*(game.reset(seed=1) for game in games))
    for actions in np.random.default_rng(0).integers(0, 3, (80, 3, 2)):
        np.testing.assert_equal(*(game.step(actions) for game in games))


@ENGINES
def test_a_graph_has_a_mask_of_the_actions(engine):
    game = PursuerEnv(map="streets:9:0", stay=True, engine=engine)
    board, (_, info) = game.games.board, game.reset(seed=0)
    for _ in range(5):
        cell = game.games.engine.truth()[0][0, 0]
        edges = sum(cell in edge for edge in game.games.settings.map.edges)
        assert info["action_mask"].tolist() == [1] * edges + [0] * (board.ways - edges) + [1]
        _, _, terminated, _, info = game.step(game.action_space.sample(info["action_mask"]))
        info = game.reset()[1] if terminated else info


def test_what_an_environment_refuses():
    with pytest.raises(InputError, match=r"control: in turns.* Use `env`"):
        parallel_env(turns=True, control="both")
    with pytest.raises(InputError, match="control: in turns"):
        vector_env(2, turns=True, control="both")
    with pytest.raises(InputError, match="observation: 'grid' needs a grid"):
        PursuerEnv(map="petersen", observation="grid", evader=Always(0))


def test_a_vector_environment_takes_a_dict():
    games = vector_env(2, {"map": "petersen", "n_pursuers": 2, "engine": "mesa"})
    assert games.reset(seed=0)[1]["action_mask"].shape == (2, 2, 3)
