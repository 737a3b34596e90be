"""`make results`: the tables of docs/results.md, but for the verdicts on the thesis."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from common import scattered_map, table

from pursuit.agents import Knowledge, Strategy, best_of
from pursuit.batch import diagnose, interval
from pursuit.batch.diagnosis import CAUSES
from pursuit.model import PursuitModel, cop_number, evaluate, frozen, solve
from pursuit.model.maps.map import GRIDS

SEEDS = range(100, 110)  # `tuned` was tuned on seeds 0 to 2
EVADERS = ("flee", "random")


class ChaseAnyPath(Strategy):
    """`chase`, choosing at random among the shortest paths."""

    pure = True

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        board, own, sought = knowledge.board, knowledge.cell, knowledge.target.cell
        return best_of(
            -int(left) * (own != sought) for left in board.distances[board.moves[own], sought]
        )


def trained(episodes: int, seed: int, **settings: Any) -> PursuitModel:
    model = PursuitModel(seed=seed, **settings)
    model.train(episodes)
    return model


def scores(episodes: int, seeds: range = SEEDS, **settings: Any) -> np.ndarray:
    """Frozen steps and capture rate for each seed. A seed's starts are the same for all."""
    results = [evaluate(trained(episodes, seed, **settings), seed=seed) for seed in seeds]
    return np.array([[result["mean_steps"], result["capture_rate"]] for result in results])


def shown(found: np.ndarray) -> str:
    (steps, caught), _, (high, _) = interval(found)
    return f"{steps:.2f} ± {high - steps:.2f} ({caught:.1%})"


def pursuers() -> None:
    tuned = {"preset": "tuned"}
    rows = {
        "The thesis's SARSA": (10_000, {"preset": "thesis"}),
        "`standard`": (10_000, {}),
        "`research`": (10_000, {"preset": "research"}),
        "`chase`": (0, {"pursuer": "chase"}),
        "`chase`, with ties broken at random": (0, {"pursuer": ChaseAnyPath}),
        "`tuned`": (10_000, tuned),
        "`tuned`, for longer": (1_000_000, tuned),
        "`tuned`, untrained": (0, tuned),
        "`tuned` without `head_start`": (10_000, tuned | {"pursuer.head_start": False}),
        "`tuned` without `all_actions`": (10_000, tuned | {"pursuer.all_actions": False}),
        "`tuned` without replay": (10_000, tuned | {"pursuer.replays": 0}),
        "`tuned` with the state `last_seen`": (10_000, tuned | {"state": "last_seen"}),
    }
    lines = [
        [name, f"{episodes:,}", *(shown(scores(episodes, evader=e, **given)) for e in EVADERS)]
        for name, (episodes, given) in rows.items()
    ]
    bounds = ["The lower bound", "", *(f"{solve(evader=e).floor_steps:.2f}" for e in EVADERS)]
    table(
        "Pursuers",
        ["Pursuer", "Episodes of training", "Against `flee`", "Against `random`"],
        [*lines, bounds],
    )


def presets() -> None:
    set_ups = {
        "Two pursuers against `dodge`": {"evader": "dodge", "n_pursuers": 2},
        "One against `flee`, on `rooms`": {"map": "rooms"},
    }
    names = ("thesis", "standard")
    rows = [
        [label, *(shown(scores(200_000, SEEDS[:5], preset=name, **given)) for name in names)]
        for label, given in set_ups.items()
    ]
    table("Presets", ["Set-up", *(f"`{name}`" for name in names)], rows)


def maps() -> None:
    rows = []
    for game_map in (*GRIDS, *(scattered_map(11, 92, seed) for seed in (1, 2, 3))):
        row = [getattr(game_map, "name", game_map), "{}, {}".format(*cop_number(map=game_map))]
        for evader in EVADERS:
            bound = solve(map=game_map, evader=evader).floor_steps
            steps = scores(10_000, preset="tuned", map=game_map, evader=evader)[:, 0].mean()
            row += [f"{bound:.2f}", f"{steps / bound:.2f}"]
        rows.append(row)
    header = [
        "Map",
        "Cop number, and capture time",
        "Lower bound, `flee`",
        "`tuned` ÷ that bound",
        "Lower bound, `random`",
        "`tuned` ÷ that bound",
    ]
    table("Maps", header, rows)


def kit() -> None:
    set_ups = [
        *({"pursuer": name} for name in ("sarsa", "expected_sarsa", "q_learning", "sarsa_lambda")),
        {"pursuer": "replay_sarsa"},
        *({"state": name} for name in ("full", "relative", "guess")),
        *({"evader": name} for name in ("dodge", "hide", "learner")),
        {"evader": "dodge", "n_pursuers": 2},
        {"evader": "dodge", "n_pursuers": 2, "state": "team"},
        {"evader": "hide", "n_pursuers": 2},
    ]
    rows = []
    for given in set_ups:
        name = ", ".join(f"`{key}={value}`" for key, value in given.items())
        found = scores(200_000, SEEDS[:5], preset="research", **given)
        rows.append([name, shown(found), f"{_share_seen(given):.0%}"])
    table("The kit", ["Set-up", "Frozen steps", "Evader in sight"], rows)


def _share_seen(given: dict[str, Any]) -> float:
    model, seen = trained(200_000, SEEDS[0], preset="research", **given), []
    with frozen(model):
        for _ in range(40_000):
            model.step()
            seen.append(model.pursuers[0].sees(model.evaders[0]))
    return float(np.mean(seen))


def misses() -> None:
    columns = []
    for gamma_decay in (0.875, 1):
        models = [
            trained(10_000, seed, preset="thesis", gamma_decay=gamma_decay) for seed in SEEDS[:5]
        ]
        found = [miss for model in models for miss in diagnose(model).misses]
        causes = Counter(miss.cause for miss in found)
        signs = Counter(sign for miss in found for sign in miss.signs)
        shares = [f"{causes[c] / len(found):.0%} ({signs[c] / len(found):.0%})" for c in CAUSES]
        late, value, lead = np.mean([_effects_of_gamma(model) for model in models], axis=0)
        columns.append([f"{len(found):,}", *shares, f"{late:.0%}", f"{value:.1f}", f"{lead:.2f}"])
    names = [
        "Misses in 10,000 episodes",
        *CAUSES.values(),
        "Updates made after step 80 of an episode",
        "Median value of a state",
        "Median lead of the best action over the next",
    ]
    table("Misses", ["", "With γ's decay", "Without"], zip(names, *columns, strict=True))


def _effects_of_gamma(model: PursuitModel) -> tuple[float, float, float]:
    """The medians are over the states that were visited at least 20 times."""
    pursuer, steps = model.pursuers[0], model.datacollector.column("steps")
    values = np.sort(pursuer.q_table[pursuer.visits >= 20])
    late = np.maximum(steps - 80, 0).sum() / steps.sum()
    return late, np.median(values[:, -1]), np.median(values[:, -1] - values[:, -2])


if __name__ == "__main__":
    for part in (pursuers, presets, maps, kit, misses):
        part()
