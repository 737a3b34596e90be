"""The sweep folder: `sweep.json`, a Parquet file for each finished run, and tables made of them."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.support.paths import given_path
from ...model.frozen_play.evaluation import FrozenPlay
from ..files import check_version, require_free_folder, save_csv, write_bytes
from ..runs import format_1
from ..runs.folder import CHECKPOINT, FROZEN, SWEEP_MANIFEST, warn_about
from ..runs.gate import open_run
from ..statistics import interval, summary_over_seeds
from .identity import Entry, Labels, StoredCombinations, digest
from .job import RunResult, SweepJob
from .parquet import checksum_of, read_checksum, read_episodes, read_frozen_curve, read_metrics
from .plan import Plan

FORMAT_VERSION = 3


class SweepFolder:
    """Every run that a folder holds, from however many commands."""

    frozen: FrozenPlay
    """How its runs are played frozen. A new folder has this once it has adopted a plan."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.combinations: dict[str, Entry] = {}
        self.is_grid = True  # and not a list of points
        self.scores_escapes = True  # as the step limit, and not by their length
        self.has_worst_cases = False
        manifest = path / SWEEP_MANIFEST
        if manifest.exists():
            try:
                self._read(manifest)
            except InputError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise InputError(f"the file is damaged ({error}).", about=manifest) from error

    def _read(self, manifest: Path) -> None:
        contents = json.loads(manifest.read_bytes())
        version = contents["format_version"]
        check_version(version, FORMAT_VERSION, manifest)
        self.frozen = FrozenPlay(**format_1.frozen_play(contents, version))
        self.is_grid = contents.get("grid", True)
        self.scores_escapes = contents.get("scores_escapes", False)
        self.has_worst_cases = contents.get("worst_case", False)
        self.combinations = {
            key: Entry.read(entry) for key, entry in contents["combinations"].items()
        }
        if odd := [key for key in self.combinations if not key.isalnum()]:  # they name its files
            raise ValueError(f"{odd[0]!r} is not a key")

    @property
    def labels(self) -> dict[str, Labels]:
        return {key: entry.labels for key, entry in self.combinations.items()}

    @property
    def varied(self) -> list[str]:
        return list(next(iter(self.labels.values()), {}))

    def adopt(self, plan: Plan, worst_case: bool = False) -> list[str]:
        """Add a plan's combinations and give their keys, unless this is a different experiment.

        Only finished runs bind a folder, so an extension that has always failed may be mended.
        """
        if not self.combinations:
            require_free_folder(
                self.path,
                lambda name: f"{self.path} holds {name}, and is not a sweep. Choose another.",
            )
        if self.finished:
            self._require_same_experiment(plan)
            self._require_same_scores(plan)
            if worst_case and not self.has_worst_cases:
                raise InputError(
                    f"{self.path} holds runs that were finished without it. Choose another --out. "
                    f"If it has kept its runs, compare finds their worst cases as run:{self.path}.",
                    about="worst_case",
                )
            self.is_grid &= plan.points is None
            self._take_unchecked_code(plan)
        else:
            self.combinations, self.frozen = {}, plan.frozen.for_new_sweep(plan.own_limit)
            self.is_grid, self.scores_escapes = plan.points is None, True
            self.has_worst_cases = worst_case
        known, keys = {_sorted(labels): key for key, labels in self.labels.items()}, []
        for entry in (combination.entry for combination in plan.combinations):
            keys.append(
                key := known.get(_sorted(entry.labels)) or digest(_sorted(entry[:2]).encode())
            )
            if key not in self.finished:
                self.combinations[key] = entry
        contents = {
            "format_version": FORMAT_VERSION,
            "frozen": self.frozen.as_dict(),
            "grid": self.is_grid,
            "scores_escapes": self.scores_escapes,
            **({"worst_case": True} if self.has_worst_cases else {}),
            "combinations": {key: entry._asdict() for key, entry in self.combinations.items()},
        }
        write_bytes(self.path / SWEEP_MANIFEST, json.dumps(contents, indent=1).encode())
        (self.path / "episodes").mkdir(exist_ok=True)
        vars(self).pop("finished", None)
        return keys

    def _take_unchecked_code(self, plan: Plan) -> None:
        """From now on, the combinations of an earlier format are held to the code as it is."""
        planned = {_sorted(each.entry.labels): each.entry for each in plan.combinations}
        for key, entry in self.combinations.items():
            if not entry.checked and (new := planned.get(_sorted(entry.labels))):
                self.combinations[key] = Entry(entry.labels, entry.with_code_of(new))
                if self.combinations[key].identity != entry.identity:
                    note = "an earlier release began it, so edits to your code could not be checked"
                    warn_about(self.path, [note])

    def _require_same_experiment(self, plan: Plan) -> None:
        if set(plan.varied) != set(self.varied):
            raise self._different(f"it varies {', '.join(self.varied) or 'nothing'}")
        stored = [self.combinations[key] for key in self.finished]
        experiment, counterparts = (
            StoredCombinations(stored),
            {_sorted(entry.labels): entry for entry in stored},
        )
        for entry in (combination.entry for combination in plan.combinations):
            if objection := experiment.objection(entry, counterparts.get(_sorted(entry.labels))):
                raise self._different(objection)
        if not plan.frozen.allows(self.frozen):
            raise self._different(f"its frozen play is {self.frozen}")

    def _require_same_scores(self, plan: Plan) -> None:
        """Runs that were scored in the earlier way may be read, and not added to."""
        if self.scores_escapes:
            return
        done = {_sorted(self.combinations[key].labels): s for key, s in self.finished.items()}
        for each in plan.combinations:
            seeds = done.get(_sorted(each.entry.labels), [])
            if each.may_escape and not {*range(plan.seeds)} <= {*seeds}:
                raise self._different("its runs score an escape by its length, not the step limit")

    def _different(self, how: str) -> InputError:
        advice = "For a new one, choose another --out."
        return InputError(f"{self.path} holds a different experiment: {how}. {advice}")

    def file(self, key: str, seed: int) -> Path:
        return self.path / "episodes" / f"{key}-{seed}.parquet"

    def run_folder(self, key: str, seed: int) -> Path:
        return self.path / "runs" / f"{key}-{seed}"

    def is_kept(self, key: str, seed: int) -> bool:
        return (self.run_folder(key, seed) / CHECKPOINT).is_file()

    def is_as_kept(self, key: str, seed: int) -> bool:
        """Whether a kept run is still the one whose episodes and metrics the sweep holds."""
        file = self.file(key, seed)
        episodes, tables = read_episodes(file, ["steps", "reward"]), read_checksum(file)
        with open_run(self.run_folder(key, seed), {}) as kept:
            return (
                kept.header["settings"]["seed"] == seed
                and not (kept.history.ancestry or kept.history.changes)
                and all(np.array_equal(kept.column(n), episodes[n]) for n in episodes.column_names)
                and (not tables or tables == checksum_of(kept.q_tables()))
            )

    def save(self, job: SweepJob, outcome: RunResult) -> None:
        """A model that is kept already stays as it is, since it may have been trained further."""
        if outcome.run and not self.is_kept(job.key, job.seed):
            (folder := self.run_folder(job.key, job.seed)).mkdir(parents=True, exist_ok=True)
            for name, contents in outcome.run.items():
                write_bytes(folder / name, contents)
        if not (file := self.file(job.key, job.seed)).exists():
            write_bytes(file, outcome.parquet)
        vars(self).pop("finished", None)

    @cached_property
    def finished(self) -> dict[str, list[int]]:
        """The seeds that are done, for each combination that has any."""
        seeds: dict[str, list[int]] = {key: [] for key in self.combinations}
        for file in (self.path / "episodes").glob("*.parquet"):
            key, _, seed = file.stem.partition("-")
            if key in seeds and seed.isdigit():
                seeds[key].append(int(seed))
        return {key: sorted(done) for key, done in seeds.items() if done}

    def files(self) -> list[Path]:
        return [self.file(key, seed) for key, seeds in self.finished.items() for seed in seeds]

    def verify(self) -> None:
        """Read every run, so that a damaged file is named."""
        for file in self.files():
            read_episodes(file)

    def column(self, key: str, name: str) -> Iterator[NDArray[Any]]:
        """One column of each finished run of a combination."""
        for seed in self.finished[key]:
            yield read_episodes(self.file(key, seed), [name])[name].to_numpy()

    def episodes(self) -> pd.DataFrame:
        """Every episode of every run."""
        frames = [read_episodes(file).to_pandas() for file in self.files()]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def runs(self) -> pd.DataFrame:
        """A row for each finished run: runs.csv. `run` is the folder of one that was kept."""
        labels, rows = self.labels, []
        for key, seeds in self.finished.items():
            for seed in seeds:
                rows.append(labels[key] | {"seed": seed} | read_metrics(self.file(key, seed)))
                if self.is_kept(key, seed):
                    rows[-1]["run"] = str(self.run_folder(key, seed))
        return pd.DataFrame(rows)

    def frozen_curves(self) -> pd.DataFrame:
        """A row for each point of each run's frozen learning curve: frozen.csv."""
        labels = self.labels
        return pd.DataFrame(
            labels[key] | {"seed": seed} | point
            for key, seeds in self.finished.items()
            for seed in seeds
            for point in read_frozen_curve(self.file(key, seed))
        )

    def summary(self, runs: pd.DataFrame | None = None) -> pd.DataFrame:
        """A row for each combination, with 95% intervals over its seeds: summary.csv."""
        runs = self.runs() if runs is None else runs
        labels, rows, start = self.labels, [], 0
        for key, seeds in self.finished.items():
            row = labels[key] | {"seeds": len(seeds)}
            own = runs.iloc[start : start + len(seeds)]
            for name, mean in summary_over_seeds(own, self.frozen.episodes).items():
                row |= mean.columns(name)
            if self.has_worst_cases:
                row |= interval(own["worst_steps"]).columns("worst_steps")
                row["worst_exact"] = all(own["worst_exact"])
            rows.append(row)
            start += len(seeds)
        return pd.DataFrame(rows)

    def write_tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        runs = self.runs()
        summary = self.summary(runs)
        save_csv(runs, self.path / "runs.csv")
        save_csv(summary, self.path / "summary.csv")
        if self.frozen.every:
            save_csv(self.frozen_curves(), self.path / FROZEN)
        return runs, summary


def _sorted(data: object) -> str:
    return json.dumps(data, sort_keys=True)


def load_sweep(folder: str | Path) -> SweepFolder:
    """Open a sweep folder, for its `runs()`, `summary()` and `episodes()`."""
    if not (given_path(folder) / SWEEP_MANIFEST).is_file():
        raise InputError(
            f"this is not a sweep folder, as it has no {SWEEP_MANIFEST}.", about=folder
        )
    return SweepFolder(given_path(folder))
