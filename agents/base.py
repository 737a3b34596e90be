"""The attributes of a player that users read and assign. `player.py` has what it does."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

import numpy as np
from mesa import Agent
from numpy.typing import NDArray

from .errors import InputError
from .geometry import Position
from .knowledge import Knowledge
from .learners.learner import Learner, QTable
from .mind import Mind
from .pool import Pool
from .position import NO_ACTION, Piece, Senses
from .registry import STATES
from .states.encoding import State, StateEncoding
from .strategies.strategy import Strategy
from .support.overrides import built_in, is_assigned_by_a_subclass

if TYPE_CHECKING:
    from ..model.pursuit_model import PursuitModel
    from .player import PlayerAgent

T = TypeVar("T")
TRAIL = 60


class OwnSetting(Generic[T]):
    """One of an agent's own settings, as an attribute. Assigning it has its effect."""

    def __init__(self, kept_in: str = "own", name: str | None = None) -> None:
        self._kept_in, self._kept_as = kept_in, name

    def __set_name__(self, cls: type, name: str) -> None:
        self._name = name

    def __get__(self, agent: BaseAgent | None, cls: type | None = None) -> T:
        if agent is None:
            return cast(T, self)
        return getattr(getattr(agent, self._kept_in), self._kept_as or self._name)

    def __set__(self, agent: BaseAgent, value: T) -> None:
        agent.give_setting(self._name, value)


class OfTheMind(Generic[T]):
    """An attribute of the agent that belongs to the mind which is playing."""

    def __set_name__(self, cls: type, name: str) -> None:
        self._name = name

    def __get__(self, agent: BaseAgent | None, cls: type | None = None) -> T:
        return cast(T, self) if agent is None else getattr(agent.mind, self._name)

    def __set__(self, agent: BaseAgent, value: T) -> None:
        setattr(agent.mind, self._name, value)


