"""What pursuers and evaders have in common: a place on the board, a strategy, and senses."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from math import inf
from typing import Any, ClassVar, Protocol

import numpy as np
from mesa import Agent
from mesa.space import MultiGrid
from numpy.typing import NDArray

from .board import Board, Position
from .errors import InputError
from .knowledge import Knowledge, Sighting, from_fields, remoteness, sighting_at
from .learners.learner import Learner, QTable
from .learners.mixed import MixedLearner
from .own_settings import Own, OwnSettings, own_rate
from .pool import HELD, Member, Pool
from .states.encoding import State, StateEncoding, checked_state
from .strategies.scripted import Scripted, scripted_probabilities
from .strategies.strategy import (
    ExternalStrategy,
    Strategy,
    best_of,
    checked_answer,
    checked_probabilities,
    sample,
)
from .support.overrides import built_in

TRAIL = 60


@built_in
class PlayerAgent(Agent):
    """An agent that plays. Making one adds it to the model, which must be between episodes.

    `strategy` is a `Strategy`, a `Learner`, or the name of one; by default, the model's setting.
    A step has five stages: `decide`, `move`, `capture`, `observe` and `learn`.
    """

    role: ClassVar[str]
    model: Game  # pyright: ignore[reportIncompatibleVariableOverride]

    number: int
    """The agent's place on its side, from 1."""
    knowledge: Knowledge
    """What the agent knew at the end of the last step."""
    previous_knowledge: Knowledge

    speed = Own[float]()
    sight_range = Own[float | None]()
    detection = Own[float]()
    capture_range = Own[int]()
    omniscient = Own[bool](lambda agent: is_told(agent))
    alpha, alpha_decay, alpha_min = own_rate("alpha"), Own[float](), Own[float]()
    epsilon, epsilon_decay, epsilon_min = own_rate("epsilon"), Own[float](), Own[float]()
    gamma, gamma_decay, gamma_decay_after = Own[float](), Own[float](), Own[int]()

    # Set by the model.
    _given: dict[str, Any]
    """The settings that it has in place of the plain ones."""
    _own: OwnSettings
    _board: Board
    """The board with its own ranges."""
    _rules: Any

    # A learner's, set by the model.
    encoding: StateEncoding | None = None
    state: State
    """The encoding of `knowledge`: `q_table[state]` holds the values of its actions."""
    previous_state: State = ()
    visits: NDArray[np.int64] | None = None
    """How many updates each state has had, so that an untried value is not taken as learned.

    It is None unless the Q-table has a row of values for each state.
    """
    frozen = False
    """True for a player that was trained in another run: it neither explores nor learns."""
    _random_moves = 0.0  # the share of its actions that frozen play replaces by random ones
    _q_table: QTable | None = None
    _pos: Position | None = None

    def __init__(self, model: Any, strategy: Any = None) -> None:
        self.cell = self.previous_cell = 0
        self.state = ()
        self.teammates: list[PlayerAgent] = []  # those still in play, as are the opponents
        self.opponents: list[PlayerAgent] = []
        self.sightings: dict[PlayerAgent, Sighting] = {}
        self.beliefs: dict[PlayerAgent, NDArray[np.float64]] = {}  # if it `guesses`
        self.overlooked: set[PlayerAgent] = set()  # opponents not noticed in this step, if in view
        self.never_noticed: set[PlayerAgent] = set()  # those whose cell it has never known
        self.captures = 0  # that it made or suffered in this step
        self.trail: deque[int] = deque(maxlen=TRAIL)  # the latest cells, ending with this one
        self.caught = False
        self.action: int | None = None
        self.exploring = False
        self.plan: tuple[int, bool] | None = None  # a learner's A′, and whether it is exploring
        self._strategy: Any = None
        self._members: list[Member] = []  # of its pool, if it has one
        self._member = 0  # the place of the one that plays
        self._lot = 0.0  # a uniform number, drawn with its starting cell, that can pick a member
        self._rates: dict[str, float] = {}  # α, ε and γ as they now are, if it has its own
        self.__dict__ = dict(vars(self))  # Python 3.11 reads a plain dictionary sooner
        super().__init__(model)
        self.model.enrol(self, strategy)

    @property
    def pos(self) -> Position | None:
        """Where the grid has put the agent. `cell` follows it, and outlasts a capture."""
        return self._pos

    @pos.setter
    def pos(self, pos: Position | None) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        # The grid sets this once it has added or removed the agent.
        where = pos if pos is not None else self._pos
        is_there = where is not None and self in self.model.grid.iter_cell_list_contents([where])
        if is_there == (pos is None) and where is not None:
            raise InputError("An agent's `pos` follows the grid. Use grid.move_agent.")
        self.model.spotted.clear()
        self._pos = pos if pos is None else (int(pos[0]), int(pos[1]))
        if self._pos is not None:
            self.cell = self.model.board.cell_at[self._pos]

    @property
    def strategy(self) -> Strategy | Learner | Pool:
        """The object that chooses this agent's actions. It may be replaced at any time."""
        if members := self._members:
            return Pool([each.strategy for each in members], [each.weight for each in members])
        return self._strategy

    @strategy.setter
    def strategy(self, strategy: Any) -> None:
        self.model.equip(self, strategy)

    @property
    def q_table(self) -> QTable | None:
        """A learner's Q-values, indexed by the parts of the state and then by the action.

        A table that is assigned is copied, unless it is a writeable float64 array in C order.
        """
        return self._q_table

    @q_table.setter
    def q_table(self, table: QTable | None) -> None:
        if table is not None:
            table = np.require(table, np.float64, ["C", "W", "A", "E"])
            if self._q_table is not None and table.shape != self._q_table.shape:
                raise InputError(
                    f"its shape is {self._q_table.shape}, not {table.shape}.", about="q_table"
                )
        self._q_table = table
        if self._members:
            self._members[self._member].q_table = table

    def take_member(self, lot: float) -> None:
        """Let the member of its pool play that a uniform number picks."""
        self._member = sample([member.weight for member in self._members], lot)
        member = self._members[self._member]
        vars(self).update({name: getattr(member, name) for name in HELD}, state=())

    def action_values(self) -> list[float]:
        """What a learner takes each of its actions to be worth now."""
        learner, q = self._strategy, self._q_table
        if q is None or not isinstance(learner, Learner):
            raise InputError(f"This {self.role} does not learn, so it has no Q-values.")
        return learner.action_values(q, self.state, self.knowledge)

    def action_chances(self) -> Sequence[float]:
        """The chance of each of its actions now, if it does not explore. A strategy is asked."""
        strategy, q, known = self._strategy, self._q_table, self.knowledge
        if isinstance(strategy, Scripted):
            return scripted_probabilities(strategy, known)
        if isinstance(strategy, ExternalStrategy):
            return strategy.chances_for(self)
        if q is None:
            return checked_probabilities(strategy, known)
        if isinstance(strategy, MixedLearner):
            return checked_answer(strategy, strategy.probabilities(q, self.state, known), known)
        return best_of(self.action_values())

    def begin(self) -> None:
        """Start an episode, once everyone is placed."""
        self.previous_cell, self.action, self.exploring, self.plan = self.cell, None, False, None
        self.beliefs.clear()
        self.trail = deque([self.cell], TRAIL)
        board = self.model.board
        told = self.model.settings.known_start or is_told(self)
        self.sightings, self.never_noticed = {}, set()
        for other in self.opponents:
            in_sight = self.sees(other)
            self.sightings[other] = sighting_at(board, other.cell, in_sight)
            if not (in_sight or told):
                self.sightings[other] = sighting_at(board, self.cell, False)
                self.never_noticed.add(other)
        self.start_afresh()
        self.previous_knowledge, self.previous_state = self.knowledge, self.state

    def start_afresh(self) -> None:
        """Clear the memories of the state and the strategy, and take in the situation."""
        if self.encoding:
            self.encoding.reset()
        self.gather_knowledge()
        self.encode_state()
        self._strategy.reset()

    def move(self) -> None:
        """Stage 2: carry the action out, with the chance `speed`."""
        model, speed = self.model, self._own.speed
        self.previous_cell = cell = self.cell
        if speed < 1 and model.rng.random() >= speed:
            return
        if (after := model.board.moves.item(cell, self.action or 0)) != cell:
            model.grid.move_agent(self, model.board.positions[after])

    def capture(self) -> None:
        """Stage 3: a pursuer catches what it can."""

    def shaping(self, terminal: bool) -> float:
        """What is added to the reward in a learner's update."""
        return 0.0

    def get_caught(self, pursuer: PlayerAgent) -> None:
        raise InputError(f"A {self.role} cannot be caught.")

    def observe(self) -> None:
        """Stage 4: note where the opponents in sight are, which gives the next state."""
        self.trail.append(self.cell)
        self.previous_knowledge, self.previous_state = self.knowledge, self.state
        if not self.caught and self.opponents:
            self.look()

    def look(self) -> None:
        """Bring the sightings, the knowledge and the state up to date."""
        sightings, strategy, encoding = self.sightings, self._strategy, self.encoding
        may_know_more = self._own.omniscient or strategy.omniscient or strategy.tracks
        may_know_more = may_know_more or (encoding and (encoding.omniscient or encoding.tracks))
        for other in self.opponents:
            last = sightings[other]
            if in_sight := self.sees(other):
                cell = other.cell
            else:
                cell = self._locate(other) if may_know_more else last.cell
            if cell == last.cell and in_sight == last.in_sight:
                continue  # there is no news of it
            pos = self.model.board.positions[cell]
            sightings[other] = from_fields(Sighting, (cell, pos, in_sight))
            if in_sight and not last.in_sight:
                self.never_noticed.discard(other)
                self.beliefs.pop(other, None)
        self.gather_knowledge()
        self.encode_state()

    def sees(self, other: PlayerAgent) -> bool:
        """Whether an opponent is in sight."""
        return self.notices(other)

    def notices(self, other: PlayerAgent) -> bool:
        """Whether an opponent is in this agent's own line of sight, and has caught its eye."""
        return self._board.sees.item(self.cell, other.cell) and other not in self.overlooked

    def glance(self) -> None:
        """Draw which opponents would go unnoticed in this step."""
        self.model.spotted.clear()
        detection = self._own.detection
        if self.overlooked:
            self.overlooked = set()
        if detection < 1:
            for other in self.opponents:
                if self.model.rng.random() >= detection:
                    self.overlooked.add(other)

    def gather_knowledge(self) -> None:
        """Put the sightings together as `knowledge`."""
        board, cell, sightings = self._board, self.cell, self.sightings
        teammates, opponents = [], []
        for mate in self.teammates:
            teammates.append(mate.cell)
        for other in self.opponents:
            opponents.append(sightings[other])
        pos, target = board.positions[cell], opponents[0]
        if len(opponents) > 1:
            least = inf
            for other in self.opponents:
                rank = remoteness(sightings[other], pos, other in self.never_noticed)
                if rank < least:
                    target, least = sightings[other], rank
        known = board, cell, pos, tuple(teammates), tuple(opponents), target
        self.knowledge = from_fields(Knowledge, known)

    def encode_state(self) -> None:
        """Turn a learner's `knowledge` into its `state`. An encoding sees each situation once."""
        if encoding := self.encoding:
            self.state = checked_state(encoding, self.knowledge)

    def _locate(self, other: PlayerAgent) -> int:
        """The cell of a hidden opponent: as it is told, as it guesses, or as it last saw it."""
        board, last_seen = self._board, self.sightings[other].cell
        if not guesses(self):
            self.beliefs.pop(other, None)
            return other.cell if is_told(self) else last_seen
        if other not in self.beliefs:
            anywhere = other in self.never_noticed
            self.beliefs[other] = 1.0 * (anywhere | (np.arange(board.cells) == last_seen))
        sees, distances = board.sees[self.cell], board.distances[self.cell]
        return self.model.track(
            self.beliefs[other], board.moves, sees, distances, self._own.detection
        )


