"""Start the server: on this machine alone by default, and with no use of the network."""

import errno
import ipaddress
import socket
import sys
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn

from ..agents.errors import InputError
from ..model.exact.lower_bound import known_lower_bound
from ..model.pursuit_model import PursuitModel
from .app import make_app
from .session.options import ServerOptions
from .session.store import SessionStore

# In a frame, another site could lay its own page over ours and steer a visitor's clicks.
_NO_FRAMES = [("Content-Security-Policy", "frame-ancestors 'none'"), ("X-Frame-Options", "DENY")]


def launch(
    run: Path | None,
    game: str | None,
    settings: dict[str, Any],
    host: str,
    port: int,
    browse: bool,
    say: Callable[[str], None],
) -> None:
    with _listen(host, port) as listener:
        store = SessionStore(ServerOptions.of(run, settings, game))
        rehearsal = PursuitModel()  # so that the first click does not wait for the compiler
        rehearsal.train(1)
        known_lower_bound(rehearsal)

        address = ipaddress.ip_address(listener.getsockname()[0])
        name = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
        # On this machine alone, other names are refused, so that no site can rebind its own to us.
        names = [name, "localhost", "127.0.0.1", "[::1]"] if address.is_loopback else ["*"]
        app = make_app(store, names)
        say(f"Serving at http://{name}:{port}. Press Ctrl-C to stop.")
        if browse and sys.stderr.isatty():
            webbrowser.open(f"http://{name}:{port}")
        config = uvicorn.Config(
            app, log_level="warning", headers=_NO_FRAMES, timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run(sockets=[listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except OSError as error:
        reason = "it is already in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise InputError(
            f"Cannot listen on port {port} of {host}: {reason}. Choose another --port or --host."
        ) from None
    # Otherwise each frame's small messages wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
