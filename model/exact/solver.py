"""Solve a model's game once: the answer is kept in memory and on disk."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from typing import Any

import numpy as np

from ...agents.support.digest import digest_of, source_digest
from ..cache import SOLVED
from ..settings.setup import GIB
from .equilibrium import (
    Equilibrium,
    GameValue,
    Progress,
    are_alike,
    game_of,
    size_of,
    solve_game,
)
from .induction import Values
from .successors import starting_cells

_WORTH_A_WORD = 100_000  # states
_latest: dict[str, Equilibrium] = {}
_solving = threading.Lock()


def _say_once(what: str, done: int, total: int) -> None:
    if what == "Solving states" and total > _WORTH_A_WORD:
        print(
            f"Solving a game of {total:,} states. This is done once.", file=sys.stderr, flush=True
        )


_watcher: ContextVar[Progress] = ContextVar("watcher", default=_say_once)


watching = _watcher.get


@contextmanager
def on_solve(show: Progress) -> Iterator[None]:
    """Inside the block, `show(what, done, total)` follows any solving, and may raise to stop it."""
    token = _watcher.set(show)
    try:
        yield
    finally:
        _watcher.reset(token)


class Solver:
    """What a player is given, to have its game solved."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def equilibrium(self) -> Equilibrium:
        """That of the game as it now is. The model has checked that it can be solved."""
        model, key, progress = self._model, self._key(), watching()
        with _solving:
            if key not in _latest:
                _latest.clear()
                game = game_of(model._rules, model.board, are_alike(self._sides()[0]), progress)
                with SOLVED.working_on(key):
                    if not (found := _recalled(key)):
                        _remember(key, *(found := self._solve(game, progress)))
                _latest[key] = Equilibrium(game, found[0], model.settings.step_limit, found[1])
            return _latest[key]

    def known_value(self) -> GameValue | None:
        """The result, if the game has been solved already."""
        if equilibrium := _latest.get(key := self._key()):
            return equilibrium.value
        return _recalled_result(key)

    def size(self) -> tuple[int, int]:
        pursuers, evaders = self._sides()
        return size_of(self._model.board, pursuers, evaders[0])

    def _solve(self, game: Any, progress: Progress) -> tuple[Values, GameValue]:
        model, (states, needed) = self._model, self.size()
        progress("Solving states", 0, states)
        starts = starting_cells(model.start_cells, model._rules.n_pursuers)
        spare = model.settings.max_memory * GIB - needed
        return solve_game(game, starts, model.settings.step_limit, spare, progress)

    def _sides(self) -> tuple[list[Any], list[Any]]:
        sides = self._model._sides
        return [own for own, _ in sides["pursuer"]], [own for own, _ in sides["evader"]]

    def _key(self) -> str:
        model, settings = self._model, self._model.settings
        reach = [
            own.capture_range and (own.capture_range, own.sight_range) for own in self._sides()[0]
        ]
        rules = [getattr(settings, n) for n in ("swap_captures", "blocking", "captors", "surround")]
        board = model.board.moves, model.board.xy, *model.start_cells.values()
        return digest_of(
            source_digest(), *board, model._rules.speeds, reach, rules, settings.step_limit
        )


def _recalled_result(key: str) -> GameValue | None:
    data = SOLVED.recall(f"result {key}")
    return GameValue(**json.loads(bytes(data))) if data else None


def _recalled(key: str) -> tuple[Values, GameValue] | None:
    if (result := _recalled_result(key)) and (values := SOLVED.recall(f"values {key}")):
        return np.frombuffer(values).reshape(-1, result.states + 1), result
    return None


def _remember(key: str, values: Values, result: GameValue) -> None:
    SOLVED.remember(f"values {key}", np.ascontiguousarray(values).data)
    SOLVED.remember(f"result {key}", json.dumps(asdict(result)).encode())
