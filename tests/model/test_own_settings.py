"""Settings for a side and for one agent."""

from dataclasses import dataclass

import numpy as np
import pytest
from games import CORRIDOR, Always, assert_same_run, game, on_both, rows

from pursuit.agents import (
    EAST,
    PURSUERS,
    WEST,
    Flee,
    InputError,
    Joint,
    PursuerAgent,
    QLearning,
)
from pursuit.model import PursuitModel, evaluate, parse_map, solve
from pursuit.model.env import PursuerEnv

SMALL = parse_map("....\n.#..\n....")
RATES = {"alpha": 0.4, "alpha_decay": 0.9, "alpha_min": 0.3, "gamma": 0.8, "gamma_decay": 0.9}
RATES |= {"gamma_decay_after": 3, "epsilon": 0.3, "epsilon_decay": 0.5, "epsilon_min": 0.1}


def for_sides(settings, *roles):
    return {f"{role}.{name}": value for role in roles for name, value in settings.items()}


def assert_same_play(first, second):
    """The record keeps the plain rates, so those columns may differ."""
    columns = ["reward", "steps", "caught"]
    assert rows(first)[columns].equals(rows(second)[columns])
    assert first.rng.bit_generator.state == second.rng.bit_generator.state
    for one, other in zip(first.players, second.players, strict=True):
        assert np.array_equal(one.q_table, other.q_table)


MIRRORS = [
    ({"evader_speed": 0.6}, {"evader.speed": 0.6}),
    ({"capture_range": 2}, {"pursuer.capture_range": 2}),
    ({"state": "guess"}, {"pursuer.state": "guess"}),
    ({"state": "full"}, {"pursuer.omniscient": True}),
    *(
        (plain, for_sides(plain, "pursuer", "evader"))
        for plain in ({"sight_range": 2.5}, {"detection": 0.6}, RATES | {"shaping": 0.5})
    ),
]


@pytest.mark.parametrize("engine", ["mesa", "compiled"])
@pytest.mark.parametrize(("plain", "own"), MIRRORS, ids=lambda each: next(iter(each)))
def test_a_sides_setting_gives_the_run_of_the_plain_one(plain, own, engine):
    both = {"n_pursuers": 2, "evader": "hide+learner", "seed": 1, "step_limit": 25}
    both |= {"engine": engine, "shaping": plain.get("shaping", 0)}
    own = {name: value for name, value in own.items() if not name.endswith("shaping")}
    models = [PursuitModel(**both | settings) for settings in (plain, own, {})]
    for key, value in own.items():  # the third is given them as attributes
        role, name = key.split(".")
        for agent in getattr(models[2], f"{role}s"):
            if agent.q_table is not None or name not in RATES:
                setattr(agent, name, value)
    for model in models:
        model.train(6)
    assert_same_play(*models[:2])
    if "pursuer.state" not in own:  # which draws a new table
        assert_same_play(*models[1:])
    assert models[2].current_settings().own_keys()


def test_the_agents_value_overrides_the_sides_which_overrides_the_plain_one():
    own = {"pursuer.sight_range": "3", "pursuer.2.sight_range": "unlimited", "evader.02.speed": 1}
    model = PursuitModel(n_pursuers=2, n_evaders=2, sight_range=1, evader_speed=0.5, **own)
    assert [agent.sight_range for agent in model.players] == [3, None, 1, 1]
    assert [agent.speed for agent in model.players] == [1, 1, 0.5, 1]
    model.settings = model.settings.replace(evader_speed=0.25)
    assert [agent.speed for agent in model.evaders] == [0.25, 1]
    assert PursuerAgent(model).sight_range == 3


def test_sight_need_not_be_mutual():
    still = {"pursuer": Always(WEST), "evader": Always(EAST)}
    model = game((0, 0), (6, 0), **still, **{"pursuer.sight_range": 2})
    pursuer, evader = model.players
    assert (pursuer.knowledge.target.in_sight, evader.knowledge.target.in_sight) == (False, True)
    assert pursuer.knowledge.board.sees[0].tolist() == [True] * 3 + [False] * 4
    # It hides from what the pursuer sees, which is up to cell 3 after one move.
    assert evader.knowledge.board.to_cover[2:, 0].tolist() == [2, 1, 0, 0, 0]
    pursuer.sight_range = None
    model.step()
    assert pursuer.strategy.known[-1].target.in_sight


