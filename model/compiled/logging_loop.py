"""The compiled loop, with a row for the `StepLog` at each start and after each step."""

from typing import Any

import numpy as np

from ...agents.rules import takes_part
from ..game.step_log import (
    ACTION,
    CAUGHT,
    CELL,
    NOTHING,
    OF_THE_STEP,
    TARGET,
    VISITS,
    StepLog,
    width_for,
)
from .adapters import States
from .loop import World

_MOST_NUMBERS = 200_000  # that wait to be taken


class Logging(World):
    def prepare_log(self, readers: list[list["VisitsReader"]]) -> int:
        """Make room for the rows. Returns how many steps it can hold."""
        width = width_for(len(self.pursuers), len(self.evaders))
        steps = max(1, _MOST_NUMBERS // (2 * width * len(self.players)))  # each may have a start
        self.logged = np.zeros(1, np.int64)
        self.step_rows = np.zeros((2 * steps, len(OF_THE_STEP)))
        self.player_rows = np.zeros((2 * steps, len(self.players), width), np.int64)
        self.readers = [[*map(_Callback, members)] for members in readers]
        return steps

    def empty_into(self, log: StepLog) -> None:
        rows, self.logged[0] = self.logged[0], 0
        log.extend(self.step_rows[:rows], self.player_rows[:rows])

    def start_episode(self) -> None:
        super().start_episode()
        self._log()

    def step(self) -> None:
        super().step()
        self._log()

    def _log(self) -> None:
        shared, step = self.shared, self.step_rows[self.logged[0]]
        step[0], step[1] = self.finished + (not shared.over), shared.steps
        step[2] = shared.last_reward
        for place, player in enumerate(self.players):
            row, reader = (
                self.player_rows[self.logged[0], place],
                self.readers[place][player.member],
            )
            row[CELL], row[CAUGHT] = player.cell, player.caught
            has_acted = shared.steps > 0 and takes_part(player) and not player.was_caught
            row[ACTION] = player.action if has_acted else NOTHING
            reader.read()
            row[VISITS] = reader.count[0]
            row[TARGET], row[TARGET + 1] = player.now.target, player.now.in_sight
            for index in range(len(player.senses.last_seen)):
                row[TARGET + 2 + 2 * index] = player.senses.last_seen[index]
                row[TARGET + 3 + 2 * index] = player.senses.in_sight[index]
        self.logged[0] += 1


class VisitsReader:
    """Looks up how often a player's present state has been visited."""

    def __init__(self, states: States | None, visits: Any) -> None:
        self.count = np.zeros(1, np.int64)
        has_visits = states is not None and visits is not None
        self.states = states if has_visits and states else States((0,))
        self.visits: Any = visits if has_visits else np.array([NOTHING])

    def __str__(self) -> str:
        return "the log of steps"

    def read(self) -> None:
        self.count[0] = self.visits[self.states.now]


class _Callback:
    """Readers differ with their players' states, and a list holds things of one type."""

    def __init__(self, reader: VisitsReader) -> None:
        self.read, self.count = reader.read, reader.count
