"""Solve a model's game once: the answer is kept in memory and on disk."""

import json
import sys
import threading
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from ...agents.support.digest import digest_of, source_digest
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
_MOST_ON_DISK = GIB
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
                with _one_process_at_a_time(file := _file_for(key)):
                    if not (found := _read(file)):
                        _write(file, *(found := self._solve(game, progress)))
                _latest[key] = Equilibrium(game, found[0], model.settings.step_limit, found[1])
            return _latest[key]

    def known_value(self) -> GameValue | None:
        """The result, if the game has been solved already."""
        if equilibrium := _latest.get(key := self._key()):
            return equilibrium.value
        found = _read(_file_for(key))
        return found and found[1]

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


def _file_for(key: str) -> Path:
    return user_cache_path("sarsa-pursuit") / "values" / f"{key}.npz"


@contextmanager
def _one_process_at_a_time(file: Path) -> Iterator[None]:
    """So that one of a sweep's workers solves the game, and the others read its answer."""
    with ExitStack() as stack:
        with suppress(OSError):  # the cache is a convenience
            stack.enter_context(FileLock(file.with_suffix(".lock")))
        yield


def _read(file: Path) -> tuple[Values, GameValue] | None:
    with (
        suppress(OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile),
        np.load(file) as saved,
    ):
        return saved["values"], GameValue(**json.loads(saved["result"].item()))


def _write(file: Path, values: Values, result: GameValue) -> None:
    """The oldest answers go, once there are too many."""
    draft = file.with_name(f"{uuid.uuid4().hex}.npz")
    with suppress(OSError):
        np.savez(draft, values=values, result=json.dumps(asdict(result)))
        draft.replace(file)
        newest_first, kept = sorted(file.parent.glob("*.npz"), key=lambda f: -f.stat().st_mtime), 0
        for each in newest_first[1:]:
            if (kept := kept + each.stat().st_size) > _MOST_ON_DISK:
                each.unlink()
