"""The wall."""

from mesa import Agent


class WallAgent(Agent):
    """Stands on a wall cell of the grid. It takes no part in the schedule."""
