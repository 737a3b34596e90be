"""What an agent knows. Strategies and state encodings get this and nothing else."""

from typing import NamedTuple

from .board import Board, Position, Sighting
from .jit import shared

_OUT_OF_SIGHT = 1 << 40  # more than any squared distance on a map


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


@shared
def remoteness(dx: int, dy: int, in_sight: bool) -> int:
    """Rank an opponent at this offset. The lowest is the target; on a tie, the one made first."""
    return dx * dx + dy * dy + (0 if in_sight else _OUT_OF_SIGHT)


def nearest(sightings: tuple[Sighting, ...], pos: Position) -> Sighting:
    x, y = pos
    return min(sightings, key=lambda s: remoteness(s.pos[0] - x, s.pos[1] - y, s.in_sight))
