"""One tab's state, and the long work that it has in hand.

Nothing here runs by itself. The browser asks for each frame once it has drawn the last, so no
speed can swamp it, and a tab that is away costs no time.
"""

import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...agents.errors import InputError
from ...model.maps.map import Map
from ...model.pursuit_model import PursuitModel
from .background import Stage
from .experiment import EarlierRun, Experiment
from .fields import Remembered, parameters_by_kind
from .options import ServerOptions

Work = Generator[Stage | float | None, None, None]
"""Yields several times a second: what it waits for, or the share that is done if that is known."""

MOST_EARLIER = 10
_SLICE_SECONDS = 0.1


@dataclass
class LongJob:
    label: str
    work: Work
    goal: int = 0
    """For training: how many episodes the run will have."""
    then: Callable[[], None] | None = None
    """What follows once the work is finished. It may start another job."""
    stage: Stage = field(default_factory=Stage)
    must_end: bool = False
    """Whether all else has to wait for it."""

    def carry_on(self) -> bool:
        """Do the next part, and say whether any is left."""
        try:
            reached = next(self.work)
        except StopIteration:
            return False
        self.stage = reached if isinstance(reached, Stage) else Stage(done=reached)
        return True


def in_slices(steps: Iterable[object]) -> Iterator[None]:
    """Go through many small steps, and yield only several times a second."""
    due = time.monotonic() + _SLICE_SECONDS
    for _ in steps:
        if time.monotonic() > due:
            yield
            due = time.monotonic() + _SLICE_SECONDS


@dataclass
class Question:
    """A change that would discard the training, and so waits for consent."""

    change: str
    if_yes: Callable[[], None]


@dataclass(eq=False)
class Upload:
    """A file that is arriving, a part at a time."""

    name: str
    size: int
    folder: TemporaryDirectory[str]
    received: int = 0
    number: int = field(default_factory=count().__next__)
    """It tells this file from the one before."""

    @property
    def path(self) -> Path:
        return Path(self.folder.name, "upload.zip")


@dataclass(eq=False)
class Preview:
    """An uploaded map that may not be what was meant, or that the settings do not suit.

    Attributes:
        walls: the marks that are wall, if the visitor has to name them.
        map, fault: what the file gives with those marks, or why it gives nothing.
        preset, step_limit: those that would suit the map, where the form's do not.
    """

    name: str
    data: bytes
    walls: str | None = None
    map: Map | None = None
    fault: str = ""
    preset: str | None = None
    step_limit: int | None = None


