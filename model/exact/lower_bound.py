"""The lower bound: the least mean steps of a pursuer that sees all and knows the strategy."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.board import read_only
from ...agents.errors import InputError
from ...agents.natures import Nature
from ...agents.pool import Pool
from ...agents.strategies.perfect import PerfectEvader
from ...agents.strategies.strategy import Strategy
from ...agents.support.digest import digest_of, source_digest
from ...agents.support.flags import declared_pure, is_scripted
from ..cache import SOLVED
from ..compiled.tabulate import NotPure, tabulate
from ..frozen_play.evaluation import frozen
from ..game.changed_rules import changed_rule
from ..jit.functions import IS_TURNED_OFF
from ..maps.sight import visible_pairs
from ..pursuit_model import PursuitModel
from ..settings.keys import Key
from ..settings.kinds import class_of
from ..settings.memory import GIB, too_much_memory
from ..settings.settings import Settings
from .backups import CAUGHT, Grasp, Pursuit, back_up, best_action, reachable, start_slots
from .best_answer import best_answer
from .equilibrium import GameValue
from .policies import NotExact
from .situations import graph_of
from .solver import on_solve, watching

_BYTES_A_STATE = 25  # three values and a flag
_SETTLED = 1e-10
_MODELLED = (
    *(Nature.BOARD, Nature.PAYING, "step_limit", "speed", "capture_range", "swap_captures"),
    *("sight_range", "omniscient", "blocking", "share_sight"),  # the last two need teammates
)
_CHEAP = 1.5e8  # states × steps that take about a second at worst


@dataclass(frozen=True)
class Solution:
    floor_steps: float
    """A lower bound on any pursuer's mean steps, over all starts. A miss counts as the limit."""
    hopeless_starts: float
    """The share of starts from which no pursuer can catch the evader within the step limit."""
    states: int
    """How many states can be reached."""
    _settings: Settings = field(repr=False)
    _work: tuple[Pursuit, NDArray[np.float64], NDArray[np.bool_]] | None = field(repr=False)

    @cached_property
    def best_reward(self) -> float:
        """The highest mean reward for an episode. It takes as long again to work out."""
        chase, _, found = self._worked_out()
        return _best_reward(chase, found, self._settings)

    def action(self, pursuer: int, evader: int, seen: int) -> int:
        """The best action with all the steps still to go. `seen` is the evader's last sighting."""
        return best_action(*self._worked_out()[:2], pursuer, evader, seen)

    def _worked_out(self) -> tuple[Pursuit, NDArray[np.float64], NDArray[np.bool_]]:
        if self._work is None:
            raise InputError("Under turns or steady, solve gives only the bound on the steps.")
        return self._work


def solve(*, progress: Callable[[int], object] | None = None, **settings: Any) -> Any:
    """The lower bound against an evader. `progress` gets the steps done.

    For a pure strategy against one pursuer it is a `Solution`, and for `perfect` a `GameValue`.
    """
    checked = Settings.create(**settings)
    if any(map(_is_perfect, checked.team("evader"))):
        return _game_value(checked, progress)
    if (checked.n_pursuers, checked.n_evaders) != (1, 1):
        raise InputError(
            "n_pursuers and n_evaders: the solver plays one against one, or a team against perfect."
        )
    # The pursuer's kind plays no part, so it must not count against max_memory.
    model = PursuitModel(**checked.replace(pursuer="random", episodes=1).keywords())
    if rule := _unmodelled(model, "turns", "steady"):
        raise InputError("the solver does not model this, so it can give no bound.", about=rule)
    evader = model.evaders[0]
    if len(evader.minds) > 1:
        raise InputError(
            "the solver takes one strategy. Solve each member of a pool.", about="evader"
        )
    if not isinstance(strategy := evader.strategy, Strategy) or not declared_pure(strategy):
        name = type(strategy).__name__
        raise NotPure(f"evader: the solver needs a strategy that is declared pure; {name} is not.")
    if checked.turns or checked.steady:
        return _as_a_best_answer(model, progress or (lambda _: None))
    _check_memory(model, remembers=False)  # before a table over pairs is made
    remembers = not is_scripted(strategy) or _remembers(tabulate(strategy, evader.board).outcomes)
    _check_memory(model, remembers and not evader.is_told)
    chase, limit = _chase(model, strategy), checked.step_limit
    found = reachable(chase, _slots(chase))
    bound, hopeless, saved = _least_steps(chase, found, limit, progress)
    return Solution(bound, hopeless, int(np.count_nonzero(found)), checked, (chase, saved, found))


