"""The pursuer. With the default learner, `learners/sarsa.py`, it is the thesis's algorithm:

Start every Q(S, A) at random, and those of terminal states at 0.
In each episode, observe S and choose A from Q(S, ·), ε-greedily. Then, at each step:
    take A, and observe the reward R and the next state S′;
    choose A′ from Q(S′, ·), ε-greedily;
    Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)];
    S ← S′ and A ← A′.
"""

from math import isfinite

from .board import ACTIONS
from .errors import InputError
from .learners.learner import Learner, Transition
from .player import PlayerAgent, swapped
from .strategies.strategy import chances_of, sample
from .support.overrides import built_in


@built_in
class PursuerAgent(PlayerAgent):
    """Tries to catch the evaders. If its `strategy` is a learner, it holds a `q_table`."""

    role = "pursuer"

    def decide(self: PlayerAgent) -> None:
        """Stage 1: fix the action A. A learner chose it in the last step, as A′."""
        if isinstance(self.strategy, Learner):
            self.action, self.exploring = self.plan or _choose(self, self.strategy)
        else:
            self.action = sample(chances_of(self), self.model.rng.random())

    def capture(self) -> None:
        """Stage 3, once everyone has moved: catch what is within reach."""
        for evader in tuple(self.opponents):
            if self.catches(evader) and (captors := self.captors_of(evader)):
                for agent in (*captors, evader):
                    agent.captures += 1
                evader.get_caught(self)

    def learn(self: PlayerAgent) -> None:
        """Stage 5, once S′ has been observed: choose A′, and then update Q(S, A)."""
        model, learner, q = self.model, self.strategy, self.q_table
        if not isinstance(learner, Learner) or q is None:
            return
        terminal = self.caught or not self.opponents or model.is_decided()
        self.plan = None if terminal else _choose(self, learner)
        if self.frozen or not model.learning:
            return
        step = Transition(
            state=self.previous_state,
            action=self.action or 0,
            reward=model.reward_for(self) + self.shaping(terminal),
            next_state=self.state,
            next_action=self.plan[0] if self.plan else 0,
            terminal=terminal,
            alpha=model.alpha,
            gamma=model.episode.gamma,
            epsilon=model.epsilon,
            before=self.previous_knowledge,
            after=self.knowledge,
            rng=model.rng,
            truncated=not terminal and model.episode.steps >= model.settings.step_limit,
        )
        learner.update(q, step)
        if self.visits is not None:
            self.visits[step.state] += 1
            _require_finite(learner, q[step.state][step.action])

    def shaping(self, terminal: bool) -> float:
        """γ Φ(S′) − Φ(S), where Φ falls with the moves to the target (Ng and others, 1999)."""
        if not (weight := self.model.settings.shaping):
            return 0.0
        distances, then, now = self.model.board.distances, self.previous_knowledge, self.knowledge
        before = -weight * int(distances[then.cell, then.target.cell])
        after = 0.0 if terminal else -weight * int(distances[now.cell, now.target.cell])
        return self.model.episode.gamma * after - before

    def catches(self, evader: PlayerAgent) -> bool:
        """Whether this step's moves have brought an evader into this pursuer's grasp."""
        board, settings = self.model.board, self.model.settings
        if settings.surround:
            return self.cell in _ways_out(evader)
        collided = settings.swap_captures and swapped(self, evader)
        return board.catches.item(self.cell, evader.cell) or collided

    def captors_of(self, evader: PlayerAgent) -> list[PlayerAgent]:
        """This pursuer and the others that have an evader in their grasp, if they are enough."""
        settings = self.model.settings
        mates = [mate for mate in self.teammates if isinstance(mate, PursuerAgent)]
        captors: list[PlayerAgent] = [self, *(mate for mate in mates if mate.catches(evader))]
        if settings.surround:
            return captors if {captor.cell for captor in captors} >= _ways_out(evader) else []
        return captors if len(captors) >= settings.captors else []

    def sees(self, other: PlayerAgent) -> bool:
        if not (self.teammates and self.model.settings.share_sight):
            return self.notices(other)
        spotted = self.model.spotted
        if other not in spotted:
            spotted[other] = any(watcher.notices(other) for watcher in (self, *self.teammates))
        return spotted[other]


def _ways_out(evader: PlayerAgent) -> set[int]:
    """The floor cells north, east, south and west of an evader."""
    return set(evader.model.board.moves[evader.cell, ACTIONS].tolist()) - {evader.cell}


def _require_finite(learner: Learner, *values: float) -> None:
    if not all(map(isfinite, values)):
        raise InputError(f"{type(learner).__name__} put NaN or infinity in the Q-table.")


def _choose(agent: PlayerAgent, learner: Learner) -> tuple[int, bool]:
    """The action for the agent's state, and whether it is exploring. Frozen, ε is 0."""
    model = agent.model
    epsilon = model.epsilon if model.learning and not agent.frozen else 0.0
    values = agent.action_values()
    if agent.visits is None:  # weights have no one entry that an update could be checked by
        _require_finite(learner, *values)
    choice = learner.choose(values, epsilon, model.rng)
    if not (type(choice) is tuple and len(choice) == 2 and choice[0] in model.board.actions):
        name = type(learner).__name__
        raise InputError(f"{name}.choose returned {choice!r}, not (an action, exploring).")
    return int(choice[0]), bool(choice[1])
