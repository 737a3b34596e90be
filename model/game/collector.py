"""A model's record: a DataCollector with a row for each episode."""

from array import array
from collections.abc import Callable, Mapping
from functools import partial
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from mesa import DataCollector
from numpy.typing import ArrayLike, NDArray

from ...agents.errors import InputError
from ...agents.mind import label_of_minds
from ...agents.support.overrides import built_in
from ...agents.wall import WallAgent
from ..settings.declaration import SETTINGS
from .step_log import StepLog

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

RECENT = 1000
"""Summaries of training are over this many of the last episodes."""
ESCAPED = "_escaped"
"""A column of frozen play alone. Its name leaves "escaped" free for a user's reporter."""


class _Column(array):
    """Eight bytes a number, where a list takes about forty."""

    def __new__(cls, typecode: str = "d", *numbers: Any) -> "_Column":
        return super().__new__(cls, typecode, *numbers)  # like a list, it can be made from nothing

    def __copy__(self) -> "_Column":  # `array`'s own copies would be plain arrays
        return _Column(self.typecode, self)

    def __deepcopy__(self, memo: object) -> "_Column":
        return self.__copy__()

    def resizable(self) -> "_Column":
        """This column or, while a view such as `np.asarray`'s holds it in place, a copy."""
        try:
            self.append(0)
        except BufferError:
            return self.__copy__()
        self.pop()
        return self

    def __getitem__(self, index: Any) -> Any:
        try:
            return super().__getitem__(index)
        except IndexError:
            # Mesa 3.3's batch_run arrives here, since it takes row i to belong to step i.
            raise _NoSuchRow(
                f"There is no row {index}: PursuitModel collects a row for each episode, not each "
                "step. Give batch_run pursuit.batch.EpisodeModel, whose step is an episode."
            ) from None


class _NoSuchRow(InputError, IndexError):
    pass


def _capture_entry(field: str, evader: int, model: "PursuitModel") -> int:
    numbers = getattr(model.episode, field)
    return numbers[evader] if evader < len(numbers) else 0


def _member_of(role: str, model: "PursuitModel") -> str | None:
    return label_of_minds(agent.mind for agent in model.roster.side(role))


def _rate(name: str, model: "PursuitModel") -> float:
    return getattr(model, name) if model.learning else 0.0


def no_report(_: Any) -> None:
    return None


# No lambdas, so that a model can be pickled.
_REPORTERS: dict[str, Callable[[Any], float]] = {
    "episode": partial(attrgetter("episodes_done")),
    "reward": partial(attrgetter("episode.reward")),
    "steps": partial(attrgetter("episode.steps")),
    "caught": partial(attrgetter("episode.caught")),
    "epsilon_now": partial(_rate, "epsilon"),
    "alpha_now": partial(_rate, "alpha"),
}


