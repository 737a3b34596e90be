"""What the engines and snapshots need from the model, stated here so that imports run one way."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from ..agents.board import Board, Position
from ..agents.player import PlayerAgent
from .episode import Episode


class Playable(Protocol):
    """`PursuitModel`, as the code that it calls sees it."""

    settings: Any
    board: Board
    start_cells: dict[str, Any]
    episode: Episode
    datacollector: Any
    schedule: Any
    rng: np.random.Generator
    start_rng: np.random.Generator | None
    learning: bool
    history: Any
    engine_check: Any
    steps: int
    running: bool
    episodes_done: int
    alpha: float
    epsilon: float
    engine_used: str | None
    engine_reason: str | None

    @property
    def pursuers(self) -> Sequence[PlayerAgent]: ...
    @property
    def evaders(self) -> Sequence[PlayerAgent]: ...
    @property
    def players(self) -> list[PlayerAgent]: ...

    def step(self) -> None: ...
    def start_episode(self) -> None: ...
    def put(self, agent: PlayerAgent, position: Position, caught: bool = False) -> None: ...
    def notice_changes(self) -> None: ...
    def line_up(self) -> None: ...
    def check_memory(self, episodes: int = 0) -> int: ...