def _as_a_best_answer(model: PursuitModel, progress: Callable[[int], object]) -> Solution:
    """The slower way, which knows whose turn it is."""
    try:
        graph = graph_of(
            model, model.evaders, lambda count: watching()("Listing situations", count, 0)
        )
    except NotExact as why:
        advice = "Use a smaller map, or a speed with a short cycle, such as 0.5"
        raise InputError(f"This game cannot be solved, as {why}. {advice}.") from None
    steps, limit = (
        best_answer(model, model.evaders, graph, False, progress)[0],
        model.settings.step_limit,
    )
    bound, hopeless = float(np.minimum(steps, limit).mean()), float((steps > limit).mean())
    return Solution(bound, hopeless, len(graph.situations), model.settings, None)


def _is_perfect(kind: Any) -> bool:
    return not isinstance(kind, Pool) and class_of("evader", kind) is PerfectEvader


def _game_value(settings: Settings, progress: Callable[[int], object] | None) -> GameValue:
    watcher = watching()

    def show(what: str, done: int, total: int) -> None:
        watcher(what, done, total)
        if progress and what == "Solving":
            progress(done)

    with on_solve(show):
        model = PursuitModel(**settings.replace(pursuer="random", episodes=1).keywords())
    return model.roster.solver.equilibrium().value


def _unmodelled(model: PursuitModel, *known: str) -> str | None:
    """The setting that stands in the solver's way. What the pursuer can see plays no part."""
    settings, evader = model.settings, model.evaders[0]
    if evader.guesses:
        return f"{type(evader.mind.strategy).__name__}.tracks"
    owns = evader.own, model.pursuers[0].own._replace(detection=1)
    rule = settings.rule_besides((*_MODELLED, *known), *owns)
    return Key.of("evader", None, rule) if rule and rule in evader.given else rule


def known_lower_bound(model: PursuitModel, step_limit: int | None = None) -> float | None:
    """The lower bound of a model's game, if `solve` has cached it or it is cheap to compute."""
    strategy, settings, board = model.evaders[0].strategy, model.settings, model.board
    limit = step_limit or settings.step_limit
    if type(strategy) is PerfectEvader and not changed_rule(model):
        with frozen(model, step_limit=limit) if limit != settings.step_limit else nullcontext():
            value = model.roster.solver.equilibrium().value
        # It is the value, unless there was no room for a strategy that follows the clock.
        return value.floor_steps if value.is_reached else value.evader_worst_steps
    if len(model.players) > 2 or not isinstance(strategy, Strategy) or board.cells > 1000:
        return None
    if _unmodelled(model) or changed_rule(model):
        return None
    if board.cells > 200 and not is_scripted(strategy):
        return None  # even looking in the cache would be slow
    try:
        chase = _chase(model, strategy)
    except Exception:  # the strategy is not pure, or fails in a situation that play may never meet
        return None
    if known := SOLVED.recall(_key(chase, limit)):
        return float(bytes(known))
    if _slots(chase) * limit < _CHEAP and limit <= 1000 and not IS_TURNED_OFF:
        return _least_steps(chase, reachable(chase, _slots(chase)), limit, None)[0]
    return None


def _check_memory(model: PursuitModel, remembers: bool) -> None:
    settings, board = model.settings, model.evaders[0].board
    cells = board.cells
    slots = cells**2
    if remembers:
        hidden = cells * (cells - 1) - visible_pairs(board)
        slots += hidden * (cells - 1)
    needed = model.check_memory() + 37 * cells**2 + _BYTES_A_STATE * slots
    if needed > settings.max_memory * GIB:
        what = f"solving up to {slots:,} states"
        raise too_much_memory(what, needed, settings.max_memory, "Use a smaller map")


