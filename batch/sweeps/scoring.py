"""How a sweep plays its trained runs frozen. It is one way for all the runs in a folder."""

from typing import NamedTuple

from ...model.settings.declaration import COMMON_STEP_LIMIT, FROZEN_EPISODES


class FrozenPlay(NamedTuple):
    episodes: int
    step_limit: int
    seed: int | None = None
    """The seed on which every run is evaluated, or None if each is evaluated on its own."""
    every: int | None = None
    """If runs are also played frozen while they train: after how many episodes each time."""

    def seed_for(self, run_seed: int) -> int:
        return run_seed if self.seed is None else self.seed

    def __str__(self) -> str:
        seed = "each run's own seed" if self.seed is None else f"seed {self.seed}"
        when = (
            f", and likewise after every {self.every:,} episodes of training" if self.every else ""
        )
        return f"{self.episodes:,} episodes of at most {self.step_limit:,} steps, on {seed}{when}"

    def as_dict(self) -> dict[str, int | None]:
        return {n: value for n, value in self._asdict().items() if n != "every" or value}


class Asked(NamedTuple):
    """What the user asked of frozen play. None leaves it to the folder, or else to the default."""

    episodes: int | None = None
    step_limit: int | None = None
    every: int | None = None

    def for_new_sweep(self, own_limit: int | None) -> FrozenPlay:
        """`own_limit` is the step limit of the runs, or None if it is varied."""
        limit = self.step_limit or own_limit or COMMON_STEP_LIMIT
        return FrozenPlay(self.episodes or FROZEN_EPISODES, limit, every=self.every)

    def allows(self, way: FrozenPlay) -> bool:
        return all(value in (None, getattr(way, name)) for name, value in self._asdict().items())
