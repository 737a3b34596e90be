"""The sweep folder: `sweep.json`, a Parquet file for each finished run, and tables made of them."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...model.settings.declaration import SET_BY_PRESETS
from ..files import atomic, check_version, write_bytes, write_csv
from ..intervals import interval
from .job import FIGURES, Job
from .plan import Combination, Labels, Plan

FORMAT_VERSION = 1
MANIFEST = "sweep.json"
SUMMARISED = ("mean_reward", "mean_steps", "capture_rate", "frozen_steps", "frozen_capture_rate")


class SweepFolder:
    """Every run that a folder holds, from however many commands."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.combinations: dict[str, dict[str, Any]] = {}
        manifest = path / MANIFEST
        if manifest.exists():
            try:
                contents = json.loads(manifest.read_bytes())
                check_version(contents["format_version"], FORMAT_VERSION, manifest)
                self.combinations = {
                    key: {"labels": dict(entry["labels"]), "identity": dict(entry["identity"])}
                    for key, entry in contents["combinations"].items()
                }
            except InputError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise InputError(f"{manifest}: the file is damaged ({error}).") from error

    @property
    def labels(self) -> dict[str, Labels]:
        return {key: entry["labels"] for key, entry in self.combinations.items()}

    @property
    def varied(self) -> list[str]:
        return list(next(iter(self.labels.values()), {}))

    def adopt(self, plan: Plan) -> None:
        """Add a plan's combinations, unless the folder holds a different experiment."""
        if self.combinations:
            self._require_same_experiment(plan)
        elif found := [file.name for file in self.path.iterdir() if not file.name.startswith(".")]:
            raise InputError(f"{self.path} holds {found[0]}, and is not a sweep. Choose another.")
        for combination in plan.combinations:
            entry = {"labels": combination.labels, "identity": combination.identity}
            self.combinations.setdefault(combination.key, entry)
        contents = {"format_version": FORMAT_VERSION, "combinations": self.combinations}
        write_bytes(self.path / MANIFEST, json.dumps(contents, indent=1).encode())
        (self.path / "episodes").mkdir(exist_ok=True)

    def _require_same_experiment(self, plan: Plan) -> None:
        if set(plan.varied) != set(self.varied):
            raise self._different(f"it varies {', '.join(self.varied) or 'nothing'}")
        stored = {_sorted(entry["labels"]): entry for entry in self.combinations.values()}
        for combination in plan.combinations:
            if twin := stored.get(_sorted(combination.labels)):
                self._compare(twin["identity"], combination, ignoring=set())
            else:
                # A new combination may differ in what is varied, and in what follows from that.
                follows = {f"n_{name}s" for name in plan.varied}
                follows |= {name[2:-1] for name in plan.varied if name.startswith("n_")}
                follows |= {*SET_BY_PRESETS} if "preset" in plan.varied else set()
                first = next(iter(stored.values()))["identity"]
                self._compare(first, combination, {*plan.varied, *follows})

    def _compare(self, stored: dict[str, Any], new: Combination, ignoring: set[str]) -> None:
        identity = json.loads(json.dumps(new.identity))
        for name in stored | identity:
            was, now = stored.get(name), identity.get(name)
            if was != now and not {name, name.partition(".")[0]} & ignoring:
                if name == "map":
                    raise self._different("its map is another, or the file has changed")
                edited = ", code " in str(was) and ", code " in str(now)
                raise self._different(
                    f"the code of its {name} has changed"
                    if edited
                    else f"its {name} is {was!r}, not {now!r}"
                )

    def _different(self, how: str) -> InputError:
        return InputError(f"{self.path} holds a different experiment: {how}. Choose another --out.")

    def file(self, key: str, seed: int) -> Path:
        return self.path / "episodes" / f"{key}-{seed}.parquet"

    def save(self, job: Job, parquet: bytes) -> None:
        write_bytes(self.file(job.key, job.seed), parquet)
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

    def figures(self, key: str, seed: int) -> dict[str, Any]:
        """One run's summary."""
        file = self.file(key, seed)
        try:
            return json.loads(pq.read_schema(file).metadata[FIGURES])
        except (pa.ArrowException, OSError, LookupError, TypeError) as error:
            raise InputError(f"{file}: the file is damaged. Delete it to run it again.") from error

    def column(self, key: str, name: str) -> Iterator[NDArray[Any]]:
        """One column of each finished run of a combination."""
        for seed in self.finished[key]:
            with pq.ParquetFile(self.file(key, seed)) as file:
                yield file.read([name], use_threads=False)[name].to_numpy()

    def episodes(self) -> pd.DataFrame:
        """Every episode of every run."""
        files = [self.file(key, seed) for key, seeds in self.finished.items() for seed in seeds]
        return pd.concat(map(pd.read_parquet, files), ignore_index=True)

    def runs(self) -> pd.DataFrame:
        """A row for each finished run: runs.csv."""
        labels = self.labels
        return pd.DataFrame(
            labels[key] | {"seed": seed} | self.figures(key, seed)
            for key, seeds in self.finished.items()
            for seed in seeds
        )

    def summary(self, runs: pd.DataFrame | None = None) -> pd.DataFrame:
        """A row for each combination, with 95% intervals over its seeds: summary.csv."""
        runs = self.runs() if runs is None else runs
        labels, rows, start = self.labels, [], 0
        for key, seeds in self.finished.items():
            row = labels[key] | {"seeds": len(seeds)}
            for name in SUMMARISED:
                mean, low, high = interval(runs[name].iloc[start : start + len(seeds)])
                row |= {name: mean, f"{name}_low": low, f"{name}_high": high}
            rows.append(row)
            start += len(seeds)
        return pd.DataFrame(rows)

    def write_tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        runs = self.runs()
        summary = self.summary(runs)
        for name, table in ("runs.csv", runs), ("summary.csv", summary):
            with atomic(self.path / name) as file:
                write_csv(table, file)
        return runs, summary


def _sorted(labels: Labels) -> str:
    return json.dumps(labels, sort_keys=True)


def load_sweep(folder: str | Path) -> SweepFolder:
    """Open a sweep folder, for its `runs()`, `summary()` and `episodes()`."""
    if not (Path(folder) / MANIFEST).is_file():
        raise InputError(f"{folder}: this is not a sweep folder, as it has no {MANIFEST}.")
    return SweepFolder(Path(folder))
