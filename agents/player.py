"""One step, as a pursuer or an evader lives it. With SARSA, this is the thesis's figure 1:

Start every Q(S, A) at random, and those of terminal states at 0.
In each episode, observe S and choose A from Q(S, ·), ε-greedily. Then, at each step:
    take A, and observe the reward R and the next state S′;
    choose A′ from Q(S′, ·), ε-greedily;
    Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)];
    S ← S′ and A ← A′.
"""

from . import rules
from .base import BaseAgent, other_side, side_of
from .knowledge import Knowledge, Sighting
from .learners.learner import Transition
from .support.overrides import built_in


@built_in
class PlayerAgent(BaseAgent):
    """An agent that plays. Making one adds it to the model, which must be between episodes.

    `strategy` is a `Strategy`, a `Learner`, or the name of one; by default, the model's setting.
    A step has five stages, and every agent finishes one before any starts the next.
    """

    def decide(self) -> None:
        """Stage 1: fix the action A. A learner chose it in the last step, as A′."""
        self.action, self.exploring = self.plan or self.choose()
        rules.slip(self, self.model.rng)

    def move(self) -> None:
        """Stage 2: take A. A slow agent does so only in some steps."""
        self.previous_cell = self.cell
        if rules.keeps_pace(self.model.settings, self, self.model.episode.steps, self.model.rng):
            self.model.grid.move_agent(self, self.board.positions[rules.destination(self)])

    def capture(self) -> None:
        """Stage 3: a pursuer catches what it can, which settles the reward R."""

    def observe(self) -> None:
        """Stage 4: note where the opponents in sight are, which gives the next state S′."""
        self.previous_knowledge, self.previous_state = self.knowledge, self.state
        if not self.caught and self.opponents:
            self.look()

    def learn(self) -> None:
        """Stage 5: choose A′ in S′, and then move Q(S, A) towards R + γ Q(S′, A′)."""
        if learner := self.mind.learner:
            self.plan = None if self.is_done else self.choose()
            if self.is_learning:
                step = self.transition()
                learner.update(self.mind.table, step)
                self.mind.count_visit(step)

    def choose(self) -> tuple[int, bool]:
        """An action for the present state, and whether it is exploring. Frozen play has no ε."""
        return self.mind.choose(self, self.rates.epsilon if self.is_learning else None)

    def transition(self) -> Transition:
        """The step that has just been made: S, A, R, S′ and A′, and what else a learner may use."""
        model, before, after = self.model, self.previous_knowledge, self.knowledge
        terminal = self.plan is None
        bonus = rules.shaping(model.settings, self, before, after, terminal)
        return Transition(
            state=self.previous_state,
            action=self.action or 0,
            reward=model.reward_for(self) + bonus,
            next_state=self.state,
            next_action=0 if terminal else self.planned_action,
            terminal=terminal,
            alpha=self.rates.alpha,
            gamma=self.rates.gamma,
            epsilon=self.rates.epsilon,
            before=before,
            after=after,
            rng=model.rng,
            truncated=not terminal and model.is_out_of_time(),
            teammate_actions=self._actions_of_others(side_of(self)),
            opponent_actions=self._actions_of_others(other_side(self)),
        )

    @property
    def is_learning(self) -> bool:
        return self.model.learning and not self.mind.frozen

    @property
    def is_done(self) -> bool:
        """Whether the game is over for this agent, so that S′ is a terminal state."""
        return self.caught or self.model.is_decided()

    def begin(self) -> None:
        """Start an episode, once everyone is placed: observe the first state S."""
        self.previous_cell, self.action, self.exploring, self.plan = self.cell, None, False, None
        self.rates.gamma, self.was_caught, self.owed = self.own.gamma, False, 0.0
        self.start_trail()
        rules.note_starts(self.model.settings, self, other_side(self))
        self.start_afresh()
        self.previous_knowledge, self.previous_state = self.knowledge, self.state

    def start_afresh(self) -> None:
        """Clear what its state and its strategy remember of an episode, and take in the present."""
        if self.mind.encoding:
            self.mind.encoding.reset()
        self.gather_knowledge()
        self.encode_state()
        self.mind.strategy.reset()

    def look(self) -> None:
        """Bring its sightings, its knowledge and its state up to date."""
        rules.note_sightings(self.model.settings, self, other_side(self), self.model.track)
        self.gather_knowledge()
        self.encode_state()

    def gather_knowledge(self) -> None:
        """Put together all that its strategy or its state may use."""
        everyone, sightings = other_side(self), self.sightings()
        self.knowledge = Knowledge(
            board=self.board,
            cell=self.cell,
            pos=self.board.positions[self.cell],
            teammates=tuple([mate.cell for mate in self.teammates]),
            opponents=tuple([sightings[other.number - 1] for other in self.opponents]),
            target=sightings[rules.target_of(self, everyone)],
        )

    def sightings(self) -> list[Sighting]:
        """Where it takes each opponent to be, caught or not."""
        senses, positions = self.senses, self.board.positions
        known = enumerate(senses.last_seen)
        return [Sighting(cell, positions[cell], senses.in_sight[index]) for index, cell in known]

    def encode_state(self) -> None:
        """Turn a learner's knowledge into its state: its row of the Q-table."""
        if self.mind.encoding:
            self.state = self.mind.encode(self.knowledge)

    def _actions_of_others(self, side: rules.Side) -> tuple[int, ...]:
        return tuple([a.action or 0 for a in side if a is not self and rules.takes_part(a)])
