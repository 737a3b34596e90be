"""The rules of an episode, on the Mesa model."""

import gc
import weakref

import mesa
import numpy as np
import pytest
from games import Always, assert_same_run, game, maps, rows
from hypothesis import given, settings
from hypothesis import strategies as st

from pursuit.agents import EAST, NORTH, WEST, EvaderAgent, InputError, PursuerAgent, WallAgent
from pursuit.model import PursuitModel, evaluate, parse_map


def outcome(model):
    model.run_episode()
    return rows(model)[["reward", "steps", "caught"]].iloc[-1].tolist()


def test_it_is_a_mesa_model_with_walls_on_its_grid():
    model = PursuitModel(seed=0)
    assert isinstance(model.grid, mesa.space.MultiGrid)
    assert isinstance(model.datacollector, mesa.DataCollector)
    walls = {wall.pos for wall in model.agents_by_type[WallAgent]}
    assert walls == {(6, 8), (6, 7), (0, 6), (1, 6), (2, 6), (2, 4), (2, 3), (5, 2), (6, 2), (7, 2)}
    assert len({agent.unique_id for agent in model.agents}) == 12
    model.train(2)
    model.step()
    assert all(agent in model.grid[agent.pos] for agent in model.players)


@pytest.mark.parametrize(("limit", "expected"), [(3, [8, 3, 1]), (2, [-2, 2, 0])])
def test_a_capture_in_the_last_allowed_step_counts(limit, expected):
    model = game((0, 0), (3, 0), pursuer=Always(EAST), evader=Always(NORTH), step_limit=limit)
    assert outcome(model) == expected


@pytest.mark.parametrize(("swap_captures", "expected"), [(False, [-5, 5, 0]), (True, [10, 1, 1])])
def test_swapping(swap_captures, expected):
    sides = {"pursuer": Always(EAST), "evader": Always(WEST)}
    assert (
        outcome(game((2, 0), (3, 0), **sides, swap_captures=swap_captures, step_limit=5))
        == expected
    )


def test_stepping_onto_a_cell_that_is_being_left_is_no_capture():
    model = game((0, 0), (1, 0), pursuer=Always(EAST), evader=Always(EAST), swap_captures=True)
    assert outcome(model) == [5, 6, 1]


def test_nobody_reacts_to_a_move_of_the_same_step():
    model = game((0, 0), (6, 0), pursuer=Always(EAST), evader=Always(WEST))
    model.step()
    model.step()
    assert [known.target.pos for known in model.evaders[0].strategy.known] == [(0, 0), (1, 0)]
    assert [known.target.pos for known in model.pursuers[0].strategy.known] == [(6, 0), (5, 0)]


def test_the_order_of_activation_changes_nothing():
    ends = []
    for order in (1, -1):
        model = game((1, 0), (3, 0), pursuer="chase", evader="flee")
        model.schedule.activate(model.players[::order])
        ends.append(outcome(model))
    assert ends == [[6, 5, 1]] * 2


@settings(max_examples=40)
@given(maps(least=4), st.integers(0, 99), st.booleans())
def test_nobody_learns_a_position_that_it_has_not_seen(game_map, seed, share_sight):
    model = PursuitModel(
        map=game_map, n_pursuers=2, n_evaders=2, seed=seed, share_sight=share_sight
    )
    known = {(a, b): b.cell for a in model.players for b in a.opponents}
    while model.step() or not model.episode.over:
        for agent in model.schedule.agents:
            eyes = model.pursuers if share_sight and agent in model.pursuers else [agent]
            for other, sighting in zip(agent.opponents, agent.knowledge.opponents, strict=True):
                in_sight = any(model.board.sees[eye.cell, other.cell] for eye in eyes)
                known[agent, other] = other.cell if in_sight else known[agent, other]
                assert (sighting.cell, sighting.in_sight) == (known[agent, other], in_sight)


def test_capture_range_needs_sight_and_a_short_path():
    still = {"pursuer": Always(WEST), "evader": Always(NORTH), "step_limit": 1}
    corner = parse_map("#.\n..")
    assert outcome(game((0, 0), (2, 0), capture_range=2, **still))[2] == 1
    assert outcome(game((0, 0), (3, 0), capture_range=2, **still))[2] == 0
    assert outcome(game((0, 0), (2, 0), capture_range=2, sight_range=1, **still))[2] == 0
    assert outcome(game((0, 0), (1, 1), map=corner, capture_range=1, **still))[2] == 0


def test_a_slow_evader_moves_so_often():
    model, moved = game((0, 0), (3, 0), evader=Always(EAST), evader_speed=0.3), []
    for _ in range(1000):
        model.start_episode([(0, 0), (3, 0)])
        model.step()
        moved.append(model.evaders[0].pos == (4, 0))
    assert np.mean(moved) == pytest.approx(0.3, abs=0.05)


