"""Commands that put the frozen policy to the test: its worst case, and where everyone goes."""

from typing import Any

from ...agents.errors import InputError
from ...model.exact.equilibrium import Progress
from ...model.exact.worst_case import answered
from ...model.frozen_play.cell_counts import CellCounts, cell_counts
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import FROZEN_EPISODES
from ..session.background import in_background
from ..session.experiment import HEAT_MAPS, FoundAnswer, HeatMaps
from ..session.recorder import Recorder, frozen_copy
from ..session.session import LongJob, Session, Work


def find_worst_case(session: Session, side: str = "pursuer") -> None:
    """The result of `pursuit exploit`, and a game in which the best answer is the other side."""
    experiment = session.experiment
    copy, trained = frozen_copy(experiment.model), experiment.episodes

    def answer(progress: Progress) -> tuple[dict[str, Any], PursuitModel]:
        with answered(copy, side, progress=progress) as result:
            return result, frozen_copy(copy)

    def work() -> Work:
        found = FoundAnswer(trained, *(yield from in_background(answer)))
        if experiment.faces_answer:  # the old one, which would play on under the evader's name
            experiment.frozen, experiment.replaying = None, False
        experiment.worst_case = found

    session.playing = False  # or the next episode would outdate the result
    session.start_side_job(LongJob(f"Finding the {side}s' worst case", work()))


def replay_answer(session: Session) -> None:
    """Play one more episode against the best answer, and stop at its end."""
    experiment = session.experiment
    if not (found := experiment.worst_case) or found.trained != experiment.episodes:
        raise InputError("Find the worst case of the policy as it is now, and then replay it.")
    session.halt()
    experiment.duel = experiment.picked = experiment.heat_shown = None
    found.game.start_episode()
    experiment.frozen = Recorder(found.game)
    session.playing = experiment.replaying = True


def show_heat(session: Session, of: str) -> None:
    """Draw one of the heat maps on the board. They are counted anew after any training."""
    if of not in HEAT_MAPS:
        raise InputError(f"There is a heat map of each of these: {', '.join(HEAT_MAPS)}.")
    experiment = session.experiment
    if experiment.duel:
        raise InputError("Leave your own game first, to see a heat map.")

    def show() -> None:
        experiment.heat_shown, experiment.picked = of, None

    if experiment.heat_maps and experiment.heat_maps.trained == experiment.episodes:
        return show()
    copy, trained = frozen_copy(experiment.model), experiment.episodes

    def count(progress: Progress) -> CellCounts:
        return cell_counts(copy, progress=lambda done: progress("", done, FROZEN_EPISODES))

    def work() -> Work:
        experiment.heat_maps = HeatMaps(trained, (yield from in_background(count)))
        show()

    session.start_side_job(LongJob(f"Counting the {of}' cells", work()))


COMMANDS = (find_worst_case, replay_answer, show_heat)
