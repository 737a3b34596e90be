"""One run of a sweep, as a worker does it: settings in, a Parquet file's bytes out."""

import io
import warnings
from typing import Any, NamedTuple, Self

import pyarrow as pa

from ...agents.support.digest import source_digest
from ...agents.support.errors import InputError, PursuitWarning
from ...model.collector import summarise
from ...model.evaluation import evaluate
from ...model.pursuit_model import PursuitModel
from ...model.subclasses import new_game
from ..frozen_curves import train_and_evaluate
from ..runs.checkpoint import require_savable, write_checkpoint
from ..runs.folder import CHECKPOINT, CONFIG, config_of
from .parcel import PickledSettings
from .records import checksum_of, to_parquet
from .scoring import FrozenPlay


class Job(NamedTuple):
    key: str
    labels: dict[str, Any]
    parcel: PickledSettings
    seed: int
    frozen: FrozenPlay
    release: str
    keep: bool = False


class Outcome(NamedTuple):
    parquet: bytes
    notes: list[str]
    run: dict[str, bytes] | None = None
    """The files of its run folder, if that is to be kept."""


class Failure(NamedTuple):
    """An error as text, since not every exception survives the way back from a worker."""

    reason: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        return cls(" ".join(f"{type(error).__name__}: {error}".split()))


def run_job(job: Job) -> Outcome | Failure:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PursuitWarning)  # the sweep says these once
            return _outcome(job)
    except KeyboardInterrupt:
        raise
    except SystemExit as error:  # which would end a Dask worker
        return Failure(f"An extension called sys.exit({error.code!r}).")
    except BaseException as error:
        return Failure.of(error)


def _outcome(job: Job) -> Outcome:
    if job.release != source_digest():
        raise InputError(
            "The worker has another release of sarsa-pursuit, so it may play otherwise."
        )
    model = new_game(**job.parcel.opened() | {"seed": job.seed})
    try:
        way, episodes = job.frozen, model.settings.episodes
        if job.keep:
            require_savable(model)
        if way.every:
            seed = way.seed_for(job.seed)
            train_and_evaluate(model, episodes, way.every, way.episodes, seed, way.step_limit)
        else:
            model.train(episodes)
        return Outcome(_parquet(job, model), model.notes(), _run(model) if job.keep else None)
    finally:
        model.release()


def _run(model: PursuitModel) -> dict[str, bytes]:
    write_checkpoint(model, checkpoint := io.BytesIO())
    return {CONFIG: config_of(model, model.episodes_done), CHECKPOINT: checkpoint.getvalue()}


def _parquet(job: Job, model: PursuitModel) -> bytes:
    way = job.frozen
    frozen = evaluate(model, way.episodes, way.seed_for(job.seed), way.step_limit)
    episodes = model.episode_record.get_model_vars_dataframe()
    figures = summarise(episodes, step_limit=model.settings.step_limit) | {
        "frozen_steps": frozen["mean_steps"],
        "frozen_capture_rate": frozen["capture_rate"],
    }
    labels = job.labels | {"seed": job.seed}
    columns = {name: pa.repeat(value, len(episodes)) for name, value in labels.items()}
    columns |= {name: episodes[name].to_numpy() for name in episodes}
    tables = checksum_of(agent.q_table for agent in model.players if agent.q_table is not None)
    return to_parquet(columns, figures, model.history.frozen_curve, tables)
