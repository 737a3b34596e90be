"""Read a player's frozen policy off it, by putting it in each situation and asking."""

import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.base import other_side
from ...agents.board import Board
from ...agents.learners.learner import Learner
from ...agents.learners.mixed import MixedLearner
from ...agents.player import PlayerAgent
from ...agents.rules import shares_sight
from ...agents.states.encoding import StateEncoding
from ...agents.strategies.strategy import ExternalStrategy, Strategy
from ...agents.support.class_records import class_data
from ...agents.support.contents import attributes_of
from ...agents.support.digest import digest_of, lasting_digest
from ...agents.support.flags import declared_pure
from ...agents.support.inspection import is_ours
from ...agents.support.overrides import overridden
from ...agents.task import Task
from ..compiled.state import may_read_lists
from ..game.planning import Rules
from ..settings.factory import MADE_AS
from .successors import Numbers, carried_out, positions_of

_ASKED_TWICE = 10_000  # situations
_EPISODES = 50  # that seem to start while they are asked


class NotExact(Exception):
    """There is no exact worst case. The message completes "because…"."""


def require_plain_policy(agent: PlayerAgent) -> None:
    """Its chances must follow from the cells and from where it last saw its opponents."""
    strategy, who = agent.mind.strategy, f"{agent.role} {agent.number}"
    if len(agent.minds) > 1:
        raise NotExact(f"{who} has a pool")
    if agent.guesses:
        raise NotExact(f"{who} remembers a chance for every cell")
    if agent.own.detection < 1:
        raise NotExact(f"{who} may overlook what is in its sight")
    if len(other_side(agent)) > 1 and not agent.model.settings.known_start:
        raise NotExact(f"{who} remembers which opponents it has never noticed")
    for part in agent.mind.parts:
        is_plain = not isinstance(part, Strategy | StateEncoding) or declared_pure(part)
        if not is_plain and type(part).reset not in (Strategy.reset, StateEncoding.reset):
            raise NotExact(f"{type(part).__name__} has a memory of its own")
    if not isinstance(strategy, Learner) or isinstance(strategy, MixedLearner):
        return
    for name in "choose", "choose_frozen":
        if getattr(getattr(strategy, name), "__func__", None) is not getattr(Learner, name):
            raise NotExact(f"{type(strategy).__name__}.{name} draws its actions in its own way")


def carried_out_by(agent: PlayerAgent) -> NDArray[np.float64]:
    """By its action, the chance of each of its moves, in a step in which it may move."""
    pace = 1.0 if agent.model.settings.steady else agent.own.speed
    return carried_out(len(agent.board.actions), pace, agent.own.speed < 1)


def _is_ours(part: object) -> bool:
    return is_ours(type(part)) and not overridden(part)


