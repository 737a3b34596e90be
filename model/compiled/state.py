"""The game's state as the compiled loop holds it: the players, the episode and the rules."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...agents.base import other_side, side_of
from ...agents.board import Board
from ...agents.knowledge import Knowledge, Sighting, sighting_at
from ...agents.natures import Nature
from ...agents.own_settings import OwnSettings
from ...agents.player import PlayerAgent
from ...agents.position import NO_ACTION, SENSES, Piece, Senses, position_of, take_position
from ...agents.support.overrides import built_in_class
from ..game.episode import Episode, plain_number
from ..jit.classes import reach_of
from ..jit.packing import PackedList
from ..settings.declaration import SETTINGS, settings_about
from ..settings.settings import Settings
from .board import for_the_rules
from .eligibility import Unsupported

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

_NOBODY = Sighting(0, (0, 0), False)
_LISTS = {"teammates", "opponents", "teammate_actions", "opponent_actions"}
_reads_lists: dict[type, bool] = {}


class KnowledgeBuffer:
    """What a player knew at the end of one step: `Knowledge`, in room that is used again."""

    _CHANGING = ("cell", "target", "in_sight")

    def __init__(self, teammates: int, opponents: int) -> None:
        self.cell, self.target, self.in_sight = 0, 0, False
        self.teammates: Any = PackedList(0, np.zeros(1 + teammates, np.int64))
        self.opponents: Any = PackedList(_NOBODY, np.zeros(1 + 4 * opponents, np.int64))

    def knowledge(self, board: Any) -> Knowledge:
        target = Sighting(self.target, position(board.xy, self.target), self.in_sight)
        pos = position(board.xy, self.cell)
        return Knowledge(board, self.cell, pos, self.teammates, self.opponents, target)

    def in_python(self, board: Board) -> Knowledge:
        """The same for a Mesa agent. The two lists must have been written."""
        count, *cells = self.teammates.words.tolist()
        teammates = tuple(cells[:count])
        count, *known = self.opponents.words.tolist()
        pairs = zip(known[: 4 * count : 4], known[3::4], strict=False)
        opponents = tuple([sighting_at(board, cell, bool(seen)) for cell, seen in pairs])
        target = sighting_at(board, self.target, self.in_sight)
        return Knowledge(board, self.cell, board.positions[self.cell], teammates, opponents, target)


def position(xy: Any, cell: int) -> tuple[int, int]:
    return xy[cell, 0], xy[cell, 1]


class PackedSenses(Senses):
    """Its fields are arrays that lie side by side in `words`, so that one loop can copy all."""

    def __init__(self, like: Senses) -> None:
        arrays = {name: np.array(getattr(like, name)) for name in SENSES}
        ends = np.cumsum([-(-array.nbytes // 8) for array in arrays.values()])
        self.words = np.zeros(ends[-1])
        for (name, array), words in zip(arrays.items(), np.split(self.words, ends), strict=False):
            setattr(self, name, words.view(array.dtype)[: array.size].reshape(array.shape))


class CompiledPiece(Piece):
    """A piece with only what the rules of moving and catching need."""

    _CHANGING = ("is_blocked",)

    def __init__(
        self, number: int, role: str, own: OwnSettings, board: Board, needs_distances: bool = False
    ) -> None:
        super().__init__(action=0)
        self.number, self.is_pursuer, self.is_blocked = int(number), role == "pursuer", False
        self.own = own._replace(sight_range=0.0)  # which is in the board, and may be None
        self.board = for_the_rules(board, needs_distances)


class Player(CompiledPiece):
    """The callbacks are its adapters' methods, and are all that the loop knows of its kind.

    Attributes:
        member: the place of the mind that plays, in its agent's pool.
        now, before: what it knows, and what it knew before the last step.
        has_plans: false for an agent outside, which may have a state and yet is no learner.
        reads_lists: whether any code reads its `teammates`, its `opponents` or their actions.
    """

    _CHANGING = (
        *CompiledPiece._CHANGING,
        *("reward", "terminal", "has_looked", "now", "before", "spare"),
    )
    action: int  # pyright: ignore[reportGeneralTypeIssues]
    reset: Callable[[], None]
    decide: Callable[[], None]
    reset_state: Callable[[], None]
    encode: Callable[[], None]
    learn: Callable[[], None]

    def __init__(self, agent: PlayerAgent) -> None:
        may_guess = any(mind.guesses for mind in agent.minds)
        needs_distances = may_guess or bool(agent.model.settings.shaping)
        super().__init__(agent.number, agent.role, agent.own, agent.board, needs_distances)
        teammates, opponents = len(side_of(agent)) - 1, len(other_side(agent))
        self.rates, self.senses = copy.copy(agent.rates), PackedSenses(agent.senses)
        if may_guess and not self.senses.beliefs.size:
            raise Unsupported(f"a {agent.role}'s `tracks` has been changed in play")
        self.start_cells, self.slip_chance = agent.start_cells, float(agent.slip_chance)
        self.member, self.learns = agent.minds.index(agent.mind), agent.encoding is not None
        self.guesses, self.is_told = agent.guesses, agent.is_told
        self.reads_lists = any(may_read_lists(part) for m in agent.minds for part in m.parts)
        self.has_plans = any(mind.learner for mind in agent.minds)
        self.reward, self.terminal, self.has_looked = 0.0, False, False
        self.teammate_actions: Any = PackedList(0, np.zeros(1 + teammates, np.int64))
        self.opponent_actions: Any = PackedList(0, np.zeros(1 + opponents, np.int64))
        self.now = self.before = KnowledgeBuffer(teammates, opponents)
        self.spare = KnowledgeBuffer(teammates, opponents)

    def take_from(self, agent: PlayerAgent) -> None:
        """Stand where an agent stands. Compiled code checks no index, so that is done here."""
        take_position(self, position_of(agent))
        self.action = NO_ACTION if agent.action is None else agent.action  # pyright: ignore[reportIncompatibleVariableOverride]
        if not self.learns:
            self.planned_action = NO_ACTION
        cells = agent.senses.last_seen
        is_on_the_board = 0 <= min(cells) <= max(cells) < agent.board.cells
        if not (is_on_the_board and self.planned_action in (NO_ACTION, *agent.board.actions)):
            raise Unsupported("an agent's `plan` is not an action, or it knows of no such cell")


def may_read_lists(part: object) -> bool:
    """Whether the `_LISTS` must be written out for a strategy, learner or state."""
    if part is None or built_in_class(part) is not type(part):
        return part is not None
    if type(part) not in _reads_lists:
        _reads_lists[type(part)] = bool(_LISTS & reach_of(part).names)
    return _reads_lists[type(part)]


class SharedState:
    """What the loop and every adapter share: the generator, the plain rates, and the episode.

    Attributes:
        captures, free: how many evaders were caught in the last step, and how many are left.
        won, is_terminal: what the model's `pursuers_won` and `is_terminal` have said.
    """

    LASTING = ("steps", "over", "reward", "last_reward", "free", "captures", "is_halfway")
    """The numbers that the next step needs."""
    _CHANGING: tuple[str, ...] = (*LASTING, "out_of_time", "won", "is_terminal")

    def __init__(self, model: PursuitModel) -> None:
        self.rng, self.learning = model.rng, bool(model.learning)
        self.rates = copy.copy(model.rates)
        self.caught_by, self.caught_step = np.zeros((2, len(model.evaders)), np.int64)
        self.out_of_time, self.won, self.is_terminal = False, False, False
        self.take_from(model)

    def take_from(self, model: PursuitModel) -> None:
        episode = model.episode
        vars(self.rates).update({name: float(rate) for name, rate in vars(model.rates).items()})
        self.steps, self.over = episode.steps, bool(episode.over)
        self.reward, self.last_reward = float(episode.reward), float(episode.last_reward)
        self.captures, self.is_halfway = episode.captures, episode.is_halfway
        self.free = sum(not evader.caught for evader in model.evaders)
        if not episode.over:
            self.caught_by[:], self.caught_step[:] = episode.caught_by, episode.caught_step

    def episode(self, has_own_rules: bool = False) -> Episode:
        episode = Episode(
            float(self.rates.gamma),
            self.caught_by.tolist(),
            self.caught_step.tolist(),
            int(self.steps),
            plain_number(self.reward),
            plain_number(self.last_reward),
            bool(self.over),
            is_halfway=bool(self.is_halfway),
        )
        if self.over and self.steps and has_own_rules:
            episode.verdict = None if self.won == episode.all_caught else self.won
            episode.escaped = not self.won and (self.is_terminal or episode.all_caught)
        return episode


class RuleSettings:
    """The settings that are numbers or switches, and that say how the game goes."""

    def __init__(self, settings: Settings) -> None:
        for name in settings_about(Nature.RULES | Nature.LEARNING | Nature.TUNING):
            if SETTINGS[name].annotation in (bool, int, float) and not hasattr(type(self), name):
                setattr(self, name, getattr(settings, name))


SWITCHES = [
    name
    for name in settings_about(Nature.RULES & ~Nature.BOARD)
    if SETTINGS[name].annotation is bool and name not in ("share_sight", "turns", "steady")
] + ["captors", "shaping"]
"""The rules that have code of their own, which most games leave at their defaults."""


def _constant(value: object) -> property:
    return property(lambda _: value)


DefaultSwitches = type(
    "DefaultSwitches",
    (RuleSettings,),
    {"__module__": __name__} | {name: _constant(SETTINGS[name].default) for name in SWITCHES},
)
"""In these settings the `SWITCHES` are constants, so the compiler drops the code for them."""
