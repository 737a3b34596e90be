"""The page that `pursuit serve` shows."""

from pathlib import Path
from typing import Any

import solara

from ..agents.errors import InputError
from ..batch.runs import matchup
from ..model.maps.reading import MAX_FILE_BYTES
from .components import BoardView, CurveView, Data, Handler
from .drawing import COLOURS, curve_of, frame_of, policy_of, terrain_of
from .host import HOST
from .lab import Lab
from .readouts import happening, insight_of, status_of

_CSS = Path(__file__).with_name("page.css").read_text(encoding="utf-8")


@solara.component_vue("transport.vue")
def Transport(pulse: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("trainer.vue")
def Trainer(status: Data, episodes: int, event_command: Handler | None = None) -> None: ...


@solara.component_vue("insight.vue")
def Insight(insight: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("settings.vue")
def SettingsForm(form: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("header.vue")
def Header(state: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("tools.vue")
def Tools(tools: list[Data], tool: str, event_choose: Any = None) -> None: ...


@solara.component
def Layout(children: Any = ()) -> None:
    """In place of Solara's app bar and padding."""
    solara.Div(children=list(children), style=COLOURS)


def _open_lab() -> Lab | str:
    try:
        return Lab(HOST)
    except InputError as error:
        return str(error)


@solara.component
def Page() -> None:
    lab = solara.use_memo(_open_lab, [])  # made here, so that each tab has its own
    solara.use_effect(lambda: lab.close if isinstance(lab, Lab) else None, [])
    solara.Style(_CSS)
    solara.Title("sarsa-pursuit")
    if isinstance(lab, Lab):
        Laboratory(lab)
    else:
        solara.Text(lab, classes=["refusal"])


@solara.component
def Laboratory(lab: Lab) -> None:
    _, redraw = solara.use_state(0)
    tool, set_tool = solara.use_state("pick")

    def send(command: Data) -> None:
        lab.handle(command)
        redraw(lab.frame)

    def click(cell: Data) -> None:
        name, _, agent = tool.partition(" ")
        send({"do": name} | cell | ({"agent": int(agent)} if agent else {}))

    with lab.lock, solara.Div(classes=["lab"]):
        model, history, goal = lab.model, lab.history, lab.training.goal if lab.training else 0
        title = solara.use_memo(lambda: matchup(model), [model])
        terrain = solara.use_memo(lambda: terrain_of(model.board), [model])
        curve = solara.use_memo(
            lambda: curve_of(history, goal, lab.lower_bound), [model, len(history), goal]
        )
        header = {
            "title": title,
            "message": lab.message,
            "discards": lab.pending and f"{len(history):,}",
            "most_bytes": MAX_FILE_BYTES,
        }
        pulse = {
            "frame": lab.frame,
            "playing": lab.playing,
            "training": lab.training is not None,
            "over": model.episode.over,
            "happening": "" if lab.training else happening(model),
        }
        tools = _tools(lab)
        if tool not in (entry["id"] for entry in tools):
            tool = "pick"
        pursuer = model.pursuers[lab.inspected]
        policy = None if lab.picked is None else policy_of(pursuer, lab.picked, lab.as_hidden)

        with solara.Div(classes=["top"]):
            Header(state=header, event_command=send)
            Downloads(lab)
        with solara.Div(classes=["card", "watch"]):
            Transport(pulse=pulse, event_command=send)
            BoardView(
                colours=COLOURS,
                terrain=terrain,
                frame=frame_of(model),
                policy=policy,
                event_clicked=click,
            )
            Tools(tools=tools, tool=tool, event_choose=set_tool)
        with solara.Div(classes=["card", "learn"]):
            Trainer(status=status_of(lab), episodes=lab.settings.episodes, event_command=send)
            CurveView(colours=COLOURS, curve=curve)
        with solara.Div(classes=["card", "understand"]):
            Insight(insight=insight_of(lab), event_command=send)
        with solara.Div(classes=["card", "change"]):
            SettingsForm(form=lab.form, event_command=send)


@solara.component
def Downloads(lab: Lab) -> None:
    files = {
        "Map": ("map.txt", lab.map_file),
        "Episodes": ("episodes.csv", lab.episodes_file),
        "Run": ("pursuit-run.zip", lab.run_file),
    }
    with solara.Div(classes=["downloads"]):
        solara.Text("Download")
        for label, (name, make) in files.items():
            button = solara.v.Html(tag="button", children=[label], attributes={"title": name})
            solara.FileDownload(make, name, children=[button])


def _tools(lab: Lab) -> list[Data]:
    """What a click on the board can do."""
    players = lab.model.players
    placing = [
        {
            "id": f"place {place}",
            "label": f"Place {agent.role}" + (f" {agent.number}" if len(players) > 2 else ""),
        }
        for place, agent in enumerate(players)
    ]
    return [{"id": "pick", "label": "Show policy"}, {"id": "wall", "label": "Edit walls"}, *placing]