def test_teams_share_the_reward_and_the_row_says_who_caught_whom():
    team = [Always(EAST), Always(WEST)]
    model = game(
        (0, 0), (6, 0), (5, 0), (1, 0), (3, 0), pursuer=team, evader=Always(NORTH), n_evaders=3
    )
    model.step()
    assert [evader.pos for evader in model.evaders] == [None, None, (3, 0)]
    assert len(model.pursuers[0].knowledge.opponents) == 1
    assert outcome(model) == [20 - 1 + 10, 3, 1]
    assert rows(model).iloc[0, 6:].tolist() == [2, 1, 1, 1, 1, 3]


def test_share_q_is_one_table():
    shared, apart = (PursuitModel(n_pursuers=2, share_q=on).pursuers for on in (True, False))
    assert shared[0].q_table is shared[1].q_table
    assert not np.array_equal(apart[0].q_table, apart[1].q_table)


def test_a_finished_episode_stays_until_the_next_step():
    model = game((0, 0), (1, 0), pursuer=Always(EAST), evader=Always(NORTH))
    model.step()
    assert (model.pursuers[0].pos, model.evaders[0].pos) == ((1, 0), None)
    model.step()
    assert (model.episodes_done - model.episode.over, model.episode.steps) == (1, 1)


def test_starts_are_distinct_and_uniform():
    model, starts = PursuitModel(map=parse_map("..."), seed=0), []
    for _ in range(1200):
        model.start_episode()
        starts.append(tuple(agent.cell for agent in model.players))
    pairs, counts = np.unique(starts, axis=0, return_counts=True)
    assert pairs.tolist() == [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]]
    assert counts == pytest.approx([200] * 6, abs=45)


def test_one_seed_gives_one_run():
    drawn = PursuitModel()
    models = [drawn, *(PursuitModel(**{name: drawn.settings.seed}) for name in ("seed", "rng"))]
    other = PursuitModel(rng=np.random.default_rng(5))
    again = PursuitModel(seed=other.settings.seed)
    for model in (*models, other, again):
        model.train(50)
    assert_same_run(models[0], models[1])
    assert_same_run(models[0], models[2])
    assert_same_run(other, again)
    assert not rows(drawn).equals(rows(other))
    with pytest.raises(InputError, match="not both"):
        PursuitModel(seed=1, rng=1)


def test_agents_join_and_leave_between_episodes():
    model = PursuitModel(seed=0, pursuer="chase")
    model.train(3)
    model.step()
    with pytest.raises(InputError, match="between episodes"):
        EvaderAgent(model)
    assert len(model.agents) == 12
    model.run_episode()
    learner = PursuerAgent(model, "q_learning")
    extra = EvaderAgent(model, "random")
    model.train(3)
    assert learner.visits.sum() == rows(model)["steps"][4:].sum()
    assert rows(model)["evader_1_caught_step"][:4].equals(rows(model)["steps"][:4])
    assert (rows(model)["evader_2_caught_by"] > 0).tolist() == [False] * 4 + [True] * 3
    extra.remove()
    model.train(1)
    assert rows(model)["evader_2_caught_by"].iloc[-1] == 0


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
def test_frozen_play_leaves_no_trace(engine):
    first, second = (
        PursuitModel(seed=2, engine=engine, pursuer="sarsa_lambda", evader="random") for _ in "12"
    )
    for model in (first, second):
        model.train(5)
        model.step()
    assert evaluate(first, 10) == evaluate(first, 10) != evaluate(first, 10, seed=1)
    for model in (first, second):
        model.train(5)
    assert_same_run(first, second)


def test_different_pursuers_meet_the_same_frozen_starts():
    starts = []
    for pursuer in ("sarsa", "chase"):
        noted = []

        class Noting(PursuitModel):
            def start_episode(self, positions=None, noted=noted):
                super().start_episode(positions)
                noted.append([agent.pos for agent in self.players])

        evaluate(Noting(pursuer=pursuer, engine="mesa"), 8)
        starts.append(noted[1:])
    assert starts[0] == starts[1]
    assert len(starts[0]) == 8


def test_a_dropped_model_is_freed():
    model = PursuitModel()
    model.train(1)
    reference = weakref.ref(model)
    del model
    gc.collect()
    assert reference() is None


@pytest.mark.slow
def test_large_models_made_in_a_loop_do_not_pile_up():
    large = parse_map(("." * 35 + "\n") * 35)
    gc.disable()
    try:
        models = [weakref.ref(PursuitModel(map=large)) for _ in range(4)]
        assert [model() is None for model in models] == [True, True, True, False]
    finally:
        gc.enable()
