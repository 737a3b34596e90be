"""Drive an installed Firefox over WebDriver BiDi, which it speaks with no driver in between."""

import json
import shutil
from contextlib import contextmanager
from itertools import count

from commands import free_port, running, wait_until
from websockets.sync.client import connect

PROGRAM = shutil.which("firefox-esr")
_PREFERENCES = {"network.dns.disabled": True, "browser.download.folderList": 2}
_PATIENCE_SECONDS = 180


@contextmanager
def firefox(folder):
    """A new browser, which keeps its profile and its downloads in a folder."""
    (profile := folder / "profile").mkdir()
    preferences = _PREFERENCES | {"browser.download.dir": str(folder)}
    lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in preferences.items()]
    (profile / "user.js").write_text("\n".join(lines))
    port = free_port()
    with running([PROGRAM, "--headless", "--profile", profile, "--remote-debugging-port", port]):
        wait_until((profile / "WebDriverBiDiServer.json").exists)
        address = f"ws://127.0.0.1:{port}/session"
        with connect(address, open_timeout=_PATIENCE_SECONDS, max_size=None) as socket:
            yield Firefox(socket)


class Firefox:
    """One tab. `errors` has its scripts' errors, and `prompts` those that it has answered."""

    def __init__(self, socket):
        self._socket, self._numbers, self.errors, self.prompts = socket, count(1), [], []
        stay = {"unhandledPromptBehavior": {"beforeUnload": "dismiss"}}
        self._ask("session.new", capabilities={"alwaysMatch": stay})
        events = ["log.entryAdded", "browsingContext.userPromptClosed"]
        self._ask("session.subscribe", events=events)
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        self._in_tab("browsingContext.setViewport", viewport={"width": 1280, "height": 720})

    def open(self, address):
        self._in_tab("browsingContext.navigate", url=address, wait="complete")

    def evaluate(self, expression):
        target = {"context": self._tab}
        answer = self._ask(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return answer["result"]

    def wait_for(self, selector, text=""):
        """The first element that matches, once there is one whose text has `text` in it."""
        found = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find((each) => each.textContent.includes({json.dumps(text)}))"""
        wait_until(lambda: self.evaluate(f"Boolean({found})")["value"])
        self.evaluate(f"{found}.scrollIntoView({{ block: 'nearest' }})")
        return {"sharedId": self.evaluate(found)["sharedId"]}

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self.wait_for(selector, text)}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [move, *presses])

    def type(self, keys):
        self._act(
            "key", [{"type": kind, "value": k} for k in keys for kind in ("keyDown", "keyUp")]
        )

    def upload(self, path):
        element = self.wait_for("input[type=file]")
        self._in_tab("input.setFiles", element=element, files=[str(path)])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._in_tab("input.performActions", actions=[source])

    def _in_tab(self, method, **parameters):
        return self._ask(method, context=self._tab, **parameters)

    def _ask(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(_PATIENCE_SECONDS))).get("id") != number:
            if message["method"] == "browsingContext.userPromptClosed":
                self.prompts.append(message["params"]["type"])
            elif message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
