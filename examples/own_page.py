"""Our board and curve in Mesa's own SolaraViz. Start it with: solara run examples/own_page.py"""

import solara
from mesa.visualization import SolaraViz

from pursuit.agents import EVADERS
from pursuit.model import PursuitModel
from pursuit.server import Board, Curve


@solara.component
def Page():
    model = solara.use_memo(PursuitModel, [])  # made here, so that each tab has its own
    evader = {"type": "Select", "value": "flee", "values": EVADERS.names(), "label": "Evader"}
    SolaraViz(model, components=[Board, Curve], model_params={"evader": evader})
