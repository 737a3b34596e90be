"""The score of one episode."""

from dataclasses import dataclass

from ..agents.player import PlayerAgent
from ..agents.rewards import CAPTURE_REWARD


@dataclass
class Episode:
    """The episode on the grid: the one in progress, or the one that has just finished."""

    gamma: float
    """The discount for the next step's update."""
    caught_by: list[int]
    """For each evader, the number of the pursuer that caught it, or 0."""
    caught_step: list[int]
    """For each evader, the step in which it was caught, or 0."""
    steps: int = 0
    reward: int = 0
    last_reward: int = 0
    over: bool = False

    @property
    def caught(self) -> int:
        """1 if every evader has been caught."""
        return int(all(self.caught_by))

    def note_capture(self, evader: PlayerAgent, pursuer: PlayerAgent) -> None:
        self.caught_by[evader.number - 1] = pursuer.number
        self.caught_step[evader.number - 1] = self.steps
        self.last_reward = max(self.last_reward, 0) + CAPTURE_REWARD
