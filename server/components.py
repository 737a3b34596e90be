"""The board and the curve. Both work in any `SolaraViz`: `components=[Board, Curve]`."""

import solara
from mesa.visualization.utils import update_counter

from ..model.pursuit_model import PursuitModel
from .session.experiment import BinnedCurve
from .session.recorder import Frame
from .views.board import COLOURS, frame_of, terrain_of
from .views.chart import chart_of
from .widgets import BoardView, CurveView


@solara.component
def Board(model: PursuitModel) -> None:
    """Walls, agents, their trails, and what the pursuers see and remember."""
    update_counter.get()
    terrain = solara.use_memo(lambda: terrain_of(model.settings.map), [model.board])
    with solara.Div(style={"height": "400px"}):
        BoardView(colours=COLOURS, terrain=terrain, frame=frame_of(model.board, Frame.of(model)))


@solara.component
def Curve(model: PursuitModel) -> None:
    """The reward and the capture rate, by episode."""
    update_counter.get()
    history = model.datacollector
    curve = solara.use_memo(lambda: chart_of(BinnedCurve.of(history)), [history, len(history)])
    with solara.Div(style={"height": "400px"}):
        CurveView(colours=COLOURS, curve=curve)
