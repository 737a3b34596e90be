"""All that a page can ask for. A command is `{"do": name}` and the arguments of that function."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ...agents.support.errors import InputError
from . import changing, downloading, drawing, playing, scenes, training, uploading, watching
from .lab import Lab

_log = logging.getLogger(__name__)


def handle(lab: Lab, command: dict[str, Any]) -> None:
    """Carry out a command. One that is impossible leaves a message, and keeps the model."""
    with lab.lock:
        arguments = dict(command)
        name = arguments.pop("do", "")
        if name not in _IN_PASSING:
            lab.message = None
        with reporting(lab):
            _COMMANDS[name](lab, **arguments)
        settle(lab)
        lab.frame += 1


def settle(lab: Lab) -> None:
    """Bring what is shown up to date with the model."""
    with reporting(lab):
        lab.experiment.learning.catch_up()
    with reporting(lab, "There is no lower bound. "):  # it asks an evader more than play does
        lab.experiment.seek_lower_bound()


@contextmanager
def reporting(lab: Lab, preface: str = "") -> Iterator[None]:
    """Turn an error into a message on the page."""
    try:
        yield
    except InputError as error:
        lab.message = "error", f"{preface}{error}"
    except (Exception, SystemExit) as error:  # most likely in an extension
        _log.exception("The page met an error")
        lab.message = "error", f"{preface}{type(error).__name__}: {error}"


def tick(lab: Lab, number: int, steps: int = 1) -> None:
    """Go on with whatever is going on. A browser that gets no answer sends the same tick again."""
    if number == lab.ticked:
        return
    lab.ticked = number
    try:
        if aside := lab.aside:
            if not aside.carry_on():
                lab.aside = None
        elif job := lab.job:
            if not job.carry_on() and lab.job is job:
                lab.job = None
        elif lab.playing:
            watching.play_on(lab, steps)
    except BaseException:
        if lab.aside:
            lab.aside = None
        else:
            lab.playing, lab.job = False, None
        raise


def stop(lab: Lab) -> None:
    """Stop the work that the busy sign names."""
    if lab.upload:
        lab.upload = None
    elif lab.aside:
        lab.stop_aside()
    else:
        lab.halt()
    lab.message = None


def dismiss(lab: Lab) -> None:
    lab.message = None


def tool(lab: Lab, name: str) -> None:
    lab.tool, lab.experiment.picked = str(name), None


def click(lab: Lab, x: int, y: int) -> None:
    """Use the chosen tool on a cell."""
    board = lab.experiment.model.board
    x, y = range(board.width)[x], range(board.height)[y]
    match lab.tool.split():
        case ["wall"]:
            drawing.wall(lab, x, y)
        case ["start", role]:
            drawing.start(lab, role, x, y)
        case ["place", agent]:
            watching.place(lab, int(agent), x, y)
        case _:
            watching.pick(lab, x, y)


def apply(lab: Lab) -> None:
    changing.apply(lab)


_COMMANDS: dict[str, Callable[..., None]] = {
    command.__name__: command
    for command in (
        *(tick, stop, dismiss, tool, click, apply),
        *(watching.step, watching.play, watching.pause, watching.next_episode, watching.rewind),
        *(watching.learning, watching.replay, watching.inspect, watching.unpick),
        *(training.train, training.evaluate, training.show_curve),
        *(playing.take_over, playing.move, playing.next_round, playing.hand_back),
        *(changing.draft, changing.undo, changing.reset, changing.confirm),
        *(scenes.scene, downloading.download, uploading.upload),
    )
}
_IN_PASSING = ("tick", "draft")  # these leave the message standing
