"""Commands for a person who takes an agent's place."""

import secrets

from ...agents.support.errors import InputError
from ...model.settings.declaration import ROLES
from .duel import Duel
from .jobs import Job, Work, in_slices
from .lab import Lab


def take_over(lab: Lab, role: str) -> None:
    if role not in ROLES:
        raise InputError("You can play a pursuer or an evader.")
    lab.halt()
    experiment = lab.experiment
    experiment.duel = Duel(experiment.model, role, secrets.randbits(32))
    experiment.picked = None


def move(lab: Lab, action: int) -> None:
    duel = lab.experiment.duel
    if not duel or lab.job or duel.stage.model.episode.over or duel.you.caught:
        return  # a key that was held a moment too long
    duel.move(range(duel.stage.model.board.moves.shape[1])[action])

    def work() -> Work:
        yield from in_slices(duel.finish())

    if duel.stage.model.episode.over or duel.you.caught:
        lab.job = Job("Scoring the round", work())


def next_round(lab: Lab) -> None:
    if duel := lab.experiment.duel:
        lab.halt()
        duel.next_round()


def hand_back(lab: Lab) -> None:
    lab.halt()
    lab.experiment.duel = None
