"""What an agent knows. Strategies and state encodings get this and nothing else."""

from typing import NamedTuple

from .board import Board
from .geometry import Position


class Sighting(NamedTuple):
    """Where an opponent was last seen, and whether it is in sight now."""

    cell: int
    pos: Position
    in_sight: bool


class Knowledge(NamedTuple):
    """One agent's view at the end of a step. Caught evaders appear nowhere in it."""

    board: Board
    cell: int
    pos: Position
    teammates: tuple[int, ...]
    """The cells of the others on this side."""
    opponents: tuple[Sighting, ...]
    """Every opponent, in the order in which they were made."""
    target: Sighting
    """The opponent to attend to: the nearest in sight or, failing that, the nearest last seen."""


def sighting_at(board: Board, cell: int, in_sight: bool) -> Sighting:
    return Sighting(cell, board.positions[cell], in_sight)
