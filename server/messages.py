"""What a browser may say over the page's socket.

The socket speaks Jupyter's widget protocol, which trusts the browser: it may ask for any class to
be imported and called, or for any attribute to be set. Only what our own page needs is let in.
"""

import json
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

_CONTROLS = ("solara.control", "jupyter.widget.control")  # they start the page, and refresh it


class OwnMessagesOnly:
    """Opens the socket to our own page alone, and drops all that the page would not say."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_admitted() -> Message:
            while (frame := await receive())["type"] == "websocket.receive":
                if text := admitted(frame.get("text") or ""):
                    return {"type": "websocket.receive", "text": text}
            return frame

        socket = WebSocket(scope, receive, send)
        origin = socket.headers.get("origin")  # a browser lets any site open a socket to us
        if origin is None or origin.partition("://")[2] == socket.headers.get("host"):
            await self._app(scope, receive_admitted, send)
        else:
            await socket.close()


def admitted(text: str) -> str | None:
    """The message with only the content that we know, or None if it is not one of ours."""
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        return None
    match message:
        case {"header": {"msg_type": kind}, "content": asked}:
            if (content := _content(kind, asked)) is not None:
                return json.dumps(message | {"content": content, "buffers": []})
    return None


def _content(kind: Any, asked: Any) -> dict[str, Any] | None:
    match kind, asked:
        case "kernel_info_request" | "shutdown_request", _:
            return {}
        case "comm_open", {"comm_id": str(comm), "target_name": target} if target in _CONTROLS:
            return {"comm_id": comm, "target_name": target}
        case "comm_msg", {"comm_id": str(comm), "data": data} if request := _request(data):
            return {"comm_id": comm, "data": request}
    return None


def _request(data: Any) -> dict[str, Any] | None:
    match data:
        case {"method": "run"}:  # its themes are left out, since they can set any attribute
            return {"method": "run", "args": {"path": "/", "dark": False}}
        case {"method": "app-status" | "request_states" as method}:  # after a lost connection
            return {"method": method}
        case {"method": "custom", "content": {"event": "command", "data": dict(command)}}:
            return {"method": "custom", "content": {"event": "command", "data": command}}
    return None
