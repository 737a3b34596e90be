"""Commands that play on the board: to watch, rewind and inspect, or in an agent's place."""

import secrets
from collections.abc import Iterator
from typing import Any

from ...agents.errors import InputError
from ...model.settings.keys import ROLES
from ...model.settings.settings import Settings
from ..session.background import in_background
from ..session.duel import PERFECT, Duel
from ..session.fields import as_typed
from ..session.recorder import Recorder, frozen_copy, has_tables
from ..session.session import LongJob, Session, Work, in_slices
from . import probing

_MOST_STEPS_A_FRAME = 50


def step(session: Session) -> None:
    _watched(session).advance(1)


def play(session: Session) -> None:
    if session.job and session.job.then:  # such as a scene, which goes on to play by itself
        return
    _watched(session)
    session.playing = True


def pause(session: Session) -> None:
    session.playing = False


def play_on(session: Session, steps: int) -> None:
    """The next frame of play."""
    experiment = session.experiment
    experiment.recorder.advance(min(steps, _MOST_STEPS_A_FRAME))
    if experiment.replaying and experiment.recorder.frame.over:
        session.playing = experiment.replaying = False


def next_episode(session: Session) -> None:
    recorder = _watched(session)

    def work() -> Work:
        yield from in_slices(to_the_end(recorder))
        recorder.start_episode()

    session.experiment.replaying = False
    job = LongJob("Finishing the episode", work())
    session.job = job if job.carry_on() else None  # most take no time, and need no busy sign


def to_the_end(recorder: Recorder) -> Iterator[None]:
    while not recorder.model.episode.over:
        recorder.step()
        yield


def rewind(session: Session, back: int = 0, by: int | None = None) -> None:
    """Look `back` steps before the present, or `by` steps further back than now."""
    recorder, session.playing = session.experiment.recorder, False
    wanted = back if by is None else recorder.back + by
    recorder.back = min(max(int(wanted), 0), len(recorder.frames) - 1)


def learning(session: Session, on: bool) -> None:
    """Frozen play is apart from the run: afterwards, training goes on where it was."""
    session.make_way()
    if session.job:
        session.halt()
    experiment = session.experiment
    experiment.duel, experiment.replaying = None, False
    experiment.frozen = None if on else frozen_recorder(session, 0)


def replay(session: Session, seed: Any) -> None:
    """Play the frozen episode that a seed names, and stop at its end."""
    checked = Settings.create(seed=as_typed(seed, int)).seed or 0
    _watched(session)
    session.experiment.frozen = frozen_recorder(session, checked)
    session.playing = session.experiment.replaying = True


def pick(session: Session, x: int, y: int) -> None:
    """Show the policy for an opponent on this cell. A second click closes it."""
    cell = session.experiment.model.board.cell_at.get((x, y))
    _show_policy_for(session, None if cell == session.experiment.picked else cell)


def show_policy(session: Session) -> None:
    """Show the policy for the cell on which the agent's target stands."""
    experiment = session.experiment
    if experiment.duel:
        raise InputError("Leave your own game first, to see the policy.")
    role = experiment.model.players[experiment.inspected].role
    frame = experiment.recorder.frame
    others, decision = (
        [p for p in frame.poses if p.role != role],
        frame.decisions[experiment.inspected],
    )
    known = decision and decision.knowledge
    free = [pose for pose in others if not pose.caught] or others
    _show_policy_for(session, free[known.opponents.index(known.target) if known else 0].trail[-1])
    session.tool = "pick"


def unpick(session: Session) -> None:
    """Take the policy or the heat map off the board."""
    session.experiment.picked = session.experiment.heat_shown = None


def inspect(session: Session, player: int, as_hidden: bool) -> None:
    experiment = session.experiment
    experiment.inspected = range(len(experiment.model.players))[player]
    experiment.as_hidden = bool(as_hidden)


def place(session: Session, agent: int, x: int, y: int) -> None:
    """Start the episode again, with one agent moved."""
    model = session.experiment.recorder.model
    positions = [model.board.positions[player.cell] for player in model.players]
    if (x, y) not in model.board.cell_at:
        raise InputError("An agent cannot stand on a wall, or on floor that is cut off.")
    if (x, y) in positions[:agent] + positions[agent + 1 :]:
        raise InputError("Another agent is on that cell.")
    recorder = _watched(session)
    positions[agent] = x, y
    free = (pos for pos in model.board.positions if pos not in positions)
    for index, pos in enumerate(positions):
        if pos in positions[:index]:  # as after a capture
            positions[index] = next(free)
    recorder.start_episode(positions)
    session.experiment.placed = True


def take_over(session: Session, role: str) -> None:
    if role not in ROLES:
        raise InputError("You can play a pursuer or an evader.")
    session.halt()
    experiment = session.experiment
    experiment.duel = Duel(experiment.model, role, secrets.randbits(32))
    unpick(session)


def move(session: Session, action: int) -> None:
    duel = session.experiment.duel
    if not duel or session.job or duel.is_over:
        return  # a key that was held a moment too long
    duel.move(range(duel.recorder.model.board.moves.shape[1])[action])

    def work() -> Work:
        try:
            yield from in_slices(duel.finish())
        finally:
            duel.scoring = False
        duel.add(PERFECT, (yield from in_background(duel.perfect_play())))

    if duel.is_over:
        session.job = LongJob("Scoring the round", work())


def next_round(session: Session) -> None:
    if duel := session.experiment.duel:
        if session.job and not duel.scoring:  # the perfect player catches up after a later round
            session.job.work.close()
            session.job = None
        session.halt()
        duel.next_round()


def hand_back(session: Session) -> None:
    session.halt()
    session.experiment.duel = None


def _show_policy_for(session: Session, cell: int | None) -> None:
    experiment = session.experiment
    if not has_tables(agent := experiment.model.players[experiment.inspected]):
        raise InputError(f"This {agent.role} does not learn, so it has no policy to show.")
    experiment.picked, experiment.heat_shown = cell, None


def frozen_recorder(session: Session, seed: int) -> Recorder:
    copy = frozen_copy(session.experiment.model, seed)
    copy.start_episode()
    return Recorder(copy)


def _watched(session: Session) -> Recorder:
    """The recorder on show, once nothing else is going on."""
    session.halt()
    session.experiment.duel = None
    return session.experiment.recorder


COMMANDS = (
    *(step, play, pause, next_episode, rewind, learning, replay, inspect, show_policy, unpick),
    *(take_over, move, next_round, hand_back),
    *probing.COMMANDS,
)
