"""The evader. It decides, moves, observes and learns as any player does: see `player.py`."""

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
