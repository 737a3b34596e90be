"""The places where Mesa 3.3 and 3.5 differ inside."""

from typing import Any

from mesa import Agent


def forget_id_counter(model: Any) -> None:
    """Mesa 3.3 keeps each model's id counter in a global, which would keep the model alive."""
    getattr(Agent, "_ids", {}).pop(model, None)


def set_clock(model: Any, steps: int) -> None:
    """Set `model.steps`, and move Mesa 3.5's time and pending events along with it."""
    shift, model.steps = steps - model.steps, steps
    if hasattr(model, "_event_list"):
        model.time += shift
        for event in model._event_list._events:
            event.time += shift


def has_scheduled_events(model: Any) -> bool:
    """Whether Mesa 3.5's event list holds more than the model's own next step."""
    events = model._event_list._events if hasattr(model, "_event_list") else []
    return sum(not event.CANCELED for event in events) > 1


def start_without_events(model: Any) -> None:
    """Give a Mesa 3.5 model a new event list with only its steps. The old list is not touched."""
    if hasattr(model, "_event_list"):
        steps = model._default_schedule
        schedule = type(steps.schedule)(interval=1.0, start=model.time + 1)
        model._event_list, model._event_generators = type(model._event_list)(), set()
        model._default_schedule = model.schedule_recurring(model._do_step, schedule, steps.priority)


class _EndingWithTheLast(list[float]):
    """A list in which every nth entry, `[::n]`, includes the last."""

    def __getitem__(self, index: Any) -> Any:
        chosen: Any = super().__getitem__(index)
        thinned = isinstance(index, slice) and index.start is None and index.stop is None
        if thinned and self and (index.step or 1) > 1 and (len(self) - 1) % index.step:
            chosen.append(self[-1])
        return chosen


def keep_last_row(collector: Any) -> None:
    """With a collection period, Mesa 3.5's batch_run drops the last row, which 3.3's keeps."""
    if hasattr(collector, "_collection_steps"):
        collector._collection_steps = _EndingWithTheLast(collector._collection_steps)


def last_agent_rows(collector: Any) -> list[tuple[Any, ...]]:
    """What was last collected of each agent: the time, its id, and then each reporter's value."""
    return next(reversed(collector._agent_records.values()))


def put_agent_rows(collector: Any, model: Any, rows: list[tuple[Any, ...]]) -> None:
    """File these where batch_run looks for the agents of the row that was just collected.

    Mesa 3.5 goes by the time. Mesa 3.3 files by the step, from 1, but reads by the row, from 0.
    """
    if hasattr(collector, "_collection_steps"):
        collector._agent_records[model.time] = rows
    else:
        collector._agent_records.pop(model.steps, None)
        collector._agent_records[model.steps - 1] = rows


def step_is_replaced(model: Any) -> bool:
    """Mesa puts a wrapper of its own on each instance, so only another one counts."""
    return getattr(model.step, "__func__", None) is not type(model)._wrapped_step
