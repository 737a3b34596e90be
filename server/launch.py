"""Start the server: on this machine alone by default, and with no use of the network."""

import ipaddress
import os
import socket
import sys
import warnings
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..agents.errors import InputError
from ..model.exact.lower_bound import known_lower_bound
from ..model.pursuit_model import PursuitModel
from .host import HOST

# Left to itself, Solara sends telemetry and fetches its scripts from a CDN.
OFFLINE = {
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_ASSETS_PROXY": "true",
    "SOLARA_ASSETS_CDN": "offline:///",
}
_SOLARA = OFFLINE | {
    "SOLARA_APP": f"{__package__}.page",
    "SOLARA_MODE": "production",
    # A closed tab says so and is freed at once. This is for one that only falls silent.
    "SOLARA_KERNEL_CULL_TIMEOUT": "30m",
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_LOADER": "plain",
    "SOLARA_THEME_TITLE": "sarsa-pursuit",
}


def launch(
    run: Path | None,
    settings: dict[str, Any],
    host: str,
    port: int,
    browse: bool,
    say: Callable[[str], None],
) -> None:
    with _listen(host, port) as listener:
        HOST.configure(run, settings)
        rehearsal = PursuitModel()  # so that the first click does not wait for the compiler
        rehearsal.train(1)
        known_lower_bound(rehearsal)
        os.environ.update(_SOLARA)
        # Solara's advice on iframes and on Mesa's own page means nothing to our users.
        warnings.filterwarnings("ignore", category=UserWarning, module="solara")
        import uvicorn
        from solara.server.starlette import app
        from starlette.middleware.trustedhost import TrustedHostMiddleware

        address = ipaddress.ip_address(listener.getsockname()[0])
        name = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
        if address.is_loopback and address.version == 4:  # so that no site can rebind a name to it
            app.add_middleware(
                TrustedHostMiddleware, allowed_hosts=[host, "127.0.0.1", "localhost"]
            )
        say(f"Serving at http://{name}:{port}. Press Ctrl-C to stop.")
        if browse and sys.stderr.isatty():
            webbrowser.open(f"http://{name}:{port}")
        config = uvicorn.Config(
            _own_pages_only(app), log_level="warning", timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run(sockets=[listener])


def _own_pages_only(app: Any) -> Any:
    """Keep other sites' scripts from opening a model: browsers let any page open a WebSocket."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope.get("headers", ()))
        origin = headers.get(b"origin") if scope["type"] == "websocket" else None
        if origin is not None and origin.partition(b"://")[2] != headers.get(b"host"):
            await send({"type": "websocket.close"})
        else:
            await app(scope, receive, send)

    return guarded


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(
            f"Cannot listen on port {port} of {host}: {reason}. Choose another --port or --host."
        ) from None
    # Otherwise each frame's small messages wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
