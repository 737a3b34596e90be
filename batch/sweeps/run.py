"""Carry a plan out."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ...agents.errors import InputError, PursuitWarning
from ...agents.support.digest import source_digest
from ...agents.support.paths import given_path
from ...model.frozen_play.evaluation import FrozenPlay
from ...model.settings.settings import checked_as
from ..figures.style import checked_format
from ..figures.sweeps import draw_sweep
from ..files import locked, save_csv
from ..progress import progress_bar
from .folder import SweepFolder
from .identity import Labels
from .job import RunResult, SweepJob
from .plan import FrozenRequest, Plan, plan_grid, plan_samples
from .workers import check_workers, run_jobs


@dataclass
class Tally:
    runs: int
    """How many the plan has."""
    skipped: int
    """How many of those were already finished."""
    frozen: FrozenPlay
    failures: list[str] = field(default_factory=list)


def sweep(
    vary: Mapping[str, Any] | pd.DataFrame | Iterable[Mapping[str, Any]],
    seeds: int = 10,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    frozen_episodes: int | None = None,
    frozen_step_limit: int | None = None,
    evaluate_every: int | None = None,
    keep_runs: bool = False,
    worst_case: bool = False,
    figures: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Train every combination in `vary` with the seeds 0 to `seeds` − 1, and evaluate it frozen.

    `vary` has a list of values for each setting or, as a DataFrame or a list of dicts, the points
    themselves. Like a setting, `game` may be fixed or varied. With `worst_case`, each run also
    gets its pursuers' `worst_steps`, which is only a bound unless `worst_exact` is true.

    Returns a row for each run in the folder `out`. Without `out`, nothing is kept on disk.
    A run that fails has no row: it gets a warning, and is listed in `frame.attrs["failures"]`.
    `frame.attrs["frozen"]` says how the runs were played frozen.
    """
    asked = {"episodes": frozen_episodes, "step_limit": frozen_step_limit}
    frozen = {n: checked_as(n, f"frozen_{n}", v) for n, v in asked.items() if v is not None}
    if evaluate_every is not None:
        frozen["every"] = checked_as("episodes", "evaluate_every", evaluate_every)
    if keep_runs and not out:
        raise InputError("give `out`, the folder in which to keep them.", about="keep_runs")
    planner: Any = plan_grid if isinstance(vary, Mapping) else plan_samples
    plan = planner(vary, seeds, settings, FrozenRequest(**frozen))
    plots = (checked_format(figures) or "png") if out else None
    with TemporaryDirectory() as scratch:
        folder = given_path(out or scratch)
        tally, runs, _ = run_sweep(
            plan, folder, workers, scheduler, progress, plots, keep_runs, worst_case
        )
    runs = runs if plan.points is None else by_point(runs, plan.points)
    for failure in tally.failures:
        warnings.warn(failure, PursuitWarning, stacklevel=2)
    runs.attrs.update(failures=tally.failures, frozen=tally.frozen.as_dict())
    return runs


def by_point(runs: pd.DataFrame, points: list[Labels]) -> pd.DataFrame:
    """The runs of each listed point in turn, with its place in the list, from 0, as `point`."""
    rows: dict[tuple[Any, ...], list[dict[Any, Any]]] = {}
    for row in runs.to_dict("records"):
        rows.setdefault(tuple(row[name] for name in points[0]), []).append(row)
    return pd.DataFrame(
        {"point": place} | row
        for place, labels in enumerate(points)
        for row in rows.get(tuple(labels.values()), [])
    )


def run_sweep(
    plan: Plan,
    out: Path,
    workers: int | None,
    scheduler: str | None,
    progress: bool = True,
    plots: str | None = "png",
    keep_runs: bool = False,
    worst_case: bool = False,
) -> tuple[Tally, pd.DataFrame, pd.DataFrame]:
    """Bring a folder up to a plan. Returns the tally, and the tables of runs and combinations.

    `plots` is the format in which to write the figures besides PNG, or None for no figures.
    """
    check_workers(workers)
    with locked(out):
        folder = SweepFolder(out)
        folder.verify()  # a damaged file is refused now, not after the runs
        keys = folder.adopt(plan, bool(worst_case))
        if note := _frozen_note(plan, folder.frozen):
            warnings.warn(note, PursuitWarning, stacklevel=3)
        with progress_bar("Runs", plan.runs, shown=progress) as advance:
            tally = _run_missing(plan, keys, folder, workers, scheduler, advance, keep_runs)
        runs, summary = folder.write_tables()
        if plan.points is not None:
            save_csv(by_point(runs, plan.points), out / "points.csv")
        if plots and len(runs):
            draw_sweep(folder, summary, plots)
    return tally, runs, summary


def _frozen_note(plan: Plan, play: FrozenPlay) -> str | None:
    """What the user would not expect of the sweep's frozen play."""
    if play.seed is not None:
        return f"This sweep keeps the frozen play that it began with: {play}."
    if plan.frozen.step_limit is None and play.step_limit != plan.own_limit:
        return (
            f"So that they compare, all runs are played frozen under one step limit, "
            f"{play.step_limit:,}. A new sweep takes another from --frozen-step-limit."
        )
    return None


def _run_missing(
    plan: Plan,
    keys: list[str],
    folder: SweepFolder,
    workers: int | None,
    scheduler: str | None,
    advance: Callable[[int], object],
    keep: bool,
) -> Tally:
    alike = folder.frozen, source_digest(), keep, folder.has_worst_cases
    jobs = [
        SweepJob(key, combination.entry.labels, combination.settings, seed, *alike)
        for key, combination in zip(keys, plan.combinations, strict=True)
        for seed in range(plan.seeds)
        if not folder.file(key, seed).exists() or (keep and not folder.is_kept(key, seed))
    ]
    tally, said = Tally(plan.runs, plan.runs - len(jobs), folder.frozen), set()
    advance(tally.skipped)
    fitting = (
        each.most_worst_cases_at_once if folder.has_worst_cases else each.most_at_once
        for each in plan.combinations
    )
    most = min(len(jobs), *fitting)
    results = run_jobs(jobs, most, workers, scheduler if jobs else None, plan.has_own_code)
    with closing(results):
        for done, (job, outcome) in enumerate(results, start=tally.skipped + 1):
            if isinstance(outcome, RunResult):
                folder.save(job, outcome)
                for note in set(outcome.notes) - said:
                    warnings.warn(note, PursuitWarning, stacklevel=4)
                    said.add(note)
            else:
                which = ", ".join(f"{k}={v}" for k, v in (job.labels | {"seed": job.seed}).items())
                tally.failures.append(f"The run with {which} failed. {outcome.reason}")
            advance(done)
    return tally
