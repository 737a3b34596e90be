"""Give a session commands, with no browser."""

import base64
import io
import json
import zipfile

import numpy as np

from pursuit.server.commands import handle
from pursuit.server.session.options import ServerOptions
from pursuit.server.session.session import Session
from pursuit.server.views.form import form_of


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


def fields_of(session):
    return {
        field["name"]: field for group in form_of(session)["groups"] for field in group["fields"]
    }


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
    return do(session, "upload", name=name, size=len(data)) or do(
        session, "upload_part", offset=0, data=text
    )


def with_settings(run, own_keys=(), **changes):
    """A zipped run whose checkpoint has other settings."""
    arrays = dict(np.load(io.BytesIO(zipfile.ZipFile(run).read("pursuit-run/checkpoint.npz"))))
    header = json.loads(arrays["header"].tobytes())
    header["settings"] |= changes
    header["own_settings"] += own_keys
    np.savez("checkpoint", **arrays | {"header": np.frombuffer(json.dumps(header).encode(), "u1")})
    with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        archive.write("checkpoint.npz")
    return result.getvalue()
