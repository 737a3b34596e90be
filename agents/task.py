"""What a strategy or a learner is told before it plays."""

from typing import Any, NamedTuple, cast

import numpy as np

from .board import Board
from .own_settings import OwnSettings
from .states.encoding import StateEncoding

_UNSET = cast(Any, None)


class Task(NamedTuple):
    role: str
    board: Board
    encoding: StateEncoding
    """A learner's state. A strategy has None."""
    settings: Any
    rng: np.random.Generator
    plain_rules: bool = True
    """False if a subclass has changed how agents move, catch or are paid."""
    own: OwnSettings = _UNSET
    """The settings that hold for this agent. `settings` has the plain ones."""
    rules: Any = _UNSET
    """The game's `Rules`, which say what a joint move would lead to."""
    shared: dict[str, Any] = _UNSET
    """One dict for the agent's whole side, in which teammates can keep what they share."""
    solver: Any = _UNSET
    """Its `equilibrium()` solves the game, for the perfect players."""
