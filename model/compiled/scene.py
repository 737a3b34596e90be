"""What every stage of the compiled loop works on: the rules, the board and the players."""

from typing import Any

import numpy as np

from ...agents.board import read_only
from .mirror.packing import Fixed
from .players import Moment, Player

_RULES = (
    *("step_limit", "gamma", "gamma_decay", "gamma_decay_after", "share_sight", "evader_speed"),
    *("alpha_decay", "alpha_min", "epsilon_decay", "epsilon_min", "step_reward", "capture_reward"),
)
OPTIONAL_RULES = {
    "capture_range": 0,
    "swap_captures": False,
    "blocking": False,
    "captors": 1,
    "surround": False,
    "detection": 1.0,
    "known_start": True,
    "shared_reward": True,
    "shaping": 0.0,
}
"""The rules that need code of their own, each with the value that turns it off."""


class Rules:
    """The settings that the loop reads."""

    def __init__(self, settings: Any) -> None:
        vars(self).update({name: getattr(settings, name) for name in (*_RULES, *OPTIONAL_RULES)})


class Scene:
    _FIXED_WIDTH = ("xy",)
    _CHANGING = ("free", "finished", "played")

    def __init__(self, model: Any, players: list[Player], moment: Moment) -> None:
        board, settings, pursuers = model.board, model.settings, len(model.pursuers)
        self.rules: Any = Rules(settings)
        self.moment = moment
        # One against one gets a loop of its own, which is faster.
        listed = Fixed if len(players) == 2 and not self.optional else list
        self.players = listed(players)
        self.pursuers, self.evaders = listed(players[:pursuers]), listed(players[pursuers:])
        self.free = sum(not evader.caught for evader in self.evaders)
        self.xy, self.moves, self.sees = board.xy, board.moves, board.sees
        self.distances = board.distances if self.optional else read_only(np.zeros((0, 0), np.int32))

    @property
    def optional(self) -> bool:
        """Whether an optional rule may be on, or a state may track."""
        return True

    def _opponents(self, player: Player) -> list[Player]:
        return self.evaders if player.is_pursuer else self.pursuers
