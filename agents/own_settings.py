"""The settings in which one agent can differ from the others."""

from typing import NamedTuple


class OwnSettings(NamedTuple):
    """What holds for one agent: its own value, or else its side's, or else the plain setting."""

    speed: float
    sight_range: float | None
    detection: float
    capture_range: int
    omniscient: bool
    alpha: float
    alpha_decay: float
    alpha_min: float
    epsilon: float
    epsilon_decay: float
    epsilon_min: float
    gamma: float
    gamma_decay: float
    gamma_decay_after: int
