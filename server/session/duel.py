"""A person in one agent's place, against the trained side, and how others do in that place."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...agents import InputError, Knowledge, Strategy
from ...agents.registry import REGISTRIES
from ...model.collector import scored_steps
from ...model.pursuit_model import PursuitModel
from ...model.settings.kinds import kinds_label
from .recorder import Recorder, frozen_copy, has_tables

YOU = "You"
TRIES = 10
"""How many times each rival plays from each of the person's starts."""


class Keys(Strategy):
    """Takes the action that the person chose."""

    action = 0

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        return [action == self.action for action in range(knowledge.board.moves.shape[1])]


@dataclass
class Score:
    episodes: int = 0
    steps: int = 0
    caught: int = 0

    def add(self, steps: int, caught: int, episodes: int = 1) -> None:
        self.episodes += episodes
        self.steps += steps
        self.caught += caught


class Duel:
    """Rounds played on a frozen copy, with the person as the first agent of `role`."""

    def __init__(self, trained: PursuitModel, role: str, seed: int) -> None:
        self._trained, self.role, self._seed = trained, role, seed
        self.scores = {YOU: Score()}
        model = frozen_copy(trained, seed)
        self._index = [agent.role for agent in model.players].index(role)
        self.you = model.players[self._index]
        self.you.strategy = self._keys = Keys()
        model.start_episode()
        self.recorder = Recorder(model, self.you)
        self._note_start()

    def next_round(self) -> None:
        self.recorder.start_episode()
        self._note_start()

    def move(self, action: int) -> None:
        self._keys.action = action
        self.recorder.step()

    def finish(self) -> Iterator[None]:
        """Let the others play a finished round, a step at a time. Then add it to every score."""
        model, episode = self.recorder.model, self.recorder.model.episode
        while not episode.over:  # you are caught, and your teammates play on
            self.recorder.step()
            yield
        scores = {YOU: Score(1, *self._result(model))}
        copy = frozen_copy(self._trained, self._seed + model.episodes_done)
        for agent, played in zip(copy.players, model.players, strict=True):
            for member in agent._members if played._members else ():  # as the person met them
                member.weight = float(member.place == played._member)
        for name in self._put_in_rivals(copy):
            scores[name] = Score()
            for _ in range(TRIES):
                copy.start_episode(self._start)
                while not (copy.episode.over or copy.players[self._index].caught):
                    copy.step()
                    yield
                scores[name].add(*self._result(copy))
        for name, score in scores.items():
            self.scores.setdefault(name, Score()).add(score.steps, score.caught, score.episodes)

    def _put_in_rivals(self, copy: PursuitModel) -> Iterator[str]:
        """Put each rival in the person's place in turn: its usual player, then the built-in."""
        agent, registry = copy.players[self._index], REGISTRIES[self.role]
        usual = kinds_label(copy.current_settings().team(self.role)[0])
        yield f"{usual}, as trained" if has_tables(agent) else usual
        for name in registry.built_in:
            if name != usual and issubclass(registry.load(name), Strategy):
                with suppress(InputError):  # its tables do not fit in the memory
                    agent.strategy = name
                    yield name

    def _result(self, model: PursuitModel) -> tuple[int, int]:
        """The score in steps, and whether it was a capture. An evader loses when it is caught."""
        steps, caught = model.episode.steps, model.episode.caught
        if self.role == "evader" and (own := model.episode.caught_step[0]):
            steps, caught = own, 1
        return int(scored_steps(steps, caught, model.settings.step_limit)), caught

    def _note_start(self) -> None:
        model = self.recorder.model
        self._start = [model.board.positions[agent.cell] for agent in model.players]
