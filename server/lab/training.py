"""Commands that train the model, evaluate it, and compare it with earlier ones."""

from collections.abc import Callable
from typing import Any

from ...model.evaluation import FrozenLoop, FrozenPlay
from ...model.settings.declaration import Settings
from . import changing
from .curves import Evaluation
from .fields import as_typed
from .jobs import Job, Work, in_slices
from .lab import Lab
from .stage import frozen_twin
from .watching import to_the_end

_TRAINING_FRAMES = 40  # a run is shown in at least this many, so that it can be watched


def train(lab: Lab, episodes: Any) -> None:
    """Train for so many more episodes. Settings that were chosen are applied first."""
    if lab.job and lab.job.goal:
        return
    count = Settings.create(episodes=as_typed(episodes, int)).episodes
    if lab.draft:
        changing.apply(lab, then=lambda: start_training(lab, count))
    else:
        start_training(lab, count)


def start_training(lab: Lab, count: int, then: Callable[[], None] | None = None) -> None:
    experiment = lab.experiment
    model, stage = experiment.model, experiment.learning
    start = model.episodes_done
    lab.host.budget.claim(lab, model.check_memory(start + count))

    def work() -> Work:
        reason = model.engine_reason
        for done in model.training(count - 1, max(1, count // _TRAINING_FRAMES)):
            if model.engine_reason not in (None, reason):
                reason = model.engine_reason
                lab.note(model.notes()[-1])
            yield (done - start) / count
        # Both engines play alike, so the last episode is stepped here, to be gone through again.
        stage.catch_up()
        stage.step()
        for _ in in_slices(to_the_end(stage)):
            yield (count - 1) / count
        if then:
            lab.job = None
            then()

    lab.halt()
    experiment.frozen = experiment.duel = None
    experiment.replaying = experiment.placed = False
    lab.job = Job("Training", work(), goal=start + count)


def evaluate(lab: Lab) -> None:
    """The figures of `pursuit evaluate`."""
    experiment = lab.experiment

    def work() -> Work:
        loop = FrozenLoop(frozen_twin(experiment.model), FrozenPlay())
        for rows in loop.blocks():
            if rows is None:
                yield loop.model.episodes_done / loop.episodes
        experiment.evaluation = Evaluation(experiment.episodes, loop.outcomes().summary())

    lab.start_aside(Job("Evaluating", work()))


def show_curve(lab: Lab, number: int, shown: bool) -> None:
    for earlier in lab.earlier:
        if earlier.number == number:
            earlier.hidden = not shown
