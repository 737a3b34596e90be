"""Play the matches of a comparison, here or on a sweep's workers."""

import itertools
import multiprocessing
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import PursuitWarning
from ...agents.support.digest import source_digest
from ...model.evaluation import FrozenPlay, Progress, playing
from ...model.exact.lower_bound import known_lower_bound
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import Settings
from ...model.settings.setup import GIB
from ...model.subclasses import new_game
from ..statistics import Scores, blocks
from ..sweeps.job import PickledSettings
from ..sweeps.plan import for_a_worker
from ..sweeps.workers import Failure, process_count, run_jobs
from .contenders import Entrant
from .matches import METRICS, Cell, CellResult, Tournament

_WORTH_WORKERS = 10  # seconds of play. Workers take two or three to start.
_RECENT = 9  # matches, from which the pace is judged

Match = tuple[Cell, tuple[Entrant, Entrant]]


class Played(NamedTuple):
    metrics: dict[str, Any]
    scores: dict[str, Scores]
    notes: list[str]


class MatchJob(NamedTuple):
    place: int
    settings: PickledSettings
    release: str

    def run(self) -> Played:
        with _model_of(self.settings.opened()) as model:
            return _play(model, lambda _: None)


def play_matches(
    tournament: Tournament, workers: int | None, scheduler: str | None, progress: Progress
) -> list[CellResult]:
    """`progress` gets the number of episodes so far."""
    play = _Matches(tournament, progress)
    with _each_note_once():
        if scheduler is None and process_count(play.most_at_once(), workers) == 1:
            play.here()
        elif scheduler is not None or workers is not None:
            play.on_workers(workers, scheduler)
        elif tournament.has_own_code or multiprocessing.current_process().daemon:
            play.here()  # the code may not travel, and a daemon may not start processes
        else:
            play.here(until_worth_workers=True)
            play.on_workers(None, None)
    return play.results()


class _Matches:
    """A tournament's matches, and the outcomes of those that have been played."""

    def __init__(self, tournament: Tournament, progress: Progress) -> None:
        self.tournament, self.progress = tournament, progress
        self.matches = [(cell, pair) for cell in tournament.cells() for pair in cell.matches()]
        self.played: dict[int, Played] = {}
        self.bounds: dict[tuple[Any, ...], float | None] = {}
        self.bound_of: dict[int, float | None] = {}

    def most_at_once(self) -> int:
        room = self.tournament.settings_of(*self.matches[0]).max_memory * GIB
        return max(
            1, min(len(self.matches) - len(self.played), int(room / self.tournament.largest))
        )

    def here(self, until_worth_workers: bool = False) -> None:
        seconds: list[float] = []
        for place, match in enumerate(self.matches):
            left = len(self.matches) - place
            # One match says little of the pace, as it may have waited for the compiler.
            can_tell = until_worth_workers and place > 1 and left > 1
            if can_tell and median_low(seconds[-_RECENT:]) * left > _WORTH_WORKERS:
                return
            started, settings = time.perf_counter(), self.tournament.settings_of(*match)
            with self._model(settings) as model:
                self.played[place] = _play(model, self._show_progress)
                seconds.append(time.perf_counter() - started)
                if (key := _bound_key(match, settings)) not in self.bounds:
                    self.bounds[key] = known_lower_bound(model)
            self.bound_of[place] = self.bounds[key]

    def on_workers(self, workers: int | None, scheduler: str | None) -> None:
        if not (places := range(len(self.played), len(self.matches))):
            return
        self._prepare(places)
        release = source_digest()
        jobs = (MatchJob(place, self._packed(place), release) for place in places)
        self._show_progress()
        with closing(run_jobs(jobs, self.most_at_once(), workers, scheduler, True)) as results:
            for job, outcome in results:
                if isinstance(outcome, Failure):
                    cell, _ = self.matches[job.place]
                    which = f"{cell.pursuer} against {cell.evader} on {cell.map}"
                    raise ChildProcessError(f"The match of {which} failed. {outcome.reason}")
                for note in outcome.notes:
                    warnings.warn(note, PursuitWarning, stacklevel=4)
                self.played[job.place] = outcome
                self._show_progress()

    def results(self) -> list[CellResult]:
        results, all_places = [], itertools.count()
        for cell in self.tournament.cells():
            shape = len(cell.pursuers), len(cell.evaders), -1
            places = [next(all_places) for _ in cell.matches()]
            metrics, scores, _ = zip(*(self.played[place] for place in places), strict=True)
            arrays = {name: np.reshape([s[name] for s in scores], shape) for name in METRICS}
            bounds: list[Any] = [self.bound_of[place] for place in places]
            bound = None if None in bounds else float(np.mean(bounds))
            results.append(CellResult(cell, [*metrics], arrays, bound))
        return results

    def _prepare(self, places: range) -> None:
        """Refuse what cannot be sent, and find the bounds, which only this machine may have."""
        sendable: set[int] = set()
        for place in places:
            _, pair = match = self.matches[place]
            if self.tournament.has_own_code and not sendable.issuperset(map(id, pair)):
                self._packed(place)
                sendable.update(map(id, pair))
            settings = self.tournament.settings_of(*match)
            if (key := _bound_key(match, settings)) not in self.bounds:
                with self._model(settings) as model:
                    self.bounds[key] = known_lower_bound(model)
            self.bound_of[place] = self.bounds[key]

    def _packed(self, place: int) -> PickledSettings:
        return for_a_worker(self.tournament.settings_of(*self.matches[place]), self.tournament.game)

    def _model(self, settings: Settings) -> Any:
        return _model_of(settings.keywords() | {"game": self.tournament.game})

    def _show_progress(self, more: int = 0) -> None:
        self.progress(len(self.played) * self.tournament.given["episodes"] + more)


def _bound_key(match: Match, settings: Settings) -> tuple[Any, ...]:
    """Matches that differ only in who the pursuers are have one lower bound."""
    cell, (_, evader) = match
    return cell.map, id(evader), settings.n_pursuers, *settings.own_keys()


@contextmanager
def _model_of(keywords: dict[str, Any]) -> Iterator[PursuitModel]:
    model = new_game(**keywords)
    try:
        yield model
    finally:
        model.release()


def _play(model: PursuitModel, progress: Progress) -> Played:
    settings = model.settings
    with playing(model, FrozenPlay(settings.episodes, seed=settings.seed)) as loop:
        for _ in loop.blocks():
            progress(model.episodes_done)
        outcomes, notes = loop.outcomes(), model.notes()
    scores = {name: blocks(each) for name, each in outcomes.scores().items()}
    return Played(outcomes.summary(), scores, notes)


@contextmanager
def _each_note_once() -> Iterator[None]:
    """Every match has a model of its own, which would say again what the last one said."""
    said: set[str] = set()
    show = warnings.showwarning

    def show_once(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if not (issubclass(category, PursuitWarning) and str(message) in said):
            said.add(str(message))
            show(message, category, *where, **more)

    with warnings.catch_warnings():
        warnings.showwarning = show_once
        yield
