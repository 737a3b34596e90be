"""One tab's model, and all that the page can do to it.

Nothing here runs by itself. The browser asks for each frame once it has drawn the last, so no
speed can swamp it, and a closed tab costs nothing.
"""

import base64
import io
import logging
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..agents.board import Position
from ..agents.errors import InputError
from ..batch.files import write_csv
from ..batch.opening import RUN_FILES
from ..batch.runs import save_run
from ..model.exact.lower_bound import known_lower_bound
from ..model.maps.reading import map_from_bytes
from ..model.play.evaluation import frozen, reseed
from ..model.pursuit_model import PursuitModel
from ..model.settings.declaration import Settings
from ..model.settings.setup import Setup
from .form import apply_form, form_of
from .host import Host

_TRAINING_FRAMES = 80  # a run is shown in at least this many, so that it can be watched
_MOST_STEPS_A_FRAME = 50
_log = logging.getLogger(__name__)


@dataclass
class Training:
    start: int
    goal: int
    batches: Iterator[int]


class Lab:
    """The methods named `on_…` are the page's commands. `handle` is the only way in."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._frozen = ExitStack()
        self.lock = threading.RLock()  # downloads are made in a thread of their own
        self.message: tuple[str, str] | None = None  # its kind, and its text
        self.pending: Settings | None = None  # a change that waits for the user's consent
        self.playing = False
        self.training: Training | None = None
        self.frame = 0
        self.inspected = 0  # which pursuer
        self.as_hidden = False
        host.claim(self, host.opening_bytes)
        self._adopt(host.open())

    def handle(self, command: dict[str, Any]) -> None:
        """Carry out a command. One that is impossible leaves a message, and keeps the model."""
        with self.lock:
            arguments = dict(command)
            name = arguments.pop("do", "")
            if name != "tick":
                self.message = None
            try:
                getattr(self, f"on_{name}")(**arguments)
            except InputError as error:
                self._fail(str(error))
            except (Exception, SystemExit) as error:  # most likely in an extension
                _log.exception("The command %r failed", name)
                self._fail(f"{type(error).__name__}: {error}")
            self.frame += 1

    def close(self) -> None:
        with self.lock:
            self._halt()
            self._frozen.close()
            self.model.release()
            self._host.release(self)

    # Watch

    def on_step(self) -> None:
        self._halt()
        self._advance(1)

    def on_play(self) -> None:
        self._halt()
        self.playing = True

    def on_stop(self) -> None:
        self._halt()

    def on_tick(self, steps: int = 1) -> None:
        if self.training:
            next(self.training.batches, None)
            if self.model.episodes_done >= self.training.goal:
                self._halt()
        elif self.playing:
            self._advance(min(steps, _MOST_STEPS_A_FRAME))

    def on_next_episode(self) -> None:
        self.training = None
        episode = self.model.episode if self.model.episode.over else self.model.run_episode()
        ending = "a capture" if episode.caught else "a miss"
        self.message = "note", f"The last episode ended in {ending}, in step {episode.steps:,}."
        self.model.start_episode()

    def _advance(self, steps: int) -> None:
        """Show each start, and each ending, for a frame of its own."""
        if self.model.episode.over:
            self.model.start_episode()
            return
        for _ in range(steps):
            self.model.step()
            if self.model.episode.over:
                break

    # Train

    def on_train(self, episodes: Any) -> None:
        count = Settings.create(episodes=episodes).episodes
        self.on_learning(True)
        start = self.model.episodes_done
        self._host.claim(self, self.model.check_memory(start + count))
        self.playing = False
        batches = self.model.training(count, max(1, count // _TRAINING_FRAMES))
        self.training = Training(start, start + count, batches)
        self.on_tick()
        if self.model.engine_reason:
            self.message = "note", self.model.notes()[-1]

    def on_learning(self, on: bool) -> None:
        """Frozen play is apart from the run: afterwards, training goes on where it was."""
        self.training = None
        self._frozen.close()
        if not on:
            self._frozen.enter_context(frozen(self.model, step_limit=self.settings.step_limit))
            self.model.start_episode()

    def on_replay(self, seed: Any) -> None:
        checked = Settings.create(seed=seed).seed or 0
        self.on_learning(False)
        reseed(self.model, checked)
        self.model.start_episode()
        self.playing = True

    # Understand

    def on_pick(self, x: int, y: int) -> None:
        cell = self.model.board.cell_at.get((x, y))
        self.picked = None if cell == self.picked else cell

    def on_inspect(self, pursuer: int, as_hidden: bool) -> None:
        self.inspected = range(len(self.model.pursuers))[pursuer]
        self.as_hidden = bool(as_hidden)

    # Change

    def on_place(self, agent: int, x: int, y: int) -> None:
        self._halt()
        model = self.model
        if (x, y) not in model.board.cell_at:
            raise InputError("An agent cannot stand on a wall.")
        if any(player.caught for player in model.players) or self._crowded():
            model.start_episode()
        positions: list[Position] = [model.board.positions[p.cell] for p in model.players]
        if (x, y) in positions[:agent] + positions[agent + 1 :]:
            raise InputError("Another agent is on that cell.")
        positions[agent] = x, y
        model.start_episode(positions)

    def _crowded(self) -> bool:
        return len({player.cell for player in self.model.players}) < len(self.model.players)

    def on_wall(self, x: int, y: int) -> None:
        self._propose(self.settings.replace(map=self.settings.map.toggled(x, y)))

    def on_settings(self, changes: dict[str, Any]) -> None:
        self._propose(apply_form(self.settings, changes, self._host))

    def on_upload(self, name: str, data: str) -> None:
        game_map = map_from_bytes(base64.b64decode(data), str(name)[:80])
        self._propose(self.settings.replace(map=game_map))

    def on_reset(self) -> None:
        self._propose(self.settings)

    def on_dismiss(self) -> None:
        self.message = None

    def on_confirm(self, yes: bool) -> None:
        settings, self.pending = self.pending, None
        if yes and settings:
            self._rebuild(settings)

    def _propose(self, settings: Settings) -> None:
        Setup(settings)  # an impossible change is refused before anyone is asked about it
        self._halt()
        if len(self.history):
            self.pending = settings
        else:
            self._rebuild(settings)

    def _rebuild(self, settings: Settings) -> None:
        self._host.claim(self, Setup(settings).bytes)
        model = PursuitModel(**settings.keywords())
        self._frozen.close()
        self.model.release()
        self._adopt(model)

    def _adopt(self, model: PursuitModel) -> None:
        self.model, self.history = model, model.datacollector
        self.settings = model.current_settings()
        self.form = form_of(self.settings, self._host)
        self.picked: int | None = None
        self.inspected = 0
        self._bound: list[float | None] = []
        self.message = next((("note", note) for note in model.notes()), None)

    @property
    def lower_bound(self) -> float | None:
        """Worked out only once there is a curve to draw it on, to keep wall edits quick."""
        if not self._bound and len(self.history):
            self._bound.append(None)
            try:
                self._bound[0] = known_lower_bound(self.model, self.settings.step_limit)
            except Exception as error:  # the evader is asked about more than it meets in play
                self.message = "note", f"There is no lower bound. {type(error).__name__}: {error}"
        return self._bound[0] if self._bound else None

    def _halt(self) -> None:
        self.playing, self.training = False, None

    def _fail(self, text: str) -> None:
        self._halt()
        self.message = "error", text

    # Keep

    def map_file(self) -> bytes:
        return self.settings.map.text().encode()

    def episodes_file(self) -> bytes:
        with self.lock:
            episodes = self.history.get_model_vars_dataframe()
        return _written(lambda file: write_csv(episodes, file))

    def run_file(self) -> bytes:
        """A zip of the run folder."""
        with TemporaryDirectory() as folder:
            with self.lock, self._thawed():
                save_run(self.model, folder)

            def pack(file: io.BytesIO) -> None:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    for name in RUN_FILES:
                        archive.write(Path(folder, name), f"pursuit-run/{name}")

            return _written(pack)

    @contextmanager
    def _thawed(self) -> Iterator[None]:
        if self.model.learning:
            yield
            return
        self.on_learning(True)
        try:
            yield
        finally:
            self.on_learning(False)


def _written(write: Callable[[io.BytesIO], None]) -> bytes:
    file = io.BytesIO()
    write(file)
    return file.getvalue()
