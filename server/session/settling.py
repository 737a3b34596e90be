"""Whether a learner's choice in a state is settled, or may still be an accident of its training."""

from collections.abc import Sequence

from ...agents.learners.minimax_q import TRIES, MinimaxQ
from ...agents.learners.mixed import MixedLearner
from ...agents.learners.wolf_phc import POLICY_SUM, WolfPhc
from ...agents.player import PlayerAgent
from ...agents.states.encoding import State

_FIRST_SPREAD = 0.5  # between the random values with which a table starts
_SURPRISE = 3  # in steps: how far a target usually lies from the value that it updates
_VISITS_TO_MIX = 100  # in which WoLF-PHC can move all its chance, and minimax-Q try every pair


def visits_to(agent: PlayerAgent, state: State) -> int | None:
    """How many updates a state has had. None for a learner that keeps no count, as with weights."""
    q, learner = agent.q_table, agent.mind.strategy
    assert q is not None
    if isinstance(learner, MinimaxQ):
        return round(q[state][TRIES].sum())
    if isinstance(learner, WolfPhc):
        return round(q[state][POLICY_SUM].sum())
    return None if agent.visits is None else int(agent.visits[state])


def is_settled(agent: PlayerAgent, values: Sequence[float], visits: int | None) -> bool:
    """Whether the best action leads the middle one by more than an update is likely to move it.

    The runner-up is no test, since two moves are often equally good. Nor is a count of visits: a
    large α keeps a state unsettled for ever, and a learner that replays needs only a few. A mixed
    policy does go by its visits, as it makes its actions' values equal.
    """
    if visits is None:
        is_trained = agent.q_table is not None and bool(agent.q_table.any())
    elif isinstance(agent.mind.strategy, MixedLearner):
        return visits >= _VISITS_TO_MIX
    else:
        is_trained = visits > 0
    ranked = sorted(values, reverse=True)
    noise = _FIRST_SPREAD + _SURPRISE * agent.alpha * abs(agent.model.settings.step_reward)
    return is_trained and ranked[0] - ranked[len(ranked) // 2] > noise
