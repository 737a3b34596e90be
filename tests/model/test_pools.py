"""Pools, of which one member plays each episode."""

import numpy as np
import pytest
from games import CORRIDOR, assert_same_run, on_both, rows
from pandas.testing import assert_frame_equal

from pursuit.agents import Dodge, Flee, InputError, Pool
from pursuit.model import PursuitModel, evaluate, frozen_episodes, trajectories
from pursuit.model.env import PursuerVectorEnv
from pursuit.model.settings.settings import Settings


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (" Flee | DODGE ", Pool(["flee", "dodge"])),
        ("3*flee|0.5 * dodge", Pool(["flee", "dodge"], [3, 0.5])),
        ("hide+flee|dodge", ("hide", Pool(["flee", "dodge"]))),
        (Pool(["flee|dodge", "hide"]), Pool(["flee", "dodge", "hide"], [0.5, 0.5, 1])),
        (Pool(["flee+hide", "dodge"]), (Pool(["flee", "dodge"]), Pool(["hide", "dodge"]))),
        (Pool([Flee]), Flee),
        (Pool({"flee": 3, "hide": 1}), Pool(["flee", "hide"], [3, 1])),
    ],
    ids=str,
)
def test_a_pool_is_read(typed, read):
    assert Settings.create(evader=typed).evader == read


@pytest.mark.parametrize(
    ("given", "message"),
    [
        *(({"evader": text}, "evader: the pool .* lacks a member") for text in ("|", "flee|")),
        ({"evader": "flee||hide"}, "evader: the pool .* lacks a member"),
        ({"evader": "flee|dodg"}, "evader: 'dodg' is unknown"),
        ({"evader": "0*flee|0*hide"}, "evader: .* one must be above 0"),
        ({"evader": "-1*flee|2*hide"}, "evader: .* a weight of 0 or more"),
        ({"evader": Pool(["flee+flee", "flee+flee+flee"])}, "evader: the teams .* differ"),
        ({"evader": "flee*3|hide"}, "evader: .* write a weight as in"),
        ({"evader": "sarsa|hide", "evader.member_1.alpha": 1}, "hold for all its members"),
        ({"state": "full|team"}, "state: name only one"),
        ({"evader": "flee|hide", "evader.member_3.wander": 1}, "no pool has a member 3"),
        ({"evader": "flee|hide", "evader.alpha": 1}, "evader.alpha: Flee does not learn"),
    ],
)
def test_a_bad_pool_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        PursuitModel(**given)


@pytest.mark.parametrize(
    "arguments", [[[]], ["flee"], [["flee"], [1, 2]], [["flee"], [np.nan]], [["flee"], {0: 1}]]
)
def test_a_pool_needs_members_and_a_weight_for_each(arguments):
    with pytest.raises(InputError, match=r"^Pool: "):
        Pool(*arguments)


def test_a_pools_mean_is_the_weighted_mean_of_its_members():
    def steps(evader):
        return frozen_episodes(PursuitModel(pursuer="chase", evader=evader), 20_000)

    pool, members = steps("3*random|hide"), [steps(name).steps for name in ("random", "hide")]
    expected = 0.75 * members[0].mean() + 0.25 * members[1].mean()
    assert abs(pool.steps.mean() - expected) < 4 * pool.steps.sem()
    assert (pool.evader_member == "random").mean() == pytest.approx(0.75, abs=0.012)
    assert pool.groupby("evader_member").steps.mean()["hide"] == pytest.approx(
        members[1].mean(), rel=0.05
    )


@pytest.mark.slow
def test_all_contenders_meet_the_same_starts_and_members():
    models = [PursuitModel(pursuer=name, evader="flee|hide") for name in ("chase", "sarsa|random")]
    assert frozen_episodes(models[0], 30).evader_member.equals(
        frozen_episodes(models[1], 30).evader_member
    )
    tables = (trajectories(model, 30, step_limit=3) for model in (*models, PursuitModel()))
    starts = [t[t.step == 0][["pursuer_1_cell", "evader_1_cell"]].values.tolist() for t in tables]
    assert starts[0] == starts[1] == starts[2]


def test_a_member_that_learns_keeps_its_own_table():
    given = {"evader": "q_learning|flee|q_learning", "n_evaders": 2, "step_limit": 9, "seed": 0}
    for model in on_both(lambda model: model.train(30), **given):
        names = ["q_learning (1)", "flee", "q_learning (3)"]
        assert sorted({*rows(model).evader_member}) == sorted(names)
        played = rows(model).assign(own=lambda r: r.evader_1_caught_step.where(lambda s: s > 0, 9))
        steps = played.groupby("evader_member").own.sum()
        first, _, third = model.evaders[0].minds
        assert [first.visits.sum(), third.visits.sum()] == steps[names[::2]].tolist()


def test_a_learner_keeps_its_table_as_it_joins_and_leaves_a_pool():
    def play(model):
        evader = model.evaders[0]
        model.train(3)
        model.step()
        learner, table = evader.strategy, evader.q_table
        evader.strategy = Pool([learner, "flee"])
        model.train(8)
        evader.strategy = evader.strategy.members[0]
        assert evader.q_table is table
        model.train(1)

    members = rows(on_both(play, evader="learner", seed=0, step_limit=9)[0]).evader_member
    assert members.isna().tolist() == [True] * 3 + [False] * 8 + [True]


def test_each_members_parameters_are_stated():
    model = PursuitModel(evader=Pool([Flee(0.1), Flee(0.9), Dodge(0.9)], [2, 1, 1]))
    settings = model.current_settings()
    assert str(settings.evader) == "2*flee|flee|dodge"
    assert PursuitModel(**settings.keywords()).evaders[0].strategy == model.evaders[0].strategy
    alike = PursuitModel(evader="flee|dodge|hide", **{"evader.wander": 0.2})
    assert alike.current_settings().parameters == {"evader.wander": 0.2}


@pytest.mark.slow
def test_frozen_play_and_reporters_leave_a_run_with_pools_as_it_would_be():
    given = {"pursuer": "sarsa|sarsa_lambda", "evader": "hide|learner", "seed": 2, "step_limit": 9}
    plain, busy, on_mesa = (PursuitModel(**given, engine=e) for e in ("auto", "auto", "mesa"))
    for model in plain, busy, on_mesa:
        model.datacollector.add_agent_reporter("was", lambda agent: agent.previous_state)
        model.train(4)
        model.step()
    assert_frame_equal(trajectories(busy, 5), trajectories(on_mesa, 5))
    assert evaluate(busy, 5) == evaluate(on_mesa, 5)
    for model in plain, busy, on_mesa:
        model.train(4)
    assert_same_run(plain, busy)
    assert_same_run(plain, on_mesa)


@pytest.mark.slow
@pytest.mark.parametrize("evader", ["flee|hide", "2*sarsa|dodge|sarsa_lambda"])
def test_an_environment_draws_a_member_for_each_episode(evader):
    played = []
    for engine in "mesa", "compiled":
        given = {"evader": evader, "map": CORRIDOR, "step_limit": 5, "engine": engine}
        env = PursuerVectorEnv(3, seed=0, **given)
        seen = [env.reset(options={"positions": [(0, 0), (4, 0)]})[0]]
        played.append(seen + [env.step(np.full(3, step % 4))[0] for step in range(50)])
    assert np.array_equal(*played)
