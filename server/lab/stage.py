"""A model on show, and the record that lets the page go back through its last episode."""

from collections import deque
from collections.abc import Sequence

from ...agents.board import Position
from ...agents.player import PlayerAgent
from ...agents.support.cloning import clone
from ...agents.wall import WallAgent
from ...model.evaluation import frozen
from ...model.pursuit_model import PursuitModel
from .moment import Moment

_MOST_POSES = 4000  # which is 2,000 steps of one against one


class Stage:
    """Step the model through this, and the episode on the grid and the one before are recorded.

    Attributes:
        viewer: the agent through whose eyes the game is seen, if any.
        back: how many steps before the present the page is looking.
    """

    def __init__(self, model: PursuitModel, viewer: PlayerAgent | None = None) -> None:
        self.model, self.viewer = model, viewer
        self.moments: deque[Moment] = deque(maxlen=max(20, _MOST_POSES // len(model.players)))
        self.back = 0
        self._record()

    @property
    def moment(self) -> Moment:
        return self.moments[-1 - self.back]

    def start_episode(self, positions: Sequence[Position] | None = None) -> None:
        self.model.start_episode(positions)
        while self.moments and not self.moments[-1].step:  # an episode that was never played
            self.moments.pop()
        while self.moments and len(self.moments) > self.moments[-1].step + 1:
            self.moments.popleft()
        self._record()

    def step(self) -> None:
        """One step of the model. An episode's start counts as one, so that it can be seen."""
        if self.model.episode.over:
            self.start_episode()
        else:
            self.model.step()
            self._record()

    def advance(self, steps: int) -> None:
        """Go on through the record, and then through the game. Stop at a start or an ending."""
        for _ in range(steps):
            if self.back:
                self.back -= 1
            else:
                self.step()
            if self.moment.over or not self.moment.step:
                break

    def catch_up(self) -> None:
        """Start the record afresh if the model has been played out of our sight."""
        if self._clock != (self.model.steps, self.model.episodes_done):
            self.moments.clear()
            self._record()

    def _record(self) -> None:
        self.moments.append(Moment.of(self.model, self.viewer))
        self.back, self._clock = 0, (self.model.steps, self.model.episodes_done)


def frozen_twin(model: PursuitModel, seed: int = 0) -> PursuitModel:
    """A second model that plays frozen with the first one's tables, and leaves it untouched."""
    with frozen(model, seed):
        # Here the strategies and states are already stand-ins, which the twin can keep.
        kept = [
            part
            for agent in model.players
            for part in (agent.strategy, agent.encoding, agent.q_table, agent.visits)
        ]
        kept += [agent for agent in model.agents if isinstance(agent, WallAgent)]
        return clone(model, [*kept, model.settings])
