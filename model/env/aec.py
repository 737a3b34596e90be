"""One game for PettingZoo, in which the agents outside are asked one at a time."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.conversions import parallel_to_aec, parallel_to_aec_wrapper
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from .inputs import checked_action
from .parallel import PursuitParallelEnv


class _Halves(PursuitParallelEnv):
    """With both sides outside in turns, its `step` makes the move of one side."""

    _MAY_ALTERNATE = True


class _InTurns(parallel_to_aec_wrapper):
    """Each side's move is made once all its agents have chosen, and the other side sees it."""

    env: Any

    def __init__(self, halves: _Halves) -> None:
        super().__init__(halves)
        self.metadata = self.metadata | {"is_parallelizable": False}

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        super().reset(seed, options)
        self._side, self._chosen = "pursuer", dict[str, int]()

    def step(self, action: Any) -> None:
        name, halves = self.agent_selection, self.env
        if self.terminations[name] or self.truncations[name]:
            return self._was_dead_step(action)
        self._chosen[name] = checked_action(action, len(halves.games.board.actions), name)
        self._cumulative_rewards[name] = 0
        self._clear_rewards()
        if not self._waiting():
            results = halves.step(dict.fromkeys(halves.agents, 0) | self._chosen)
            kept = self._observations, self.rewards, self.terminations, self.truncations, self.infos
            for old, new in zip(kept, results, strict=True):
                old.update(new)
            self._side, self._chosen = "evader" if self._side == "pursuer" else "pursuer", {}
        self.agent_selection = (self._waiting() or self.agents)[0]
        self._accumulate_rewards()
        self._deads_step_first()

    def _waiting(self) -> list[str]:
        return [n for n in self.env.agents if n.startswith(self._side) and n not in self._chosen]


def env(config: Mapping[str, Any] | None = None, **settings: Any) -> AECEnv[Any, Any, Any]:
    """A PettingZoo `AECEnv`. The move is made once the last agent, or a side's last, has chosen."""
    inner = _Halves({**(config or {}), **settings})
    return (
        OrderEnforcingWrapper(_InTurns(inner)) if inner.games.alternates else parallel_to_aec(inner)
    )
