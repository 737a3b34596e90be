"""What `pursuit serve` shows: the page, on the lab that the tab's key opens."""

from typing import Any, cast

import solara

from ..agents.support.errors import InputError
from .lab.keeper import Keeper, Visit
from .page import LabPage
from .widgets import Data, Door

keeper: Keeper | None = None  # the server sets it before any page is made


@solara.component
def Layout(children: Any = ()) -> None:
    """In place of Solara's app bar and padding."""
    solara.Div(children=list(children))


@solara.component
def Page() -> None:
    held = solara.use_ref(cast(Visit | None, None))
    state, set_state = solara.use_state({})

    def leave() -> None:
        if keeper and held.current:
            keeper.leave(held.current)
            held.current = None

    def enter(command: Data) -> None:
        assert keeper
        leave()
        try:
            held.current = keeper.enter(str(command.get("key") or ""))
        except InputError as error:
            set_state({"refusal": str(error)})
        else:
            set_state({"key": held.current.key})

    def is_still_ours() -> bool:
        if held.current and not held.current.lost:
            return True
        set_state({"elsewhere": True})
        return False

    solara.use_effect(lambda: leave, [])
    with solara.Div():
        solara.Title("sarsa-pursuit")
        Door(state=state, event_command=enter)
        if held.current and "key" in state:
            LabPage(held.current.lab, is_still_ours).key(held.current.key)
