"""One model, and all that the page keeps about it. A change of settings starts another."""

import gc

from ...model.exact.lower_bound import known_lower_bound
from ...model.maps.reading import Map
from ...model.pursuit_model import PursuitModel
from .curves import Curve, Evaluation
from .duel import Duel
from .stage import Stage

_WORTH_COLLECTING = 20 * 2**20  # bytes


class Experiment:
    """Only `learning` steps the model itself. Frozen play and duels are on twins of it.

    Attributes:
        replaying: whether play stops at the end of the frozen episode.
        placed: whether the agents stand where a visitor put them.
        sketch: the map with start cells that are being painted, while they are still too few.
        picked: the evader's cell for which the policy is shown, if it is.
        inspected, as_hidden: whose values are shown, and whether for an evader out of sight.
    """

    def __init__(self, model: PursuitModel) -> None:
        self.model = model
        self.settings = model.current_settings()
        self.learning = Stage(model)
        self.frozen: Stage | None = None
        self.duel: Duel | None = None
        self.replaying = self.placed = self.as_hidden = False
        self.sketch: Map | None = None
        self.picked: int | None = None
        self.inspected = 0
        self.evaluation: Evaluation | None = None
        self.lower_bound: float | None = None
        self._bound_sought = False
        self._curve = Curve.of(model.datacollector)

    @property
    def stage(self) -> Stage:
        """The one on show."""
        return self.duel.stage if self.duel else self.frozen or self.learning

    @property
    def episodes(self) -> int:
        return len(self.model.datacollector)

    @property
    def curve(self) -> Curve:
        if self._curve.episodes != self.episodes:
            self._curve = Curve.of(self.model.datacollector)
        return self._curve

    def release(self) -> None:
        """Free the tables now. The model is spent."""
        is_large = self.model.check_memory() > _WORTH_COLLECTING
        self.frozen = self.duel = None
        self.model.release()
        if is_large:
            gc.collect()  # its twins refer to themselves, and to its tables

    def seek_lower_bound(self) -> None:
        """Once, and only when there is a curve to draw it on, so that wall edits stay quick."""
        if self.episodes and not self._bound_sought:
            self._bound_sought = True
            self.lower_bound = known_lower_bound(self.model)
