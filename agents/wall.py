"""The wall."""

from mesa import Agent

FIXED_WALLS = "Walls come from the map. Make a new model with another map."


class WallAgent(Agent):
    """Stands on a wall cell of the grid. It takes no part in the schedule."""
