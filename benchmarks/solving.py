"""The solver of perfect play, beside OpenSpiel's solver of matrix games."""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import rounded, scattered_map, sized, table
from textbook import retrograde

from pursuit.model import PursuitModel, cop_number, on_solve, solve, worst_case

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


def turns(scratch: Path) -> dict[str, float]:
    """Two pursuers in turns with `stay`, by the clock. BENCH_MAP may name a map's file."""
    os.environ["XDG_CACHE_HOME"] = str(scratch)
    larger = os.environ.get("BENCH_MAP") or scattered_map(32, 922) if sized(100) > 1 else "ring"
    times = {}
    for game_map in "thesis", larger:  # the first has everything compiled
        rules = {"map": game_map, "turns": True, "stay": True, "n_pursuers": 2}
        moves, values = PursuitModel(**rules, pursuer="random").board.moves, []
        works = {
            "`solve`": lambda: solve(**rules, evader="perfect").floor_steps,  # noqa: B023
            "Textbook retrograde analysis, on one core": partial(retrograde, moves, 200),
            "`cops`": partial(cop_number, map=game_map),
        }
        for name, work in works.items():
            started = time.perf_counter()
            with on_solve(lambda *_: None):
                values.append(work())
            times[name] = time.perf_counter() - started
        assert abs(values[0] - values[1]) < 1e-9, values
    table("The game in turns", ["", "Seconds"], ([what, rounded(x)] for what, x in times.items()))
    ours, textbook, _ = times.values()
    return {"Time of the textbook's method ÷ that of `solve`": textbook / ours}
