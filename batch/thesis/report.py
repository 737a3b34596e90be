"""`pursuit reproduce`: run the experiments, and write the figures and the report."""

from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.support.paths import given_path
from ...model.frozen_play.evaluation import FrozenPlay
from ..figures.style import checked_format, save_figure
from ..figures.thesis import FIGURES, fitted_figure, thesis_figure
from ..files import locked, require_free_folder, save_report
from ..runs.folder import SWEEP_MANIFEST
from ..statistics import Interval, summary_over_seeds
from ..sweeps.folder import SweepFolder
from ..sweeps.run import run_sweep
from .claims import CLAIMS, MARGIN, judge
from .experiments import EXPERIMENTS, READINGS, Measurements, thesis_plan

REPORT = "report.html"
_COLUMNS = {
    "Final reward": "mean_reward",
    "Final steps": "mean_steps",
    "Final % caught": "capture_rate",
    "Frozen steps": "frozen_steps",
    "Frozen % caught": "frozen_capture_rate",
}


def reproduce(
    out: str | Path,
    seeds: int = 20,
    workers: int | None = None,
    scheduler: str | None = None,
    figures: str | None = None,
) -> dict[str, Any]:
    """Returns the verdicts and their measurements. The runs are kept as a sweep in `out/sweep`."""
    out, plan, also = given_path(out), thesis_plan(seeds), checked_format(figures)
    with locked(out):
        if not (out / "sweep" / SWEEP_MANIFEST).exists():
            require_free_folder(
                out,
                lambda name: f"{out} already holds {name}. Choose an empty folder.",
                besides=["sweep"],
            )
        tally, runs, summary = run_sweep(plan, out / "sweep", workers, scheduler, plots=None)
        if tally.failures:
            raise ChildProcessError(f"{len(tally.failures)} runs failed. {tally.failures[0]}")
        most = max(summary["seeds"].tolist())
        if len(runs) != most * len(summary):
            raise InputError(
                f"{out} holds part of a study with more. Give at least {most}.", about="seeds"
            )
        folder = SweepFolder(out / "sweep")
        readings = {name: Measurements(folder, runs, name) for name in READINGS}
        claims = [judge(number, claim, readings) for number, claim in enumerate(CLAIMS, start=1)]
        result = {"seeds": most, "runs": len(runs), "claims": claims}
        for number in FIGURES:
            save_figure(thesis_figure(number, readings), out / f"figure-{number:02}.png", also=also)
        save_figure(fitted_figure(readings), out / "fitted-defaults.png", also=also)
        _save_page(out / REPORT, result, readings, folder.frozen)
    return result


def _save_page(
    path: Path, result: dict[str, Any], readings: dict[str, Measurements], frozen: FrozenPlay
) -> None:
    def row(runs: Measurements, experiment: str) -> list[Interval]:
        summary = summary_over_seeds(runs.rows(experiment), frozen.episodes, percentages=True)
        return [summary[metric] for metric in _COLUMNS.values()]

    table = {
        reading: {name: row(runs, name) for name in EXPERIMENTS}
        for reading, runs in readings.items()
    }
    save_report(
        Path(__file__).with_name(REPORT),
        path,
        **result,
        readings=list(readings),
        frozen=frozen,
        margin=MARGIN,
        figures=FIGURES,
        table=table,
        columns=_COLUMNS,
    )
