"""What the real server accepts from a client that is not our page."""

import json
import os
import re
import socket
import urllib.error
import urllib.request
import uuid
from contextlib import contextmanager

import pytest
from commands import PURSUIT, refusal
from serving import serving
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

pytestmark = pytest.mark.xdist_group("server")

# It loads Solara before the server does. Nothing may leave the machine, so requests are only noted.
EXTENSION = """
from pathlib import Path
import mesa.visualization
import requests
from pursuit.agents import Strategy

def note(self, method, url, **options):
    Path(__file__).with_name("requested").write_text(url)
    raise requests.ConnectionError(url)

requests.Session.request = note

class Plain(Strategy):
    def probabilities(self, knowledge):
        return [0.25] * 4
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "plain.py").write_text(EXTENSION)
    (folder / "bait.py").write_text("def call(model_id): open('called', 'w').close()")
    script = folder / "assets/library/dist/script.js"
    script.parent.mkdir(parents=True)
    script.write_text("// ours")
    return folder


@pytest.fixture(scope="module")
def url(folder):
    env = os.environ | {"SOLARA_ASSETS_PROXY_CACHE_DIR": str(folder / "assets")}
    with serving(*PURSUIT, "serve", "--evader", "plain.py:Plain", cwd=folder, env=env) as address:
        get(address, **{"Script-Name": "//elsewhere.invalid"})  # the first visitor
        yield address


def answer_to(address, **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(address, headers=headers))
    except urllib.error.HTTPError as error:
        return error


def get(address, **headers):
    with answer_to(address, **headers) as answer:
        return answer.status, answer.read().decode()


class Client:
    def __init__(self, connection):
        self.connection = connection

    def send(self, kind, version="2.1.0", **content):
        header = {"msg_type": kind, "msg_id": uuid.uuid4().hex, "session": "s"}
        message = {"header": header, "channel": "shell", "content": content, "buffers": []}
        self.connection.send(json.dumps(message | {"metadata": {"version": version}}))

    def answers(self):
        """All that the server says to what was sent so far."""
        self.send("kernel_info_request")
        said = []
        while not said or said[-1]["header"]["msg_type"] != "kernel_info_reply":
            said.append(json.loads(self.connection.recv(timeout=120)))
        return [message["content"] for message in said]

    def run(self, **args):
        self.send("comm_open", comm_id="control", target_name="solara.control", data={})
        self.send("comm_msg", comm_id="control", data={"method": "run", "args": args})
        return self.answers()

    def enter(self):
        """Open the page, and return its clock."""
        self.custom(widget_with("state", self.run()), event="command", data={"key": ""})
        answers = self.answers()
        (self.key,) = keys_in(answers)
        return widget_with("clock", answers)

    def open_control(self):
        """The page opens this channel, and asks for its states, when its connection is back."""
        self.send("comm_open", "1.0.0", comm_id="states", target_name="jupyter.widget.control")
        self.answers()

    def states(self):
        self.send("comm_msg", comm_id="states", data={"method": "request_states"})
        return self.answers()

    def custom(self, widget, **content):
        self.send("comm_msg", comm_id=widget, data={"method": "custom", "content": content})


def widget_with(name, answers):
    opened = (answer for answer in answers if "target_name" in answer)
    return next(answer["comm_id"] for answer in opened if name in answer["data"]["state"])


def keys_in(answers):
    return set(re.findall(r'"key": "([\w-]{32})"', json.dumps(answers)))


@contextmanager
def client_of(url, kernel=None, cookie=None, **options):
    path = f"/jupyter/api/kernels/{kernel or uuid.uuid4()}/channels?session_id={uuid.uuid4()}"
    options["additional_headers"] = {"Cookie": f"solara-session-id={cookie or uuid.uuid4()}"}
    with connect(url.replace("http", "ws") + path, max_size=None, **options) as connection:
        yield Client(connection)


STEP = {"event": "command", "data": {"do": "step"}}


@pytest.mark.parametrize("disguise", [{}, STEP])
def test_a_visitor_cannot_call_a_function(url, folder, disguise):
    with client_of(url) as client:
        widget = client.enter()
        client.custom(widget, create_widget=["bait", "call"], props={}, id="a", **disguise)
        stepped = '["Step", "1"]' in json.dumps(client.answers())
    assert not (folder / "called").exists()
    assert stepped == bool(disguise)


def test_a_visitor_cannot_set_an_attribute(url):
    with client_of(url) as client:
        widget = client.enter()
        client.custom(widget, update_ref="planted", id=widget, prop="css")
        client.send(
            "comm_msg", comm_id=widget, data={"method": "update", "state": {"css": "planted"}}
        )
        client.send("comm_msg", comm_id=widget, data={"method": "request_state"})
        assert "planted" not in json.dumps(client.answers())
    with client_of(url) as client:
        said = json.dumps(client.run(path="/", dark=False, themes={"light": {"info": "#123456"}}))
        assert "pursuit-connection" in said
        assert "#123456" not in said


def test_a_visitor_cannot_make_a_widget(url):
    state = {"_model_name": "HTMLModel", "_view_name": "HTMLView", "value": "planted"}
    for part in ("model", "view"):
        state |= {
            f"_{part}_module": "@jupyter-widgets/controls",
            f"_{part}_module_version": "2.0.0",
        }
    with client_of(url) as client:
        client.send("comm_open", comm_id="a", target_name="jupyter.widget", data={"state": state})
        assert "planted" not in json.dumps(client.answers())


def test_nonsense_does_not_cost_a_tab_its_model(url):
    with client_of(url) as client:
        widget = client.enter()
        for nonsense in ("{", "[]", '{"header": 1}', "[" * 100_000, b"\x00"):
            client.connection.send(nonsense)
        client.send("execute_request", code="1")
        client.custom(widget, **STEP)
        assert '["Step", "1"]' in json.dumps(client.answers())


def test_tabs_that_ask_for_their_states_at_once_each_get_their_own(url):
    with client_of(url) as first, client_of(url) as second:
        for client in (first, second):
            client.enter()
            client.open_control()
        assert keys_in(first.states()) == {first.key}
        assert keys_in(second.states()) == {second.key}


def test_a_visitor_cannot_command_anothers_widget(url):
    with client_of(url) as first, client_of(url) as second:
        second.custom(first.enter(), **STEP)
        assert not any("comm_id" in answer for answer in second.answers() + first.answers())


def test_only_its_own_browser_comes_back_to_a_kernel(url):
    kernel, cookie = uuid.uuid4(), uuid.uuid4()
    with client_of(url, kernel, cookie) as before:
        before.enter()
    with client_of(url, kernel) as stranger:
        assert "mismatch" in stranger.connection.recv(timeout=120)
        with pytest.raises(ConnectionClosed):
            stranger.connection.recv(timeout=120)
    with client_of(url, kernel, cookie) as after:
        after.open_control()
        assert keys_in(after.states()) == {before.key}


def test_a_link_cannot_choose_a_tabs_kernel(url):
    with answer_to(f"{url}/?kernelid=known") as answer:
        assert (answer.status, answer.url) == (200, f"{url}/")


@pytest.mark.parametrize(
    ("path", "host", "status"),
    [
        ("/", "localhost", 200),
        ("/_solara/cdn/library/dist/script.js", "localhost", 200),
        ("/missing", "localhost", 404),
        ("/", "elsewhere.invalid", 400),
    ],
)
def test_no_answer_may_be_shown_in_a_frame(url, path, host, status):
    with answer_to(url + path, Host=host) as answer:
        assert answer.status == status
        assert answer.headers["Content-Security-Policy"] == "frame-ancestors 'none'"
        assert answer.headers["X-Frame-Options"] == "DENY"


def test_another_site_cannot_open_the_socket(url):
    with pytest.raises(InvalidStatus, match="403"), client_of(url, origin="http://other.invalid"):
        pass


def test_the_assets_are_only_read(url, folder):
    for path in ("library/dist", "library/dist/", "library/missing.js", "%2e%2e/plain.py"):
        assert get(f"{url}/_solara/cdn/{path}")[0] == 404
    assert get(f"{url}/_solara/cdn/library/dist/script.js") == (200, "// ours")
    assert not (folder / "requested").exists()


def test_nothing_goes_elsewhere_though_an_extension_loaded_solara_first(url, folder):
    status, page = get(url)
    assert status == 200
    assert '<script src="/_solara/cdn/requirejs' in page
    assert "elsewhere.invalid" not in page
    assert not (folder / "requested").exists()


def test_the_machines_load_is_not_published(url):
    assert get(f"{url}/resourcez?verbose")[0] == 404


def test_another_sites_name_is_not_answered(url):
    assert get(url, Host="elsewhere.invalid")[0] == 400
    assert get(url, Host="localhost")[0] == 200


@pytest.mark.slow
def test_another_sites_name_is_not_answered_over_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6.")
    with serving(*PURSUIT, "serve", "--host", "::1", name="[::1]") as address:
        assert get(address)[0] == 200
        assert get(address, Host="elsewhere.invalid")[0] == 400


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("serve --port", taken.getsockname()[1])
