"""Hold a user's compiled classes to Python's results, by playing the same steps on both engines.

A comparison looks ahead and then puts the model back, so it never changes a run. There is a long
one when code is first compiled, and short ones as play begins, at growing intervals and as it ends.
"""

from __future__ import annotations

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from ...agents.errors import InputError
from ...agents.support.digest import source_digest
from ..game.collector import EpisodeCollector
from ..game.mesa_compat import set_clock
from ..jit.cache import recall, remember
from .bridge import Batch
from .eligibility import Unsupported
from .savepoint import Mismatch, Savepoint

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel


class Stretch(NamedTuple):
    """So many steps, and then on into the next episode, unless the Mesa engine's time runs out."""

    steps: int
    seconds: float


NEW_CODE, NEW_PARAMETERS, LATER = Stretch(5000, 1.0), Stretch(500, 0.1), Stretch(80, 0.05)
FIRST_DUE, GROWTH = 10_000, 8
"""A run is compared after so many steps, and again whenever it has grown so many times longer."""
_BYTES_A_STEP = 10  # to compare this much memory takes about as long as a compiled step


class EngineCheck:
    """A model's record of its comparisons. `code` is always a batch's digest of what it runs."""

    def __init__(self, differences: dict[str, str] | None = None) -> None:
        self._differences = differences or {}
        self._played, self._checked = Counter[str](), Counter[str]()
        self._agreed: Savepoint | None = None
        """Where play can go back to: the last agreement, or the user's last change."""
        self._unchecked_before = 0  # steps that were played compiled between the two

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self._differences),)

    def admit(self, batch: Batch) -> None:
        """Raise `Unsupported` if the engines are known to differ, or do so in a first stretch."""
        if batch.code not in self._played:
            self._played[batch.code] = 0
            if difference := _first_verdict(batch):
                self._differences.setdefault(batch.code, difference)
        if batch.code in self._differences:
            raise Unsupported(self._differences[batch.code])
        if batch.is_new or not (self._agreed and self._agreed.can_restore()):
            self._agreed = None  # the old one goes before the new one comes
            self._agreed, batch.is_new = _savepoint(batch), False
            self._unchecked_before = self._played[batch.code] - self._checked[batch.code]

    def play(
        self, batch: Batch, episodes: int, stretches: Iterable[int], goal: int, began_at: int
    ) -> bool:
        """Play an admitted batch, and compare if it is time. Returns whether the engines agree.

        It belongs to a call that began at step `began_at`, and that ends after episode `goal`.
        """
        assert self._agreed
        model, code, steps = batch.model, batch.code, batch.model.steps
        due = max(FIRST_DUE, self._agreed.nbytes // _BYTES_A_STEP, GROWTH * self._checked[code])
        try:
            batch.play(episodes, _at_most(stretches, max(1, due - self._played[code])))
        except Exception as error:
            if not batch.has_failed:
                raise  # it came from a reporter
            return self._raise_as_python_would(batch, error)
        self._played[code] += model.steps - steps
        if model.episodes_done == goal:  # a call that is long for its run always ends compared
            is_long = GROWTH * (model.steps - began_at) >= self._played[code]
            due = 0 if is_long else min(due, 2 * self._checked[code])
        return self._played[code] < due or self.compare_now(batch)

    def compare_now(self, batch: Batch) -> bool:
        """Compare, if an admitted batch's code has played since the last time."""
        if self._played[batch.code] > self._checked[batch.code]:
            if difference := compare(batch, LATER):
                return self._part(batch, difference, self._take_back(batch, failing=False))
            self._checked[batch.code], self._agreed = self._played[batch.code], None
        return True

    def _raise_as_python_would(self, batch: Batch, error: Exception) -> bool:
        """Have the Mesa engine play up to an error. It names the line, or else it plays on."""
        assert self._agreed
        model, agreed, last = batch.model, self._agreed, batch.model.steps + 1
        if not self._take_back(batch, failing=True):
            raise error
        _play_compiled(batch, last - LATER.steps - agreed.steps)
        if difference := _difference_within(batch, last - model.steps):
            _go_back(agreed)
            return self._part(batch, difference, taken_back=True)
        self._agreed = None
        try:
            while model.steps < last:
                model.step()
        except Exception as pythons:
            if not isinstance(pythons, InputError):
                pythons.add_note(f"It was raised in {batch.failed()}.")
            raise pythons from None
        raise error

    def _take_back(self, batch: Batch, failing: bool) -> bool:
        """Return to the last agreement, unless the user has changed the model since then.

        Play is repeatable, so the model is unchanged just if playing again leads to where it is.
        """
        assert self._agreed
        model, agreed = batch.model, self._agreed
        if not agreed.can_restore():
            return False
        present = _savepoint(batch)
        with _off_the_record(model, present):
            agreed.restore()
            with suppress(Exception):
                _play_compiled(batch, present.steps - agreed.steps + failing)
            is_unchanged = present.mismatch(ignoring=[]) is None
        if is_unchanged:
            _go_back(agreed)
        return is_unchanged

    def _part(self, batch: Batch, difference: str, taken_back: bool) -> bool:
        assert self._agreed
        remember(_difference_key(batch), difference.encode())
        back, self._agreed = self._agreed.steps, None
        lost = self._unchecked_before + (0 if taken_back else batch.model.steps - back)
        self._differences[batch.code] = f"{difference}. " + (
            f"Play goes on from step {batch.model.steps:,}. The {lost:,} steps before it stand as "
            "they were played, because the model has been changed since the engines last agreed"
            if lost
            else f"Play goes back to step {back:,}, where they last agreed"
        )
        return False


def _first_verdict(batch: Batch) -> str | None:
    """Verdicts are kept with the code, so that the longer stretches are played only once."""
    if known := recall(_difference_key(batch)):
        return f"{known.decode()} of an earlier run"
    keys = f"agreement {batch.code}", f"agreement {batch.code} {batch.parameters()}"
    stretch = LATER if recall(keys[1]) else NEW_PARAMETERS if recall(keys[0]) else NEW_CODE
    if difference := compare(batch, stretch):
        remember(_difference_key(batch), difference.encode())
    elif stretch is not LATER:
        for key in keys:
            remember(key, b"yes")
    return difference


def _difference_key(batch: Batch) -> str:
    return f"difference {batch.code} {batch.parameters()} {source_digest()}"


def compare(batch: Batch, stretch: Stretch) -> str | None:
    """How the engines differ in the next stretch of a batch's model, which is left as it is."""
    mismatch, steps = _look_ahead(batch, stretch)
    return _difference_within(batch, steps) if mismatch else None


def _difference_within(batch: Batch, steps: int) -> str | None:
    """The first difference in so many steps, as words that complete "because…"."""
    found: dict[int, Mismatch | None] = {}

    def differs(count: int) -> bool:
        found[count] = _look_ahead(batch, count)[0]
        return found[count] is not None

    first = bisect_left(range(steps + 1), True, lo=1, key=differs)
    if not (mismatch := found.get(first)):
        return None
    suspects = [part for part in batch.users_parts if any(part is s for s in mismatch.suspects)]
    names = " or ".join({type(part).__name__: None for part in suspects or batch.users_parts})
    step = batch.model.steps + first
    how = f"the engines gave different {mismatch.what} at step {step:,}"
    return f"{names} plays otherwise when it is compiled: {how}"


def _look_ahead(batch: Batch, stretch: Stretch | int) -> tuple[Mismatch | None, int]:
    """Play on the Mesa engine, and then the same steps compiled. Also returns their number."""
    model, start = batch.model, _savepoint(batch)
    with _off_the_record(model, start):
        steps, error = _play_in_python(model, stretch)
        pythons = _savepoint(batch)
        start.restore()
        try:
            _play_compiled(batch, steps)
        except Exception as ours:
            what = f"results (only compiled code raised {type(ours).__name__}: {ours})"
            return None if error else Mismatch(what, []), steps
        if error:
            return Mismatch(f"results (only Python raised {type(error).__name__})", []), steps
        return pythons.mismatch(ignoring=batch.tabulated), steps


def _savepoint(batch: Batch) -> Savepoint:
    return Savepoint(batch.model, batch.own_attributes.names if batch.own_attributes else [])


def _play_in_python(model: PursuitModel, stretch: Stretch | int) -> tuple[int, Exception | None]:
    """The steps made, and the error that ended them, if one did."""
    steps, episodes, started = 0, model.episodes_done, time.thread_time()
    while True:
        steps += 1
        set_clock(model, model.steps + 1)  # by hand, as an error could leave Mesa's own broken
        try:
            type(model).step(model)
        except Exception as error:
            return steps, error
        if isinstance(stretch, int):
            is_done = steps >= stretch
        else:
            is_in_next_episode = model.episodes_done > episodes and not model.episode.over
            is_done = steps >= stretch.steps and (is_in_next_episode or steps >= 5 * stretch.steps)
            is_done = is_done or time.thread_time() - started > stretch.seconds
        if is_done:
            return steps, None


def _play_compiled(like: Batch, steps: int) -> None:
    model, goal = like.model, like.model.steps + steps
    batch = None
    while (left := goal - model.steps) > 0:
        batch = batch if batch and batch.is_ready() else Batch.ready_for(model, None, like.tables)
        batch.play(left, [left])


@contextmanager
def _off_the_record(model: PursuitModel, afterwards: Savepoint) -> Iterator[None]:
    record, model.datacollector = model.datacollector, EpisodeCollector()
    try:
        yield
    finally:
        model.datacollector = record
        afterwards.restore()


def _go_back(savepoint: Savepoint) -> None:
    savepoint.restore()
    savepoint.truncate_record()


def _at_most(stretches: Iterable[int], total: int) -> Iterator[int]:
    for steps in stretches:
        yield min(steps, total)
        if (total := total - steps) <= 0:
            return
