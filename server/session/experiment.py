"""One model, all that the page keeps about it, and what is left once another replaces it."""

import gc
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...agents.player import PlayerAgent
from ...batch.statistics import BINS, binned
from ...model.exact.lower_bound import known_lower_bound
from ...model.frozen_play.cell_counts import CellCounts
from ...model.game.collector import summarise
from ...model.maps.map import Map
from ...model.pursuit_model import PursuitModel
from ...model.settings.settings import Settings
from .duel import Duel
from .recorder import Recorder, has_tables

COLUMNS = ("reward", "steps", "caught")
HEAT_MAPS = {
    "pursuers": "How often a pursuer stood here",
    "evaders": "How often an evader stood here",
    "captures": "How many evaders were caught here",
}
_DOTS = 500
_SPENT = 0.01  # the share of its first α with which a learner has as good as stopped
_WORTH_COLLECTING = 20 * 2**20  # bytes


@dataclass
class BinnedCurve:
    """Means over bins of `width` episodes, centred on `middles`, and a sample of the episodes."""

    episodes: int
    width: int
    middles: NDArray[Any]
    reward: NDArray[Any]
    caught: NDArray[Any]
    sampled: NDArray[Any]
    sampled_reward: NDArray[Any]
    recent: dict[str, Any] | None
    """The means over the last episodes, if there are any."""

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> Self:
        """From a record's `COLUMNS`. A last row that is only half written is left out."""
        count = min(len(columns[name]) for name in COLUMNS)
        rows = {name: np.asarray(columns[name])[:count] for name in COLUMNS}
        rewards, width = rows["reward"], max(1, round(count / BINS))
        middles, reward = binned(rewards, width)
        _, caught = binned(rows["caught"], width)
        sampled = np.arange(0, count, max(1, math.ceil(count / _DOTS)))
        recent = summarise(rows) if count else None
        return cls(count, width, middles, reward, caught, sampled + 1, rewards[sampled], recent)


@dataclass
class Evaluation:
    """The means of `evaluate`, and how many episodes had been trained by then."""

    trained: int
    metrics: dict[str, Any]


@dataclass
class FoundAnswer:
    """The result of `worst_case`, and a frozen game against the best answer."""

    trained: int
    result: dict[str, Any]
    game: PursuitModel


@dataclass(eq=False)
class HeatMaps:
    trained: int
    counts: CellCounts


@dataclass
class EarlierRun:
    """What is left of a model that was replaced."""

    number: int
    settings: Settings
    curve: BinnedCurve
    evaluation: Evaluation | None
    hidden: bool = False


class Experiment:
    """One model in the page. A change of settings starts another.

    Only `learning` steps the model itself. Frozen play and duels are on copies of it.

    Attributes:
        replaying: whether play stops at the end of the frozen episode.
        placed: whether the agents stand where a visitor put them.
        sketch: the map with start cells that are being painted, while they are still too few.
        picked: the opponent's cell for which the policy is shown, if it is.
        inspected: the place, among the players, of the one whose values and rates are shown.
        as_hidden: whether its policy is shown for an opponent that is out of sight.
        heat_shown: which of `HEAT_MAPS` is on the board, if any.
        story: what the scene that made this model is about, or why it cannot learn.
        is_a_scenes: whether a scene made it, and the visitor has not pressed Train since.
    """

    def __init__(self, model: PursuitModel) -> None:
        self.model = model
        self.settings = model.current_settings()
        self.learning = Recorder(model)
        self.frozen: Recorder | None = None
        self.duel: Duel | None = None
        self.replaying = self.placed = self.as_hidden = False
        self.sketch: Map | None = None
        self.picked: int | None = None
        self.inspected = next((n for n, a in enumerate(model.players) if has_tables(a)), 0)
        self.evaluation: Evaluation | None = None
        self.worst_case: FoundAnswer | None = None
        self.heat_maps: HeatMaps | None = None
        self.heat_shown: str | None = None
        self.story, self.is_a_scenes = _too_few(model), False
        self.lower_bound: float | None = None
        self._bound_sought = False
        self._curve = BinnedCurve.of(model.datacollector.model_vars)

    @property
    def recorder(self) -> Recorder:
        """The one on show."""
        return self.duel.recorder if self.duel else self.frozen or self.learning

    @property
    def episodes(self) -> int:
        return len(self.model.datacollector)

    @property
    def curve(self) -> BinnedCurve:
        if self._curve.episodes != self.episodes:
            self._curve = BinnedCurve.of(self.model.datacollector.model_vars)
        return self._curve

    @property
    def faces_answer(self) -> bool:
        """Whether its frozen game is the one against the best answer."""
        return bool(self.worst_case and self.frozen and self.frozen.model is self.worst_case.game)

    @property
    def stalled(self) -> PlayerAgent | None:
        """A learner whose α has decayed to almost nothing, if there is one."""
        learners = (agent for agent in self.model.players if has_tables(agent) and not agent.frozen)
        return next((agent for agent in learners if agent.alpha < _SPENT * agent.own.alpha), None)

    def release(self) -> None:
        """Free the tables now. The model is spent."""
        is_large = self.model.check_memory() > _WORTH_COLLECTING
        self.frozen = self.duel = self.worst_case = None
        self.model.release()
        if is_large:
            gc.collect()  # its copies refer to themselves, and to its tables

    def seek_lower_bound(self) -> None:
        """Once, and only when there is a curve to draw it on, so that wall edits stay quick."""
        if self.episodes and not self._bound_sought:
            self._bound_sought = True
            self.lower_bound = known_lower_bound(self.model)


def _too_few(model: PursuitModel) -> str:
    """Why the curve will be flat, if the pursuers cannot surround the evader on any cell."""
    if model.settings.surround:
        ways = model.board.moves[:, : model.board.ways].tolist()
        needed = min(len({*onward} - {cell}) for cell, onward in enumerate(ways))
        if needed > len(model.pursuers):
            return (
                f"Nobody can be caught: surrounding takes at least {needed} pursuers on this map. "
                "Add some, or turn “By surrounding” off."
            )
    return ""
