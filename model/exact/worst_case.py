"""A side's worst case: its mean steps against the opponent that best answers it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

from ...agents.base import other_side
from ...agents.errors import InputError
from ...agents.natures import Nature
from ...agents.player import PlayerAgent
from ...agents.strategies.best_answer import BestAnswer
from ...agents.strategies.perfect import Perfect
from ...agents.support.overrides import overridden
from ..frozen_play.evaluation import frozen
from ..game.changed_rules import changed_rule
from ..pursuit_model import PursuitModel
from ..settings.keys import ROLES
from ..settings.settings import checked_as
from .best_answer import best_answer
from .equilibrium import GameValue, Progress
from .exploiter import answer_with, best_exploiter
from .policies import NotExact, require_plain_policy
from .situations import graph_of
from .solver import on_solve

_MODELLED = (
    *(Nature.BOARD, Nature.CATCHING, Nature.PAYING, "step_limit", "speed", "blocking"),
    *("turns", "steady"),
    *("sight_range", "share_sight", "known_start", "omniscient", "detection"),
)
"""The rules that listing situations takes into account, or that `require_plain_policy` sees to."""
_QUICK = 4e8  # bytes of a game that is solved in some seconds, such as two against one on `thesis`


def worst_case(
    model: PursuitModel,
    side: str = "pursuer",
    step_limit: int | None = None,
    episodes: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """The mean steps of a side's frozen policy against its best answer. It changes nothing.

    If that cannot be worked out, an exploiter is trained for so many `episodes`, from `seed`. Then
    `exact` is false, `why_not_exact` says why, `opponent` says who gave the figure, and the true
    worst case is at least as bad.
    """
    with answered(model, side, step_limit, episodes, seed, progress, keep=False) as result:
        return result


@contextmanager
def answered(
    model: PursuitModel,
    side: str = "pursuer",
    step_limit: int | None = None,
    episodes: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    keep: bool = True,
    with_value: bool = True,
) -> Iterator[dict[str, Any]]:
    """Gives `worst_case`. In the block the model is frozen, and the answer is the other side.

    Without `with_value`, the game is solved only if a perfect player takes part.
    """
    if side not in ROLES:
        raise InputError(f"expected pursuer or evader, not {side!r}.", about="side")
    episodes = episodes if episodes is None else checked_as("episodes", "episodes", episodes)
    show = progress or (lambda *_: None)
    with ExitStack() as stack:
        stack.enter_context(frozen(model, seed, step_limit))
        team = model.roster.side(side)
        with on_solve(progress) if progress else nullcontext():
            is_quick = model.roster.solver.is_quick(_QUICK)
            value = _value_of(model) if is_quick and (with_value or _is_perfect(team)) else None
            why, error, opponent = None, 0.0, None
            try:
                steps = _exactly(model, team, value, keep, show)
            except NotExact as reason:
                finding = best_exploiter(model, team, is_quick, episodes, seed, show)
                why, (steps, error, opponent) = str(reason), stack.enter_context(finding)
        sign = 1 if side == "pursuer" else -1
        if why and value and sign * steps < sign * value.floor_steps:  # by the luck of the sample
            steps, error, opponent = value.floor_steps, 0.0, "perfect"
        yield {
            "worst_steps": steps,
            "exact": why is None,
            "value": value and value.floor_steps,
            "side": side,
            "step_limit": model.settings.step_limit,
            "why_not_exact": why,
            "standard_error": error,
            "opponent": opponent,
        }


def _value_of(model: PursuitModel) -> GameValue:
    return model.roster.solver.known_value() or model.roster.solver.equilibrium().value


def _is_perfect(team: list[PlayerAgent]) -> bool:
    are_ours = all(isinstance(a.strategy, Perfect) and not overridden(a.strategy) for a in team)
    return are_ours and all(agent.is_told for agent in team)


def _exactly(
    model: PursuitModel,
    team: list[PlayerAgent],
    value: GameValue | None,
    keep: bool,
    progress: Progress,
) -> float:
    if changed_rule(model):
        raise NotExact("a subclass has changed the rules")
    if rule := model.settings.rule_besides(_MODELLED, *(agent.own for agent in model.players)):
        raise NotExact(f"it is not worked out under the rule {rule}")
    if len(model.evaders) > 1:
        raise NotExact("there are several evaders")
    others, limit = other_side(team[0]), model.settings.step_limit
    if value and _is_perfect(team):
        answer_with(others if keep else [], "perfect")
        return value.pursuer_worst_steps if team[0].role == "pursuer" else value.evader_worst_steps
    for agent in team:
        require_plain_policy(agent)
    graph = graph_of(model, team, lambda count: progress("Listing situations", count, 0))
    steps, tables = best_answer(model, team, graph, keep, lambda n: progress("Answering", n, limit))
    if keep:
        model.roster.shared[others[0].role] = {
            f"answer.{name}": each for name, each in tables.items()
        }
        answer_with(others, BestAnswer)
    return min(float(steps.mean()), float(limit))
