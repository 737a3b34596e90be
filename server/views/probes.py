"""What the tests of the frozen policy have found: its means, its worst case and its heat maps."""

import math
from typing import Any

from ...model.game.collector import summarise
from ...model.settings.declaration import FROZEN_EPISODES
from ..session.experiment import HEAT_MAPS, Experiment, FoundAnswer
from ..session.recorder import Recorder
from . import counted, number
from .board import SCALE, shaded

Data = dict[str, Any]


def probes_of(experiment: Experiment) -> Data:
    found, frozen = experiment.worst_case, experiment.frozen
    return {
        "frozen_episodes": number(FROZEN_EPISODES),
        "evaluation": _evaluation(experiment),
        "worst_case": found and _worst_case(found) + _if_old(found.trained, experiment),
        "can_replay": bool(found and found.trained == experiment.episodes),
        "heat_maps": list(HEAT_MAPS),
        "heat_shown": experiment.heat_shown,
        "learning": not frozen,
        "tally": frozen and _tally(frozen),
    }


def heat_of(experiment: Experiment) -> Data | None:
    """The heat map on show. Cells with a count of 0 stay grey."""
    of, maps, board = experiment.heat_shown, experiment.heat_maps, experiment.model.board
    if not (of and maps):
        return None
    by_cell = getattr(maps.counts, of)[tuple(board.xy.T)].tolist()
    counts = {cell: count for cell, count in enumerate(by_cell) if count}
    return {
        "title": f"{HEAT_MAPS[of]} in {counted(maps.counts.episodes, 'frozen episode')}",
        "trained": counted(maps.trained, "episode"),
        "layers": [layer for layer, _ in shaded(board, counts)],
        "scale": SCALE,
        "range": [number(end(counts.values())) for end in (min, max)] if counts else None,
    }


def _evaluation(experiment: Experiment) -> str | None:
    if not (evaluation := experiment.evaluation):
        return None
    steps, caught = evaluation.metrics["mean_steps"], evaluation.metrics["capture_rate"]
    means = f"{number(steps, 1)} steps on average, and {caught:.1%} caught."
    return means + _if_old(evaluation.trained, experiment)


def _worst_case(found: FoundAnswer) -> str:
    result = found.result
    side, steps = result["side"], number(result["worst_steps"], 1)
    limit = result["step_limit"]
    if side == "pursuer" and math.isclose(result["worst_steps"], limit):
        words = f"The pursuers' worst case is the limit: an evader can last all {limit:,} steps."
    elif result["exact"]:
        words = f"The {side}s' worst case is {steps} steps, of at most {limit:,}."
    else:
        bound = "at least" if side == "pursuer" else "at most"
        words = (
            f"The {side}s' worst case is {bound} {steps} ± {number(result['standard_error'], 1)} "
            f"steps. This is only a bound, since {result['why_not_exact']}. "
            f"The opponent that did most harm was {result['opponent']}."
        )
    if (value := result["value"]) is None:
        return words
    if math.isclose(value, limit):
        return f"{words} A perfect evader lasts to the limit against any pursuer in this game."
    return f"{words} Perfect play on both sides takes {number(value, 1)}."


def _if_old(trained: int, experiment: Experiment) -> str:
    is_old = trained != experiment.episodes
    return f" That was after {counted(trained, 'episode')} of training." if is_old else ""


def _tally(recorder: Recorder) -> str:
    history, limit = recorder.model.episode_record, recorder.model.settings.step_limit
    if not len(history):
        return "Frozen so far: no episode has ended."
    means = summarise(history.model_vars, last=None, step_limit=limit)
    steps, caught = means["mean_steps"], means["capture_rate"]
    played = counted(len(history), "episode")
    return f"Frozen so far: {played}, {number(steps, 1)} steps, {caught:.0%} caught."
