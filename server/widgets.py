"""Each template as a component. Its arguments are the data that it is given."""

from collections.abc import Callable
from typing import Any

import solara

Data = dict[str, Any]
Handler = Callable[[Data], None]


@solara.component_vue("templates/board.vue")
def BoardView(
    colours: Data,
    terrain: Data,
    frame: Data,
    policy: Data | None = None,
    heat: Data | None = None,
    hint: str = "",
    interactive: bool = False,
    event_command: Handler | None = None,
) -> None: ...


@solara.component_vue("templates/curve.vue")
def CurveView(colours: Data, curve: Data) -> None: ...


@solara.component_vue("templates/header.vue")
def Header(state: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/welcome.vue")
def Welcome(state: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/clock.vue")
def Clock(clock: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/drawer.vue")
def Drawer(title: str, about: str, wanted: Any = (), children: Any = ()) -> None: ...


@solara.component_vue("templates/probes.vue")
def Probes(probes: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/sides.vue")
def Sides(event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/tools.vue")
def Tools(state: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/duel.vue")
def DuelPanel(duel: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/trainer.vue")
def Trainer(status: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/runs.vue")
def Runs(runs: list[Data], event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/q_values.vue")
def QValues(q_values: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/settings.vue")
def SettingsForm(form: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/connection.vue")
def Connector(state: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/preview.vue")
def MapPreview(preview: Data, event_command: Handler | None = None) -> None: ...


@solara.component_vue("templates/starts.vue")
def UnusedStarts(sides: list[Data], event_command: Handler | None = None) -> None: ...
