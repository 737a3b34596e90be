"""What a setting is about. Each setting declares this once, and every list of them is derived."""

from enum import Flag, auto


class Nature(Flag):
    BOARD = auto()
    """It shapes the cells and the actions, and has its whole effect through the `Board`."""
    MOVING = auto()
    CATCHING = auto()
    SEEING = auto()
    PAYING = auto()
    ENDING = auto()
    TEAMS = auto()
    """How many play."""
    PLAYERS = auto()
    """Who plays. A trained player brings this along."""
    LEARNING = auto()
    """How they learn, which has no part in frozen play."""
    TUNING = auto()
    """It adjusts the built-in players, and is no rule of the game."""
    SEED = auto()
    PRACTICAL = auto()
    """It does not change what happens in an episode."""

    RULES = BOARD | MOVING | CATCHING | SEEING | PAYING | ENDING
