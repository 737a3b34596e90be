"""The game for `mesa.batch_run`."""

from collections import deque
from functools import partial
from typing import Any, ClassVar

from ..agents.errors import InputError
from ..model.frozen_play.evaluation import bytes_with_frozen_play, evaluate
from ..model.game.assignments import GuardedModel
from ..model.game.collector import RECENT
from ..model.pursuit_model import PursuitModel
from ..model.settings.settings import checked_as
from .episode_reporters import Reporters, RowCollector, column_value

_AHEAD = 1024  # episodes at least, and then as many as have been played
_FROZEN = ("frozen_steps", "frozen_capture_rate")


class _FilledAtTheEnd(list[float | None]):
    """A frozen column. A model is not told `max_steps`, and learns of it only as this is read."""

    def __init__(self, episodes: int) -> None:
        self.episodes = episodes

    def __getitem__(self, index: Any) -> Any:
        if index == len(self) - 1 and len(self) < self.episodes:
            raise InputError(
                f"these are played when training ends, but the run has stopped after {len(self):,} "
                f"of its {self.episodes:,} episodes. Give batch_run max_steps={self.episodes}, or "
                "lower the setting episodes.",
                about="frozen_episodes",
            )
        return super().__getitem__(index)


class EpisodeModel(GuardedModel):
    """One `step()` is one episode, and collects one row. The keywords are the settings.

    Besides an episode's own columns, a row has `recent_reward` (the mean of the last 1,000),
    `finished` (whether the run has reached `episodes`) and `run_seed` (which repeats it). With
    `frozen_episodes`, the last row has `frozen_steps` and `frozen_capture_rate`, as in a sweep.

    Before the first step, you may add reporters to `datacollector` or to the game's. For speed,
    `game` plays ahead of the rows. If you add reporters, it keeps in step with them.
    """

    game_class: ClassVar[type[PursuitModel]] = PursuitModel
    _MAKER, _IN_USE = "EpisodeModel", ()

    def __init__(
        self, *, rng: Any = None, frozen_episodes: int | None = None, **kwargs: Any
    ) -> None:
        if frozen_episodes is not None:
            frozen_episodes = checked_as("episodes", "frozen_episodes", frozen_episodes)
        self.game = self.game_class(rng=rng, **kwargs)
        if frozen_episodes:
            bytes_with_frozen_play(self.game.settings, frozen_episodes)
        super().__init__(rng=self.game.settings.seed)
        self.run_seed = self.game.settings.seed or 0
        self.episodes_done = 0
        self.recent_reward = 0.0
        self.finished = False
        self.frozen_episodes = frozen_episodes
        self.frozen_steps: float | None = None
        self.frozen_capture_rate: float | None = None
        self._recent: deque[float] = deque()
        self._recent_total: float = 0
        self._given = [*kwargs, "frozen_episodes"]
        own = ("recent_reward", "finished", "run_seed", *(_FROZEN if frozen_episodes else ()))
        self._columns: dict[str, Any] = {
            name: partial(column_value, name) for name in self.game.episode_record.model_vars
        } | {name: name for name in own}
        self.datacollector = RowCollector(self._columns)
        self._reporters: Reporters | None = None

    def step(self) -> None:
        reporters, episodes = self._reporters or self._join_reporters(), self.game.settings.episodes
        if self.game.episodes_done <= self.episodes_done:
            ahead = min(episodes - self.episodes_done, max(_AHEAD, self.episodes_done))
            self.game.train(1 if reporters.any_added else max(1, ahead))
        self.episodes_done += 1
        self._recent.append(column_value("reward", self))
        self._recent_total += self._recent[-1]
        if len(self._recent) > RECENT:
            self._recent_total -= self._recent.popleft()
        self.recent_reward = self._recent_total / len(self._recent)
        self.finished = self.episodes_done >= episodes
        self.running = not self.finished
        self.frozen_steps = self.frozen_capture_rate = None
        if self.frozen_episodes and self.episodes_done == episodes:
            means = evaluate(self.game, self.frozen_episodes, self.run_seed)
            self.frozen_steps, self.frozen_capture_rate = means["mean_steps"], means["capture_rate"]
        reporters.collect(self)

    def _join_reporters(self) -> Reporters:
        """This waits for the first step, since a subclass adds its reporters after `__init__`."""
        self._reporters = Reporters(self, self._columns, self._given)
        for name in _FROZEN if self.frozen_episodes else ():
            self.datacollector.model_vars[name] = _FilledAtTheEnd(self.game.settings.episodes)
        return self._reporters
