"""What a strategy or a learner is told before it plays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from .board import Board
from .own_settings import OwnSettings
from .states.encoding import StateEncoding

if TYPE_CHECKING:
    from ..model.exact.solver import Solver
    from ..model.game.planning import Rules
    from ..model.settings.settings import Settings

_UNSET = cast(Any, None)


class Task(NamedTuple):
    role: str
    board: Board
    encoding: StateEncoding
    """A learner's state. A strategy has None."""
    settings: Settings
    rng: np.random.Generator
    plain_rules: bool = True
    """False if a subclass has changed how agents move, catch or are paid."""
    own: OwnSettings = _UNSET
    """The settings that hold for this agent. `settings` has the plain ones."""
    rules: Rules = _UNSET
    """It says what a joint move would lead to."""
    shared: dict[str, Any] = _UNSET
    """One dict for the agent's whole side, in which teammates can keep what they share."""
    solver: Solver = _UNSET
    """Its `equilibrium()` solves the game, for the perfect players."""
