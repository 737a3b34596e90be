"""Give a lab commands, with no browser."""

import base64

from pursuit.server.lab.commands import handle
from pursuit.server.lab.host import Host
from pursuit.server.lab.lab import Lab


def open_lab(run=None, **settings):
    return Lab(Host.of(run, settings))


def send(lab, command, **arguments):
    handle(lab, {"do": command} | arguments)
    return lab.message


def tick(lab, steps=1):
    send(lab, "tick", number=lab.ticked + 1, steps=steps)


def do(lab, command, **arguments):
    """Send a command, and tick until its work is done. Returns the message."""
    send(lab, command, **arguments)
    while lab.job or lab.aside:
        tick(lab)
    return lab.message


def change(lab, **changes):
    do(lab, "dismiss")
    return do(lab, "draft", changes=changes) or do(lab, "apply")


def click(lab, tool, x, y):
    do(lab, "tool", name=tool)
    return do(lab, "click", x=x, y=y)


def downloaded(lab, what):
    send(lab, "download", what=what)
    parts = {}
    while lab.aside:
        tick(lab)
        if lab.parcel and "data" in lab.parcel:
            parts[lab.parcel["part"]] = base64.b64decode(lab.parcel["data"])
    assert lab.message is None
    return b"".join(parts.values())


def uploaded(lab, name, data):
    text = base64.b64encode(data).decode()
    return do(lab, "upload", name=name, size=len(data), offset=0, data=text)