def guesses(agent: Any) -> bool:
    """Whether an agent guesses where hidden opponents are, as its strategy or state `tracks`."""
    tracks = agent._strategy.tracks is True or (agent.encoding and agent.encoding.tracks)
    return bool(tracks) and not agent._own.omniscient


def is_told(agent: Any) -> bool:
    """Whether an agent is told where hidden opponents are. A class that tracks never has it so."""
    encoding = agent.encoding
    declared = agent._strategy.omniscient is True or (encoding and encoding.omniscient)
    return agent._own.omniscient or bool(declared and not guesses(agent))


def swapped(one: Any, other: Any) -> bool:
    """Whether two players have just exchanged cells. Both engines call this."""
    return one.cell == other.previous_cell and other.cell == one.previous_cell


def other_side(agent: Any) -> list[PlayerAgent]:
    """All who play against an agent. Unlike its `opponents`, they include those who are caught."""
    return agent.model.evaders if agent.role == "pursuer" else agent.model.pursuers


class Game(Protocol):
    """What an agent needs of `PursuitModel`, stated here so that imports run one way."""

    board: Board
    spotted: dict[Any, bool]
    schedule: Any
    start_cells: dict[str, Any]
    grid: MultiGrid
    rng: np.random.Generator
    learning: bool
    alpha: float
    epsilon: float
    track: Callable[..., int]

    @property
    def settings(self) -> Any: ...
    @property
    def episode(self) -> Any: ...

    def is_decided(self) -> bool: ...
    def reward_for(self, agent: Any) -> float: ...
    def enrol(self, agent: Any, strategy: Any) -> None: ...
    def equip(self, agent: Any, strategy: Any) -> None: ...
    def give_own_setting(self, agent: Any, name: str, value: Any) -> None: ...
