"""The page: its panels, each a small template that is given plain data and sends commands."""

import time
from collections.abc import Callable
from pathlib import Path

import solara

from . import widgets
from .lab.commands import handle, reporting, settle
from .lab.lab import Lab
from .views import panels
from .views.board import COLOURS, frame_of, terrain_of
from .views.chart import chart_of, runs_of
from .views.form import form_of
from .views.insight import insight_of
from .views.policy import policy_of
from .widgets import Data

_CSS = (Path(__file__).parent / "templates/page.css").read_text(encoding="utf-8")
_OWN_KEYS = {"data-lm-suppress-shortcuts": "true"}  # JupyterLab leaves our keys to us
_QUICK_SECONDS = 0.1


@solara.component
def LabPage(lab: Lab, is_ours: Callable[[], bool] = lambda: True) -> None:
    _, redraw = solara.use_state(0)
    solara.use_memo(lambda: settle(lab), [])

    def send(command: Data) -> None:
        if is_ours():
            handle(lab, command)
            redraw(lab.frame)

    with lab.lock, solara.Div(classes=["pursuit-page"], style=COLOURS, attributes=_OWN_KEYS):
        experiment, goal = lab.experiment, lab.job.goal if lab.job else 0
        board, stage = experiment.model.board, experiment.stage
        policy = _use_policy(lab)
        game_map = experiment.sketch or experiment.settings.map
        terrain = solara.use_memo(lambda: terrain_of(game_map), [game_map])
        welcome = solara.use_memo(lambda: panels.welcome_of(experiment), [experiment])
        form = solara.use_memo(lambda: form_of(lab), [lab.form_version, lab.faults, lab.draft])
        curves = [experiment, experiment.episodes, [earlier.hidden for earlier in lab.earlier]]
        chart = solara.use_memo(
            lambda: chart_of(
                experiment.curve, lab.earlier, goal, experiment.lower_bound, experiment.settings
            ),
            [*curves, goal, experiment.lower_bound],
        )
        runs = solara.use_memo(lambda: runs_of(lab), [*curves, experiment.evaluation])

        solara.Style(_CSS)
        with solara.Div(classes=["lab"]):
            widgets.Header(state=panels.header_of(lab), event_command=send)
            widgets.Welcome(state=welcome, event_command=send)
            with solara.Div(classes=["card", "watch"]):
                widgets.Clock(pulse=panels.pulse_of(lab), event_command=send)
                widgets.BoardView(
                    colours=COLOURS,
                    terrain=terrain,
                    frame=frame_of(board, stage.moment, panels.seen_label(stage)),
                    policy=policy,
                    event_command=send,
                    interactive=True,
                )
                if experiment.duel:
                    widgets.DuelPanel(duel=panels.duel_of(lab, experiment.duel), event_command=send)
                else:
                    widgets.Tools(state=panels.tools_of(lab), event_command=send)
            with solara.Div(classes=["card", "learn"]):
                widgets.Trainer(status=panels.status_of(lab), event_command=send)
                widgets.CurveView(colours=COLOURS, curve=chart)
                widgets.Runs(runs=runs, event_command=send)
            with solara.Div(classes=["card", "understand"]):
                widgets.Insight(insight=insight_of(experiment), event_command=send)
            with solara.Div(classes=["card", "change"]):
                widgets.SettingsForm(form=form, event_command=send)


def _use_policy(lab: Lab) -> Data | None:
    """The policy on show. One that is slow to work out is not worked out for every frame."""
    experiment = lab.experiment
    picked, inspected, as_hidden = experiment.picked, experiment.inspected, experiment.as_hidden
    last = solara.use_memo(dict, [experiment, picked, inspected, as_hidden])
    if picked is not None and (started := time.monotonic()) >= last.get("due", 0):
        with reporting(lab, "The policy cannot be shown. "):
            pursuer = experiment.stage.model.pursuers[inspected]
            last["policy"] = policy_of(pursuer, picked, as_hidden)
        if (took := time.monotonic() - started) > _QUICK_SECONDS:
            last["due"] = started + 10 * took
    return last.get("policy")
