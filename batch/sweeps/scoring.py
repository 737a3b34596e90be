"""How a sweep plays its trained runs frozen. It is one way for all the runs in a folder."""

from typing import NamedTuple

from ...model.evaluation import FrozenPlay
from ...model.settings.declaration import COMMON_STEP_LIMIT, FROZEN_EPISODES


class Asked(NamedTuple):
    """What the user asked of frozen play. None leaves it to the folder, or else to the default."""

    episodes: int | None = None
    step_limit: int | None = None
    every: int | None = None

    def for_new_sweep(self, own_limit: int | None) -> FrozenPlay:
        """`own_limit` is the step limit of the runs, or None if it is varied."""
        limit = self.step_limit or own_limit or COMMON_STEP_LIMIT
        return FrozenPlay(self.episodes or FROZEN_EPISODES, limit, seed=None, every=self.every)

    def allows(self, way: FrozenPlay) -> bool:
        return all(value in (None, getattr(way, name)) for name, value in self._asdict().items())
