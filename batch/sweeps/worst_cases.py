"""The pursuers' worst case, as sweeps and comparisons report it."""

import warnings
from typing import NamedTuple

from ...agents.errors import PursuitWarning
from ...model.exact.situations import BYTES_A_MOVE, BYTES_A_SITUATION
from ...model.exact.worst_case import answered
from ...model.pursuit_model import PursuitModel
from ...model.settings.settings import Settings
from ...model.settings.setup import board_for

AT_LEAST = "≥ "
"""What stands before a worst case that is only a bound."""


class WorstCase(NamedTuple):
    steps: float
    standard_error: float
    why_not_exact: str
    """Empty if it is exact."""


def worst_case_of(model: PursuitModel, seed: int, step_limit: int | None = None) -> WorstCase:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PursuitWarning)  # they would be about an exploiter's games
        with answered(model, "pursuer", step_limit, seed=seed, keep=False, with_value=False) as got:
            why = "" if got["exact"] else f"{got['why_not_exact']} (against {got['opponent']})"
            return WorstCase(got["worst_steps"], got["standard_error"], why)


def most_bytes(settings: Settings) -> int:
    """What a worst case may need: everyone anywhere, with any last sightings and any moves."""
    players = settings.n_pursuers + settings.n_evaders
    situations = settings.map.free_cells ** (players + settings.n_pursuers * settings.n_evaders)
    moves = (len(board_for(settings).actions) + 1) ** players
    return (1 + settings.turns) * situations * (BYTES_A_SITUATION + BYTES_A_MOVE * moves)