@built_in
class EpisodeCollector(DataCollector):
    """Holds the built-in columns compactly. Other reporters work as they do anywhere in Mesa."""

    def __init__(self) -> None:
        super().__init__()
        self.step_log: StepLog | None = None
        """If there is one, `training` adds a row to it for every step."""
        self.built_in: dict[str, Any] = {}
        for name, reporter in _REPORTERS.items():
            self._add_column(name, reporter, "d" if name.endswith("_now") else "q")
        if hasattr(self, "_collection_steps"):  # Mesa 3.5 notes when each row was collected
            self._collection_steps = _Column()

    def __len__(self) -> int:
        return len(self.model_vars["episode"])

    def __bool__(self) -> bool:
        return True

    def collect(self, model: "PursuitModel") -> None:
        """Add the row of the episode that has just ended. The model calls this."""
        last = self.model_vars["episode"][-1] if len(self) else 0
        if not model.episode.over or model.episodes_done == last:
            raise InputError(
                "datacollector.collect: the model collects by itself, one row at the end of each "
                "episode. Leave this call out, or make it on a second DataCollector of your own."
            )
        self._leave_views_behind()
        self._admit_reward([model.episode.reward])
        rows = len(self) + 1
        try:
            super().collect(model)
        except BaseException:
            self._complete_row(model, rows)
            raise

    def _complete_row(self, model: "PursuitModel", rows: int) -> None:
        """After a reporter has failed, the built-in columns get their values, and others None."""
        for name, values in self.model_vars.items():
            if len(values) < rows:
                values.append(self.built_in[name](model) if isinstance(values, array) else None)
        if hasattr(self, "_collection_steps") and len(self._collection_steps) < rows:
            self._collection_steps.append(model.steps)

    def _leave_views_behind(self) -> None:
        """Whoever holds a view of a column keeps the rows so far, and the record goes on."""
        for name, values in self.model_vars.items():
            if isinstance(values, _Column):
                self.model_vars[name] = values.resizable()

    def add_reporter(self, name: str, reporter: Any) -> None:
        """Add a column, from any of Mesa's model reporters. Earlier rows hold None."""
        if name in self.model_vars or name in SETTINGS:
            raise InputError(f"{name!r} is already the name of a column or a setting.")
        self._new_model_reporter(name, reporter)
        self.model_vars[name] = [None] * len(self)

    def add_agent_reporter(self, name: str, reporter: Any) -> None:
        """Add a column to `get_agent_vars_dataframe`, from any of Mesa's agent reporters.

        Each agent but the walls gets a row at the end of each episode. Earlier rows hold None.
        """
        if self.agent_reporters.get(name, no_report) is not no_report:
            raise InputError(f"{name!r} is already the name of a column of the agents.")
        if name not in self.agent_reporters:
            widen_agent_rows(self, name, no_report)
        self._new_agent_reporter(name, reporter)

    def _record_agents(self, model: "PursuitModel") -> Any:
        players = [agent for agent in model.agents if not isinstance(agent, WallAgent)]
        return super()._record_agents(SimpleNamespace(agents=players))

    def keep_column(self, name: str) -> None:
        """Make room for a saved column whose reporter is gone. Later rows hold None."""
        self.add_reporter(name, partial(no_report))
        self.built_in[name] = self.model_reporters[name]

    def track_escapes(self) -> None:
        """Say which episodes were escapes. The record must be empty."""
        self._add_column(ESCAPED, partial(attrgetter("episode.escaped")), "q")

    def track_captures(self, evaders: int) -> None:
        """Say who caught each evader, and in which step. 0 means that nobody did."""
        for evader in range(evaders):
            for field in ("caught_by", "caught_step"):
                if (name := f"evader_{evader + 1}_{field}") not in self.model_vars:
                    # Any earlier rows were one against one, or had no such evader.
                    earlier = self.column("caught") * (evader == 0)
                    earlier *= self.column("steps") if field == "caught_step" else 1
                    self._add_column(name, partial(_capture_entry, field, evader), "q")
                    self.model_vars[name].frombytes(earlier.tobytes())

    def track_members(self, role: str) -> None:
        """Say which member of a side's pool has played. Any earlier rows hold None."""
        name = f"{role}_member"
        if getattr(self.built_in.get(name), "func", None) is not _member_of:
            earlier = self.model_vars.get(name, [None] * len(self))
            self._new_model_reporter(name, reporter := partial(_member_of, role))
            self.built_in[name], self.model_vars[name] = reporter, earlier

    def extend(self, rows: Mapping[str, NDArray[Any]], ended_at: NDArray[Any]) -> None:
        """Add many episodes. `ended_at` is the model's step count at the end of each."""
        self._leave_views_behind()
        self._admit_reward(rows.get("reward", []))
        for name, values in self.model_vars.items():
            if isinstance(values, array):
                numbers = rows[name] if name in rows else np.zeros(len(ended_at))
                values.frombytes(np.ascontiguousarray(numbers, values.typecode).view(np.uint8).data)
            else:
                values.extend(rows[name].tolist() if name in rows else [None] * len(ended_at))
        if hasattr(self, "_collection_steps"):
            self._collection_steps.frombytes(ended_at.astype(float).tobytes())

    def truncate(self, rows: int) -> None:
        """Drop all rows after the first `rows`, and the agents' rows of those episodes."""
        self._leave_views_behind()
        dropped = max(0, len(self) - rows)
        for records in self._agent_records, self._agenttype_records:
            for _ in range(min(dropped, len(records))):
                records.popitem()
        for values in (*self.model_vars.values(), getattr(self, "_collection_steps", [])):
            del values[rows:]

    def column(self, name: str, start: int = 0) -> NDArray[Any]:
        """A copy of one built-in column, from row `start` on."""
        return np.asarray(self.model_vars[name][start:])

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        columns = {
            name: self.column(name) if isinstance(values, array) else values
            for name, values in self.model_vars.items()
        }
        return pd.DataFrame(columns, copy=False)

    def additions(self) -> list[str]:
        """The reporters that a user has added or replaced."""
        changed = [
            n for n, rule in self.model_reporters.items() if rule is not self.built_in.get(n)
        ]
        return [*changed, *self.agent_reporters, *map(str, self.agenttype_reporters)]

    def _admit_reward(self, rewards: Any) -> None:
        """The rewards are kept as whole numbers until one is not."""
        column, rewards = self.model_vars["reward"], np.asarray(rewards, float)
        if (
            getattr(column, "typecode", "") == "q"
            and ((rewards % 1 != 0) | (abs(rewards) >= 2**53)).any()
        ):
            self.model_vars["reward"] = _Column("d", column)

    def _add_column(self, name: str, reporter: Any, typecode: str) -> None:
        self._new_model_reporter(name, reporter)
        self.built_in[name] = reporter
        self.model_vars[name] = _Column(typecode)


def widen_agent_rows(collector: DataCollector, name: str, reporter: Any) -> None:
    """Give a collector another agent reporter, and its earlier rows None for it."""
    collector.agent_reporters[name] = reporter
    for step, rows in collector._agent_records.items():
        collector._agent_records[step] = [(*row, None) for row in rows]


def scored_steps(steps: ArrayLike, caught: ArrayLike, step_limit: int) -> NDArray[Any]:
    """Steps as a score: an episode that the pursuers did not win counts as the step limit."""
    return np.where(caught, steps, step_limit)


def summarise(
    episodes: Mapping[str, Any] | pd.DataFrame,
    last: int | None = RECENT,
    step_limit: int | None = None,
) -> dict[str, Any]:
    """The size of a run, and its means over the `last` episodes.

    Given the `step_limit`, `mean_steps` is a score, and not the mean length.
    """
    reward, steps, caught = (np.asarray(episodes[name]) for name in ("reward", "steps", "caught"))
    recent = slice(-last if last else None, None)
    score = scored_steps(steps[recent], caught[recent], step_limit) if step_limit else steps[recent]
    return {
        "episodes": len(steps),
        "total_steps": int(steps.sum()),
        "mean_reward": float(reward[recent].mean()),
        "mean_steps": float(score.mean()),
        "capture_rate": float(caught[recent].mean()),
    }
