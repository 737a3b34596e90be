"""A person in one agent's place, against the trained side, and how others do in that place."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ...agents import InputError, Knowledge, Strategy
from ...agents.geometry import Position
from ...agents.registry import REGISTRIES
from ...model.exact.equilibrium import Progress
from ...model.game.collector import scored_steps
from ...model.pursuit_model import PursuitModel
from ...model.settings.kinds import kinds_label
from .recorder import Recorder, frozen_copy, has_tables

YOU = "You"
TRIES = 10
"""How many times each rival plays from each of the person's starts."""
PERFECT = "perfect"
_QUICKLY_SOLVED = 5e7  # bytes, such as one against one on 400 cells


class Keys(Strategy):
    """Takes the action that the person chose."""

    action = 0

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        return [action == self.action for action in range(knowledge.board.moves.shape[1])]


class OmniscientKeys(Keys):
    """For the place of a player that is always told where its opponents are."""

    omniscient = True


@dataclass
class Score:
    episodes: int = 0
    steps: int = 0
    caught: int = 0

    def add(self, steps: int, caught: int, episodes: int = 1) -> None:
        self.episodes += episodes
        self.steps += steps
        self.caught += caught


class Round(NamedTuple):
    """What the person met, for a rival to meet again."""

    seed: int
    start: list[Position]
    members: list[int]
    """For each player, the member of its pool that played."""


class Duel:
    """Rounds played on a frozen copy, with the person as the first agent of `role`.

    Attributes:
        reward: what the person's own agent has been paid in this round.
        scoring: whether a finished round is still to be added to the scores.
    """

    def __init__(self, trained: PursuitModel, role: str, seed: int) -> None:
        self._trained, self.role, self._seed = trained, role, seed
        self.scores = {YOU: Score()}
        self._rounds: list[Round] = []
        model = frozen_copy(trained, seed)
        self._index = [agent.role for agent in model.players].index(role)
        self._usual = kinds_label(model.current_settings().team(role)[0])
        self.you = model.players[self._index]
        self.you.strategy = self._keys = OmniscientKeys() if self.you.is_told else Keys()
        model.start_episode()
        self.recorder = Recorder(model, self.you)
        self._note_start()

    @property
    def is_over(self) -> bool:
        return self.recorder.model.episode.over or self.you.caught

    def next_round(self) -> None:
        self.recorder.start_episode()
        self._note_start()

    def move(self, action: int) -> None:
        self._keys.action = action
        self._make_a_move()
        self._wait_for_your_turn()
        self.scoring = self.is_over

    def _make_a_move(self) -> None:
        self.recorder.step()
        if not (model := self.recorder.model).episode.is_halfway:
            self.reward += model.reward_for(self.you)

    def _wait_for_your_turn(self) -> None:
        model, moves_second = self.recorder.model, self.role == "evader"
        if model.settings.turns and not self.is_over and model.episode.is_halfway != moves_second:
            self._make_a_move()

    def finish(self) -> Iterator[None]:
        """Let the others play a finished round, a step at a time. Then add it to every score."""
        model = self.recorder.model
        while not model.episode.over:  # you are caught, and your teammates play on
            self.recorder.step()
            yield
        members = [agent.minds.index(agent.mind) for agent in model.players]
        played = Round(self._seed + model.episodes_done, self._start, members)
        scores = {YOU: Score(1, *self._result(model))}
        copy = frozen_copy(self._trained, played.seed)
        for name in self._put_in_rivals(copy):
            yield from self._play(copy, played, scores.setdefault(name, Score()))
        self._rounds.append(played)
        self.scoring = False
        for name, score in scores.items():
            self.add(name, score)

    def add(self, name: str, score: Score) -> None:
        self.scores.setdefault(name, Score()).add(score.steps, score.caught, score.episodes)

    def perfect_play(self) -> Callable[[Progress], Score]:
        """A task for another thread: the perfect player's score in the rounds that it has missed.

        It must have the game solved, for which nobody should wait. It plays none if that is slow.
        """
        copy = frozen_copy(self._trained, self._seed + len(self._rounds))
        missed = self._rounds[self.scores.get(PERFECT, Score()).episodes // TRIES :]

        def play(progress: Progress) -> Score:
            score = Score()
            with suppress(InputError):  # the game is too large, or has too many players
                if self._usual != PERFECT and copy.roster.solver.is_quick(_QUICKLY_SOLVED):
                    copy.players[self._index].strategy = PERFECT
                    for played in missed:
                        for _ in self._play(copy, played, score):
                            progress("", 0, 0)
            return score

        return play

    def _play(self, copy: PursuitModel, played: Round, score: Score) -> Iterator[None]:
        for agent, place in zip(copy.players, played.members, strict=True):
            for index, mind in enumerate(
                agent.minds if agent is not copy.players[self._index] else ()
            ):
                mind.weight = float(index == place)
        for _ in range(TRIES):
            copy.start_episode(played.start)
            while not (copy.episode.over or copy.players[self._index].caught):
                copy.step()
                yield
            score.add(*self._result(copy))

    def _put_in_rivals(self, copy: PursuitModel) -> Iterator[str]:
        """Put each rival in the person's place in turn: its usual player, then the scripts."""
        agent, registry = copy.players[self._index], REGISTRIES[self.role]
        yield f"{self._usual}, as trained" if has_tables(agent) else self._usual
        for name in registry.built_in:
            if name not in (self._usual, PERFECT) and issubclass(registry.load(name), Strategy):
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
        self.reward, self.scoring = 0.0, False
        self._wait_for_your_turn()
