"""What a player has become: a strategy or a learner, with its state and all that it has learned."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .knowledge import Knowledge
from .learners.learner import Learner, QTable, Transition
from .learners.mixed import MixedLearner, epsilon_mixed
from .states.encoding import State, StateEncoding, checked_state
from .strategies.strategy import (
    ExternalStrategy,
    Strategy,
    best_of,
    checked_answer,
    checked_probabilities,
    sample,
)

if TYPE_CHECKING:
    from .base import BaseAgent


@dataclass(eq=False, repr=False)
class Mind:
    """It is saved, copied and handed to another run as a whole. It checks what its parts answer.

    Attributes:
        visits: how many updates each state has had, so that an untried value is not taken as
            learned. It is None unless the Q-table has a row of values for each state.
        frozen: true if it was trained in another run. It then neither explores nor learns.
        omniscient: its agent's setting of that name or, failing that, what it was trained with.
        name, weight: how the record names it as a member of a pool, and its share of the episodes.
    """

    strategy: Strategy | Learner
    encoding: StateEncoding | None = None
    q_table: QTable | None = None
    visits: NDArray[np.int64] | None = None
    frozen: bool = False
    omniscient: bool = False
    name: str = ""
    weight: float = 1.0

    @property
    def learner(self) -> Learner | None:
        """Its strategy, if that is a learner."""
        return self.strategy if isinstance(self.strategy, Learner) else None

    @property
    def table(self) -> QTable:
        """A learner's Q-table."""
        if self.q_table is None:
            raise InputError(
                f"{type(self.strategy).__name__} does not learn, so it has no Q-values."
            )
        return self.q_table

    @property
    def parts(self) -> list[Strategy | Learner | StateEncoding]:
        return [self.strategy, self.encoding] if self.encoding else [self.strategy]

    @property
    def is_in_training(self) -> bool:
        return self.q_table is not None and not self.frozen

    @property
    def guesses(self) -> bool:
        """Whether it guesses where hidden opponents are, as its strategy or its state `tracks`."""
        tracks = self.strategy.tracks is True or (self.encoding and self.encoding.tracks)
        return bool(tracks) and not self.omniscient

    @property
    def is_told(self) -> bool:
        """Whether it is told where hidden opponents are. A class that tracks never asks to be."""
        asks = self.strategy.omniscient is True or (self.encoding and self.encoding.omniscient)
        return self.omniscient or bool(asks and not self.guesses)

    def encode(self, knowledge: Knowledge) -> State:
        assert self.encoding
        return checked_state(self.encoding, knowledge)

    def choose(self, agent: BaseAgent, epsilon: float | None) -> tuple[int, bool]:
        """The agent's action, and whether it is exploring. In frozen play, ε is None."""
        learner, rng = self.learner, agent.model.rng
        if not learner:
            return sample(agent.action_chances(), rng.random()), False
        if isinstance(learner, MixedLearner):
            return epsilon_mixed(agent.action_chances(), epsilon or 0.0, rng.random())
        values = agent.action_values()
        if self.visits is None and not all(map(isfinite, values)):
            raise self._not_finite()  # weights have no one entry that an update could be checked by
        if epsilon is None:
            choice = learner.choose_frozen(values, rng)
        else:
            choice = learner.choose(values, epsilon, rng)
        if not (type(choice) is tuple and len(choice) == 2 and choice[0] in agent.board.actions):
            name = type(learner).__name__
            raise InputError(f"{name}.choose returned {choice!r}, not (an action, exploring).")
        return int(choice[0]), bool(choice[1])

    def count_visit(self, step: Transition) -> None:
        """Note an update, and refuse one that has spoilt the table."""
        if self.visits is not None:
            self.visits[step.state] += 1
            if not isfinite(self.table[step.state][step.action]):
                raise self._not_finite()

    def action_values(self, agent: BaseAgent) -> list[float]:
        table, learner = self.table, self.learner
        assert learner
        return learner.action_values(table, agent.state, agent.knowledge)

    def action_chances(self, agent: BaseAgent) -> Sequence[float]:
        strategy, known = self.strategy, agent.knowledge
        if isinstance(strategy, ExternalStrategy):
            return strategy.chances_for(agent)
        if isinstance(strategy, Strategy):
            return checked_probabilities(strategy, known)
        if isinstance(strategy, MixedLearner):
            answer = strategy.probabilities(self.table, agent.state, known)
            return checked_answer(strategy, answer, known)
        return best_of(agent.action_values())

    def _not_finite(self) -> InputError:
        return InputError(f"{type(self.strategy).__name__} put NaN or infinity in the Q-table.")


def minds_of(agents: Iterable[BaseAgent]) -> list[Mind]:
    return [mind for agent in agents for mind in agent.minds]


def label_of_minds(minds: Iterable[Mind]) -> str | None:
    """How the record names the members of pools that play for one side."""
    return "+".join(dict.fromkeys(mind.name for mind in minds if mind.name)) or None
