"""The pursuer. It decides, moves, observes and learns as any player does: see `player.py`."""

from . import rules
from .evader import EvaderAgent
from .player import PlayerAgent
from .support.overrides import built_in


@built_in
class PursuerAgent(PlayerAgent):
    """Tries to catch the evaders. If its `strategy` is a learner, it holds a `q_table`."""

    role = "pursuer"
    is_pursuer = True

    def capture(self) -> None:
        """Stage 3, once everyone has moved: catch each evader that is within its grasp.

        In the thesis's game that is one on its own cell. Other rules ask for teammates' help.
        """
        settings, pursuers = self.model.settings, self.model.pursuers
        for evader in self.model.evaders:
            if not evader.caught and self.catches(evader):
                captors = [pursuer for pursuer in pursuers if pursuer.catches(evader)]
                if rules.is_held(settings, evader, pursuers, len(captors)):
                    for agent in (*captors, evader):
                        agent.captures += 1
                    evader.get_caught(self)

    def catches(self, evader: EvaderAgent) -> bool:
        """Whether this step's moves have brought an evader into its grasp."""
        return rules.in_grasp(self.model.settings, self, evader)
