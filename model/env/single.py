"""One game for Gymnasium, in which one agent acts from outside."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError
from ..pursuit_model import PursuitModel
from .games import METADATA, NOT_STARTED, Games
from .inputs import checked_action, keywords_of


def require_one_agent(games: Games, instead: str) -> None:
    if len(games.names) > 1:
        sides = {name.partition("_")[0] for name in games.names}
        setting = "control" if len(sides) > 1 else f"n_{min(sides)}s"
        raise InputError(
            f"this environment has one agent. For a team, use {instead}.", about=setting
        )


class PursuerEnv(gymnasium.Env):
    """One pursuer against the evaders that the settings name or, with `control`, one evader."""

    metadata = METADATA

    def __init__(self, render_mode: str | Mapping[str, Any] | None = None, **settings: Any) -> None:
        self.games = games = Games(1, **keywords_of("render_mode", render_mode, settings))
        require_one_agent(games, "parallel_env")
        self.render_mode, self.state_space = games.render_mode, games.state_space
        (self.observation_space,) = games.observation_spaces
        (self.action_space,) = games.action_spaces
        self._over = True

    @property
    def model(self) -> PursuitModel:
        """The Mesa model. Asking for it moves the game to the Mesa engine."""
        return self.games.model()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self.games.reset(seed, options)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        self._over = False
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        games, exchange = self.games, self.games.exchange
        if self._over:
            raise InputError(NOT_STARTED)
        exchange.actions[0, 0] = checked_action(action, len(games.board.actions), games.names[0])
        games.step()
        terminated, truncated = exchange.terminated.item(), exchange.truncated.item()
        self._over = terminated or truncated
        return self._observation(), exchange.rewards.item(), terminated, truncated, self._info()

    def state(self) -> NDArray[np.float32]:
        """The whole truth, for a critic."""
        return self.games.state()[0]

    def render(self) -> Any:
        return self.games.render(0)

    def close(self) -> None:
        self.games.close()

    def _info(self) -> dict[str, Any]:
        return {} if (masks := self.games.masks()) is None else {"action_mask": masks[0, 0]}

    def _observation(self) -> Any:
        return self.games.exchange.observations.reshape(self.games.shape).copy()[()]
