"""One game for PettingZoo, in which any number of agents act from outside."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from ...agents.errors import InputError
from ..pursuit_model import PursuitModel
from .games import METADATA, NOT_STARTED, Games
from .inputs import checked_action, keywords_of


class PursuitParallelEnv(ParallelEnv):
    """The agents of the sides in `control` act from outside. The rest play as the settings say."""

    metadata: ClassVar[dict[str, Any]] = METADATA | {"is_parallelizable": True}  # pyright: ignore[reportIncompatibleVariableOverride]
    _MAY_ALTERNATE = False

    def __init__(
        self,
        control: str | Mapping[str, Any] = "pursuers",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        settings = keywords_of("control", control, settings)
        settings.setdefault("render_mode", render_mode)
        self.games = games = Games(1, **settings)
        if not self._MAY_ALTERNATE:
            games.require_whole_steps()
        self.render_mode, self.state_space = games.render_mode, games.state_space
        self.possible_agents, self.agents = list(games.names), []
        self.action_spaces = dict(zip(games.names, games.action_spaces, strict=True))
        self.observation_spaces = dict(zip(games.names, games.observation_spaces, strict=True))
        self._slots = {name: slot for slot, name in enumerate(games.names)}

    @property
    def model(self) -> PursuitModel:
        """The Mesa model. Asking for it moves the game to the Mesa engine."""
        return self.games.model()

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        self.games.reset(seed, options)
        self.agents = list(self.possible_agents)
        seen = self.games.exchange.observations[0].reshape(-1, *self.games.shape).copy()
        return dict(zip(self.agents, seen, strict=True)), self._infos(self.agents)

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:  # pyright: ignore[reportIncompatibleMethodOverride]
        games, exchange, acting = self.games, self.games.exchange, self.agents
        if not acting:
            if actions or not games.started:
                raise InputError(NOT_STARTED)
            return {}, {}, {}, {}, {}  # wrappers learn from this that the episode is over
        if not hasattr(actions, "get"):
            raise InputError(
                f"expected a dict by the agents' names, not {actions!r}.", about="actions"
            )
        count = len(games.board.actions)
        for name in acting:
            exchange.actions[0, self._slots[name]] = checked_action(actions.get(name), count, name)
        games.step()
        seen = exchange.observations.reshape(-1, *games.shape).copy()
        (paid,), (ended,) = exchange.rewards.tolist(), exchange.terminated.tolist()
        (stopped,) = exchange.truncated.tolist()
        observations, rewards, terminated, truncated = {}, {}, {}, {}
        self.agents = []
        for name in acting:
            slot = self._slots[name]
            observations[name], rewards[name] = seen[slot], paid[slot]
            terminated[name], truncated[name] = ended[slot], stopped[slot]
            if not (ended[slot] or stopped[slot]):
                self.agents.append(name)
        return observations, rewards, terminated, truncated, self._infos(acting)

    def _infos(self, names: list[str]) -> dict[str, dict[str, Any]]:
        if (masks := self.games.masks()) is None:
            return {name: {} for name in names}
        return {name: {"action_mask": masks[0, self._slots[name]]} for name in names}

    def state(self) -> NDArray[np.float32]:
        """The whole truth, for a centralised critic."""
        return self.games.state()[0]

    def render(self) -> NDArray[np.uint8] | None:
        return self.games.render(0)

    def close(self) -> None:
        self.games.close()


def parallel_env(config: Mapping[str, Any] | None = None, **settings: Any) -> PursuitParallelEnv:
    """A PettingZoo `ParallelEnv`, in which all agents act at once."""
    return PursuitParallelEnv({**(config or {}), **settings})
