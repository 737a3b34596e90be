"""One tab's state. The modules beside this one hold the commands that change it.

Nothing here runs by itself. The browser asks for each frame once it has drawn the last, so no
speed can swamp it, and a tab that is away costs no time.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...model.maps.reading import Map
from ...model.pursuit_model import PursuitModel
from .curves import Earlier
from .experiment import Experiment
from .host import Host
from .jobs import Job

MOST_EARLIER = 10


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

    @property
    def path(self) -> Path:
        return Path(self.folder.name, "upload.zip")


class Lab:
    """A tab's experiment, and what outlasts it.

    Attributes:
        earlier: the curves of the models that this tab had before.
        maps: the maps that the visitor has drawn or uploaded, by name.
        draft: what has been typed into the form, and not yet applied.
        faults: why the draft was refused, by the field at fault.
        job, aside: long work, and other long work for which it has been set aside.
        parcel: the latest part of a file on its way to the browser.
        frame, ticked: how many commands there have been, and the number of the last tick.
    """

    def __init__(self, host: Host) -> None:
        self.host = host
        self.lock = threading.RLock()
        self.earlier: list[Earlier] = []
        self.maps: dict[str, Map] = {}
        self.draft: dict[str, Any] = {}
        self.faults: dict[str, str] = {}
        self.form_version = 0
        self.tool = "pick"
        self.playing = False
        self.job: Job | None = None
        self.aside: Job | None = None
        self.parcel: dict[str, Any] | None = None
        self.upload: Upload | None = None
        self.message: tuple[str, str] | None = None  # its kind, and its text
        self.question: Question | None = None
        self.frame = self.ticked = 0
        host.budget.claim(self, host.opening_bytes)
        self._begin(host.open())

    @property
    def has_work(self) -> bool:
        return bool(self.experiment.episodes or self.earlier or self.maps)

    def note(self, text: str) -> None:
        self.message = "note", text

    def halt(self) -> None:
        """Stop whatever is going on, and say so if that cuts work short."""
        self.playing = False
        self.stop_aside()
        if job := self.job:
            self.job = None
            job.work.close()
            self.note(f"{job.label} was stopped.")
            if job.goal:  # give back the room for the episodes that were never played
                self.host.budget.claim(
                    self, self.experiment.model.check_memory(self.experiment.episodes)
                )

    def start_aside(self, job: Job) -> None:
        """Start work that only reads the model. Anything else waits for it, and then goes on."""
        self.stop_aside()
        self.aside = job

    def stop_aside(self) -> None:
        if job := self.aside:
            self.aside = None
            job.work.close()
            self.note(f"{job.label} was stopped.")

    def ask(self, change: str, if_yes: Callable[[], None]) -> None:
        """Make a change that replaces the model: at once, if there is no training to lose."""
        if self.experiment.episodes:
            self.question = Question(change, if_yes)
        else:
            if_yes()

    def replace_model(self, needed: int, make: Callable[[], PursuitModel]) -> None:
        """Replace the model by one that needs so many bytes, and keep the old one's curve."""
        self.halt()
        old = self.experiment
        self.host.budget.claim(self, needed)
        try:
            model = make()
        except BaseException:
            self.host.budget.claim(self, old.model.check_memory(old.episodes))
            raise
        if old.episodes:
            number = self.earlier[-1].number + 1 if self.earlier else 1
            kept = Earlier(number, old.settings, old.curve, old.evaluation)
            self.earlier = [*self.earlier, kept][-MOST_EARLIER:]
        self._begin(model)
        if self.tool.startswith("place") and len(model.players) != len(old.model.players):
            self.tool = "pick"
        self._let_go(old)

    def close(self) -> None:
        self.halt()
        self.upload = self.question = None
        self._let_go(self.experiment)
        self.host.budget.release(self)

    def _begin(self, model: PursuitModel) -> None:
        self.experiment, self.question = Experiment(model), None
        self.message = next((("note", note) for note in model.notes()), None)

    def _let_go(self, experiment: Experiment) -> None:
        if self.host.frees_models:
            experiment.release()