def test_each_pursuer_has_its_own_reach_and_speed():
    team = {"pursuer": [Always(EAST), Always(WEST)], "evader_speed": 0}
    own = {"pursuer.1.speed": 0, "pursuer.2.capture_range": 2}
    model = game((1, 0), (6, 0), (2, 0), **team, **own)
    assert (model.run_episode().steps, model.episode.caught_by) == (2, [2])
    assert model.pursuers[0].pos == (1, 0)


def test_an_agents_rates_decay_by_themselves_and_the_record_keeps_the_plain_ones():
    own = {"evader.alpha": 0.8, "evader.alpha_decay": 0.5, "evader.alpha_min": 0.15}
    for model in on_both(lambda m: m.train(3), evader="q_learning", alpha_decay=1, seed=0, **own):
        assert [agent.alpha for agent in model.players] == [0.95, 0.15]
        assert rows(model).alpha_now.tolist() == [0.95] * 3
        assert model.evaders[0].epsilon == model.epsilon


@pytest.mark.parametrize(
    "name", sorted(PURSUERS.built_in.keys() - {"chase", "cover", "random", "perfect"})
)
def test_any_learner_learns_to_evade(name):
    given = {"map": SMALL, "pursuer": "chase", "pursuer.speed": 0.7, "step_limit": 30, "seed": 0}
    preset = "portable" if name == "linear_sarsa" else "research"
    model = PursuitModel(evader=name, preset=preset, **given, **{"evader.state": "full"})
    model.train(6000 if name == "wolf_phc" else 600)
    at_random = evaluate(PursuitModel(evader="random", **given), 300)["mean_steps"]
    assert evaluate(model, 300)["mean_steps"] > 2 * at_random


@dataclass
class Dash(Flee):
    speed: int = 1


def test_a_classs_parameter_comes_before_a_setting_of_its_name():
    model = PursuitModel(evader=Dash, **{"evader.speed": 3})
    assert (model.evaders[0].strategy.speed, model.evaders[0].speed) == (3, 1)
    model.evaders[0].speed = 0.5
    assert model.current_settings().parameters == {"evader.speed": 3, "evader.1.own.speed": 0.5}
    again = PursuitModel(**model.current_settings().keywords() | {"evader": Dash})
    assert (again.evaders[0].strategy.speed, again.evaders[0].speed) == (3, 0.5)


def test_another_kind_keeps_the_settings_that_it_has_a_use_for():
    own = {"evader.speed": 0.5, "evader.state": "full", "evader.n": 2}
    settings = PursuitModel(evader="n_step_sarsa", **own).settings
    assert [*settings.replace(evader="hide").parameters] == ["evader.speed"]
    assert [*settings.replace(evader=QLearning).parameters] == ["evader.speed", "evader.state"]
    assert settings.replace(evader=Dash).parameters == {"evader.own.speed": 0.5}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"pursuer.3.speed": 0.5}, r"pursuer\.3\.speed: there is no pursuer 3"),
        ({"pursuer.0.speed": 0.5}, r"pursuer\.0\.speed: there is no pursuer 0"),
        ({"pursuer.2.speed": "2"}, r"pursuer\.2\.speed: .* slow the others"),
        ({"pursuer.sight_range": -1}, r"pursuer\.sight_range: -1 is not allowed"),
        ({"pursuer.omniscient": "very"}, r"pursuer\.omniscient: 'very' is not allowed"),
        ({"pursuer.2.state": "team"}, r"pursuer\.2\.state: Chase does not learn"),
        ({"pursuer.1.state": "tean"}, r"pursuer\.1\.state: .* Did you mean 'team'"),
        ({"evader.alpha": 0.1}, r"evader\.alpha: Flee does not learn"),
        ({"evader.capture_range": 1}, r"evader\.capture_range: only a pursuer"),
        ({"pursuer_2.speed": 1}, r"Did you mean 'pursuer\.2\.speed'"),
        ({"evader.sped": 1}, r"evader\.sped: .* Did you mean 'speed'"),
        ({"surround": True, "pursuer.2.capture_range": 1}, r"pursuer\.2\.capture_range: surround"),
        ({"state": "joint", "n_evaders": 2}, r"needs 4\.8\d+ GiB.* the state `team`"),
        ({"state": "joint", "n_evaders": 80}, "the state `team`"),
    ],
)
def test_bad_input_names_the_agent_and_the_setting(given, message):
    with pytest.raises(InputError, match=message):
        PursuitModel(pursuer="sarsa+chase", **given)


