"""Commands that train the model, evaluate it, and compare it with earlier ones."""

from typing import Any

from ...model.frozen_play.evaluation import FrozenLoop, FrozenPlay
from ...model.settings.declaration import FROZEN_EPISODES
from ...model.settings.settings import Settings
from ..session.background import compiled_for
from ..session.experiment import Evaluation, Experiment
from ..session.fields import as_typed
from ..session.recorder import frozen_copy
from ..session.session import LongJob, Session, Work, in_slices
from . import changing
from .playing import to_the_end

_TRAINING_FRAMES = 40  # a run is shown in at least this many, so that it can be watched


def train(session: Session, episodes: Any) -> None:
    """Train for so many more episodes. Settings that were chosen are applied first."""
    if session.job and session.job.goal:
        return
    count = Settings.create(episodes=as_typed(episodes, int)).episodes
    if session.draft:
        changing.apply(session, then=lambda: start_training(session, count))
    else:
        start_training(session, count)


def start_training(session: Session, count: int) -> None:
    experiment, goal = session.experiment, session.experiment.model.episodes_done + count
    session.make_way()
    session.options.memory.reserve(session, experiment.model.check_memory(goal))
    session.halt()
    experiment.frozen = experiment.duel = None
    experiment.replaying = experiment.placed = experiment.is_a_scenes = False
    session.job = LongJob("Training", training(session, count), goal=goal)


def training(session: Session, count: int) -> Work:
    model, recorder = session.experiment.model, session.experiment.learning
    start = model.episodes_done
    yield from compiled_for(model)
    reason = model.engine_reason
    for done in model.training(count - 1, max(1, count // _TRAINING_FRAMES)):
        if model.engine_reason not in (None, reason):
            reason = model.engine_reason
            session.note(model.notes()[-1])
        yield (done - start) / count
    # Both engines play alike, so the last episode is stepped here, to be gone through again.
    recorder.catch_up()
    recorder.step()
    for _ in in_slices(to_the_end(recorder)):
        yield (count - 1) / count


def evaluate(session: Session) -> None:
    session.start_side_job(LongJob("Evaluating", evaluation(session.experiment)))


def evaluation(experiment: Experiment, episodes: int = FROZEN_EPISODES) -> Work:
    """The metrics of `pursuit evaluate`."""
    yield from compiled_for(experiment.model)
    loop = FrozenLoop(frozen_copy(experiment.model), FrozenPlay(episodes))
    for rows in loop.blocks():
        if rows is None:
            yield loop.model.episodes_done / loop.episodes
    experiment.evaluation = Evaluation(experiment.episodes, loop.outcomes().summary())


def show_curve(session: Session, number: int, shown: bool) -> None:
    for earlier in session.earlier:
        if earlier.number == number:
            earlier.hidden = not shown


COMMANDS = (train, evaluate, show_curve)
