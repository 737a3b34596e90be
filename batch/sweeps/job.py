"""One run of a sweep, as a worker does it: settings in, a Parquet file's bytes out."""

import pickle
import warnings
from typing import Any, NamedTuple

import pyarrow as pa

from ...agents.errors import InputError, PursuitWarning
from ...agents.jit import source_digest
from ...model.collector import summarise
from ...model.play.evaluation import evaluate
from ...model.pursuit_model import PursuitModel
from .records import to_parquet
from .scoring import FrozenPlay


class Job(NamedTuple):
    key: str
    labels: dict[str, Any]
    parcel: bytes
    seed: int
    frozen: FrozenPlay
    release: str


class Outcome(NamedTuple):
    parquet: bytes
    notes: list[str]


def run_job(job: Job) -> Outcome:
    if job.release != source_digest():
        raise InputError(
            "The worker has another release of sarsa-pursuit, so it may play otherwise."
        )
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PursuitWarning)  # the sweep says these once
            return _outcome(job)
    except SystemExit as error:  # which would end a Dask worker
        raise RuntimeError(f"an extension called sys.exit({error.code!r})") from error


def _outcome(job: Job) -> Outcome:
    model = PursuitModel(**pickle.loads(job.parcel) | {"seed": job.seed})
    try:
        model.train(model.settings.episodes)
        return Outcome(_parquet(job, model), model.notes())
    finally:
        model.release()


def _parquet(job: Job, model: PursuitModel) -> bytes:
    way = job.frozen
    frozen = evaluate(model, way.episodes, way.seed_for(job.seed), way.step_limit)
    episodes = model.datacollector.get_model_vars_dataframe()
    figures = summarise(episodes) | {
        "frozen_steps": frozen["mean_steps"],
        "frozen_capture_rate": frozen["capture_rate"],
    }
    labels = job.labels | {"seed": job.seed}
    columns = {name: pa.repeat(value, len(episodes)) for name, value in labels.items()}
    return to_parquet(columns | {name: episodes[name].to_numpy() for name in episodes}, figures)