@built_in
class BaseAgent(Agent, Piece):
    """A Mesa agent that is also a piece in the game.

    Attributes:
        minds: one for each member of its pool. A plain agent has a pool of one.
        mind: the one that plays this episode.
        given: the settings that it has in place of the plain ones. A state is an object.
        knowledge: what it knew at the end of the last step.
        trail: its latest cells, ending with the present one.
    """

    role: ClassVar[str]
    model: PursuitModel  # pyright: ignore[reportIncompatibleVariableOverride]
    mind: Mind
    given: dict[str, Any]
    knowledge: Knowledge
    previous_knowledge: Knowledge
    previous_state: State = ()
    _state: Any = ()
    _pos: Position | None = None

    speed = OwnSetting[float]()
    sight_range = OwnSetting[float | None]()
    detection = OwnSetting[float]()
    capture_range = OwnSetting[int]()
    omniscient = OwnSetting[bool]("mind", "is_told")
    alpha, epsilon = OwnSetting[float]("rates"), OwnSetting[float]("rates")
    alpha_decay, alpha_min = OwnSetting[float](), OwnSetting[float]()
    epsilon_decay, epsilon_min = OwnSetting[float](), OwnSetting[float]()
    gamma, gamma_decay = OwnSetting[float](), OwnSetting[float]()
    gamma_decay_after = OwnSetting[int]()

    encoding = OfTheMind[StateEncoding | None]()
    visits = OfTheMind[NDArray[np.int64] | None]()
    frozen = OfTheMind[bool]()
    is_told, guesses = cast(bool, OfTheMind()), cast(bool, OfTheMind())

    def __init__(self, model: PursuitModel, strategy: Any = None) -> None:
        self.minds: list[Mind] = []
        self.senses = Senses(0, 0)
        self.trail: deque[int] = deque(maxlen=TRAIL)
        super().__init__(model)
        model.roster.enrol(cast("PlayerAgent", self), strategy)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.__dict__ and not hasattr(type(self), name) and "model" in self.__dict__:
            self.model.refuse_setting(self, name)
        object.__setattr__(self, name, value)

    def give_setting(self, name: str, value: Any) -> None:
        if "own" in vars(self):
            self.model.roster.give_setting(cast("PlayerAgent", self), name, value)
        else:  # a subclass's constructor has not yet called ours
            vars(self).setdefault("given", {})[name] = value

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
        self._pos = pos if pos is None else (int(pos[0]), int(pos[1]))
        if self._pos is not None:
            self.cell = self.model.board.cell_at[self._pos]

    @property
    def strategy(self) -> Strategy | Learner | Pool:
        """The object that chooses this agent's actions. It may be replaced at any time."""
        if len(self.minds) == 1:
            return self.mind.strategy
        return Pool([mind.strategy for mind in self.minds], [mind.weight for mind in self.minds])

    @strategy.setter
    def strategy(self, strategy: Any) -> None:
        self.model.roster.give_strategy(cast("PlayerAgent", self), strategy)

    @property
    def q_table(self) -> QTable | None:
        """A learner's Q-values, indexed by the parts of the state and then by the action.

        A table that is assigned is copied, unless it is a writeable float64 array in C order.
        """
        return self.mind.q_table

    @q_table.setter
    def q_table(self, table: QTable | None) -> None:
        if table is not None:
            table, old = np.require(table, np.float64, ["C", "W", "A", "E"]), self.mind.q_table
            if old is not None and table.shape != old.shape:
                raise InputError(f"its shape is {old.shape}, not {table.shape}.", about="q_table")
        self.mind.q_table = table

    @property
    def state(self) -> State:
        """The encoding of `knowledge`: `q_table[state]` holds the values of its actions.

        It shares its name with a setting. Assigning a kind of state gives the agent a new table.
        """
        return self._state

    @state.setter
    def state(self, state: Any) -> None:
        if type(state) is not tuple and self._is_a_kind_of_state(state):
            self.give_setting("state", state)
        else:
            self._state = state

    def _is_a_kind_of_state(self, value: object) -> bool:
        """A subclass may keep a word of its own there, such as "asleep", as Mesa's agents do."""
        if isinstance(value, str) and value not in STATES.names():
            return not is_assigned_by_a_subclass(self, "state")
        return isinstance(value, str | type | StateEncoding)

    @property
    def plan(self) -> tuple[int, bool] | None:
        """A learner's next action A′, and whether that is exploring."""
        has_plan = self.planned_action != NO_ACTION
        return (self.planned_action, self.plan_explores) if has_plan else None

    @plan.setter
    def plan(self, plan: tuple[int, bool] | None) -> None:
        self.planned_action, self.plan_explores = plan or (NO_ACTION, False)

    @property
    def start_cells(self) -> NDArray[np.int64]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.model.start_cells[self.role]

    @property
    def teammates(self) -> list[PlayerAgent]:
        """The others on its side that are still in play."""
        return [mate for mate in side_of(self) if not (mate is self or mate.caught)]

    @property
    def opponents(self) -> list[PlayerAgent]:
        """Those on the other side that are still in play."""
        return [other for other in other_side(self) if not other.caught]

    def start_trail(self) -> None:
        self.trail = deque([self.cell], TRAIL)

    def action_values(self) -> list[float]:
        """What a learner takes each of its actions to be worth now."""
        return self.mind.action_values(self)

    def action_chances(self) -> Sequence[float]:
        """The chance of each of its actions now, if it does not explore. A strategy is asked."""
        return self.mind.action_chances(self)


def side_of(agent: BaseAgent) -> Sequence[PlayerAgent]:
    """All on an agent's side, with the agent itself and those who are caught."""
    return agent.model.pursuers if agent.is_pursuer else agent.model.evaders


def other_side(agent: BaseAgent) -> Sequence[PlayerAgent]:
    """All who play against an agent. Unlike its `opponents`, they include those who are caught."""
    return agent.model.evaders if agent.is_pursuer else agent.model.pursuers
