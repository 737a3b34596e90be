"""One run of a sweep, as a worker does it: settings in, a Parquet file's bytes out."""

import io
import pickle
import sys
from typing import Any, NamedTuple, Self

import cloudpickle
import pyarrow as pa

from ...agents.errors import InputError
from ...agents.support.class_records import as_defined, known_as
from ...agents.support.contents import View, is_view, owner_of
from ...agents.support.inspection import is_library
from ...model.frozen_play.evaluation import FrozenPlay, evaluate
from ...model.game.collector import summarise
from ...model.pursuit_model import PursuitModel
from ...model.subclasses import new_game
from ..frozen_curves import train_and_evaluate
from ..runs.checkpoint import require_savable, write_checkpoint
from ..runs.folder import CHECKPOINT, CONFIG, config_of
from .parquet import checksum_of, to_parquet
from .worst_cases import worst_case_of


class _Pickler(cloudpickle.Pickler):
    """A view stays a view of its array, where pickle would give it memory of its own.

    Attributes:
        classes: the user's own, that it has sent whole and not by their names.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.classes: list[type] = []

    def reducer_override(self, obj: Any) -> Any:
        if is_view(obj) and owner_of(obj).flags.writeable and owner_of(obj).flags.forc:
            return View.on, (View.of(obj, owner := owner_of(obj)), owner)
        recipe = super().reducer_override(obj)
        if recipe is not NotImplemented and isinstance(obj, type) and not is_library(obj):
            self.classes.append(obj)
        return recipe


class PickledSettings(NamedTuple):
    """A combination's settings, packed for a worker."""

    pickled: bytes
    tables: list[bytes]
    """Those of trained players. They stay outside the pickle, so that jobs can share them."""

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Self:
        tables: list[bytes] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            if is_table := isinstance(owner := buffer.raw().obj, bytes):
                tables.append(owner)
            return not is_table

        pickler = _Pickler(file := io.BytesIO(), buffer_callback=stays_inside)
        pickler.dump(keywords)
        # Cloudpickle drops a member that equals its base's, such as `compiled = True` said again.
        pickler.dump([(cls, _flags_of(cls), as_defined(cls).code) for cls in pickler.classes])
        return cls(file.getvalue(), tables)

    def opened(self) -> dict[str, Any]:
        unpickler = pickle.Unpickler(io.BytesIO(self.pickled), buffers=self.tables)
        keywords = unpickler.load()
        for cls, flags, code in unpickler.load():
            for name, flag in flags.items():
                setattr(cls, name, flag)
            known_as(cls, code)
        return keywords


def _flags_of(cls: type) -> dict[str, bool]:
    return {name: value for name, value in vars(cls).items() if isinstance(value, bool)}


def pickled_with_code(keywords: dict[str, Any], by_value: set[str]) -> PickledSettings:
    """Settings for a worker, with all the code of the modules in `by_value`."""
    modules = [sys.modules[name] for name in by_value if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return PickledSettings.of(keywords)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"An extension cannot be sent to the workers: {error}") from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class SweepJob(NamedTuple):
    key: str
    labels: dict[str, Any]
    settings: PickledSettings
    seed: int
    frozen: FrozenPlay
    release: str
    keep: bool = False
    worst_case: bool = False

    def run(self) -> "RunResult":
        return _outcome(self)


class RunResult(NamedTuple):
    parquet: bytes
    notes: list[str]
    run: dict[str, bytes] | None = None
    """The files of its run folder, if that is to be kept."""


def _outcome(job: SweepJob) -> RunResult:
    model = new_game(**job.settings.opened() | {"seed": job.seed})
    try:
        play, episodes = job.frozen, model.settings.episodes
        if job.keep:
            require_savable(model)
        if play.every:
            seed = play.seed_for(job.seed)
            train_and_evaluate(model, episodes, play.every, play.episodes, seed, play.step_limit)
        else:
            model.train(episodes)
        notes = [*model.notes(), *model.roster.notes()]
        return RunResult(_parquet(job, model), notes, _run(model) if job.keep else None)
    finally:
        model.release()


def _run(model: PursuitModel) -> dict[str, bytes]:
    write_checkpoint(model, checkpoint := io.BytesIO())
    return {CONFIG: config_of(model, model.episodes_done), CHECKPOINT: checkpoint.getvalue()}


def _parquet(job: SweepJob, model: PursuitModel) -> bytes:
    play = job.frozen
    frozen = evaluate(model, play.episodes, play.seed_for(job.seed), play.step_limit)
    episodes = model.episode_record.get_model_vars_dataframe()
    metrics = summarise(episodes, step_limit=model.settings.step_limit) | {
        "frozen_steps": frozen["mean_steps"],
        "frozen_capture_rate": frozen["capture_rate"],
    }
    if job.worst_case:
        steps, _, why = worst_case_of(model, play.seed_for(job.seed), play.step_limit)
        metrics |= {"worst_steps": steps, "worst_exact": not why, "why_not_exact": why}
    labels = job.labels | {"seed": job.seed}
    columns = {name: pa.repeat(value, len(episodes)) for name, value in labels.items()}
    columns |= {name: episodes[name].to_numpy() for name in episodes}
    tables = checksum_of(mind.q_table for mind in model.minds if mind.q_table is not None)
    return to_parquet(columns, metrics, model.history.frozen_curve, tables)
