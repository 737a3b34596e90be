"""An environment's games on the Mesa engine, with a model for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.base import BaseAgent
from ...agents.rules import is_out, takes_part
from ...agents.strategies.strategy import ExternalStrategy
from ...agents.support.overrides import built_in
from ..pursuit_model import PursuitModel
from .observations import Observer
from .vector_loop import START_AS_PLACED, STEP, WAIT, Exchange


@built_in
class Remote(ExternalStrategy):
    """Takes the action that the environment was given."""

    action = 0

    def chances_for(self, agent: BaseAgent) -> Sequence[float]:
        return [action == self.action for action in agent.model.board.actions]


def remote_agents(model: PursuitModel) -> list[Any]:
    return [agent for agent in model.players if isinstance(agent.mind.strategy, Remote)]


class MesaGames:
    def __init__(self, models: list[PursuitModel], exchange: Exchange, observer: Observer) -> None:
        self.models, self.exchange, self.observer = models, exchange, observer

    @staticmethod
    def bytes_for_a_game(model: PursuitModel) -> int:
        return 40_000 + 200 * model.board.walls.size  # roughly, for a model and its grid

    def reseed(self, game: int, seed: int) -> None:
        model = self.models[game]
        model.rng.bit_generator.state = np.random.PCG64(seed).state
        model.random.seed(seed)

    def play(self) -> None:
        """Carry out each game's order."""
        exchange = self.exchange
        orders, exchange.orders[:] = exchange.orders.tolist(), STEP
        for game, (model, order) in enumerate(zip(self.models, orders, strict=True)):
            if order == WAIT:
                continue
            agents = remote_agents(model)
            gone, exchange.rewards[game] = [False] * len(agents), 0.0
            if order == STEP and not model.episode.over:
                gone = [is_out(agent, model.episode.is_halfway) for agent in agents]
                for agent, action in zip(agents, exchange.actions[game].tolist(), strict=True):
                    agent.strategy.action = action
                self._step(game, agents)
            else:
                placed = [model.board.positions[c] for c in exchange.starts[game]]
                model.start_episode(*[placed] * (order == START_AS_PLACED))
                if exchange.leads:
                    model.half_step()
            self._report(game, agents, gone)

    def _step(self, game: int, agents: list[Any]) -> None:
        """Play until an agent outside has to decide."""
        model, exchange = self.models[game], self.exchange
        while True:
            if exchange.halts and not model.episode.is_halfway:
                model.half_step()
                if not model.episode.all_caught:
                    return
            model.step()
            exchange.rewards[game] += [model.reward_for(a) if takes_part(a) else 0 for a in agents]
            if model.episode.over or not exchange.leads:
                return

    def _report(self, game: int, agents: list[Any], gone: list[bool]) -> None:
        model, exchange = self.models[game], self.exchange
        decided = model.episode.steps > 0 and model.is_decided()
        for slot, agent in enumerate(agents):
            terminated = is_out(agent, model.episode.is_halfway) or decided
            exchange.terminated[game, slot] = terminated
            exchange.truncated[game, slot] = model.episode.over and not terminated
            seen = 0 if gone[slot] else self.observer.observe(agent).ravel()
            exchange.observations[game, slot] = seen

    def truth(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Each player's cell, whether it is in play, and each game's steps."""
        return (
            np.array([[agent.cell for agent in model.players] for model in self.models]),
            np.array([[not agent.caught for agent in model.players] for model in self.models]),
            np.array([model.episode.steps for model in self.models]),
        )

    def shown(self, game: int) -> PursuitModel:
        """A model in which a game can be drawn."""
        return self.models[game]
