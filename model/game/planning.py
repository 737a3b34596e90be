"""Let a player ask what a joint move would lead to. The game's own rules answer."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ...agents import rules
from ...agents.board import Board, read_only
from ...agents.errors import InputError
from ...agents.knowledge import Knowledge
from ..compiled.state import CompiledPiece, RuleSettings
from ..jit.hooks import trust
from ..settings.keys import ROLES
from ..settings.own import Sides
from ..settings.settings import Settings

trust(__name__)

CAUGHT = -1
"""In place of the cell of an evader that is out of the game."""
NO_MOVE = -1
"""In place of the action of a player whose move is not carried out."""


class Outcome(NamedTuple):
    cells: NDArray[np.int64]
    """Each player's, with `CAUGHT` for an evader that has been caught."""
    reward: float
    """The pursuers', as a team."""
    is_over: bool
    """Whether every evader has been caught."""


class Rules:
    """The built-in rules for moving and catching. Players come in order, the pursuers first.

    Attributes:
        n_pursuers, n_players: how many there are.
        place: that of the player who asks, from 0. Each has an object of its own.
        speeds: each player's chance that its move is carried out.
        fingerprint: a number that tells one map, set of actions and sizes of teams from another.
    """

    _CHANGING = ("free", "captures")
    settings: Settings
    pursuers: list[CompiledPiece]
    evaders: list[CompiledPiece]
    players: list[CompiledPiece]
    n_pursuers: int
    n_players: int
    speeds: NDArray[np.float64]
    moves: NDArray[np.int64]
    fingerprint: int

    def __init__(self) -> None:
        self.place = self.free = self.captures = 0

    def cells_known(self, knowledge: Knowledge) -> NDArray[np.int64]:
        """Everyone's cell, as the player who asks knows it."""
        place = self.place
        is_pursuer = place < self.n_pursuers
        mate, other = (0, self.n_pursuers) if is_pursuer else (self.n_pursuers, 0)
        players = 1 + len(knowledge.teammates) + len(knowledge.opponents)
        if players > self.n_players:
            raise InputError("cells_known takes the knowledge of the player who asks.")
        cells = np.full(self.n_players + players, CAUGHT)  # with room for another's knowledge
        cells[place] = knowledge.cell
        for cell in knowledge.teammates:
            mate += mate == place
            cells[mate], mate = cell, mate + 1
        for sighting in knowledge.opponents:
            cells[other], other = sighting.cell, other + 1
        return cells[: self.n_players]

    def outcome(self, cells: Sequence[int], actions: Sequence[int]) -> Outcome:
        """What follows if every action is carried out, but for any that is `NO_MOVE`."""
        self._set_up(cells, actions)
        return self._carry_out()

    def draw(
        self, cells: Sequence[int], actions: Sequence[int], rng: np.random.Generator, step: int = 0
    ) -> Outcome:
        """What follows if slow players may not move. Under `steady`, that depends on the `step`."""
        if self.settings.steady and step < 1:
            raise InputError("Under the rule steady, draw needs the number of the step, from 1.")
        self._set_up(cells, actions)
        for piece in self.players:
            if not (piece.caught or rules.keeps_pace(self.settings, piece, step, rng)):
                piece.action = NO_MOVE
        return self._carry_out()

    def unseen(self, cells: Sequence[int], place: int, other: int) -> float:
        """The chance that the player in one place does not see an opponent in another."""
        self._check_count(cells)
        if not (0 <= place < self.n_players and 0 <= other < self.n_players):
            raise InputError("The rules were given a place that no player has.")
        player = self.players[place]
        for each, piece in enumerate(self.players):
            piece.cell = int(cells[each])
            is_needed = piece.is_pursuer or each in (place, other)
            if is_needed and not 0 <= piece.cell < len(self.moves):
                raise InputError("The rules were given a cell that is not on the board.")
        side = self.pursuers if player.is_pursuer else self.evaders
        return rules.chance_unseen(self.settings, player, side, self.players[other])

    def _check_count(self, entries: Sequence[int]) -> None:
        if len(entries) != self.n_players:
            raise InputError("The rules need a cell and an action for each of `n_players`.")

    def _set_up(self, cells: Sequence[int], actions: Sequence[int]) -> None:
        self._check_count(cells)
        self._check_count(actions)
        for place, piece in enumerate(self.players):
            piece.cell, piece.action = int(cells[place]), int(actions[place])
            piece.caught = piece.cell == CAUGHT and not piece.is_pursuer
            if not (piece.caught or 0 <= piece.cell < len(self.moves)):
                raise InputError("The rules were given a cell that is not on the board.")
            if not NO_MOVE <= actions[place] < self.moves.shape[1]:
                raise InputError("The rules were given an action that is not in force.")

    def _carry_out(self) -> Outcome:
        self.resolve()
        cells = np.empty(self.n_players, np.int64)
        for place, piece in enumerate(self.players):
            cells[place] = CAUGHT if piece.caught else piece.cell
        return Outcome(cells, rules.pay(self.settings, self.captures), self.free == 0)

    def resolve(self) -> None:
        """Play the pieces' actions from their cells, with no checks."""
        turns, self.captures = self.settings.turns, 0
        for half in range(1 + turns):
            for piece in self.players:
                piece.previous_cell, is_its_turn = piece.cell, piece.is_pursuer == (half == 0)
                if (is_its_turn or not turns) and not (piece.caught or piece.action == NO_MOVE):
                    piece.cell = rules.destination(piece)
            rules.block(self.settings, self.players, half == 1)
            self.free = 0
            for evader in self.evaders:
                if not evader.caught:
                    self.captures += rules.catch(self.settings, evader, self.pursuers) > 0
                    self.free += not evader.caught


def follow(asked: Rules, settings: Settings, board: Board, sides: Sides) -> None:
    """Have some rules take up the game as it now is. Those who hold them then see the change.

    It is no method, since all that a method mentions counts towards the name of compiled code.
    """
    asked.settings = cast(Settings, RuleSettings(settings))
    asked.pursuers, asked.evaders = (
        [CompiledPiece(n, role, *player) for n, player in enumerate(sides[role], start=1)]
        for role in ROLES
    )
    asked.players = [*asked.pursuers, *asked.evaders]
    asked.n_pursuers, asked.n_players = len(asked.pursuers), len(asked.players)
    asked.speeds = read_only(np.array([piece.own.speed for piece in asked.players]))
    asked.moves = board.moves
    if Rules not in board.derived:
        board.derived[Rules] = zlib.crc32(board.moves.tobytes())
    asked.fingerprint = (board.derived[Rules] << 24) + (asked.n_pursuers << 12) + asked.n_players
