"""Compare the engines for the classes that a user has put in an environment's games."""

from ...agents.cloning import clone
from ...agents.inspection import is_ours
from ...agents.wall import WallAgent
from ..compiled.agreement import LATER, compare
from ..compiled.bridge import Batch, Tables
from ..compiled.obstacles import Unsupported
from ..pursuit_model import PursuitModel
from .mesa_games import outsiders_in


def require_agreement(model: PursuitModel, shows_states: bool) -> None:
    """Raise `Unsupported` if the engines would play on differently from where the model is.

    It plays a copy, in which built-in players take the places of the agents outside.
    """
    walls = [agent for agent in model.agents if isinstance(agent, WallAgent)]
    twin = clone(model, [*walls, model.settings])
    for agent in outsiders_in(twin):
        encoding = agent.encoding
        is_shown = shows_states and not is_ours(type(encoding))
        agent.strategy = "sarsa" if is_shown else "random"
        if is_shown:
            agent.encoding = encoding  # with what it remembers
    if (batch := Batch(twin, 0, Tables())).users_parts:
        twin.engine_check.admit(batch)
        if difference := compare(batch, LATER):
            raise Unsupported(difference)
