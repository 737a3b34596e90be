"""Play the matches of a comparison, here or on a sweep's workers."""

import itertools
import multiprocessing
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import PursuitWarning, TrainedElsewhere
from ...agents.support.digest import source_digest
from ...model.exact.lower_bound import known_lower_bound
from ...model.frozen_play.evaluation import FrozenPlay, Progress, playing
from ...model.pursuit_model import PursuitModel
from ...model.settings.memory import GIB
from ...model.settings.settings import Settings
from ...model.subclasses import new_game
from ..statistics import Scores, blocks
from ..sweeps.job import PickledSettings
from ..sweeps.plan import for_a_worker
from ..sweeps.workers import Failure, process_count, run_jobs
from ..sweeps.worst_cases import WorstCase, most_bytes, worst_case_of
from .matches import METRICS, CellResult, Match, Tournament

_WORTH_WORKERS = 10  # seconds of play. Workers take two or three to start.
_RECENT = 9  # matches, from which the pace is judged

Task = Callable[[PursuitModel, Progress], tuple[Any, list[str]]]
"""What is done with a match's model. It gives its outcome, and any notes for the user."""


class Played(NamedTuple):
    metrics: dict[str, Any]
    scores: dict[str, Scores]
    team_size: int


class MatchJob(NamedTuple):
    place: int
    settings: PickledSettings
    release: str
    task: Task

    def run(self) -> tuple[Any, list[str]]:
        with _model_of(self.settings.opened()) as model:
            return self.task(model, lambda _: None)


def play_matches(
    tournament: Tournament, workers: int | None, scheduler: str | None, progress: Progress
) -> list[CellResult]:
    """`progress` gets the number of episodes so far."""
    play = _Matches(tournament, progress)
    with _each_note_once():
        play.finish(workers, scheduler)
    return play.results()


def find_worst_cases(
    tournament: Tournament,
    matches: list[Match],
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> list[WorstCase]:
    """That of each match's pursuers. `progress` gets the number found so far."""
    work = _Work(tournament, matches, _worst_case, progress)
    work.largest += max(most_bytes(tournament.settings_of(*match)) for match in matches)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PursuitWarning)  # the matches have said them
        work.finish(workers, scheduler)
    return [work.done[place] for place in range(len(matches))]


class _Work:
    """A task for each of some matches, and the outcomes of those that are done."""

    name = "The worst case in the match"

    def __init__(
        self, tournament: Tournament, matches: list[Match], task: Task, progress: Progress
    ) -> None:
        self.tournament, self.matches = tournament, matches
        self.task, self.progress, self.largest = task, progress, tournament.largest
        self.done: dict[int, Any] = {}

    def finish(self, workers: int | None, scheduler: str | None) -> None:
        if scheduler is None and process_count(self.most_at_once(), workers) == 1:
            self.here()
        elif scheduler is not None or workers is not None:
            self.on_workers(workers, scheduler)
        elif self.tournament.has_own_code or multiprocessing.current_process().daemon:
            self.here()  # the code may not travel, and a daemon may not start processes
        else:
            self.here(until_worth_workers=True)
            self.on_workers(None, None)

    def most_at_once(self) -> int:
        room = int(self.tournament.settings_of(*self.matches[0]).max_memory * GIB)
        return max(1, min(len(self.matches) - len(self.done), room // self.largest))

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
                self.done[place], _ = self.task(model, self._show_progress)
                seconds.append(time.perf_counter() - started)
                self._after(place, settings, model)
            self._show_progress()

    def on_workers(self, workers: int | None, scheduler: str | None) -> None:
        if not (places := range(len(self.done), len(self.matches))):
            return
        self._prepare(places)
        release = source_digest()
        jobs = (MatchJob(place, self._packed(place), release, self.task) for place in places)
        self._show_progress()
        with closing(run_jobs(jobs, self.most_at_once(), workers, scheduler, True)) as results:
            for job, outcome in results:
                if isinstance(outcome, Failure):
                    cell, _ = self.matches[job.place]
                    which = f"{cell.pursuer} against {cell.evader} on {cell.map}"
                    raise ChildProcessError(f"{self.name} of {which} failed. {outcome.reason}")
                self.done[job.place], notes = outcome
                for note in notes:
                    warnings.warn(note, PursuitWarning, stacklevel=5)
                self._show_progress()

    def _after(self, place: int, settings: Settings, model: PursuitModel) -> None:
        """Called with the model of each task that was done here."""

    def _prepare(self, places: range) -> None:
        """Called before these tasks go to workers."""

    def _packed(self, place: int) -> PickledSettings:
        return for_a_worker(self.tournament.settings_of(*self.matches[place]), self.tournament.game)

    def _model(self, settings: Settings) -> Any:
        return _model_of(settings.keywords() | {"game": self.tournament.game})

    def _show_progress(self, more: int = 0) -> None:
        self.progress(len(self.done))


class _Matches(_Work):
    """The play of all a tournament's matches, with their lower bounds."""

    name = "The match"

    def __init__(self, tournament: Tournament, progress: Progress) -> None:
        matches = [(cell, pair) for cell in tournament.cells() for pair in cell.matches()]
        super().__init__(tournament, matches, _play, progress)
        self.bounds: dict[tuple[Any, ...], float | None] = {}
        self.bound_of: dict[int, float | None] = {}

    def _after(self, place: int, settings: Settings, model: PursuitModel) -> None:
        if (key := _bound_key(self.matches[place], settings)) not in self.bounds:
            self.bounds[key] = known_lower_bound(model)
        self.bound_of[place] = self.bounds[key]

    def results(self) -> list[CellResult]:
        results, all_places = [], itertools.count()
        for cell in self.tournament.cells():
            shape = len(cell.pursuers), len(cell.evaders), -1
            places = [next(all_places) for _ in cell.matches()]
            metrics, scores, sizes = zip(*(self.done[place] for place in places), strict=True)
            arrays = {name: np.reshape([s[name] for s in scores], shape) for name in METRICS}
            bounds: list[Any] = [self.bound_of[place] for place in places]
            bound = None if None in bounds else float(np.mean(bounds))
            results.append(CellResult(cell, [*metrics], arrays, bound, max(sizes)))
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

    def _show_progress(self, more: int = 0) -> None:
        self.progress(len(self.done) * self.tournament.given["episodes"] + more)


def _bound_key(match: Match, settings: Settings) -> tuple[Any, ...]:
    """Matches that differ only in who the pursuers are have one lower bound."""
    cell, (_, evader) = match
    return cell.map, id(evader), settings.n_pursuers, *settings.own_keys()


@contextmanager
def _model_of(keywords: dict[str, Any]) -> Iterator[PursuitModel]:
    with warnings.catch_warnings(action="ignore", category=TrainedElsewhere):  # said already
        model = new_game(**keywords)
    try:
        yield model
    finally:
        model.release()


def _play(model: PursuitModel, progress: Progress) -> tuple[Played, list[str]]:
    settings = model.settings
    with playing(model, FrozenPlay(settings.episodes, seed=settings.seed)) as loop:
        for _ in loop.blocks():
            progress(model.episodes_done)
        outcomes, notes = loop.outcomes(), model.notes()
    scores = {name: blocks(each) for name, each in outcomes.scores().items()}
    return Played(outcomes.summary(), scores, settings.n_pursuers), notes


def _worst_case(model: PursuitModel, _: Progress) -> tuple[WorstCase, list[str]]:
    return worst_case_of(model, model.settings.seed or 0), []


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