class Session:
    """A tab's experiment, and what outlasts it.

    Attributes:
        earlier: the curves of the models that this tab had before.
        maps: the maps that the visitor has drawn or uploaded, by name.
        draft: what has been typed into the form, and not yet applied.
        respelt: what has been typed, and is only another way to write the value in use.
        remembered: the parameters that each kind had when it last played.
        faults: why the draft was refused, by the field at fault.
        preview: an uploaded map that waits to be looked at.
        saved: how many of the model's episodes are also in a file of the visitor's.
        drawn: the names of the maps that have been drawn on since they were last downloaded.
        job, side_job: long work, and other long work for which it has been set aside.
        chunk: the latest part of a file on its way to the browser.
        revision, ticked: how many commands there have been, and the number of the last tick.
    """

    def __init__(self, options: ServerOptions) -> None:
        self.options = options
        self.lock = threading.RLock()
        self.earlier: list[EarlierRun] = []
        self.maps: dict[str, Map] = {}
        self.drawn: set[str] = set()
        self.draft: dict[str, Any] = {}
        self.respelt: dict[str, str] = {}
        self.remembered: Remembered = {}
        self.faults: dict[str, str] = {}
        self.form_version = 0
        self.tool = "pick"
        self.playing = False
        self.job: LongJob | None = None
        self.side_job: LongJob | None = None
        self.chunk: dict[str, Any] | None = None
        self.upload: Upload | None = None
        self.preview: Preview | None = None
        self.message: tuple[str, str] | None = None  # its kind, and its text
        self.question: Question | None = None
        self.revision = self.ticked = 0
        options.memory.reserve(self, options.opening_bytes)
        self._begin(options.open())

    @property
    def has_work(self) -> bool:
        return bool(self.experiment.episodes or self.earlier or self.maps)

    def note(self, text: str) -> None:
        self.message = "note", text

    def halt(self) -> None:
        """Stop whatever is going on, and say so if that cuts work short."""
        self.make_way()
        self.playing = False
        if job := self.job:
            self.job = None
            job.work.close()
            self.note(f"{job.label} was stopped.")
            if job.goal:
                self.give_back_room()

    def give_back_room(self) -> None:
        """Keep only the memory that the model needs as it is."""
        experiment = self.experiment
        self.options.memory.shrink(self, experiment.model.check_memory(experiment.episodes))

    def start_side_job(self, job: LongJob) -> None:
        """Start work that only reads the model. Anything else waits for it, and then goes on."""
        if not (self.side_job and self.side_job.label == job.label):  # as after a double click
            self.make_way()
            self.side_job = job

    def make_way(self) -> None:
        """Stop the side job for something else, unless it is a download."""
        if self.side_job and self.side_job.must_end:
            raise InputError(f"{self.side_job.label} is under way. Wait for it, or press Stop.")
        self.stop_side_job()

    def stop_side_job(self) -> None:
        if job := self.side_job:
            self.side_job = None
            job.work.close()
            self.note(f"{job.label} was stopped.")

    def stop_upload(self) -> None:
        if upload := self.upload:
            self.upload = None
            self.options.files.release(upload)
            self.note(f"The upload of {upload.name} was interrupted. Your model is as it was.")

    def ask(self, change: str, if_yes: Callable[[], None]) -> None:
        """Make a change that replaces the model: at once, if there is no training to lose."""
        if self.experiment.episodes:
            self.question = Question(change, if_yes)
        else:
            self.when_free(if_yes)

    def when_free(self, change: Callable[[], None]) -> None:
        """Make a change now or, if the model is being downloaded, once that is done."""
        if self.side_job and self.side_job.must_end:
            self.side_job.then = change
        else:
            change()

    @contextmanager
    def room_for(self, needed: int) -> Iterator[None]:
        """Reserve so many bytes for a model that the block makes, unless it fails or is stopped."""
        old = self.experiment
        # Until then the old model stays, and no other tab may take the room that it comes back to.
        self.options.memory.reserve(self, max(needed, old.model.check_memory(old.episodes)))
        try:
            yield
        except BaseException:
            self.give_back_room()
            raise
        self.options.memory.shrink(self, needed)

    def replace_model(self, model: PursuitModel) -> None:
        """Go on with another model, and keep the old one's curve."""
        old = self.experiment
        if old.episodes:
            number = self.earlier[-1].number + 1 if self.earlier else 1
            kept = EarlierRun(number, old.settings, old.curve, old.evaluation)
            self.earlier = [*self.earlier, kept][-MOST_EARLIER:]
        self._begin(model)
        if self.experiment.settings.map == old.settings.map:
            self.experiment.sketch = old.sketch
        if self.tool.startswith("place") and len(model.players) != len(old.model.players):
            self.tool = "pick"
        self._let_go(old)

    def close(self) -> None:
        self.stop_side_job()
        self.halt()
        self.upload = self.preview = self.question = None
        self._let_go(self.experiment)
        self.options.memory.release(self)

    def _begin(self, model: PursuitModel) -> None:
        self.experiment, self.question = Experiment(model), None
        self.saved = self.experiment.episodes
        self.remembered |= parameters_by_kind(self.experiment.settings)
        self.message = next((("note", note) for note in model.notes()), None)

    def _let_go(self, experiment: Experiment) -> None:
        if self.options.frees_models:
            experiment.release()
