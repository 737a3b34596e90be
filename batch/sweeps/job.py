"""One run of a sweep, as a worker does it: settings in, a Parquet file's bytes out."""

import json
import pickle
import warnings
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ...agents.errors import InputError, PursuitWarning
from ...agents.jit import source_digest
from ...model.collector import summarise
from ...model.play.evaluation import evaluate
from ...model.pursuit_model import PursuitModel

FIGURES = b"pursuit.figures"
"""The key, in a Parquet file's metadata, of the run's row in runs.csv."""


class Job(NamedTuple):
    key: str
    labels: dict[str, Any]
    parcel: bytes
    seed: int
    release: str


class Outcome(NamedTuple):
    parquet: bytes
    notes: list[str]


def run_job(job: Job) -> Outcome:
    if job.release != source_digest():
        raise InputError(
            "The worker has another release of sarsa-pursuit, so it may play otherwise."
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PursuitWarning)  # the sweep says these once, from `notes`
        model = PursuitModel(**pickle.loads(job.parcel) | {"seed": job.seed})
        try:
            model.train(model.settings.episodes)
            return Outcome(_parquet(job, model), model.notes())
        finally:
            model.release()


def _parquet(job: Job, model: PursuitModel) -> bytes:
    episodes, frozen = model.datacollector.get_model_vars_dataframe(), evaluate(model)
    figures = summarise(episodes) | {
        "frozen_steps": frozen["mean_steps"],
        "frozen_capture_rate": frozen["capture_rate"],
    }
    labels = job.labels | {"seed": job.seed}
    columns = {name: pa.repeat(value, len(episodes)) for name, value in labels.items()}
    columns |= {name: episodes[name].to_numpy() for name in episodes}
    sink = pa.BufferOutputStream()
    table = pa.table(columns, metadata={FIGURES: json.dumps(figures)})
    pq.write_table(table, sink, compression="zstd", use_dictionary=False)
    return sink.getvalue().to_pybytes()
