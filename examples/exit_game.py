"""A rule of your own: the evader wins by reaching an exit. How fast must it be to get there?

The same game from the command line:
pursuit train --game examples/exit_game.py:ExitGame --evader examples/exit_game.py:MakeForExit
"""

from pursuit.agents import Strategy, best_of
from pursuit.batch import sweep
from pursuit.model import PursuitModel

EXIT = 0  # the first floor cell, in the south-west corner


class ExitGame(PursuitModel):
    compiled = True

    def escaped(self):
        at_the_exit = False
        for evader in self.evaders:
            at_the_exit |= evader.cell == EXIT and not evader.caught
        return at_the_exit

    def is_terminal(self):
        return super().is_terminal() or self.escaped()

    def reward(self):
        return -50 if self.escaped() else super().reward()


class MakeForExit(Strategy):
    compiled = pure = True

    def probabilities(self, knowledge):
        board = knowledge.board
        return best_of(-board.distances[board.moves[knowledge.cell], EXIT])


if __name__ == "__main__":
    game = {"game": ExitGame, "evader": MakeForExit}
    training = {"preset": "tuned", "pursuer.replays": 4, "episodes": 500, "frozen_episodes": 300}
    runs = sweep({"evader_speed": [0.25, 0.5, 1]}, seeds=2, **game, **training)
    for speed, caught in runs.groupby("evader_speed")["frozen_capture_rate"].mean().items():
        print(f"speed {speed}: caught {caught:.0%}")
