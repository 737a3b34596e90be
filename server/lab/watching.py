"""Commands that play the game where it can be seen, go back through it, and look into it."""

from collections.abc import Iterator
from typing import Any

from ...agents.support.errors import InputError
from ...model.settings.declaration import Settings
from .fields import as_typed
from .jobs import Job, Work, in_slices
from .lab import Lab
from .stage import Stage, frozen_twin

_MOST_STEPS_A_FRAME = 50


def step(lab: Lab) -> None:
    _watched(lab).advance(1)


def play(lab: Lab) -> None:
    _watched(lab)
    lab.playing = True


def pause(lab: Lab) -> None:
    lab.playing = False


def play_on(lab: Lab, steps: int) -> None:
    """The next frame of play."""
    experiment = lab.experiment
    experiment.stage.advance(min(steps, _MOST_STEPS_A_FRAME))
    if experiment.replaying and experiment.stage.moment.over:
        lab.playing = experiment.replaying = False


def next_episode(lab: Lab) -> None:
    stage = _watched(lab)

    def work() -> Work:
        yield from in_slices(to_the_end(stage))
        stage.start_episode()

    lab.experiment.replaying = False
    job = Job("Finishing the episode", work())
    lab.job = job if job.carry_on() else None  # most take no time, and need no busy sign


def to_the_end(stage: Stage) -> Iterator[None]:
    while not stage.model.episode.over:
        stage.step()
        yield


def rewind(lab: Lab, back: int = 0, by: int | None = None) -> None:
    """Look `back` steps before the present, or `by` steps further back than now."""
    stage, lab.playing = lab.experiment.stage, False
    wanted = back if by is None else stage.back + by
    stage.back = min(max(int(wanted), 0), len(stage.moments) - 1)


def learning(lab: Lab, on: bool) -> None:
    """Frozen play is apart from the run: afterwards, training goes on where it was."""
    if lab.job:
        lab.halt()
    lab.stop_aside()
    experiment = lab.experiment
    experiment.duel, experiment.replaying = None, False
    experiment.frozen = None if on else _frozen_stage(lab, 0)


def replay(lab: Lab, seed: Any) -> None:
    """Play the frozen episode that a seed names, and stop at its end."""
    checked = Settings.create(seed=as_typed(seed, int)).seed or 0
    _watched(lab)
    lab.experiment.frozen = _frozen_stage(lab, checked)
    lab.playing = lab.experiment.replaying = True


def pick(lab: Lab, x: int, y: int) -> None:
    """Show the policy for an evader on this cell. A second click closes it."""
    experiment = lab.experiment
    cell = experiment.model.board.cell_at.get((x, y))
    if experiment.model.pursuers[experiment.inspected].q_table is None:
        raise InputError("This pursuer does not learn, so it has no policy to show.")
    experiment.picked = None if cell == experiment.picked else cell


def unpick(lab: Lab) -> None:
    lab.experiment.picked = None


def inspect(lab: Lab, pursuer: int, as_hidden: bool) -> None:
    experiment = lab.experiment
    experiment.inspected = range(len(experiment.model.pursuers))[pursuer]
    experiment.as_hidden = bool(as_hidden)


def place(lab: Lab, agent: int, x: int, y: int) -> None:
    """Start the episode again, with one agent moved."""
    model = lab.experiment.stage.model
    positions = [model.board.positions[player.cell] for player in model.players]
    if (x, y) not in model.board.cell_at:
        raise InputError("An agent cannot stand on a wall, or on floor that is cut off.")
    if (x, y) in positions[:agent] + positions[agent + 1 :]:
        raise InputError("Another agent is on that cell.")
    stage = _watched(lab)
    positions[agent] = x, y
    free = (pos for pos in model.board.positions if pos not in positions)
    for index, pos in enumerate(positions):
        if pos in positions[:index]:  # as after a capture
            positions[index] = next(free)
    stage.start_episode(positions)
    lab.experiment.placed = True


def _frozen_stage(lab: Lab, seed: int) -> Stage:
    twin = frozen_twin(lab.experiment.model, seed)
    twin.start_episode()
    return Stage(twin)


def _watched(lab: Lab) -> Stage:
    """The stage, once nothing else is going on."""
    lab.halt()
    lab.experiment.duel = None
    return lab.experiment.stage
