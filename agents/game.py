"""What agents need from their model, stated here so that imports run one way."""

from typing import Any, Protocol

import numpy as np
from mesa.space import MultiGrid

from .board import Board


class Game(Protocol):
    """`PursuitModel`, as an agent sees it."""

    board: Board
    spotted: dict[Any, bool]
    start_cells: dict[str, Any]
    grid: MultiGrid
    rng: np.random.Generator
    learning: bool
    alpha: float
    epsilon: float

    @property
    def settings(self) -> Any: ...
    @property
    def episode(self) -> Any: ...

    def is_decided(self) -> bool: ...
    def reward_for(self, agent: Any) -> float: ...
    def enrol(self, agent: Any, strategy: Any) -> None: ...
    def equip(self, agent: Any, strategy: Any) -> None: ...
