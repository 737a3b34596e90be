"""The page, in a browser's tab or a notebook's cell.

Each of its panels is a small template, which is given plain data and sends commands.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import solara

from ..agents.errors import InputError
from ..model.pursuit_model import PursuitModel
from . import widgets
from .commands import handle, refresh, reporting
from .session.options import ServerOptions
from .session.session import Session
from .session.store import Connection, SessionStore
from .views import panels
from .views.board import COLOURS, frame_of, terrain_of
from .views.chart import chart_of, runs_of
from .views.form import form_of
from .views.header import header_of, preview_of, unused_starts_of
from .views.policy import policy_of, q_values_of
from .views.probes import heat_of, probes_of
from .widgets import Connector, Data, Drawer, Handler

_CSS = (Path(__file__).parent / "templates/page.css").read_text(encoding="utf-8")
# A click anywhere in the page brings it the keys, and JupyterLab leaves those to us.
_OWN_KEYS = {"tabindex": "-1", "data-lm-suppress-shortcuts": "true"}
_QUICK_SECONDS = 0.1
store: SessionStore | None = None  # the server sets it before any page is made


@solara.component
def SessionPage(session: Session, is_ours: Callable[[], bool] = lambda: True) -> None:
    """The panels of one session. They send commands only while `is_ours`."""
    _, redraw = solara.use_state(0)
    solara.use_memo(lambda: refresh(session), [])

    def send(command: Data) -> None:
        if is_ours():
            handle(session, command)
            redraw(session.revision)

    with session.lock, solara.Div(classes=["pursuit-page"], style=COLOURS, attributes=_OWN_KEYS):
        experiment, goal = session.experiment, session.job.goal if session.job else 0
        board, recorder = experiment.model.board, experiment.recorder
        policy = _use_policy(session)
        game_map = experiment.sketch or experiment.settings.map
        terrain = solara.use_memo(lambda: terrain_of(game_map), [game_map, game_map.torus])
        heat = solara.use_memo(
            lambda: heat_of(experiment), [experiment.heat_maps, experiment.heat_shown]
        )
        welcome = solara.use_memo(
            lambda: panels.welcome_of(experiment),
            [experiment, experiment.story, experiment.faces_answer, bool(experiment.duel)],
        )
        form = solara.use_memo(
            lambda: form_of(session),
            [session.form_version, session.faults, session.draft, session.respelt],
        )
        curves = [experiment, experiment.episodes, [earlier.hidden for earlier in session.earlier]]
        chart = solara.use_memo(
            lambda: chart_of(
                experiment.curve, session.earlier, goal, experiment.lower_bound, experiment.settings
            ),
            [*curves, goal, experiment.lower_bound],
        )
        runs = solara.use_memo(lambda: runs_of(session), [*curves, experiment.evaluation])

        solara.Style(_CSS)
        with solara.Div(classes=["lab"]):
            widgets.Header(state=header_of(session), event_command=send)
            widgets.Welcome(state=welcome, event_command=send)
            with solara.Div(classes=["card", "watch"]):
                widgets.Clock(clock=panels.clock_of(session), event_command=send)
                widgets.BoardView(
                    colours=COLOURS,
                    terrain=terrain,
                    frame=frame_of(board, recorder.frame, panels.seen_label(recorder)),
                    policy=policy,
                    heat=heat,
                    hint=panels.hint_of(session),
                    event_command=send,
                    interactive=True,
                )
                if experiment.duel:
                    widgets.DuelPanel(
                        duel=panels.duel_of(session, experiment.duel), event_command=send
                    )
                if sides := unused_starts_of(session):
                    widgets.UnusedStarts(sides=sides, event_command=send)
            with solara.Div(classes=["card", "learn"]):
                widgets.Trainer(status=panels.status_of(session), event_command=send)
                widgets.CurveView(colours=COLOURS, curve=chart)
                widgets.Runs(runs=runs, event_command=send)
            with solara.Div(classes=["drawers"]):
                _drawers(session, form, send)
            if preview := preview_of(session):
                widgets.MapPreview(preview=preview, event_command=send)


def _drawers(session: Session, form: Data, send: Handler) -> None:
    """All that is not on the first screen, by job."""
    with Drawer(title="See why it moves", about="Its Q-values, and its whole policy"):
        widgets.QValues(q_values=q_values_of(session.experiment), event_command=send)
    with Drawer(title="Test it", about="Frozen play, its worst case, and heat maps"):
        widgets.Probes(probes=probes_of(session.experiment), event_command=send)
    with Drawer(title="Play yourself", about="Take the place of either side"):
        widgets.Sides(event_command=send)
    with Drawer(title="Draw on the map", about="Walls, start cells, and who stands where"):
        widgets.Tools(state=panels.tools_of(session), event_command=send)
    wanted = list(session.faults or session.draft)
    with Drawer(title="Settings", about="Players, pools, learning and rules", wanted=wanted):
        widgets.SettingsForm(form=form, event_command=send)


def _use_policy(session: Session) -> Data | None:
    """The policy on show. One that is slow to work out is not worked out for every frame."""
    experiment = session.experiment
    picked, inspected, as_hidden = experiment.picked, experiment.inspected, experiment.as_hidden
    last = solara.use_memo(dict, [experiment, picked, inspected, as_hidden])
    if picked is not None and (started := time.monotonic()) >= last.get("due", 0):
        with reporting(session, "The policy cannot be shown. "):
            agent = experiment.recorder.model.players[inspected]
            last["policy"] = policy_of(agent, picked, as_hidden)
        if (took := time.monotonic() - started) > _QUICK_SECONDS:
            last["due"] = started + 10 * took
    return last.get("policy")


@solara.component
def Layout(children: Any = ()) -> None:
    """In place of Solara's app bar and padding."""
    solara.Div(children=list(children))


@solara.component
def Page() -> None:
    """What `pursuit serve` shows: the page, on the session that the tab's key opens."""
    held = solara.use_ref(cast(Connection | None, None))
    state, set_state = solara.use_state({})

    def disconnect() -> None:
        if store and held.current:
            store.disconnect(held.current)
            held.current = None

    def connect(command: Data) -> None:
        assert store
        disconnect()
        try:
            held.current = store.connect(str(command.get("key") or ""))
        except InputError as error:
            set_state({"refusal": str(error)})
        else:
            set_state({"key": held.current.key})

    def is_still_ours() -> bool:
        if held.current and not held.current.lost:
            return True
        set_state({"elsewhere": True})
        return False

    solara.use_effect(lambda: disconnect, [])
    with solara.Div():
        solara.Title("sarsa-pursuit")
        Connector(state=state, event_command=connect)
        if held.current and "key" in state:
            SessionPage(held.current.session, is_still_ours).key(held.current.key)


class Laboratory:
    """The page that `pursuit serve` shows, for a model of yours. End a cell with it to see it.

    What is trained in the page is trained in that model. A change of settings in the page starts
    a new model and leaves yours as it is; `model` is always the one in the page.
    """

    def __init__(self, model: PursuitModel | None = None) -> None:
        self._session = Session(ServerOptions.for_model(model or PursuitModel()))
        self._widget, self._rendering = solara.render(SessionPage(self._session))

    @property
    def model(self) -> PursuitModel:
        return self._session.experiment.model

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._widget._repr_mimebundle_(**options)
