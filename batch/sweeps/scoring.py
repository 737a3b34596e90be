"""How a sweep plays its trained runs frozen. It is one way for all the runs in a folder."""

from typing import NamedTuple

from ...model.settings.declaration import COMMON_STEP_LIMIT, FROZEN_EPISODES


class FrozenPlay(NamedTuple):
    episodes: int
    step_limit: int
    seed: int | None = None
    """The seed on which every run is evaluated, or None if each is evaluated on its own."""

    def seed_for(self, run_seed: int) -> int:
        return run_seed if self.seed is None else self.seed

    def __str__(self) -> str:
        seed = "each run's own seed" if self.seed is None else f"seed {self.seed}"
        return f"{self.episodes:,} episodes of at most {self.step_limit:,} steps, on {seed}"


class Asked(NamedTuple):
    """What the user asked of frozen play. None leaves it to the folder, or else to the default."""

    episodes: int | None = None
    step_limit: int | None = None

    def for_new_sweep(self, own_limit: int | None) -> FrozenPlay:
        """`own_limit` is the step limit of the runs, or None if it is varied."""
        limit = self.step_limit or own_limit or COMMON_STEP_LIMIT
        return FrozenPlay(self.episodes or FROZEN_EPISODES, limit)

    def allows(self, way: FrozenPlay) -> bool:
        return self.episodes in (None, way.episodes) and self.step_limit in (None, way.step_limit)
