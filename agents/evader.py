"""The evader. It decides, moves, observes and learns as any player does: see `player.py`."""

from .learners.learner import Transition
from .player import PlayerAgent
from .support.overrides import built_in


@built_in
class EvaderAgent(PlayerAgent):
    """Tries to stay free, as its `strategy` object tells it to. The thesis's is `Flee`."""

    role = "evader"
    is_pursuer = False

    def get_caught(self, pursuer: PlayerAgent) -> None:
        """Leave the grid until the next episode."""
        self.caught = True
        self.model.grid.remove_agent(self)
        self.model.episode.note_capture(self, pursuer)

    def learn(self) -> None:
        """In turns it learns just before it decides, so at first there is nothing to learn."""
        if self.plan or not self.model.settings.turns:
            super().learn()
        elif self.mind.learner and not self.is_done:
            self.plan = self.choose()
        self.owed = 0.0

    def transition(self) -> Transition:
        """In turns it runs from one decision to the next, with all that was paid between."""
        step = super().transition()
        return step._replace(reward=self.owed) if self.model.settings.turns else step
