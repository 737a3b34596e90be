"""Keep each agent of a model up to date with the settings that hold for it."""

from itertools import chain
from typing import Any

from ..agents.board import Board
from ..agents.errors import InputError
from ..agents.own_settings import RATES, OwnSettings
from ..agents.pool import holders
from .equipment import adapt, clear_tables, fit, play_on, restoring
from .settings.declaration import checked_own
from .settings.factory import build_own_state
from .settings.keys import OF_LEARNING
from .settings.kinds import ROLES
from .settings.own import as_text, tailored, why_unused_by


def assign(agent: Any, name: str, value: Any) -> None:
    """Change one of an agent's own settings."""
    model, value, strategy = agent.model, checked_for(agent, name, value), agent.strategy
    if why := why_unused_by(strategy, name, agent.role):
        raise InputError(why, about=f"{agent.role}.{agent.number}.{name}")
    if name not in ("detection", "omniscient", *OF_LEARNING):
        model.check_memory(newcomer=(agent, strategy, agent._given | {name: value}))
    is_news, given = name in ("state", *RATES) or value != getattr(agent._own, name), agent._given
    try:
        agent._given = given | {name: value}
        follow_settings(model)
        if name == "state":
            _take_new_state(agent)
    except BaseException:  # such as Ctrl-C, while a perfect player has the new game solved
        agent._given = given
        follow_settings(model)
        raise
    if name in RATES:
        agent._rates[name] = value
    model.grid.disturbed |= name == "detection" and not model.episode.over
    if is_news:
        shown = type(value).__name__ if name == "state" else as_text(name, value)
        model.note_change(agent, f"was given the {name} {shown}", f"changed its {name}")


def _take_new_state(agent: Any) -> None:
    with restoring(agent):
        for holder in holders([agent]):
            if not why_unused_by(holder.strategy, "state", agent.role):
                clear_tables(holder)
                fit(holder, holder.strategy)
    play_on(agent, None)


def checked_for(agent: Any, name: str, value: Any) -> Any:
    """A value as the agent keeps it. A state is made."""
    value = checked_own(f"{agent.role}.{agent.number}.{name}", value)
    if name == "state":
        return build_own_state(agent.model.settings, agent.role, agent.number, value)
    return value


def follow_settings(model: Any) -> None:
    """Bring everyone up to date with the plain settings, and with each other's own."""
    if not vars(model).get("_assembled"):
        return
    givens = {role: [agent._given for agent in getattr(model, f"{role}s")] for role in ROLES}
    model._sides = sides = tailored(model.settings, model.board, givens)
    model._rules.follow(model.settings, model.board, sides)
    for agent, (own, board) in zip(model.players, chain(*sides.values()), strict=True):
        if agent.opponents and (board, own.omniscient) != (agent._board, agent._own.omniscient):
            model.grid.disturbed |= not model.episode.over  # so that everyone looks again
        tailor(agent, own, board)
    for holder in holders(model.players):
        adapt(holder)


def tailor(agent: Any, own: OwnSettings, board: Board) -> None:
    """A rate that becomes an agent's own starts from its given value, or else from the model's."""
    agent._own, agent._board, rules = own, board, agent.model._rules
    place = agent.number - 1 + (rules.n_pursuers if agent.role == "evader" else 0)
    vars(agent._rules).update(vars(rules), place=place)  # in place, for those who hold them
    for rate in RATES:
        if rate not in agent._rates and any(name.startswith(rate) for name in agent._given):
            now = getattr(agent.model.episode if rate == "gamma" else agent.model, rate)
            agent._rates[rate] = agent._given.get(rate, now)
