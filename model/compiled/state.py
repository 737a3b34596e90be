"""The game's state as the compiled loop holds it: the players, the episode and the rules."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...agents.board import read_only
from ...agents.knowledge import Knowledge, Sighting, sighting_at
from ...agents.own_settings import RATES, OwnSettings
from ...agents.player import guesses, is_told
from ...agents.pool import holders
from ...agents.support.overrides import built_in_class
from ..jit.classes import reach_of
from ..jit.packing import FixedList, PackedList

NO_ACTION = -1
PLAIN = -1.0
"""In place of a rate of a player that follows the model's."""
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

    def in_python(self, board: Any) -> Knowledge:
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


class Piece:
    """A player as the rules for moving and catching see it.

    The attributes that share a name with `PlayerAgent`'s mean the same.
    """

    _CHANGING = (
        *("cell", "previous_cell", "action", "captures", "clashes"),
        *("caught", "caught_by", "caught_step"),
    )

    def __init__(self, number: int, role: str, own: OwnSettings, board: Any) -> None:
        self.number, self.is_pursuer, self.sees = int(number), role == "pursuer", board.sees
        self.own = own._replace(sight_range=0.0)  # which is in `sees`, and may be None
        self.cell = self.previous_cell = self.action = self.caught_by = self.caught_step = 0
        self.caught, self.captures, self.clashes = False, 0, False


class Player(Piece):
    """The callbacks are its adapters' methods, and are all that the loop knows of its kind."""

    _CHANGING = (
        *Piece._CHANGING,
        *("exploring", "plan", "plan_exploring", "reward", "terminal", "has_looked", "spotted"),
        *("now", "before", "spare", "lot", *RATES),
    )
    reset: Callable[[], None]
    decide: Callable[[], None]
    reset_state: Callable[[], None]
    encode: Callable[[], None]
    learn: Callable[[], None]

    def __init__(self, agent: Any, teammates: int, opponents: int) -> None:
        super().__init__(agent.number, agent.role, agent._own, agent._board)
        self.start_cells = agent.model.start_cells[agent.role]
        self.lot, self.member = float(agent._lot), agent._member if agent._members else 0
        self.learns = agent.encoding is not None
        self.tracks, self.omniscient = guesses(agent), is_told(agent)
        self.random_moves = float(agent._random_moves)
        self.has_rates = bool(agent._rates)
        self.take_rates(agent._rates)
        parts = [part for each in holders([agent]) for part in (each._strategy, each.encoding)]
        self.reads_lists = any(map(may_read_lists, parts))
        self.exploring = self.plan_exploring = self.terminal = self.has_looked = False
        self.spotted = False  # whether any pursuer sees this evader
        self.teammate_actions: Any = PackedList(0, np.zeros(1 + teammates, np.int64))
        self.opponent_actions: Any = PackedList(0, np.zeros(1 + opponents, np.int64))
        self.plan, self.reward = NO_ACTION, 0.0
        # For each opponent, caught or not.
        self.last_seen = np.zeros(opponents, np.int64)
        self.in_sight = np.zeros(opponents, bool)
        self.overlooked = np.zeros(opponents, bool)
        self.never_noticed = np.zeros(opponents, bool)
        self.has_belief = np.zeros(opponents, bool)
        self.beliefs = np.zeros(
            (opponents, agent._board.cells * any(map(guesses, holders([agent]))))
        )
        self.now = self.before = KnowledgeBuffer(teammates, opponents)
        self.spare = KnowledgeBuffer(teammates, opponents)

    def take_rates(self, rates: dict[str, float]) -> None:
        self.alpha, self.epsilon, self.gamma = (float(rates.get(name, PLAIN)) for name in RATES)


def may_read_lists(part: object) -> bool:
    """Whether the `_LISTS` must be written out for a strategy, learner or state."""
    if part is None or built_in_class(part) is not type(part):
        return part is not None
    if type(part) not in _reads_lists:
        _reads_lists[type(part)] = bool(_LISTS & reach_of(part).names)
    return _reads_lists[type(part)]


def own_or_plain(own: float, plain: float) -> float:
    return plain if own == PLAIN else own


class Score:
    """What catching reads and writes."""

    _CHANGING = ("steps", "captures", "all_caught")

    def __init__(self) -> None:
        self.steps = 0
        self.captures = 0  # in the last step
        self.all_caught = False


class SharedState(Score):
    """What the loop and every adapter share: the generator, the rates, and the episode's score."""

    _CHANGING = (
        *Score._CHANGING,
        *("alpha", "epsilon", "gamma", "over", "reward", "last_reward", "out_of_time"),
        *("won", "is_terminal"),
    )

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.rng, self.learning = model.rng, bool(model.learning)
        self.out_of_time = self.won = self.is_terminal = False
        self.take_from(model)

    def take_from(self, model: Any) -> None:
        episode = model.episode
        self.alpha, self.epsilon = float(model.alpha), float(model.epsilon)
        self.gamma, self.steps, self.over = float(episode.gamma), episode.steps, bool(episode.over)
        self.reward, self.last_reward = float(episode.reward), float(episode.last_reward)


_RULES = (
    *("step_limit", "gamma", "gamma_decay", "gamma_decay_after", "share_sight"),
    *("alpha_decay", "alpha_min", "epsilon_decay", "epsilon_min", "step_reward", "capture_reward"),
)
OPTIONAL_RULES = {
    "swap_captures": False,
    "blocking": False,
    "captors": 1,
    "surround": False,
    "known_start": True,
    "shared_reward": True,
    "shaping": 0.0,
}
"""The rules that need code of their own, each with the value that turns it off."""


class RuleSettings:
    """The settings that the loop reads."""

    def __init__(self, settings: Any) -> None:
        vars(self).update({name: getattr(settings, name) for name in (*_RULES, *OPTIONAL_RULES)})


class GameState:
    _FIXED_WIDTH = ("xy",)
    _CHANGING = ("free", "finished", "played", "first", "goal")

    def __init__(self, model: Any, players: list[Player], shared: SharedState) -> None:
        board, settings, pursuers = model.board, model.settings, len(model.pursuers)
        self.rules: Any = RuleSettings(settings)
        self.shared = shared
        # One against one gets a loop of its own, which is faster.
        listed = FixedList if len(players) == 2 and not self.optional else list
        self.players = listed(players)
        self.pursuers, self.evaders = listed(players[:pursuers]), listed(players[pursuers:])
        self.free = sum(not evader.caught for evader in self.evaders)
        self.xy, self.moves = board.xy, board.moves
        self.own_rates = any(player.has_rates for player in players)
        self.distances = board.distances if self.optional else read_only(np.zeros((0, 0), np.int32))

    @property
    def optional(self) -> bool:
        """Whether an optional rule may be on, or a player may guess."""
        return True

    @property
    def has_pools(self) -> bool:
        return False

    def draw_lots(self, rng: np.random.Generator) -> None:
        """Draw for the pools, in an episode whose starting cells were not drawn."""

    def take_members(self) -> None:
        """Let those members play that each side's lot picks."""

    def _opponents(self, player: Player) -> list[Player]:
        return self.evaders if player.is_pursuer else self.pursuers
