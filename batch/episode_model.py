"""The game for `mesa.batch_run`."""

from collections import deque
from functools import partial
from typing import Any, ClassVar

from mesa import DataCollector, Model

from ..model.assignments import refuse_settings_on
from ..model.collector import RECENT
from ..model.mesa_compat import keep_last_row
from ..model.pursuit_model import PursuitModel

_AHEAD = 1024  # episodes at least, and then as many as have been played


def _column_value(name: str, model: "EpisodeModel") -> Any:
    return model.game.episode_record.model_vars[name][model.episodes_done - 1]


class EpisodeModel(Model):
    """One `step()` is one episode, and collects one row. The keywords are the settings.

    Besides an episode's own columns, a row has `recent_reward` (the mean of the last 1,000),
    `finished` (whether the run has reached `episodes`) and `run_seed` (which repeats it).

    For speed, `game` plays ahead of the rows. If you add reporters, it keeps in step with them.
    """

    game_class: ClassVar[type[PursuitModel]] = PursuitModel

    def __init__(self, *, rng: Any = None, **kwargs: Any) -> None:
        self.game = self.game_class(rng=rng, **kwargs)
        super().__init__(rng=self.game.settings.seed)
        self.run_seed = self.game.settings.seed
        self.episodes_done = 0
        self.recent_reward = 0.0
        self.finished = False
        self._recent: deque[float] = deque()
        self._recent_total: float = 0
        self._reporters = {
            name: partial(_column_value, name) for name in self.game.episode_record.model_vars
        }
        self._reporters |= {name: name for name in ("recent_reward", "finished", "run_seed")}
        self.datacollector = DataCollector(self._reporters)
        keep_last_row(self.datacollector)

    def step(self) -> None:
        if self.game.episodes_done <= self.episodes_done:
            self.game.train(self._episodes_ahead())
        self.episodes_done += 1
        self._recent.append(_column_value("reward", self))
        self._recent_total += self._recent[-1]
        if len(self._recent) > RECENT:
            self._recent_total -= self._recent.popleft()
        self.recent_reward = self._recent_total / len(self._recent)
        self.finished = self.episodes_done >= self.game.settings.episodes
        self.running = not self.finished
        self.datacollector.collect(self)

    def _episodes_ahead(self) -> int:
        if self.datacollector.model_reporters != self._reporters:
            return 1
        left = self.game.settings.episodes - self.episodes_done
        return max(1, min(left, max(_AHEAD, self.episodes_done)))


refuse_settings_on(EpisodeModel, maker="EpisodeModel")