class PolicyTable:
    """A player's answers so far. It is asked once about situations that look alike to it.

    `pairs` has, for each memory in a situation, the places of the observer and of the other.
    """

    def __init__(self, agent: PlayerAgent, pairs: list[tuple[int, int]]) -> None:
        players = agent.model.players
        self.agent, self.place = agent, players.index(agent)
        self.carried_out = carried_out_by(agent)
        self.others = {other: players.index(other) for other in other_side(agent)}
        self.known = [
            len(players) + pairs.index(pair) if (pair := (self.place, place)) in pairs else place
            for place in self.others.values()
        ]
        parts = agent.mind.strategy, agent.encoding
        reads_mates = any(map(may_read_lists, parts)) or isinstance(parts[0], ExternalStrategy)
        self.mates = {mate: players.index(mate) for mate in agent.teammates if reads_mates}
        self.keys, self.answers = np.array([-1]), np.zeros((1, len(agent.board.actions)))
        self.digest, self.rng = self._digest(), np.random.default_rng(0)
        self.asked: list[tuple[list[int], list[float]]] = []

    def chances_of_moves(self, digits: Numbers, moves: bool) -> NDArray[np.float64]:
        """For each situation, the chances of its actions and last, if it is slow, of not moving."""
        if not moves:  # so its action does not matter
            return np.eye(1, self.carried_out.shape[1]).repeat(len(digits), axis=0)
        seen = [self._sees(digits, other) for other in self.others.values()]
        views: Any = np.column_stack(
            [digits[:, [self.place, *self.mates.values(), *self.known]], *seen]
        )
        keys = positions_of(views[:, : -len(seen)], self.agent.board.cells) << len(seen)
        keys += positions_of(views[:, -len(seen) :], 2)
        distinct, first = np.unique(keys, return_index=True)
        is_new = self.keys[np.searchsorted(self.keys, distinct) % len(self.keys)] != distinct
        if is_new.any():
            self._learn(distinct[is_new], views[first[is_new]].tolist())
        return self.answers[np.searchsorted(self.keys, keys)] @ self.carried_out

    def require_unchanged(self, times: int = _ASKED_TWICE) -> None:
        """Look for a memory: in its attributes, and by asking again as if in other episodes."""
        self._require_same_digest()
        for count, row in enumerate(self.rng.permutation(len(self.asked))[:times]):
            for part in self._users_parts() if count % (times // _EPISODES) == 0 else ():
                part.reset()
            view, answer = self.asked[row]
            if (chances := [*self._ask(view)]) != answer[: len(chances)]:
                raise NotExact(f"{self._title()} gives two answers in one situation")
        self._require_same_digest()

    def _require_same_digest(self) -> None:
        if self._digest() != self.digest:
            raise NotExact(f"{self._title()} remembers things, or draws random numbers")

    def _sees(self, digits: Numbers, other: int) -> NDArray[np.bool_]:
        model = self.agent.model
        is_shared = shares_sight(model.settings, self.agent)
        eyes = enumerate(model.pursuers) if is_shared else [(self.place, self.agent)]
        return np.any([each.board.sees[digits[:, n], digits[:, other]] for n, each in eyes], axis=0)

    def _learn(self, keys: Numbers, views: list[list[int]]) -> None:
        answers = np.zeros((len(keys), self.answers.shape[1]))
        for row, view in enumerate(views):
            chances = self._ask(view)
            answers[row, : len(chances)] = chances
        if self._users_parts():
            rows = self.rng.permutation(len(views))[:_ASKED_TWICE]
            self.asked += [(views[row], answers[row].tolist()) for row in rows]
        if len(self.keys) == 1:  # so that most players with a memory are found at once
            self.require_unchanged(_ASKED_TWICE // 50)
        places = np.searchsorted(self.keys, keys)
        self.keys = np.insert(self.keys, places, keys)
        answers /= answers.sum(axis=1, keepdims=True)
        self.answers = np.insert(self.answers, places, answers, axis=0)

    def _ask(self, view: list[int]) -> Any:
        """`view` has its cell, its teammates', its opponents' as it knows them, and who is seen."""
        agent, first, count = self.agent, 1 + len(self.mates), len(self.others)
        agent.cell = view[0]
        for place, mate in enumerate(self.mates, start=1):
            mate.cell = view[place]
        agent.senses.last_seen[:] = view[first : first + count]
        agent.senses.in_sight[:] = map(bool, view[first + count :])
        agent.gather_knowledge()
        agent.encode_state()
        return agent.action_chances()

    def _users_parts(self) -> list[Any]:
        """Those that may hide a memory, even if they say `pure`. A `Policy` may too."""
        parts = self.agent.mind.parts
        return [p for p in parts if isinstance(p, ExternalStrategy) or not _is_ours(p)]

    def _title(self) -> str:
        return " or ".join(
            type(p).__name__ for p in self._users_parts() or [self.agent.mind.strategy]
        )

    def _digest(self) -> str:
        """Of all that a user's classes can reach, but for the game's own objects and a network."""
        held = [
            value
            for part in self._users_parts()
            for name, value in attributes_of(part).items()
            if name not in ("function", MADE_AS) and not isinstance(value, Rules | Board | Task)
        ]
        classes = [(class_data(type(p)), lasting_digest(type(p))) for p in self._users_parts()]
        unseeded = (random.getstate(), np.random.get_state()) if classes else ()  # noqa: NPY002
        return digest_of(held, classes, unseeded, self.agent.model.rng)
