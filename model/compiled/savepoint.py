"""All that play can change in a model, so that it can be compared with later, or put back."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator
from dataclasses import astuple
from numbers import Integral, Real
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from mesa import Agent, Model
from numpy.typing import NDArray

from ...agents.position import NO_ACTION
from ...agents.support.class_records import class_data
from ...agents.support.contents import (
    attributes_of,
    has_attributes,
    held_by,
    reachable,
    set_attributes,
)
from ...agents.support.inspection import is_ours
from ..game.snapshot import Snapshot

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

_BLOCK = 2**24  # bytes. A larger array is kept in a temporary file, so as not to double the memory.
_ROUNDING, _ROUNDING_IN_32_BITS = 1e-9, 1e-4


class Mismatch(NamedTuple):
    what: str
    """It completes "the engines give different…"."""
    suspects: list[Any]
    """The strategies, learners and states that are closest to it."""


class Savepoint:
    """The position, the generators, the Q-tables, and what strategies and states remember."""

    def __init__(self, model: PursuitModel, own: list[str]) -> None:
        """`own` names the attributes that a subclass's rules keep in the model."""
        self._own_names, self._own = own, {n: vars(model)[n] for n in own if n in vars(model)}
        self._logged = len(model.datacollector.step_log or ())
        self.steps, self.episodes, self.rows = model.steps, model.episodes_done, _rows(model)
        self._model, self._history, self._roots = model, model.history, _roots(model)
        self._position = Snapshot.of(model)
        self._position.episode = copy.deepcopy(model.episode)
        self._saved = {
            id(thing): (thing, _contents(thing))
            for thing in _changing(self._roots, self._own_values())
        }
        held = [each for thing, _ in self._saved.values() for each in (thing, *held_by(thing))]
        is_rough = any(getattr(each, "dtype", None) == np.float32 for each in held)
        self._slack = _ROUNDING_IN_32_BITS if is_rough else _ROUNDING  # it spreads to all the rest

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each, _ in self._saved.values() if isinstance(each, np.ndarray))

    def _own_values(self) -> list[Any]:
        of_class = class_data(type(self._model)) if self._own_names else {}
        return [*self._own.values(), *of_class.values()]

    def can_restore(self) -> bool:
        """Whether the model still has the same players and tables, and the rows since."""
        model, roots = self._model, _roots(self._model)
        has_rows = _rows(model) - self.rows == model.episodes_done - self.episodes
        return has_rows and [*map(id, roots)] == [*map(id, self._roots)]

    def restore(self) -> None:
        """Put everything back in the same objects. The record of episodes is left as it is."""
        position = copy.copy(self._position)
        position.episode = copy.deepcopy(position.episode)
        position.restore(self._model)
        self._model.history = self._history
        for name in self._own_names:
            vars(self._model).pop(name, None)
        vars(self._model).update(self._own)
        for thing, contents in self._saved.values():
            if isinstance(contents, _ArrayCopy):
                for rows, block in contents.blocks():
                    thing[rows] = block
            elif isinstance(thing, np.random.Generator):
                thing.bit_generator.state = contents
            else:
                for name in attributes_of(thing).keys() - contents.keys():
                    object.__delattr__(thing, name)
                set_attributes(thing, contents)

    def truncate_record(self) -> None:
        record = self._model.datacollector
        record.truncate(self.rows)
        if record.step_log is not None:
            record.step_log.truncate(self._logged)

    def mismatch(self, ignoring: list[Any]) -> Mismatch | None:
        """How the model now differs by more than rounding, but for the memory of `ignoring`."""
        model, now, met = self._model, Snapshot.of(self._model), {*map(id, ignoring)}
        for part in (part for mind in model.minds for part in mind.parts):
            if id(part) not in met and (name := self._changed_attribute(part, part, met)):
                return Mismatch(f"values of `{name}`", [part])
        for name in self._own_names:
            then = self._own.get(name, getattr(type(model), name, None))
            if not self._same(then, getattr(model, name, None), met):
                return Mismatch(f"values of `{name}`", [model])
        for agent, old, new in zip(model.players, self._position.players, now.players, strict=True):
            in_play = not (old["caught"] or new["caught"] or model.episode.over)
            if (old["cell"], old["caught"]) != (new["cell"], new["caught"]):
                return Mismatch("moves", [agent.mind.strategy])
            if in_play and tuple(old["state"] or ()) != tuple(new["state"] or ()):
                return Mismatch("states", [agent.encoding])
            if in_play and _plan_in(old) != _plan_in(new):
                return Mismatch("actions", agent.mind.parts)
        for mind in model.minds:
            if not self._same(mind.q_table, mind.q_table, met):
                return Mismatch("Q-values", mind.parts)
        if not self._same(model.rng, model.rng, met) or self.episodes != model.episodes_done:
            return Mismatch("random draws or endings", [])
        if not self._same(astuple(self._position.episode), astuple(model.episode), met):
            return Mismatch("rewards or endings", [model])
        return None

    def _changed_attribute(self, then: Any, now: Any, met: set[int]) -> str | None:
        met.add(id(then))
        old, new = self._saved[id(then)][1], attributes_of(now)
        of_class = class_data(type(now))
        for name in sorted(old.keys() | new.keys() | of_class.keys()):
            default = of_class.get(name)
            if not self._same(old.get(name, default), new.get(name, default), met):
                return name
        return None

    def _same(self, then: Any, now: Any, met: set[int]) -> bool:
        """`then` is a value that the model had, whose contents at that time have been saved."""
        if isinstance(then, Real | np.bool_) and isinstance(now, Real | np.bool_):
            return _is_close(then, now, self._slack)
        if isinstance(then, tuple | list) and isinstance(now, tuple | list):
            pairs = zip(then, now, strict=False)
            return len(then) == len(now) and all(self._same(*pair, met) for pair in pairs)
        if then is None or now is None:
            return then is now
        if id(then) not in self._saved:
            return not isinstance(then, np.ndarray) or then is now or np.array_equal(then, now)
        contents = self._saved[id(then)][1]
        if isinstance(contents, _ArrayCopy):
            return isinstance(now, np.ndarray) and contents.is_close_to(now, self._slack)
        if isinstance(then, np.random.Generator):
            return repr(contents) == repr(now.bit_generator.state)
        return id(then) in met or not self._changed_attribute(then, now, met)


