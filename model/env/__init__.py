"""The game for outside learners: a PettingZoo environment, and a Gymnasium one for one pursuer.

Both drive a `PursuitModel`. They need the extra `pettingzoo`.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError, suggestion
from ...agents.knowledge import Knowledge
from ...agents.player import PlayerAgent
from ...agents.strategies.strategy import Strategy
from ..drawing.render import draw_board
from ..pursuit_model import PursuitModel
from ..settings.declaration import ROLES, Settings

try:
    import gymnasium
    from pettingzoo import ParallelEnv
except ImportError as error:
    raise ImportError('The environments need an extra: pip install ".[pettingzoo]"') from error

Observation = NDArray[np.float32]
_SIDES = {"pursuers": ("pursuer",), "evaders": ("evader",), "both": ROLES}
_METADATA = {"name": "sarsa_pursuit_v0", "render_modes": ["rgb_array"], "render_fps": 6}


class Remote(Strategy):
    """Takes the action that the environment was given."""

    action = 0

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        return [action == self.action for action in knowledge.board.actions]


class PursuitParallelEnv(ParallelEnv):
    """The agents of the sides in `control` act from outside. The rest play as the settings say."""

    metadata: ClassVar[dict[str, Any]] = _METADATA  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(
        self, control: str = "pursuers", render_mode: str | None = None, **settings: Any
    ) -> None:
        if control not in _SIDES:
            raise InputError(f"control: {control!r} is unknown. {suggestion(control, _SIDES)}")
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode: {render_mode!r} is unknown. Use 'rgb_array'.")
        self.render_mode = render_mode
        self._roles = _SIDES[control]
        self._settings = Settings.create(**settings).replace(**dict.fromkeys(self._roles, Remote))
        self._make_model(self._settings.seed)
        self.possible_agents = list(self._players)
        self.agents = []
        self.action_spaces = {
            name: gymnasium.spaces.Discrete(len(self.model.board.actions)) for name in self._players
        }
        self.observation_spaces = {
            name: gymnasium.spaces.Box(0, 1, self._observe(name).shape) for name in self._players
        }

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        if seed is None:
            self.model.start_episode()
        else:
            self._make_model(seed)
        self.agents = list(self.possible_agents)
        return {name: self._observe(name) for name in self.agents}, {n: {} for n in self.agents}

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:  # pyright: ignore[reportIncompatibleMethodOverride]
        if not self.agents:
            raise InputError("No episode is in progress. Call reset() first.")
        acting = {name: self._players[name] for name in self.agents}
        for name, agent in acting.items():
            if actions.get(name) not in (allowed := self.model.board.actions):
                raise InputError(
                    f"{name}: the action must be 0 to {allowed[-1]}, not {actions.get(name)!r}."
                )
            vars(agent.strategy)["action"] = int(actions[name])
        self.model.step()
        episode = self.model.episode
        terminated = {
            name: agent.caught or self.model.is_terminal() for name, agent in acting.items()
        }
        self.agents = [] if episode.over else [name for name in acting if not terminated[name]]
        return (
            {name: self._observe(name) for name in acting},
            {name: float(self.model.reward_for(agent)) for name, agent in acting.items()},
            terminated,
            {name: episode.over and not terminated[name] for name in acting},
            {name: {} for name in acting},
        )

    def render(self) -> NDArray[np.uint8] | None:
        return np.array(draw_board(self.model)) if self.render_mode else None

    def _make_model(self, seed: int | None) -> None:
        self.model = PursuitModel(**self._settings.keywords() | {"seed": seed})
        self._players: dict[str, PlayerAgent] = {
            f"{agent.role}_{agent.number - 1}": agent
            for agent in self.model.players
            if agent.role in self._roles
        }

    def _observe(self, name: str) -> Observation:
        """Own x and y; four blocked moves; then x, y, in sight and in play for each other agent."""
        me, board = self._players[name], self.model.board
        scale = np.maximum(1, [board.width - 1, board.height - 1])
        figures = [*board.xy[me.cell] / scale, *(board.moves[me.cell] == me.cell)]
        for other in sorted(self.model.players, key=lambda agent: agent.role != me.role):
            if other is me:
                continue
            cell, _, in_sight = me.sightings.get(other, (other.cell, None, True))
            figures += [0, 0, 0, 0] if other.caught else [*board.xy[cell] / scale, in_sight, 1]
        return np.array(figures, dtype=np.float32)


def parallel_env(**settings: Any) -> PursuitParallelEnv:
    """A PettingZoo `ParallelEnv`. It takes the settings, `control` and `render_mode`."""
    return PursuitParallelEnv(**settings)


class PursuerEnv(gymnasium.Env):
    """One pursuer, against the evaders that the settings name."""

    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self._game = PursuitParallelEnv("pursuers", render_mode, **settings)
        if len(self._game.possible_agents) != 1:
            raise InputError(
                "n_pursuers: PursuerEnv has one pursuer. For a team, use parallel_env."
            )
        (self._name,) = self._game.possible_agents
        self.render_mode = render_mode
        self.observation_space = self._game.observation_space(self._name)
        self.action_space = self._game.action_space(self._name)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        return self._game.reset(seed)[0][self._name], {}

    def step(self, action: Any) -> Any:
        return tuple(part[self._name] for part in self._game.step({self._name: action}))

    def render(self) -> Any:
        return self._game.render()


gymnasium.register("SarsaPursuit-v0", entry_point=f"{__name__}:PursuerEnv")
