"""The board and the curve. Both work in any `SolaraViz`: `components=[Board, Curve]`.

With "Use Threads" the model steps while they are drawn. So they read copies, and ask no learner.
"""

import solara
from mesa.visualization.utils import update_counter

from ..model.pursuit_model import PursuitModel
from .session.experiment import COLUMNS, BinnedCurve
from .session.recorder import Frame
from .views.board import COLOURS, frame_of, terrain_of
from .views.chart import chart_of
from .widgets import BoardView, CurveView

# Their colours are made for white, so they bring it along into a dark theme.
_SHEET = {"height": "400px", "padding": "8px", "background": "white", "border-radius": "4px"}


@solara.component
def Board(model: PursuitModel) -> None:
    """Walls, agents, their trails, and what the pursuers see and remember."""
    update_counter.get()
    terrain = solara.use_memo(lambda: terrain_of(model.settings.map), [model.board])
    frame = frame_of(model.board, Frame.of(model, with_decisions=False))
    with solara.Div(style=_SHEET):
        BoardView(colours=COLOURS, terrain=terrain, frame=frame)


@solara.component
def Curve(model: PursuitModel) -> None:
    """The reward and the capture rate, by episode."""
    update_counter.get()
    history = model.datacollector
    curve = solara.use_memo(
        lambda: chart_of(BinnedCurve.of({name: history.column(name) for name in COLUMNS})),
        [history, len(history)],
    )
    with solara.Div(style=_SHEET):
        CurveView(colours=COLOURS, curve=curve)
