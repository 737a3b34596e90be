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
from .knowledge import from_fields
from .learners.equations import pick
from .learners.learner import Learner, Transition
from .learners.mixed import MixedLearner, epsilon_mixed
from .player import PlayerAgent, swapped
from .strategies.strategy import sample
from .support.overrides import built_in


@built_in
class PursuerAgent(PlayerAgent):
    """Tries to catch the evaders. If its `strategy` is a learner, it holds a `q_table`."""

    role = "pursuer"

    def decide(self: PlayerAgent) -> None:
        """Stage 1: fix the action A. A learner chose it in the last step, as A′."""
        strategy = self._strategy
        if isinstance(strategy, Learner):
            self.action, self.exploring = self.plan or _choose(self, strategy)
        else:
            self.action = sample(self.action_chances(), self.model.rng.random())
        if share := self._random_moves:
            self.exploring = (uniform := self.model.rng.random()) < share
            self.action = (
                pick(len(self._board.actions), uniform / share) if self.exploring else self.action
            )

    def capture(self) -> None:
        """Stage 3, once everyone has moved: catch what is within reach."""
        for evader in tuple(self.opponents):
            if self.catches(evader) and (captors := self.captors_of(evader)):
                for agent in (*captors, evader):
                    agent.captures += 1
                evader.get_caught(self)

    def learn(self: PlayerAgent) -> None:
        """Stage 5, once S′ has been observed: choose A′, and then update Q(S, A)."""
        model, learner, q = self.model, self._strategy, self._q_table
        if q is None or not isinstance(learner, Learner):
            return
        terminal = self.caught or not self.opponents or model.is_decided()
        self.plan = plan = None if terminal else _choose(self, learner)
        if self.frozen or not model.learning:
            return
        state, action, episode = self.previous_state, self.action or 0, model.episode
        reward = model.reward_for(self) + self.shaping(terminal)
        next_action, rates = plan[0] if plan else 0, self._rates
        truncated = not terminal and episode.steps >= model.settings.step_limit
        mates, others = [], []
        for agent in model.schedule.active:  # which may have a user's agents that do not play
            if agent is not self and isinstance(agent, PlayerAgent):
                (mates if agent.role == self.role else others).append(agent.action or 0)
        step = (
            state, action, reward, self.state, next_action, terminal,
            rates.get("alpha", model.alpha), rates.get("gamma", episode.gamma),
            rates.get("epsilon", model.epsilon),
            self.previous_knowledge, self.knowledge, model.rng, truncated,
            tuple(mates), tuple(others),
        )  # fmt: skip
        learner.update(q, from_fields(Transition, step))
        if (visits := self.visits) is not None:
            visits[state] = visits.item(state) + 1
            if not isfinite(q.item(*state, action)):
                raise _not_finite(learner)

    def shaping(self, terminal: bool) -> float:
        """γ Φ(S′) − Φ(S), where Φ falls with the moves to the target (Ng and others, 1999)."""
        if not (weight := self.model.settings.shaping):
            return 0.0
        distances, then, now = self.model.board.distances, self.previous_knowledge, self.knowledge
        before = -weight * int(distances[then.cell, then.target.cell])
        after = 0.0 if terminal else -weight * int(distances[now.cell, now.target.cell])
        gamma: float = self.model.episode.gamma
        return self._rates.get("gamma", gamma) * after - before

    def catches(self, evader: PlayerAgent) -> bool:
        """Whether this step's moves have brought an evader into this pursuer's grasp."""
        settings = self.model.settings
        if settings.surround:
            return self.cell in _ways_out(evader)
        collided = settings.swap_captures and swapped(self, evader)
        return self._board.catches.item(self.cell, evader.cell) or collided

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
            is_seen = self.notices(other)
            for mate in self.teammates:
                is_seen = is_seen or mate.notices(other)
            spotted[other] = bool(is_seen)
        return spotted[other]


def _ways_out(evader: PlayerAgent) -> set[int]:
    """The floor cells north, east, south and west of an evader."""
    return set(evader.model.board.moves[evader.cell, ACTIONS].tolist()) - {evader.cell}


def _not_finite(learner: Learner) -> InputError:
    return InputError(f"{type(learner).__name__} put NaN or infinity in the Q-table.")


def _choose(agent: PlayerAgent, learner: Learner) -> tuple[int, bool]:
    """The action for the agent's state, and whether it is exploring. Frozen, ε is 0."""
    model = agent.model
    is_learning = model.learning and not agent.frozen
    epsilon = agent._rates.get("epsilon", model.epsilon) if is_learning else 0.0
    if isinstance(learner, MixedLearner):
        return epsilon_mixed(agent.action_chances(), epsilon, model.rng.random())
    values = agent.action_values()
    if agent.visits is None and not all(map(isfinite, values)):
        raise _not_finite(learner)  # weights have no one entry that an update could be checked by
    choice = learner.choose(values, epsilon, model.rng)
    if not (type(choice) is tuple and len(choice) == 2 and choice[0] in model.board.actions):
        name = type(learner).__name__
        raise InputError(f"{name}.choose returned {choice!r}, not (an action, exploring).")
    return int(choice[0]), bool(choice[1])
