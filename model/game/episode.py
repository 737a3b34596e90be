"""The score of one episode."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

from ...agents.errors import InputError
from ...agents.player import PlayerAgent


@dataclass
class Episode:
    """The episode on the grid: the one in progress, or the one that has just finished."""

    gamma: float
    """The plain discount, as it has decayed in this episode."""
    caught_by: list[int]
    """For each evader, the number of the pursuer that caught it, or 0."""
    caught_step: list[int]
    """For each evader, the step in which it was caught, or 0."""
    steps: int = 0
    reward: float = 0
    last_reward: float = 0
    over: bool = False
    verdict: bool | None = None
    """What the model's `pursuers_won` said, if that was not the same as `all_caught`."""
    escaped: bool = False
    """Whether the game was decided, and the pursuers did not win. A time-out decides nothing."""
    is_halfway: bool = False
    """In turns: whether the pursuers have made their move of this step, and the evaders not."""

    @property
    def awaits_evaders(self) -> bool:
        """Whether half a step has been made, and the other half is to follow."""
        return self.is_halfway and not self.over

    @property
    def all_caught(self) -> bool:
        return all(self.caught_by)

    @property
    def caught(self) -> int:
        """1 if the pursuers have won."""
        return int(all(self.caught_by) if self.verdict is None else self.verdict)

    @property
    def ending(self) -> str:
        """How a finished episode ended, in a word."""
        return "caught" if self.caught else "escaped" if self.escaped else "missed"

    @property
    def captures(self) -> int:
        """How many evaders were caught in the last step."""
        return self.caught_step.count(self.steps) if self.steps else 0

    def note_capture(self, evader: PlayerAgent, pursuer: PlayerAgent) -> None:
        self.caught_by[evader.number - 1] = pursuer.number
        self.caught_step[evader.number - 1] = self.steps


def plain_number(number: float) -> float:
    """A whole reward as an `int`, so that a record of whole rewards stays whole."""
    return int(number) if number % 1 == 0 and -(2**53) < number < 2**53 else float(number)


def checked_reward(reward: Any, model: object) -> float:
    if not ((type(reward) in (int, float) or isinstance(reward, Real)) and isfinite(reward)):
        raise InputError(f"{type(model).__name__}.reward returned {reward!r}, not a number.")
    return plain_number(float(reward))