class _ArrayCopy:
    def __init__(self, array: NDArray[Any]) -> None:
        self._shape, self._dtype = array.shape, array.dtype
        self._file = SpooledTemporaryFile(_BLOCK)  # noqa: SIM115  it is closed with this object
        size = max(1, len(array) * _BLOCK // array.nbytes) if array.nbytes > _BLOCK else 0
        self._rows = [slice(at, at + size) for at in range(0, len(array), size)] if size else [...]
        self._shapes = [array[rows].shape for rows in self._rows]
        for rows in self._rows:
            self._file.write(array[rows].tobytes())

    def __del__(self) -> None:
        self._file.close()

    def blocks(self) -> Iterator[tuple[Any, NDArray[Any]]]:
        self._file.seek(0)
        for rows, shape in zip(self._rows, self._shapes, strict=True):
            data = self._file.read(math.prod(shape) * self._dtype.itemsize)
            yield rows, np.frombuffer(data, self._dtype).reshape(shape)

    def is_close_to(self, array: NDArray[Any], slack: float) -> bool:
        has_floats = "f" in (array.dtype.kind, self._dtype.kind)
        return array.shape == self._shape and all(
            np.array_equal(block, array[rows])
            or (has_floats and np.allclose(block, array[rows], slack, slack, equal_nan=True))
            for rows, block in self.blocks()
        )


def _is_close(one: Any, other: Any, slack: float) -> bool:
    if isinstance(one, Integral | np.bool_) and isinstance(other, Integral | np.bool_):
        return int(one) == int(other)
    return math.isclose(one, other, rel_tol=slack, abs_tol=slack) or (one != one and other != other)


def _rows(model: PursuitModel) -> int:
    return len(model.datacollector)


def _plan_in(position: dict[str, Any]) -> tuple[int, bool]:
    action = position["planned_action"]
    return action, action != NO_ACTION and position["plan_explores"]


def _roots(model: PursuitModel) -> list[Any]:
    roots: list[Any] = [model.rng, model.start_rng]
    for mind in model.minds:
        learns = model.learning and not mind.frozen
        roots += [*mind.parts, *([mind.q_table, mind.visits] if learns else [])]
    return roots


def _changing(roots: list[Any], others: list[Any]) -> Iterator[Any]:
    """The arrays, generators and objects that compiled code could change, from these roots."""
    parts = {*map(id, roots)}

    def is_memory(thing: Any) -> bool:
        is_object = has_attributes(thing) and not isinstance(thing, tuple | Agent | Model)
        return is_object and (id(thing) in parts or not is_ours(type(thing)))

    roots = [*roots, *others]

    def enters(thing: Any) -> bool:
        return isinstance(thing, tuple | list) or is_memory(thing)

    classes = {type(thing) for thing in reachable(roots, enters) if is_memory(thing)}
    for thing in reachable([roots, [[*class_data(cls).values()] for cls in classes]], enters):
        if isinstance(thing, np.ndarray):
            yield from [thing] if thing.flags.writeable and thing.dtype.kind in "biuf" else ()
        elif isinstance(thing, np.random.Generator) or is_memory(thing):
            yield thing


def _contents(thing: Any) -> Any:
    if isinstance(thing, np.ndarray):
        return _ArrayCopy(thing)
    return (
        thing.bit_generator.state
        if isinstance(thing, np.random.Generator)
        else attributes_of(thing)
    )
