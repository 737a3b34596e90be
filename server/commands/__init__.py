"""All that a page can ask for. A command is `{"do": name}` and the arguments of that function."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ..session.session import Session
from ..session.words import in_plain_words
from . import changing, downloading, painting, playing, previewing, scenes, training, uploading

_log = logging.getLogger(__name__)


def handle(session: Session, command: dict[str, Any]) -> None:
    """Carry out a command. One that is impossible leaves a message, and keeps the model."""
    with session.lock:
        arguments = dict(command)
        name = arguments.pop("do", "")
        if name not in _IN_PASSING:
            session.message = None
        with reporting(session):
            _COMMANDS[name](session, **arguments)
        refresh(session)
        session.revision += 1


def refresh(session: Session) -> None:
    """Bring what is shown up to date with the model."""
    with reporting(session):
        session.experiment.learning.catch_up()
    with reporting(session, "There is no lower bound. "):  # it asks an evader more than play does
        session.experiment.seek_lower_bound()


@contextmanager
def reporting(session: Session, preface: str = "") -> Iterator[None]:
    """Turn an error into a message on the page."""
    try:
        yield
    except InputError as error:
        session.message = "error", preface + in_plain_words(session.experiment.settings, error)
    except (Exception, SystemExit) as error:  # most likely in an extension
        _log.exception("The page met an error")
        session.message = "error", f"{preface}{type(error).__name__}: {error}"


def tick(session: Session, number: int, steps: int = 1) -> None:
    """Go on with whatever is going on. A browser that gets no answer sends the same tick again."""
    if number == session.ticked:
        return
    session.ticked = number
    try:
        if side_job := session.side_job:
            if not side_job.carry_on():
                session.side_job = None
                if side_job.then:
                    side_job.then()
        elif job := session.job:
            if not job.carry_on():
                session.job = None
                if job.then:
                    job.then()
        elif session.playing:
            playing.play_on(session, steps)
    except BaseException:
        if session.side_job:
            session.side_job = None
        else:
            session.playing, session.job = False, None
        raise


def stop(session: Session) -> None:
    """Stop the work that the busy sign names."""
    if session.upload:
        return session.stop_upload()
    if session.side_job:
        session.stop_side_job()
    else:
        session.halt()
    session.message = None


def dismiss(session: Session) -> None:
    session.message = None


def tool(session: Session, name: str) -> None:
    session.tool, session.experiment.picked = str(name), None


def click(session: Session, x: Any, y: Any) -> None:
    """Use the chosen tool on a cell. On a graph, a click between nodes means the nearest."""
    board, duel = session.experiment.model.board, session.experiment.duel
    if board.is_graph:
        cells = board.moves[duel.you.cell] if duel else np.arange(board.cells)
        nearest = int(np.hypot(*(board.points[cells] - (x, y)).T).argmin())
        if duel:
            return playing.move(session, nearest)
        if session.tool.startswith(("wall", "start")):
            raise InputError("Walls and starts can be drawn only on a grid.")
        x, y = board.positions[nearest]
    x, y = range(board.width)[x], range(board.height)[y]
    match session.tool.split():
        case ["wall"]:
            changing.wall(session, x, y)
        case ["start", role]:
            painting.start(session, role, x, y)
        case ["place", agent]:
            playing.place(session, int(agent), x, y)
        case _:
            playing.pick(session, x, y)


def apply(session: Session) -> None:
    changing.apply(session)


_MODULES = changing, downloading, painting, playing, previewing, scenes, training, uploading
_COMMANDS: dict[str, Callable[..., None]] = {
    command.__name__: command
    for commands in ((tick, stop, dismiss, tool, click, apply), *(m.COMMANDS for m in _MODULES))
    for command in commands
}
_IN_PASSING = ("tick", "draft", "upload_part")  # these leave the message standing