def _remembers(outcomes: NDArray[np.uint32]) -> bool:
    return bool((outcomes[:, :, 0] != outcomes[:, :1, 0]).any())


def _chase(model: PursuitModel, strategy: Strategy) -> Pursuit:
    (pursuer, evader), sides = model.players, model.start_cells
    board, speed = evader.board, evader.own.speed
    starts = np.zeros((board.cells, board.cells), dtype=bool)
    starts[np.ix_(sides["pursuer"], sides["evader"])] = True
    np.fill_diagonal(starts, False)
    outcomes, chances = tabulate(strategy, board)
    moving = chances / chances.sum(axis=1, keepdims=True) * speed
    chances = np.column_stack([moving, np.full(len(chances), 1 - speed)])
    if speed == 1:
        chances = np.ascontiguousarray(chances[:, :-1])  # which spares the loops a reply
    sees = np.asarray(board.sees)
    if evader.is_told:  # which is as if it saw everything, and answered as it does
        answers = np.where(sees, outcomes[..., 1], outcomes[..., 0])
        outcomes, sees = np.dstack([answers, answers]), read_only(np.ones_like(sees))
    remembers = _remembers(outcomes)
    sizes = np.where(sees, 1, board.cells if remembers else 1)
    first = sizes.cumsum().reshape(sizes.shape) - sizes
    outcomes.setflags(write=False)
    return Pursuit(
        board.moves,
        board.ways,
        sees,
        np.asarray(board.catches),
        outcomes,
        chances,
        pursuer.own.speed,
        Grasp(model.settings.swap_captures, pursuer.own.capture_range),
        remembers,
        first,
        starts,
    )


def _slots(chase: Pursuit) -> int:
    return int(chase.first[-1, -1]) + 1  # the last pair is a cell with itself, which is in sight


def _least_steps(
    chase: Pursuit, found: NDArray[np.bool_], limit: int, progress: Callable[[int], object] | None
) -> tuple[float, float, NDArray[np.float64]]:
    """The lower bound, the share of hopeless starts, and each state's value."""
    starts = start_slots(chase)
    saved, spare = np.zeros(len(found) + 1), np.zeros(len(found) + 1)
    for steps in range(1, limit + 1):
        least, most = back_up(chase, found, saved, spare)
        saved, spare = spare, saved
        saved[CAUGHT] = steps
        if progress:
            progress(steps)
        if least > 1 - _SETTLED:  # every further step would be saved in full
            bound = steps - saved[starts].mean()
            break
        if most == 0 and steps > 1:  # no capture can ever happen
            bound = limit
            break
    else:
        bound = limit - saved[starts].mean()
    # A capture in the last step saves nothing, so it takes one more step to show up.
    back_up(chase, found, saved, spare)
    hopeless = float((spare[starts] == 0).mean())
    SOLVED.remember(_key(chase, limit), repr(float(bound)).encode())
    return float(bound), hopeless, saved


def _best_reward(chase: Pursuit, found: NDArray[np.bool_], settings: Settings) -> float:
    step, capture, limit = settings.step_reward, settings.capture_reward, settings.step_limit
    values, spare = np.zeros(len(found) + 1), np.zeros(len(found) + 1)
    close = _SETTLED * max(abs(step), abs(capture))
    for steps in range(1, limit + 1):
        values[CAUGHT] = capture - step * steps
        least, most = back_up(chase, found, values, spare)
        values, spare = spare, values
        if -step - close <= least <= most <= -step + close:  # more steps would change nothing
            return float(values[start_slots(chase)].mean() + step * steps)
    return float(values[start_slots(chase)].mean() + step * limit)


def _key(chase: Pursuit, limit: int) -> str:
    return f"lower bound {digest_of(source_digest(), limit, *chase)}"
