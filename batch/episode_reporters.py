"""Bring a user's reporters, wherever they were added, into the rows that `batch_run` reads.

It reads only the `EpisodeModel`'s collector, while the agents belong to the game inside.
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import partial
from typing import Any

from mesa import Agent, DataCollector

from ..agents.errors import InputError
from ..agents.wall import WallAgent
from ..model.game.collector import no_report
from ..model.game.mesa_compat import keep_last_row, last_agent_rows, put_agent_rows

_OF_BATCH_RUN = ("RunId", "iteration", "Step", "AgentID")


def column_value(name: str, model: Any) -> Any:
    """What the game's record holds for the episode that the rows have reached."""
    return model.game.episode_record.model_vars[name][model.episodes_done - 1]


def _recorded(place: int, agent: Any) -> Any:
    """The game has just asked this reporter, and to ask again might give another answer."""
    rows = last_agent_rows(agent.model.episode_record)
    return next(row[2 + place] for row in rows if row[1] == agent.unique_id)


class RowCollector(DataCollector):
    """An `EpisodeModel`'s collector, which takes reporters as the game's record does."""

    def add_reporter(self, name: str, reporter: Any) -> None:
        """Add a column, from any of Mesa's model reporters. It is given the `EpisodeModel`."""
        if name in self.model_reporters:
            raise _named_twice(name)
        self._new_model_reporter(name, reporter)

    def add_agent_reporter(self, name: str, reporter: Any) -> None:
        """Add a column, from any of Mesa's agent reporters. It is given the game's agents."""
        if name in self.agent_reporters:
            raise _named_twice(name)
        self._new_agent_reporter(name, reporter)

    def collect(self, model: Any) -> None:
        if not model.episodes_done:
            raise _collected_by_hand()
        super().collect(model)


class Reporters:
    """Joins all of a model's reporters to its collector, as its first episode is to begin.

    `built_in` are the model reporters that every row has, and `given` the names of its keywords.
    """

    def __init__(self, model: Any, built_in: dict[str, Any], given: Iterable[str]) -> None:
        collector, game = model.datacollector, model.game
        record = game.episode_record
        if any(collector.model_vars.values()):
            raise _collected_by_hand()
        self._agent_columns: dict[str, dict[type, Callable[[Any], Any]]] = {}
        self._take_agent_reporters(collector, collector.agent_reporters)
        collector.agenttype_reporters.clear()  # only Mesa 3.5 would read these, as further rows
        recorded = {name: partial(_recorded, at) for at, name in enumerate(record.agent_reporters)}
        self._take_agent_reporters(record, recorded)
        if (own := game.datacollector) is not record:  # whose rows need not be episodes
            self._take_agent_reporters(own, own.agent_reporters)
            for name, reporter in own.model_reporters.items():
                record.add_reporter(name, reporter)

        self._add_model_columns(collector, record, built_in)
        for name in self._agent_columns:
            if name in (*collector.model_vars, *given, *_OF_BATCH_RUN):
                raise _named_twice(name)
            collector.agent_reporters.setdefault(name, no_report)
        keep_last_row(collector)
        self._collector, self._count = collector, _count_reporters(model)
        self.any_added = bool(
            self._agent_columns or record.additions() or collector.model_reporters != built_in
        )

    def _take_agent_reporters(self, collector: DataCollector, for_all: dict[str, Any]) -> None:
        for kind, reporters in [(Agent, for_all), *collector.agenttype_reporters.items()]:
            if not (isinstance(kind, type) and issubclass(kind, Agent)) or kind is WallAgent:
                raise InputError(
                    f"expected a class of agents, such as PursuerAgent, not {kind!r}. "
                    "Walls get no rows.",
                    about="agenttype_reporters",
                )
            for name, reporter in reporters.items():
                column = self._agent_columns.setdefault(name, {})
                if any(issubclass(kind, other) or issubclass(other, kind) for other in column):
                    raise _named_twice(name)
                column[kind] = reporter

    @staticmethod
    def _add_model_columns(collector: Any, record: Any, built_in: dict[str, Any]) -> None:
        for name, reporter in built_in.items():
            collector.model_reporters.setdefault(name, reporter)
        for name in record.model_vars:
            reporter = collector.model_reporters.setdefault(name, partial(column_value, name))
            if name in record.additions() and getattr(reporter, "func", None) is not column_value:
                raise _named_twice(name)
        for name in collector.model_reporters:
            collector.model_vars.setdefault(name, [])

    def collect(self, model: Any) -> None:
        """Add the rows of the episode that the model has reached."""
        collector = self._collector
        if model.datacollector is not collector or _count_reporters(model) != self._count:
            raise InputError(
                f"The reporters of this {type(model).__name__} have changed since its first "
                "step. Add them all before that, as in its __init__."
            )
        if len(collector.model_vars["episode"]) >= model.episodes_done:
            raise _collected_by_hand()
        collector.collect(model)
        if self._agent_columns:
            put_agent_rows(collector, model, self._agent_rows(model))

    def _agent_rows(self, model: Any) -> list[tuple[Any, ...]]:
        """One for each agent that any reporter is for, with None where one is not for it."""
        if model.game.episodes_done != model.episodes_done or len(model.agents):
            raise InputError(
                "Agent reporters are asked about the game's agents as each episode ends. So leave "
                f"it to {type(model).__name__}.step to train the game, and give any agent of your "
                "own the model `self.game`."
            )
        columns = [self._agent_columns[name] for name in self._collector.agent_reporters]
        rows = []
        for kind, agents in model.game.agents_by_type.items():
            chosen = [next((c[k] for k in c if issubclass(kind, k)), None) for c in columns]
            if any(chosen) and not issubclass(kind, WallAgent):
                for agent in agents:
                    # Copies, or an array such as a Q-table would be the last one in every row.
                    values = (reporter and deepcopy(reporter(agent)) for reporter in chosen)
                    rows.append((model.episodes_done, agent.unique_id, *values))
        return rows


def _count_reporters(model: Any) -> int:
    record = model.game.episode_record
    count = len(record.additions())
    for each in model.datacollector, model.game.datacollector:
        if each is not record:
            count += len(each.model_reporters) + len(each.agent_reporters)
            count += len(each.agenttype_reporters)
    return count


def _named_twice(name: str) -> InputError:
    return InputError(
        f"The rows would have two columns named {name!r}, and one would hide the other. "
        "Give your reporter another name."
    )


def _collected_by_hand() -> InputError:
    return InputError(
        "datacollector.collect: EpisodeModel collects by itself, one row at the end of each "
        "episode. Leave this call out."
    )
