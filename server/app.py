"""The web application: those of Solara's routes that the page needs, and no others."""

import os
import warnings
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from .messages import OwnMessagesOnly
from .session.store import SessionStore


def make_app(store: SessionStore, names: list[str]) -> Starlette:
    """The application, which answers to these host names. It can be made once in a process."""
    _set_up_solara(store)
    from solara.server import server, settings
    from solara.server import starlette as solara

    def files(folder: os.PathLike[str]) -> StaticFiles:
        return StaticFiles(directory=folder, follow_symlink=True)  # installers may link files

    async def page(request: Request) -> Response:
        # Solara would let a link choose the tab's kernel, and whoever made the link would know it.
        return RedirectResponse("/") if request.url.query else await solara.root(request)

    routes = [
        Route("/", page),
        Route("/readyz", solara.readyz),
        Route("/jupyter/api/kernels/{id}", solara.kernels),
        WebSocketRoute(
            "/jupyter/api/kernels/{kernel_id}/{name}",
            solara.kernel_connection,
            middleware=[Middleware(OwnMessagesOnly)],
        ),
        Route("/_solara/api/close/{kernel_id}", solara.close, methods=["POST"]),
        # Solara's own route here downloads a file that is missing, and deletes a folder.
        Mount("/_solara/cdn", files(settings.assets.proxy_cache_dir)),
        Mount("/jupyter/nbextensions", solara.StaticNbFiles()),
        Mount("/static/assets", files(server.solara_static.with_name("assets"))),
        Mount("/static", files(server.solara_static)),
    ]
    middleware = [
        Middleware(TrustedHostMiddleware, allowed_hosts=names),
        Middleware(GZipMiddleware),
    ]
    return Starlette(routes=routes, middleware=middleware, lifespan=solara.lifespan)


def _set_up_solara(store: SessionStore) -> None:
    """Solara reads the environment only when first imported, which an extension may have done."""
    # Solara's advice on iframes and on Mesa's own page means nothing to our users.
    warnings.filterwarnings("ignore", category=UserWarning, module="solara")
    os.environ.pop("SOLARA_APP", None)  # it would be served in place of our page
    from solara.server import settings
    from solara.settings import assets

    settings.telemetry.mixpanel_enable = False
    assets.proxy = True  # scripts come from us, and not from a CDN
    settings.assets.extra_locations = [str(Path(__file__).with_name("templates"))]  # custom.js
    settings.main.mode = "production"
    settings.main.root_path = ""  # or the first visitor's headers say where all get their scripts
    # A page that falls silent is closed after this. Its session is kept, and it finds that again.
    settings.kernel.cull_timeout = "60s"
    settings.state.auto_remount = settings.theme.force_refresh = True
    settings.theme.show_banner, settings.theme.loader = False, "plain"
    settings.theme.title = "sarsa-pursuit"

    from ipywidgets import Widget
    from solara.server.app import AppScript, apps

    from . import page

    Widget.handle_control_comm_opened = _answer_on_own_channel  # pyright: ignore[reportAttributeAccessIssue]
    page.store = store
    apps["__default__"] = AppScript(page.__name__)


def _answer_on_own_channel(comm: Any, _: Any) -> None:
    """Give a tab its widgets' states when it asks, as it does after a lost connection.

    ipywidgets answers on the channel that was last opened in the process, which may be another
    visitor's. Solara does keep the widgets themselves apart.
    """
    from ipywidgets import Widget

    def answer(_: Any) -> None:
        states = Widget.get_manager_state()["state"]
        comm.send({"method": "update_states", "states": states, "buffer_paths": []})

    comm.on_msg(answer)
