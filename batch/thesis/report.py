"""`pursuit reproduce`: run the experiments, and write the figures and the report."""

from pathlib import Path
from typing import Any

import jinja2

from ...agents.support.errors import InputError
from ..figures.style import checked_format, save_figure
from ..files import locked, write_bytes
from ..statistics import PERCENTAGE, interval
from ..sweeps.folder import MANIFEST, SweepFolder
from ..sweeps.run import run_sweep
from ..sweeps.scoring import FrozenPlay
from .claims import CLAIMS, MARGIN, judge
from .experiments import EXPERIMENTS, READINGS, Measurements, thesis_plan
from .figures import FIGURES, fitted_figure, thesis_figure

REPORT = "report.html"
_COLUMNS = {
    "Final reward": ("mean_reward", 1, None),
    "Final steps": ("mean_steps", 1, None),
    "Final % caught": ("capture_rate", 100, PERCENTAGE),
    "Frozen steps": ("frozen_steps", 1, None),
    "Frozen % caught": ("frozen_capture_rate", 100, PERCENTAGE),
}


def reproduce(
    out: str | Path,
    seeds: int = 20,
    workers: int | None = None,
    scheduler: str | None = None,
    figures: str | None = None,
) -> dict[str, Any]:
    """Returns the verdicts and their measurements. The runs are kept as a sweep in `out/sweep`."""
    out, plan, also = Path(out), thesis_plan(seeds), checked_format(figures)
    with locked(out):
        others = [file.name for file in out.iterdir() if not file.name.startswith(".")]
        if others and not (out / "sweep" / MANIFEST).exists() and others != ["sweep"]:
            raise InputError(f"{out} already holds {others[0]}. Choose an empty folder.")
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
        write_bytes(out / REPORT, _page(result, readings, folder.frozen).encode())
    return result


def _page(result: dict[str, Any], readings: dict[str, Measurements], frozen: FrozenPlay) -> str:
    table = {
        reading: {
            name: [
                interval(scale * runs.figure(name, column), within)
                for column, scale, within in _COLUMNS.values()
            ]
            for name in EXPERIMENTS
        }
        for reading, runs in readings.items()
    }
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    return template.render(
        result,
        readings=list(readings),
        frozen=frozen,
        margin=MARGIN,
        figures=FIGURES,
        table=table,
        columns=_COLUMNS,
    )
