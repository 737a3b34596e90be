"""Many games at once, as Gymnasium's `VectorEnv`."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..settings.declaration import Settings
from .games import METADATA, Games
from .inputs import checked_actions
from .single import require_one_agent


class PursuitVectorEnv(VectorEnv):
    """Every array has an axis of games, and then one of agents, in the order of `possible_agents`.

    A game is over when each of its agents is terminated or truncated. Its next step ignores the
    actions, and starts a new episode.
    """

    metadata: ClassVar[dict[str, Any]] = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, num_envs: int, **settings: Any) -> None:
        self.games = games = Games(num_envs, **settings)
        self.num_envs, self.render_mode = games.count, games.render_mode
        self.possible_agents = list(games.names)
        self.single_observation_space = self._for_a_game(games.observation_spaces)
        self.single_action_space = self._for_a_game(games.action_spaces)
        self.single_state_space = games.state_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.state_space = batch_space(self.single_state_space, self.num_envs)
        self._axes = (self.num_envs, *(self.single_action_space.shape or ()))

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        self.games.reset(seed, options, partly=True)
        if isinstance(seed, int):
            super().reset(seed=seed)
        return self._observations(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        games, exchange, axes = self.games, self.games.exchange, self._axes
        checked = checked_actions(actions, len(games.board.actions), axes)
        exchange.actions[:] = checked.reshape(exchange.actions.shape)
        games.step()
        return (
            self._observations(),
            exchange.rewards.reshape(axes).copy(),
            exchange.terminated.reshape(axes).copy(),
            exchange.truncated.reshape(axes).copy(),
            {},
        )

    def state(self) -> NDArray[np.float32]:
        """The whole truth of each game, for a centralised critic."""
        return self.games.state()

    def render(self) -> tuple[Any, ...] | None:
        return tuple(map(self.games.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "games"):  # Gymnasium 1.1 also closes one whose settings were refused
            self.games.close()

    def _observations(self) -> NDArray[Any]:
        return self.games.exchange.observations.reshape(self._axes + self.games.shape).copy()

    def _for_a_game(self, spaces: list[Any]) -> Space[Any]:
        if isinstance(spaces[0], Discrete):  # the two sides may have different states
            return MultiDiscrete([space.n for space in spaces])
        return batch_space(spaces[0], len(spaces))


class PursuerVectorEnv(PursuitVectorEnv):
    """What `gymnasium.make_vec` gives: one agent in each game, and no axis of agents."""

    def __init__(
        self, num_envs: int = 1, max_episode_steps: int | None = None, **settings: Any
    ) -> None:
        if max_episode_steps is not None:  # as `gymnasium.make` takes it
            own = {name: settings[name] for name in ("preset", "step_limit") if name in settings}
            limits = Settings.create(**own), Settings.create(step_limit=max_episode_steps)
            settings["step_limit"] = min(each.step_limit for each in limits)
        super().__init__(num_envs, **settings)

    def _for_a_game(self, spaces: list[Any]) -> Space[Any]:
        require_one_agent(self.games, "vector_env")
        return spaces[0]


def vector_env(num_envs: int, **settings: Any) -> PursuitVectorEnv:
    """So many games at once, for teams: the arrays have an axis of agents."""
    return PursuitVectorEnv(num_envs, **settings)
