"""Give a session commands, with no browser."""

import base64

from pursuit.server.commands import handle
from pursuit.server.session.options import ServerOptions
from pursuit.server.session.session import Session


def open_session(run=None, **settings):
    return Session(ServerOptions.of(run, settings))


def send(session, command, **arguments):
    handle(session, {"do": command} | arguments)
    return session.message


def tick(session, steps=1):
    send(session, "tick", number=session.ticked + 1, steps=steps)


def do(session, command, **arguments):
    """Send a command, and tick until its work is done. Returns the message."""
    send(session, command, **arguments)
    while session.job or session.side_job:
        tick(session)
    return session.message


def change(session, **changes):
    do(session, "dismiss")
    return do(session, "draft", changes=changes) or do(session, "apply")


def click(session, tool, x, y):
    do(session, "tool", name=tool)
    return do(session, "click", x=x, y=y)


def downloaded(session, what):
    send(session, "download", what=what)
    parts = {}
    while session.side_job:
        tick(session)
        if session.chunk and "data" in session.chunk:
            parts[session.chunk["part"]] = base64.b64decode(session.chunk["data"])
    assert session.message is None
    return b"".join(parts.values())


def uploaded(session, name, data):
    text = base64.b64encode(data).decode()
    return do(session, "upload", name=name, size=len(data), offset=0, data=text)
