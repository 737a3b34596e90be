"""What is learned, against the figures of an independent implementation of the same rules."""

from functools import cache

import numpy as np
import pytest

from pursuit.model import PursuitModel, evaluate, frozen, solve
from pursuit.model.game.collector import summarise


def trained(episodes, seed=0, **settings):
    model = PursuitModel(seed=seed, **settings)
    model.train(episodes)
    return model


@cache
def researched(pursuer, evader):
    """Frozen play changes nothing, so tests can share a long run."""
    return trained(200_000, preset="research", pursuer=pursuer, evader=evader)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "reward", "deviation"),
    [
        ({}, -24.7, 3.5),
        ({"evader": "random"}, -13.0, 1.1),
        ({"alpha": 0.6}, -47.6, 5.0),
        ({"gamma": 0.75}, -42.0, 4.8),
        ({"step_limit": 50}, -10.2, 0.7),
        ({"gamma_decay": 1}, -8.7, 0.8),
        ({"alpha_decay": 1, "epsilon_decay": 1, "gamma_decay": 1}, -151.3, 1.8),
    ],
)
def test_the_thesis_pursuer(settings, reward, deviation):
    runs = [
        trained(10_000, seed, preset="thesis", **settings).datacollector.model_vars
        for seed in range(20)
    ]
    error = deviation * np.sqrt(1 / 20 + 1 / 40)  # the reference is a mean of 40 seeds
    assert np.mean([summarise(run)["mean_reward"] for run in runs]) == pytest.approx(
        reward, abs=3.5 * error
    )


@pytest.mark.parametrize("settings", [{"evader": "dodge", "n_pursuers": 2}, {"map": "rooms"}])
def test_the_defaults_suit_a_team_and_another_map(settings):
    assert evaluate(trained(200_000, **settings))["capture_rate"] >= 0.97


@pytest.mark.parametrize(("evader", "steps"), [("flee", 10.3), ("random", 11.8)])
def test_chase(evader, steps):
    result = evaluate(PursuitModel(pursuer="chase", evader=evader), 20_000)
    assert result["mean_steps"] == pytest.approx(steps, abs=0.3)


@pytest.mark.parametrize("pursuer", ["sarsa", "expected_sarsa", "q_learning", "sarsa_lambda"])
def test_every_learner_catches_flee(pursuer):
    assert evaluate(researched(pursuer, "flee"))["mean_steps"] < 12


@pytest.mark.slow
def test_it_takes_two_to_catch_dodge():
    two = trained(200_000, preset="research", evader="dodge", n_pursuers=2)
    assert evaluate(researched("sarsa", "dodge"))["capture_rate"] == 0
    assert evaluate(two)["capture_rate"] >= 0.98


@pytest.mark.slow
def test_hide_outlasts_flee_and_is_seen_less_than_dodge():
    steps, seen = {}, {}
    for evader in ("flee", "dodge", "hide"):
        model = researched("sarsa", evader)
        steps[evader] = evaluate(model)["mean_steps"]
        with frozen(model):
            looks = [
                model.step() or model.evaders[0].sees(model.pursuers[0]) for _ in range(20_000)
            ]
        seen[evader] = np.mean(looks)
    assert steps["hide"] >= 2 * steps["flee"]
    assert seen["hide"] < seen["dodge"]


@pytest.mark.parametrize(("evader", "most"), [("flee", 10), ("random", 10)])
def test_tuned(evader, most):
    result = evaluate(trained(10_000, 7, preset="tuned", evader=evader))
    assert result["mean_steps"] <= most
    assert result["capture_rate"] >= 0.99


@pytest.mark.slow
@pytest.mark.parametrize("name", ["maze", "ring"])
def test_tuned_on_other_maps(name):
    result = evaluate(trained(10_000, 7, preset="tuned", map=name))
    assert result["mean_steps"] <= 1.4 * solve(map=name).floor_steps
