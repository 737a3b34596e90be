"""A game with rules of its own, which asks to be compiled."""

import numpy as np

from pursuit.model import PursuitModel


class Tollgate(PursuitModel):
    """It uses all three rules, most of what they can read, and attributes of its own."""

    compiled = True
    paid = 0

    def __init__(self, **settings):
        super().__init__(**settings)
        self.toll, self.visits = 0.5, np.zeros(self.board.cells, np.int64)

    def reward(self):
        pursuer, episode = self.pursuers[0], self.episode
        self.visits[pursuer.cell] += 1
        stood = pursuer.cell == pursuer.previous_cell
        self.paid += self.toll * stood
        seen = len([other for other in pursuer.knowledge.opponents if other.in_sight])
        mood = 0.125 * episode.last_reward + (self.steps + self.episodes_done) % 2
        return super().reward() - self.toll * stood + 0.25 * seen + mood * self.settings.gamma

    def pursuers_won(self):
        return self.episode.captures > 0

    def is_terminal(self):
        has_left = any([not e.caught and e.pos[1] == 0 for e in self.evaders])  # noqa: C419
        is_late = self.episode.steps > 2 and has_left
        return super().is_terminal() or is_late or self.episode.reward < -12
