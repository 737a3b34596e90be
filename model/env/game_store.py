"""Keep many games at rest, each as a row of numbers, to be put on the compiled loop in turn."""

from collections.abc import Callable
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from ...agents.base import TRAIL
from ...agents.position import RATES, STANCE
from ...agents.rules import takes_part
from ..compiled.loop import World
from ..compiled.state import SharedState
from ..jit.functions import Table
from ..jit.hooks import trust

trust(__name__)

_RATES = [f"rates.{name}" for name in RATES]
_OF_A_PLAYER = [*STANCE, *_RATES], ["senses.words"]
_OF_THE_GAME = [*SharedState.LASTING, *_RATES], ["caught_by", "caught_step"]


def _put(array: Table, row: Table, at: int) -> int:
    for index in range(len(array)):
        row[at + index] = array[index]
    return at + len(array)


def _get(array: Table, row: Table, at: int) -> int:
    for index in range(len(array)):
        array[index] = row[at + index]
    return at + len(array)


def _like(example: Any, number: float) -> Any:
    return type(example)(number)


def _copier(numbers: list[str], arrays: list[str], keeps: bool) -> Callable[[Any, Table, int], int]:
    """Write the function that copies these fields into a row from `at` on, or back out of it.

    It returns where they end. Compiled code cannot go through names, so each gets a line.
    """
    line = "row[at + {1}] = thing.{0}" if keeps else "thing.{0} = _like(thing.{0}, row[at + {1}])"
    lines = [line.format(name, place) for place, name in enumerate(numbers)]
    lines.append(f"at += {len(numbers)}")
    lines += [f"at = {'_put' if keeps else '_get'}(thing.{name}, row, at)" for name in arrays]
    scope = dict(globals())
    exec("\n    ".join(["def copy(thing, row, at):", *lines, "return at"]), scope)
    return scope["copy"]


_keep_player, _fetch_player = (_copier(*_OF_A_PLAYER, keeps) for keeps in (True, False))
_keep_game, _fetch_game = (_copier(*_OF_THE_GAME, keeps) for keeps in (True, False))


class GameStore:
    """Each game starts as a world stands. A single game also has its trails, for a picture.

    Attributes:
        cells, in_play, steps: of each game's players, and of its episode, for those who ask often.
        trails: for each player, a ring of its latest cells.
    """

    def __init__(self, games: int, world: World) -> None:
        players = len(world.players)
        self.rows = np.zeros((games, numbers_in(world)))
        self.trails = np.zeros((players if games == 1 else 0, TRAIL), np.int64)
        self.cells, self.steps = np.zeros((games, players), np.int64), np.zeros(games, np.int64)
        self.in_play = np.zeros((games, players), bool)
        self.keep(0, world)
        self.rows[:] = self.rows[0]

    def keep(self, game: int, world: World) -> None:
        row, steps = self.rows[game], world.shared.steps
        at, self.steps[game] = _keep_game(world.shared, row, 0), steps
        for place, player in enumerate(world.players):
            at = _keep_player(player, row, at)
            self.cells[game, place], self.in_play[game, place] = player.cell, not player.caught
            if place < len(self.trails) and takes_part(player):
                self.trails[place, steps % TRAIL] = player.cell

    def fetch(self, game: int, world: World) -> None:
        row = self.rows[game]
        at = _fetch_game(world.shared, row, 0)
        for player in world.players:
            at = _fetch_player(player, row, at)
        world.pick_minds()

    def trail(self, place: int, steps: int) -> list[int]:
        """A player's latest cells, up to this step."""
        latest = np.arange(max(0, steps + 1 - TRAIL), steps + 1)
        return self.trails[place, latest % TRAIL].tolist()


def numbers_in(world: World) -> int:
    """How many a game's row has."""
    parts = [(world.shared, _OF_THE_GAME), *((player, _OF_A_PLAYER) for player in world.players)]
    return sum(np.size(attrgetter(name)(part)) for part, fields in parts for name in chain(*fields))
