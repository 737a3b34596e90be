"""Carry a comparison out, and write its folder."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...agents.errors import InputError, PursuitWarning
from ...agents.support.paths import given_path
from ...model.settings.config import plain_settings
from ...model.settings.declaration import FROZEN_EPISODES
from ...model.settings.keys import ROLES
from ...model.settings.settings import Settings
from ...model.subclasses import game_class
from ..figures.heat_maps import comparison_heat_map
from ..figures.style import checked_format, save_figure
from ..files import locked, require_free_folder, save_csv, save_report, write_bytes
from ..progress import progress_bar
from ..sweeps.workers import check_workers
from .comparison import Comparison
from .contenders import contenders_of, maps_of
from .matches import COMMON, Tournament
from .playing import find_worst_cases, play_matches
from .tables import caption, table_of
from .worst_cases import WorstCases

MANIFEST, REPORT = "comparison.json", "report.html"
_MOST_ROWS = 500  # of differences, in the report


def compare(
    pursuers: Any,
    evaders: Any,
    maps: Any = None,
    *,
    episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    out: str | Path | None = None,
    game: Any = None,
    workers: int | None = None,
    scheduler: str | None = None,
    worst_case: bool = False,
    figures: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Comparison:
    """Play every pursuer against every evader on every map, frozen and from the same starts.

    A side is a list of names, classes or objects, in which `run:FOLDER` is a run or a sweep that
    has kept its runs. It may also be a dict by name, in which a list is of one set-up's runs from
    several seeds. The other keywords are the rules. Without `out`, nothing is written.
    With `worst_case`, each pursuer also gets its mean steps against the best answer on each map.

    The results do not depend on `workers` or `scheduler`. Without them, only a long comparison
    that has no code of yours is spread over the cores.
    """
    check_workers(workers)
    if own := settings.keys() & {*ROLES, "state", *(["map"] if maps is not None else [])}:
        raise InputError(
            "a comparison takes it from its pursuers, evaders and maps.", about=min(own)
        )
    boards = [settings.pop("map", "thesis")] if maps is None else maps
    boards, figures = maps_of(boards, settings.pop("walls", None)), checked_format(figures)
    rules = Settings.create(**settings, episodes=episodes, seed=seed or 0)
    sides = [
        contenders_of(role, given, [*boards.values()])
        for role, given in zip(ROLES, (pursuers, evaders), strict=True)
    ]
    given = settings | {"episodes": rules.episodes, "seed": rules.seed}
    tournament = Tournament(boards, sides[0], sides[1], given, game_class(game))
    total, asked = tournament.check() * rules.episodes, _request(tournament, rules)
    asked |= {"worst_case": True} if worst_case else {}
    with _claimed(out, asked) as folder:
        for note in tournament.notes:
            warnings.warn(note, PursuitWarning, stacklevel=2)
        with progress_bar("Frozen episodes", total, shown=progress) as advance:
            played = play_matches(tournament, workers, scheduler, advance)
        worst = []
        if worst_case:
            matches = (cases := WorstCases(tournament, played)).matches()
            with progress_bar("Worst cases", len(matches), shown=progress) as advance:
                found = find_worst_cases(tournament, matches, workers, scheduler, advance)
            worst = cases.columns(found)
        comparison = Comparison.of(played, rules, [*tournament.notes], worst)
        if folder:
            _write(comparison, asked, folder, figures)
    return comparison


def _request(tournament: Tournament, rules: Settings) -> dict[str, Any]:
    """What was asked for, as JSON."""
    plain = plain_settings(rules)
    request = {
        "pursuers": [each.name for each in tournament.pursuers],
        "evaders": [each.name for each in tournament.evaders],
        "maps": [*tournament.maps],
        "episodes": rules.episodes,
        "seed": rules.seed,
        "game": tournament.game.__name__,
        "rules": {name: plain[name] for name in COMMON if name != "map"} | rules.parameters,
    }
    return json.loads(json.dumps(request, default=str))


@contextmanager
def _claimed(out: str | Path | None, request: dict[str, Any]) -> Iterator[Path | None]:
    """A folder that is empty, or that has this very comparison."""
    if out is None:
        yield None
        return
    folder = given_path(out)
    _require_empty_or_same(folder, request)  # before the lock, which leaves a file behind
    with locked(folder):
        _require_empty_or_same(folder, request)
        yield folder


def _require_empty_or_same(folder: Path, request: dict[str, Any]) -> None:
    """Worst cases may be added to a comparison, but are not thrown away."""
    what = "another comparison" if (folder / MANIFEST).exists() else None
    with suppress(OSError, ValueError, TypeError):
        stored = json.loads((folder / MANIFEST).read_bytes())
        if request in (stored, stored | {"worst_case": True}):
            return
        if stored == request | {"worst_case": True}:
            what = "this comparison with --worst-case"

    def refusal(name: str) -> str:
        return f"{folder} holds {what or name}, which is never overwritten. Choose another --out."

    require_free_folder(folder, refusal)


def _write(
    comparison: Comparison, request: dict[str, Any], folder: Path, figures: str | None
) -> None:
    write_bytes(folder / MANIFEST, json.dumps(request, indent=1).encode())
    for name in ("results", "differences", "matches"):
        save_csv(getattr(comparison, name), folder / f"{name}.csv")
    write_bytes(folder / "table.md", comparison.markdown().encode())
    write_bytes(folder / "table.tex", comparison.latex().encode())
    save_figure(comparison_heat_map(comparison), folder / "heatmap.png", also=figures)
    defaults = plain_settings(Settings.create())
    save_report(
        Path(__file__).with_name(REPORT),
        folder / REPORT,
        comparison=comparison,
        request=request,
        changed={n: value for n, value in request["rules"].items() if value != defaults.get(n)},
        table=table_of(comparison),
        caption=caption(comparison),
        results=comparison.results.to_dict("records"),
        differences=comparison.differences.head(_MOST_ROWS).to_dict("records"),
    )
