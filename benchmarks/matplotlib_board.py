"""The same model on Mesa's own Matplotlib board, for `frames.py` to compare with."""

from mesa import Agent
from mesa.visualization import SolaraViz, make_space_component
from mesa.visualization.components import AgentPortrayalStyle

from pursuit.model import PursuitModel


def portray(agent: Agent) -> AgentPortrayalStyle:
    colours = {"pursuer": "tab:blue", "evader": "tab:orange"}
    return AgentPortrayalStyle(color=colours.get(getattr(agent, "role", ""), "black"))


page = SolaraViz(PursuitModel(seed=0), components=[make_space_component(portray)], play_interval=1)
