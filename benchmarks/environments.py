"""The environments beside EnvPool, JaxMARL and SISL pursuit, with observations and resets.

The peers are no part of any extra: pip install ".[bench]" envpool jaxmarl. Rates are steps of a
game for each second of processor time, summed over all of a contender's threads.
"""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import envpool
import gymnasium
import jax
import jaxmarl
import numpy as np
from common import table
from pettingzoo.sisl.pursuit import pursuit

from pursuit.model.env import parallel_env, vector_env

GAMES, STEPS, ROUNDS = 1024, 200, 7
Play = Callable[[], int]
"""Plays for a while, and returns its steps."""


def batched(env: Any, actions: int, *agents: int) -> Play:
    choices = np.random.default_rng(0).integers(actions, size=(STEPS, GAMES, *agents), dtype="i4")
    env.reset()

    def play() -> int:
        for chosen in choices:
            env.step(chosen)
        return STEPS * GAMES

    return play


def simple_tag() -> Play:
    """JaxMARL at its best: the whole loop is one compiled scan, and its actions are ready."""
    env = jaxmarl.make("MPE_simple_tag_v3")
    keys = jax.random.split(jax.random.PRNGKey(0), (STEPS, GAMES))
    rng = np.random.default_rng(0)
    choices = {name: jax.numpy.array(rng.integers(5, size=(STEPS, GAMES))) for name in env.agents}
    _, start = jax.vmap(env.reset)(keys[0])

    def step(state: Any, given: Any) -> Any:
        observations, state, rewards, over, _ = jax.vmap(env.step)(given[0], state, given[1])
        return state, (observations, rewards, over)

    scan = jax.jit(lambda state, given: jax.lax.scan(step, state, given))

    def play() -> int:
        jax.block_until_ready(scan(start, (keys, choices)))
        return STEPS * GAMES

    return play


def alone(env: Any, steps: int) -> Play:
    """One PettingZoo environment."""
    choices = np.random.default_rng(0).integers(4, size=(steps, len(env.possible_agents))).tolist()
    env.reset(seed=0)

    def play() -> int:
        for chosen in choices:
            if not env.agents:
                env.reset()
            env.step(dict(zip(env.agents, chosen, strict=True)))
        return steps

    return play


def rate(play: Play) -> float:
    started = time.process_time()
    return play() / (time.process_time() - started)


def row(name: str, ours: Play, peer_name: str, peer: Play, target: int | None) -> list[str]:
    """The two run back to back in each round, to meet the same load. The first warms up."""
    rounds = [(rate(ours), rate(peer)) for _ in range(ROUNDS + 1)][1:]
    our_rate, peer_rate = map(median, zip(*rounds, strict=True))
    ratio = median(one / other for one, other in rounds)
    verdict = f"≥ {target}: {'met' if ratio >= target else 'missed'}" if target else ""
    return [name, f"{our_rate:,.0f}", peer_name, f"{peer_rate:,.0f}", f"{ratio:.1f}", verdict]


def main() -> None:
    cliff = batched(envpool.make_gymnasium("CliffWalking-v0", num_envs=GAMES), 4)
    tag = simple_tag()
    sisl = alone(pursuit.parallel_env(x_size=10, y_size=10, n_pursuers=1, n_evaders=1), 1000)
    duel = batched(gymnasium.make_vec("SarsaPursuit-v0", GAMES), 4)
    team = batched(vector_env(GAMES, n_pursuers=3), 4, 3)
    grids = batched(vector_env(GAMES, n_pursuers=3, observation="grid"), 4, 3)
    rows = [
        row("1,024 games, 1 against 1", duel, "EnvPool's `CliffWalking-v0`", cliff, 5),
        row("1,024 games, 3 against 1", team, "JaxMARL's `MPE_simple_tag_v3`", tag, 5),
        row("The same with `grid`", grids, "JaxMARL's `MPE_simple_tag_v3`", tag, None),
        row("One game, 1 against 1", alone(parallel_env(), 20_000), "SISL pursuit", sisl, 15),
    ]
    table("Environments", ["Ours", "Steps a second", "Peer", "Its steps", "Ratio", "Target"], rows)


if __name__ == "__main__":
    main()
