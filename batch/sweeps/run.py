"""Carry a plan out."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ...agents.errors import InputError, PursuitWarning
from ...agents.jit import source_digest
from ..files import locked
from ..progress import progress_bar
from .figures import draw_sweep
from .folder import SweepFolder
from .job import Job, Outcome
from .plan import Plan, plan_grid
from .workers import run_jobs


@dataclass
class Tally:
    runs: int
    """How many the plan has."""
    skipped: int
    """How many of those were already finished."""
    failures: list[str] = field(default_factory=list)


def sweep(
    vary: Mapping[str, Any],
    seeds: int = 10,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """Train every combination in `vary` with the seeds 0 to `seeds` − 1, and evaluate it frozen.

    Returns a row for each run in the folder `out`. Without `out`, nothing is kept on disk.
    A run that fails has no row: it gets a warning, and is listed in `frame.attrs["failures"]`.
    """
    plan = plan_grid(vary, seeds, settings)
    with TemporaryDirectory() as scratch:
        tally, runs, _ = run_sweep(
            plan, Path(out or scratch), workers, scheduler, progress, bool(out)
        )
    for failure in tally.failures:
        warnings.warn(failure, PursuitWarning, stacklevel=2)
    runs.attrs["failures"] = tally.failures
    return runs


def run_sweep(
    plan: Plan,
    out: Path,
    workers: int | None,
    scheduler: str | None,
    progress: bool = True,
    plots: bool = True,
) -> tuple[Tally, pd.DataFrame, pd.DataFrame]:
    """Bring a folder up to a plan. Returns the tally, and the tables of runs and combinations."""
    if workers is not None and (not isinstance(workers, int) or workers < 1):
        raise InputError(f"workers: expected a whole number from 1, not {workers!r}.")
    with locked(out):
        folder = SweepFolder(out)
        folder.adopt(plan)
        with progress_bar("Runs", plan.runs, shown=progress) as advance:
            tally = _run_missing(plan, folder, workers, scheduler, advance)
        runs, summary = folder.write_tables()
        if plots and len(runs):
            draw_sweep(folder, summary)
    return tally, runs, summary


def _run_missing(
    plan: Plan,
    folder: SweepFolder,
    workers: int | None,
    scheduler: str | None,
    advance: Callable[[int], object],
) -> Tally:
    jobs = []
    for combination in plan.combinations:
        key = combination.key
        for seed in range(plan.seeds):
            if folder.file(key, seed).exists():
                folder.figures(key, seed)  # a damaged file is refused now, not after the runs
            else:
                jobs.append(Job(key, combination.labels, combination.parcel, seed, source_digest()))
    tally, said = Tally(plan.runs, plan.runs - len(jobs)), set()
    advance(tally.skipped)
    most = min(len(jobs), *(combination.most_at_once for combination in plan.combinations))
    with closing(run_jobs(jobs, most, workers, scheduler if jobs else None)) as results:
        for done, (job, outcome) in enumerate(results, start=tally.skipped + 1):
            if isinstance(outcome, Outcome):
                folder.save(job, outcome.parquet)
                for note in set(outcome.notes) - said:
                    warnings.warn(note, PursuitWarning, stacklevel=4)
                    said.add(note)
            else:
                which = ", ".join(f"{k}={v}" for k, v in (job.labels | {"seed": job.seed}).items())
                reason = f"{type(outcome).__name__}: {outcome}".splitlines()[0]
                tally.failures.append(f"The run with {which} failed. {reason}")
            advance(done)
    return tally
