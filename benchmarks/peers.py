"""What the engines are compared with. Each function plays for a while and returns its steps."""

import mesa
import numba
import numpy as np
from mesa.agent import AgentSet
from mesa.space import MultiGrid
from numpy.typing import NDArray
from pettingzoo.sisl.pursuit import pursuit

from pursuit.agents import Board, Flee
from pursuit.model.compiled.tabulate import tabulate
from pursuit.model.game.schedule import STAGES


def sisl_pursuit(pursuers: int, evaders: int) -> int:
    """PettingZoo's pursuit on a 10 × 10 grid, with random actions and no learning."""
    env = pursuit.parallel_env(x_size=10, y_size=10, n_pursuers=pursuers, n_evaders=evaders)
    env.reset(seed=0)
    choices = np.random.default_rng(0).integers(5, size=(2000, pursuers)).tolist()
    for actions in choices:
        if not env.agents:
            env.reset()
        env.step(dict(zip(env.agents, actions, strict=True)))
    return len(choices)


class _Idle(mesa.Agent):
    def decide(self) -> None:
        pass

    move = capture = observe = learn = decide


class _BareModel(mesa.Model):
    def __init__(self, agents: int) -> None:
        super().__init__(rng=0)
        self.grid = MultiGrid(10, 10, torus=False)
        self.players = AgentSet([_Idle(self) for _ in range(agents)], random=self.random)
        for x, agent in enumerate(self.players):
            self.grid.place_agent(agent, (x, 0))

    def step(self) -> None:
        for stage in STAGES:
            self.players.do(stage)


def bare_mesa(pursuers: int, evaders: int) -> int:
    """A Mesa model whose five stages do nothing at all."""
    model = _BareModel(pursuers + evaders)
    for _ in range(100_000):
        model.step()
    return model.steps


def bare_numba(board: Board) -> int:
    """The thesis's run as one hard-wired loop, which keeps no record."""
    outcomes, chances = tabulate(Flee(), board)
    rng = np.random.default_rng(0)
    q = -rng.random((board.cells, board.cells, 2, 4))
    return _sarsa(board.moves, board.sees, outcomes, chances.cumsum(axis=1), q, rng)


@numba.njit(inline="always")
def _choose(values: NDArray, epsilon: float, rng: np.random.Generator) -> int:
    if rng.random() < epsilon:
        return int(4 * rng.random())
    best = 0
    for action in range(1, 4):
        best = action if values[action] > values[best] else best
    return best


@numba.njit(_nrt=False)
def _sarsa(
    moves: NDArray,
    sees: NDArray,
    outcomes: NDArray,
    cumulative: NDArray,
    q: NDArray,
    rng: np.random.Generator,
) -> int:
    alpha, epsilon, steps = 0.95, 0.85, 0
    for _ in range(10_000):
        pursuer = evader = int(rng.random() * len(moves))
        while evader == pursuer:
            evader = int(rng.random() * len(moves))
        sought, feared, sight, gamma = evader, pursuer, int(sees[pursuer, evader]), 0.95
        action = _choose(q[pursuer, sought, sight], epsilon, rng)
        for step in range(200):
            steps += 1
            values = q[pursuer, sought, sight]
            bounds, draw = cumulative[outcomes[evader, feared, sight]], rng.random()
            reply = (draw >= bounds[0]) + (draw >= bounds[1]) + (draw >= bounds[2])
            pursuer, evader = moves[pursuer, action], moves[evader, reply]
            if pursuer == evader:
                values[action] += alpha * (10 - values[action])
                break
            sight = int(sees[pursuer, evader])
            if sight:
                sought, feared = evader, pursuer
            planned = _choose(q[pursuer, sought, sight], epsilon, rng)
            onward = q[pursuer, sought, sight, planned]
            values[action] += alpha * (-1 + gamma * onward - values[action])
            action, gamma = planned, gamma * (0.875 if step >= 75 else 1.0)
        alpha, epsilon = alpha * 0.9995, epsilon * 0.998
    return steps