def test_joint_has_everyones_cell():
    model = game((0, 0), (2, 0), (5, 0), n_pursuers=2, state="joint", **{"pursuer.2.state": Joint})
    assert [agent.state for agent in model.pursuers] == [(0, 2, 5, 1), (2, 0, 5, 1)]
    assert model.pursuers[0].q_table.shape == (7, 7, 7, 2, 4)
    with pytest.raises(InputError, match="No agent can join"):
        PursuerAgent(model, "chase")
    with pytest.raises(InputError, match="No agent can leave"):
        model.evaders[0].remove()
    assert_same_run(*(trained(state=name, seed=0) for name in ("joint", "last_seen")))


def trained(episodes=30, **settings):
    (model := PursuitModel(**settings)).train(episodes)
    return model


def test_tables_are_shared_only_under_one_state():
    model = PursuitModel(n_pursuers=3, share_q=True, **{"pursuer.2.state": "full"})
    first, second, third = (agent.q_table for agent in model.pursuers)
    assert first is third is not second


@pytest.mark.parametrize("seed", range(3))
def test_two_pursuers_do_better_against_dodge_if_they_know_each_others_cells(seed):
    given = {"map": parse_map(".....\n.###.\n.###.\n....."), "seed": seed, "share_q": seed == 2}
    given |= {"preset": "research", "n_pursuers": 2, "evader": "dodge"}
    joint, last_seen = (
        evaluate(trained(50_000, state=state, **given))["mean_steps"]
        for state in ("joint", "last_seen")
    )
    assert joint < 0.9 * last_seen


def test_many_changes_of_one_thing_share_a_sentence():
    model = PursuitModel(map=CORRIDOR, seed=0, engine="mesa")
    for episode in range(30):
        model.train(1)
        model.evaders[0].strategy = ["dodge", "flee"][episode % 2]
        model.evaders[0].speed = episode / 100
    assert len(changes := model.history.changes) == 8
    assert changes[-2:] == (
        "In all, evader 1 changed 30 times. After 30 episodes, evader 1 changed from Dodge to "
        "Flee.",
        "In all, evader 1 changed its speed 30 times. After 30 episodes, evader 1 was given the "
        "speed 0.29.",
    )


def test_the_solver_uses_the_settings_that_it_can():
    def bound(**own):
        return solve(map=SMALL, **own).floor_steps

    assert bound(**{"evader.speed": 0.5}) == bound(evader_speed=0.5)
    assert bound(**{"evader.sight_range": 1}) == bound(sight_range=1) != bound()
    assert bound(**{"pursuer.capture_range": 1}) == bound(capture_range=1)
    assert bound(**{"pursuer.detection": 0.5, "pursuer.alpha": 0.1}) == bound()
    still = {"evader_speed": 0, "step_limit": 500}  # at half the speed, each move takes two steps
    assert bound(**still, **{"pursuer.speed": 0.5}) == pytest.approx(2 * bound(**still))
    with pytest.raises(InputError, match=r"evader\.detection: the solver does not"):
        bound(**{"evader.detection": 0.5})


@pytest.mark.parametrize("own", [{"evader.omniscient": True}, {"pursuer.speed": 0.7}], ids=str)
def test_the_solvers_pursuer_plays_to_the_bound(own):
    given = {"map": SMALL, "evader.sight_range": 1, "wander": 0.2, **own}
    solution, model = (
        solve(**given),
        PursuitModel(pursuer=Always(0), engine="mesa", seed=0, **given),
    )
    pursuer, evader = model.players
    for _ in range(1500):
        model.start_episode()
        while not model.episode.over:
            seen = evader.knowledge.target.cell
            pursuer.strategy.actions = [solution.action(pursuer.cell, evader.cell, seen)]
            model.step()
    steps = rows(model).steps
    assert abs(steps.mean() - solution.floor_steps) < 3.5 * steps.sem()


def test_an_environment_gives_the_agents_their_settings():
    own = {"pursuer.speed": 0.5, "pursuer.state": "guess", "evader": "sarsa"}
    own |= {"evader.state": "guess", "evader.epsilon": 0.5, "evader.epsilon_decay": 0.5}
    played = []
    for engine in "mesa", "compiled":
        env = PursuerEnv(observation="discrete", seed=0, step_limit=9, engine=engine, **own)
        played.append(seen := [])
        for step in range(60):
            seen.append(
                env.step(step % 4)[:4] if seen and not any(seen[-1][2:]) else env.reset()[:1]
            )
    assert played[0] == played[1]
