"""The solver of perfect play, beside OpenSpiel's solver of matrix games."""

import os
import time
from pathlib import Path

import numpy as np
from common import rounded, sized, table

from pursuit.model import PursuitModel, on_solve, solve, worst_case

GAMES = sized(6000)


def solving(scratch: Path) -> dict[str, float]:
    """Times are by the clock. The solver starts with no answer on disk, and has been compiled."""
    import pyspiel
    from open_spiel.python.algorithms import lp_solver

    os.environ["XDG_CACHE_HOME"] = str(scratch)
    worst_case(PursuitModel(pursuer="chase"))
    with on_solve(lambda *_: None):
        started = time.perf_counter()
        states = solve(evader="perfect", n_pursuers=2).states
        times = {f"`solve`: {states:,} states, with the certificate": time.perf_counter() - started}
    pair = PursuitModel(pursuer="chase", evader="perfect", n_pursuers=2)
    equilibrium, games = pair.evaders[0].strategy.equilibrium, []
    for state in np.random.default_rng(0).integers(0, states, GAMES):
        costs = equilibrium.values[0][equilibrium.game.successors[state]]
        games.append(pyspiel.create_matrix_game((-costs).tolist(), costs.tolist()))
    started = time.perf_counter()
    for game in games:
        lp_solver.solve_zero_sum_matrix_game(game)
    times[f"OpenSpiel's `lp_solver`: {GAMES:,} of its games of one step"] = (
        time.perf_counter() - started
    )
    ours, theirs = times.values()
    for name, given in {"one pursuer": {"evader_speed": 0.75}, "two": {"n_pursuers": 2}}.items():
        (model := PursuitModel(preset="research", seed=0, **given)).train(sized(100_000))
        started = time.perf_counter()
        worst_case(model)
        times[f"`worst_case` of trained SARSA: {name}"] = time.perf_counter() - started
    table("Perfect play", ["", "Seconds"], ([what, rounded(x)] for what, x in times.items()))
    return {"Time of `solve` ÷ that of OpenSpiel for its sample": ours / theirs}
