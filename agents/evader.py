"""The evader."""

from .player import PlayerAgent
from .pursuer import PursuerAgent
from .support.overrides import built_in


@built_in
class EvaderAgent(PlayerAgent):
    """Tries to stay free, as its `strategy` object tells it to."""

    role = "evader"

    # It chooses, and if its strategy is a learner it learns, just as a pursuer does.
    decide = PursuerAgent.decide
    learn = PursuerAgent.learn

    def get_caught(self, pursuer: PlayerAgent) -> None:
        """Leave the grid. Everyone learns of it."""
        self.caught = True
        self.model.grid.remove_agent(self)
        self.model.episode.note_capture(self, pursuer)
        for other in self.opponents:
            other.opponents.remove(self)
        for mate in self.teammates:
            mate.teammates.remove(self)
