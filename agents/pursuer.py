"""The pursuer."""

from .evader import EvaderAgent
from .player import PlayerAgent
from .stock import stock


@stock
class PursuerAgent(PlayerAgent):
    """Tries to catch the evaders. If its `strategy` is a learner, it holds a `q_table`."""

    role = "pursuer"
    reward_sign = 1

    def capture(self) -> None:
        for evader in tuple(self.opponents):
            if isinstance(evader, EvaderAgent) and self.catches(evader):
                evader.get_caught(self)

    def catches(self, evader: EvaderAgent) -> bool:
        """Whether this step's moves have brought an evader into this pursuer's grasp."""
        return self.model.board.catches.item(self.cell, evader.cell) or (
            self.cell == evader.previous_cell
            and evader.cell == self.previous_cell
            and self.model.settings.swap_captures
        )

    def sees(self, other: PlayerAgent) -> bool:
        return self.model.board.sees.item(self.cell, other.cell) or (
            bool(self.teammates) and self.model.settings.share_sight and self._teammate_sees(other)
        )

    def _teammate_sees(self, other: PlayerAgent) -> bool:
        sees = self.model.board.sees
        return any(sees.item(mate.cell, other.cell) for mate in self.teammates)
