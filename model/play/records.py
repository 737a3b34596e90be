"""Save what users collect besides the episodes' columns: agents' rows, tables, other collectors."""

from collections.abc import Callable
from typing import Any

from mesa import DataCollector
from numpy.typing import NDArray

from ...agents.errors import InputError
from ..collector import no_report, widen_agent_rows
from ..pursuit_model import PursuitModel
from .additions import additions, records_of
from .games import subclasses_in
from .packing import Packer, Unpacker, Unsavable

_MAIN = "datacollector"
_OF_EPISODES = ("model_vars", "_collection_steps")  # of the main collector, saved as arrays


def pack_records(model: PursuitModel) -> tuple[dict[str, Any], list[NDArray[Any]]]:
    """JSON for each collector, by its attribute's name, and the arrays that this refers to."""
    added = next(iter(additions(model)), {}) | {_MAIN: model.datacollector}
    packer, packed = Packer(_classes(model), {}), {}
    for name, collector in added.items():
        if isinstance(collector, DataCollector):
            records = records_of(collector)
            if name == _MAIN:
                records = {key: records[key] for key in records if key not in _OF_EPISODES}
            try:
                packed[name] = packer.pack([[*collector.agent_reporters], records])
            except Unsavable as error:
                raise InputError(
                    f"{name}: its rows cannot be saved, as they hold {error}."
                ) from None
    return packed, packer.arrays


def restore_records(
    model: PursuitModel, packed: dict[str, Any], array: Callable[[Any], NDArray[Any]]
) -> None:
    """Put the rows back. A column whose reporter is gone gets None from now on."""
    unpacker = Unpacker(_classes(model), {}.__getitem__, array)
    for name, saved in packed.items():
        collector = vars(model).setdefault(name, DataCollector())
        columns, records = unpacker.unpack(saved)
        vars(collector).update({key: records[key] for key in records.keys() & vars(collector)})
        own = collector.agent_reporters
        collector.agent_reporters = {column: own.get(column, no_report) for column in columns}
        for column in own.keys() - columns:
            widen_agent_rows(collector, column, own[column])


def _classes(model: PursuitModel) -> list[type]:
    return [*subclasses_in(model), PursuitModel.pursuer_class, PursuitModel.evader_class]
