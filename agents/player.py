"""What pursuers and evaders have in common: the five stages of a step."""

from __future__ import annotations

from collections import deque
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np
from mesa import Agent
from numpy.typing import NDArray

from .board import ACTIONS, Position, Sighting
from .errors import InputError
from .game import Game
from .knowledge import Knowledge, nearest
from .learners import Learner, QTable, Transition
from .states import BUILT_IN_STATES, State, StateEncoding, checked_state
from .stock import stock
from .strategy import Strategy, checked_probabilities, sample
from .tracking import track

TRAIL = 60
_CELL = attrgetter("cell")
_make: Any = tuple.__new__  # makes a named tuple in a third of the time that its class takes


@stock
class PlayerAgent(Agent):
    """An agent that plays. Making one adds it to the model, which must be between episodes.

    `strategy` is a `Strategy`, a `Learner`, or the name of one; by default, the model's setting.
    """

    role: ClassVar[str]
    reward_sign: ClassVar[int]
    model: Game  # pyright: ignore[reportIncompatibleVariableOverride]

    # A learner's, set by the model.
    encoding: StateEncoding | None = None
    q_table: QTable | None = None
    """Q-values, indexed by the parts of the state and then by the action."""
    visits: NDArray[np.int64] | None = None
    """How many updates each state has had, so that an untried value is not taken as learned."""

    knowledge: Knowledge
    """What the agent knew at the end of the last step."""
    state: State = ()
    """A learner's encoding of that: `q_table[state]` holds the values of its four actions."""
    number: int
    """The agent's place on its side, from 1."""

    def __init__(self, model: Any, strategy: Any = None) -> None:
        self.cell = self.previous_cell = 0
        self.teammates: list[PlayerAgent] = []  # those still in play, as are the opponents
        self.opponents: list[PlayerAgent] = []
        self.sightings: dict[PlayerAgent, Sighting] = {}
        self.beliefs: dict[PlayerAgent, NDArray[np.float64]] = {}  # for states that track
        self.trail: deque[int] = deque(maxlen=TRAIL)  # the latest cells, ending with this one
        self.caught = False
        self.action: int | None = None
        self.exploring = False
        self.plan: tuple[int, bool] | None = None  # a learner's A′, and whether it is exploring
        self._strategy: Any = None
        super().__init__(model)
        self.model.enrol(self, strategy)

    @property
    def pos(self) -> Position | None:
        """Where the grid has put the agent. `cell` follows it, and outlasts a capture."""
        return self._pos

    @pos.setter
    def pos(self, pos: Position | None) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        self._pos = pos
        if pos is not None:
            self.cell = self.model.board.cell_at[pos]

    @property
    def strategy(self) -> Strategy | Learner:
        """The object that chooses this agent's actions. It may be replaced at any time."""
        return self._strategy

    @strategy.setter
    def strategy(self, strategy: Any) -> None:
        self.model.equip(self, strategy)

    def begin(self) -> None:
        """Start an episode, once everyone is placed. Everyone knows everyone's starting cell."""
        self.previous_cell, self.action, self.exploring, self.plan = self.cell, None, False, None
        self.beliefs.clear()
        self.trail = deque([self.cell], TRAIL)
        catalogue = self.model.board.sightings
        self.sightings = {
            other: catalogue[other.cell][self.sees(other)] for other in self.opponents
        }
        self.take_stock()
        self._strategy.reset()

    def decide(self) -> None:
        """Stage 1: fix the action, from what was known at the end of the last step."""
        if self.q_table is None:
            chances = checked_probabilities(self._strategy, self.knowledge)
            self.action = sample(chances, self.model.rng.random())
        else:
            self.action, self.exploring = self.plan or self._choose(self.q_table)

    def move(self) -> None:
        """Stage 2: carry the action out."""
        model = self.model
        self.previous_cell = cell = self.cell
        if (after := model.board.exits[cell][self.action or 0]) is not None:
            model.grid.remove_agent(self)
            model.grid.place_agent(self, after)

    def capture(self) -> None:
        """Stage 3: a pursuer catches what it can."""

    def observe(self) -> None:
        """Stage 4: note where the opponents in sight are."""
        self.trail.append(self.cell)
        encoding, opponents, sightings = self.encoding, self.opponents, self.sightings
        if encoding is not None:
            self._before = self.knowledge, self.state
        if self.caught or not opponents:
            return
        catalogue = self.model.board.sightings
        for other in opponents:
            in_sight = self.sees(other)
            if encoding is not None and encoding.tracks:
                cell = self._guess(other, in_sight)
            elif in_sight or (encoding is not None and encoding.omniscient):
                cell = other.cell
            else:
                cell = sightings[other].cell
            sightings[other] = catalogue[cell][in_sight]
        self.take_stock()

    def learn(self) -> None:
        """Stage 5: pick the next action A′, then update Q(S, A) with it."""
        if (q := self.q_table) is None or (visits := self.visits) is None:
            return
        model, terminal = self.model, self.caught or not self.opponents
        self.plan = plan = None if terminal else self._choose(q)
        if model.learning:
            (before, state), episode = self._before, model.episode
            step = (
                state,
                self.action,
                self.reward_sign * episode.last_reward,
                self.state,
                plan[0] if plan else 0,
                terminal,
                model.alpha,
                episode.gamma,
                model.epsilon,
                before,
                self.knowledge,
                model.rng,
            )
            self._strategy.update(q, _make(Transition, step))
            visits[state] = visits.item(state) + 1

    def sees(self, other: PlayerAgent) -> bool:
        """Whether an opponent is in sight."""
        return self.model.board.sees.item(self.cell, other.cell)

    def take_stock(self) -> None:
        """Gather the sightings into `knowledge`, and a learner's `state`."""
        board, cell, others, encoding = self.model.board, self.cell, self.opponents, self.encoding
        pos = board.positions[cell]
        if len(others) == 1:
            target = self.sightings[others[0]]
            opponents = (target,)
        else:
            opponents = tuple(map(self.sightings.__getitem__, others))
            target = nearest(opponents, pos)
        teammates = tuple(map(_CELL, self.teammates)) if self.teammates else ()
        self.knowledge = known = _make(Knowledge, (board, cell, pos, teammates, opponents, target))
        if encoding is not None:
            trusted = type(encoding) in BUILT_IN_STATES
            self.state = encoding.encode(known) if trusted else checked_state(encoding, known)

    def remove(self) -> None:
        """Leave the model, between episodes."""
        self.model.dismiss(self)
        super().remove()

    def _guess(self, other: PlayerAgent, in_sight: bool) -> int:
        if in_sight:
            self.beliefs.pop(other, None)
            return other.cell
        board = self.model.board
        if other not in self.beliefs:
            self.beliefs[other] = np.zeros(board.cells)
            self.beliefs[other][self.sightings[other].cell] = 1.0
        own = self.cell
        return track(self.beliefs[other], board.moves, board.sees[own], board.distances[own])

    def _choose(self, q: QTable) -> tuple[int, bool]:
        model = self.model
        epsilon = model.epsilon if model.learning else 0.0
        choice = self._strategy.choose(q[self.state].tolist(), epsilon, model.rng)
        if not (type(choice) is tuple and len(choice) == 2 and choice[0] in ACTIONS):
            name = type(self._strategy).__name__
            raise InputError(f"{name}.choose returned {choice!r}, not (an action, exploring).")
        return choice
