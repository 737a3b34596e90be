"""The same model on Mesa's own Matplotlib board, for `frames.py` to compare with."""

import os

from mesa import Agent
from mesa.visualization import SolaraViz, make_space_component
from mesa.visualization.components import AgentPortrayalStyle

from pursuit.model import PursuitModel


def portray(agent: Agent) -> AgentPortrayalStyle:
    colours = {"pursuer": "tab:blue", "evader": "tab:orange"}
    return AgentPortrayalStyle(color=colours.get(getattr(agent, "role", ""), "black"))


model = PursuitModel(seed=0, evader="dodge")
pause = int(os.environ.get("PLAY_INTERVAL", 1))
page = SolaraViz(model, components=[make_space_component(portray)], play_interval=pause)
