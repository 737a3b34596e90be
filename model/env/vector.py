"""Many games at once, as Gymnasium's `VectorEnv`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ...agents.errors import InputError
from ..settings.settings import Settings
from .games import METADATA, Games
from .inputs import checked_actions, checked_autoreset_mode, checked_mask, keywords_of
from .single import require_one_agent


class PursuitVectorEnv(VectorEnv):
    """Every array has an axis of games, and then one of agents, in the order of `possible_agents`.

    A game is over when each of its agents is terminated or truncated. `autoreset_mode` says when
    its next episode starts: in the next step, in the same step, or only at `reset`.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        self.autoreset_mode = checked_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.games = games = Games(num_envs, **settings)
        games.require_whole_steps()
        self._rows = self._rows_for_a_game()
        self.num_envs, self.render_mode = games.count * self._rows, games.render_mode
        self.possible_agents = list(games.names)
        self.single_observation_space = self._for_a_row(games.observation_spaces)
        self.single_action_space = self._for_a_row(games.action_spaces)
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
        return self._observations(), self._infos()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        games, exchange, mode = self.games, self.games.exchange, self.autoreset_mode
        checked = checked_actions(actions, len(games.board.actions), self._axes)
        if mode is AutoresetMode.DISABLED and (over := self._over()).any():
            raise InputError(
                f"Game {over.argmax()} is over, and autoreset is disabled. Call "
                'reset(options={"reset_mask": mask}) first.'
            )
        exchange.actions[:] = checked.reshape(exchange.actions.shape)
        games.step()
        rewards, flags, infos = exchange.rewards.reshape(self._axes).copy(), self._flags(), {}
        if mode is AutoresetMode.SAME_STEP and (over := self._over()).any():
            infos = self._final_infos(over.repeat(self._rows))
            games.restart(over)
        return self._observations(), rewards, *flags, infos | self._infos()

    def state(self) -> NDArray[np.float32]:
        """The whole truth of each row's game, for a centralised critic."""
        return self.games.state().repeat(self._rows, axis=0)

    def render(self) -> tuple[Any, ...] | None:
        if not self.render_mode:
            return None
        pictures = map(self.games.render, range(self.games.count))
        return tuple(picture for picture in pictures for _ in range(self._rows))

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "games"):  # Gymnasium 1.1 also closes one whose settings were refused
            self.games.close()

    def _observations(self) -> NDArray[Any]:
        return self.games.exchange.observations.reshape(self._axes + self.games.shape).copy()

    def _infos(self) -> dict[str, Any]:
        if (masks := self.games.masks()) is None:
            return {}
        return {
            "action_mask": masks.reshape(*self._axes, -1),
            "_action_mask": np.ones(self.num_envs, bool),
        }

    def _out(self) -> NDArray[np.bool_]:
        """For each agent of each game, whether its part in the episode has ended."""
        return self.games.exchange.terminated | self.games.exchange.truncated

    def _over(self) -> NDArray[np.bool_]:
        return np.all(self._out(), axis=1)

    def _flags(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        exchange, axes = self.games.exchange, self._axes
        return exchange.terminated.reshape(axes).copy(), exchange.truncated.reshape(axes).copy()

    def _final_infos(self, ended: NDArray[np.bool_]) -> dict[str, Any]:
        """The last observations of the rows that ended, laid out as by Gymnasium's own loop."""
        last = np.full(self.num_envs, None, object)
        last[ended] = np.fromiter(self._observations()[ended], object)
        return {
            "final_obs": last,
            "_final_obs": ended,
            "final_info": {},
            "_final_info": ended.copy(),
        }

    def _rows_for_a_game(self) -> int:
        return 1

    def _for_a_row(self, spaces: list[Any]) -> Space[Any]:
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

    def _for_a_row(self, spaces: list[Any]) -> Space[Any]:
        require_one_agent(self.games, "vector_env")
        return spaces[0]


class FoldedVectorEnv(PursuitVectorEnv):
    """A row for each agent of each game, so that to Gymnasium a team looks like more games.

    Gymnasium takes every flag for the end of an episode, and expects a new one to follow. So the
    rows of a game end together: an agent that is caught early waits for the end, and
    `info["acted"]` is False in the steps that ignored its action.
    """

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        if isinstance(options, Mapping) and "reset_mask" in options:
            mask = checked_mask(options["reset_mask"], self.num_envs).reshape(-1, self._rows)
            if (mask != mask[:, :1]).any():
                raise InputError(
                    f"choose all {self._rows} rows of a game, or none.", about="reset_mask"
                )
            options = {**options, "reset_mask": mask[:, 0]}
        return super().reset(seed=seed, options=options)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        acted = ~self._out().ravel()
        seen, rewards, terminated, truncated, infos = super().step(actions)
        infos |= {"acted": acted, "_acted": np.ones(self.num_envs, bool)}
        return seen, rewards, terminated, truncated, infos

    def _flags(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        exchange, over = self.games.exchange, self._over()[:, None]
        return (exchange.terminated & over).ravel(), (exchange.truncated & over).ravel()

    def _rows_for_a_game(self) -> int:
        return len(self.games.names)

    def _for_a_row(self, spaces: list[Any]) -> Space[Any]:
        if isinstance(spaces[0], Discrete):  # the two sides may have different states
            return Discrete(max(space.n for space in spaces))
        return spaces[0]


def vector_env(num_envs: int, fold_agents: Any = False, **settings: Any) -> PursuitVectorEnv:
    """So many games at once, for teams. The arrays have an axis of agents, unless it is folded."""
    settings = keywords_of("fold_agents", fold_agents, settings)
    is_folded = settings.pop("fold_agents", False)
    return (FoldedVectorEnv if is_folded else PursuitVectorEnv)(num_envs, **settings)
