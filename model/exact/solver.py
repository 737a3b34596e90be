"""Solve a model's game once: the answer is kept in memory and on disk."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict
from typing import Any

import numpy as np

from ...agents.board import Board
from ...agents.errors import InputError
from ...agents.natures import Nature
from ...agents.own_settings import OwnSettings
from ...agents.support.digest import digest_of, source_digest
from ..cache import SOLVED
from ..game.changed_rules import changed_rule
from ..pursuit_model import PursuitModel
from ..settings.declaration import DECLARED, settings_about
from ..settings.keys import ROLES
from ..settings.memory import GIB, too_much_memory
from ..settings.own import Sides
from ..settings.settings import Settings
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
from .turn_play import TurnEquilibrium
from .turn_solving import size_in_turns, solve_in_turns

_DECISIVE = (Nature.BOARD, Nature.CATCHING, "speed", "blocking", "step_limit")
"""The rules that it models. It asks `Rules` where moves lead, and so knows every way to catch."""
_IMMATERIAL = (Nature.SEEING, Nature.PAYING)
_WORTH_A_WORD = 100_000  # states
_latest: dict[str, Equilibrium | TurnEquilibrium] = {}
_solving = threading.Lock()


def _say_once(what: str, done: int, total: int) -> None:
    if what == "Solving states" and total > _WORTH_A_WORD:
        print(f"Solving a game of {total:,} states.", file=sys.stderr, flush=True)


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


def bytes_to_solve(settings: Settings, board: Board, sides: Sides) -> int:
    """What it takes to find a game's value. A game that cannot be solved is refused."""
    pursuers, evaders = ([own for own, _ in sides[role]] for role in ROLES)
    if len(pursuers) > 2 + settings.turns or len(evaders) > 1:
        raise InputError(
            "perfect play is worked out for one or two pursuers against one evader, or in turns "
            f"for three, and not for {len(pursuers)} against {len(evaders)}.",
            about="n_evaders" if len(evaders) > 1 else "n_pursuers",
        )
    known = *_DECISIVE, *_IMMATERIAL, *["turns", "steady"] * settings.turns
    if rule := settings.rule_besides(known, *pursuers, *evaders):
        where = ", unless the game is in turns" * (rule == "steady")
        raise InputError(f"perfect play is not worked out under this rule{where}.", about=rule)
    if not (pursuers and evaders):
        return 0
    states, needed = _size_of(settings, board, sides)
    if needed > (room := settings.max_memory * GIB):
        fits = int(board.cells * (room / needed) ** (1 / (len(pursuers) + 1)))
        advice = f"Use a map of at most about {fits:,} floor cells, another player than `perfect`"
        if settings.turns and any(own.speed < 1 for own in (*pursuers, *evaders)):
            advice += ", steady speeds with a short cycle such as 0.5"
        what = f"perfect play, in a game of {states:,} states,"
        raise too_much_memory(what, needed, settings.max_memory, advice)
    return needed


def _size_of(settings: Settings, board: Board, sides: Sides) -> tuple[int, int]:
    *pursuers, evader = players = [own for role in ROLES for own, _ in sides[role]]
    return (
        size_in_turns(settings, board, players)
        if settings.turns
        else size_of(board, pursuers, evader)
    )


class Solver:
    """What a player is given, to have its game solved."""

    def __init__(self, model: PursuitModel) -> None:
        self._model = model

    def equilibrium(self) -> Equilibrium | TurnEquilibrium:
        """That of the game as it now is, under the built-in rules."""
        key, progress = self._key(), watching()
        self.bytes_needed()
        with _solving:
            if key not in _latest:
                _latest.clear()
                solve = self._in_turns if self._model.settings.turns else self._at_once
                _latest[key] = solve(key, progress)
            return _latest[key]

    def _in_turns(self, key: str, progress: Progress) -> TurnEquilibrium:
        """Its tables take about as long to read as to work out, so only the result is kept."""
        model = self._model
        progress("Solving states", 0, _size_of(model.settings, model.board, model.roster.sides)[0])
        solved = solve_in_turns(model, progress)
        _remember_result(key, solved.value)
        return solved

    def _at_once(self, key: str, progress: Progress) -> Equilibrium:
        model = self._model
        game = game_of(model.roster.rules, model.board, are_alike(self._sides()[0]), progress)
        with SOLVED.working_on(key):
            if not (found := _recalled(key)):
                found = self._solve(game, progress)
                SOLVED.remember(f"values {key}", np.ascontiguousarray(found[0]).data)
                _remember_result(key, found[1])
        return Equilibrium(game, found[0], model.settings.step_limit, found[1])

    def known_value(self) -> GameValue | None:
        """The result, if the game has been solved already."""
        if equilibrium := _latest.get(key := self._key()):
            return equilibrium.value
        return _recalled_result(key)

    def bytes_needed(self) -> int:
        return bytes_to_solve(self._model.settings, self._model.board, self._model.roster.sides)

    def is_quick(self, most_bytes: float) -> bool:
        """Whether the game can be solved, and either has been or needs no more than this."""
        with suppress(InputError):  # the game is too large, or has too many players
            is_small = self.bytes_needed() < most_bytes
            return not changed_rule(self._model) and (is_small or self.known_value() is not None)
        return False

    def _solve(self, game: Any, progress: Progress) -> tuple[Values, GameValue]:
        model, (pursuers, evaders) = self._model, self._sides()
        states, needed = size_of(model.board, pursuers, evaders[0])
        progress("Solving states", 0, states)
        starts = starting_cells(model.start_cells, model.roster.rules.n_pursuers)
        spare = model.settings.max_memory * GIB - needed
        return solve_game(game, starts, model.settings.step_limit, spare, progress)

    def _sides(self) -> tuple[list[OwnSettings], list[OwnSettings]]:
        sides = self._model.roster.sides
        return [own for own, _ in sides["pursuer"]], [own for own, _ in sides["evader"]]

    def _key(self) -> str:
        model, settings = self._model, self._model.settings
        shape = settings.sight_shape, settings.torus, model.board.xy
        reach = [
            own.capture_range and (own.capture_range, own.sight_range, shape)
            for own in self._sides()[0]
        ]
        names = settings_about(Nature.MOVING | Nature.CATCHING | Nature.ENDING)
        rules = [getattr(settings, name) for name in names if not DECLARED[name].sides]
        board = model.board.moves, model.board.ways, *model.start_cells.values()
        return digest_of(source_digest(), *board, model.roster.rules.speeds, reach, rules)


def _recalled_result(key: str) -> GameValue | None:
    data = SOLVED.recall(f"result {key}")
    return GameValue(**json.loads(bytes(data))) if data else None


def _recalled(key: str) -> tuple[Values, GameValue] | None:
    if (result := _recalled_result(key)) and (values := SOLVED.recall(f"values {key}")):
        return np.frombuffer(values).reshape(-1, result.states + 1), result
    return None


def _remember_result(key: str, result: GameValue) -> None:
    SOLVED.remember(f"result {key}", json.dumps(asdict(result)).encode())
