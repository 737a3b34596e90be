"""Use the page as a visitor does."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

PATIENCE_MS = 120_000  # a first training may have to be compiled, on a busy machine
LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
KEY = "sessionStorage['sarsa-pursuit key']"
# Most tests are about what is in the drawers, so each is opened as it appears.
_OPEN_DRAWERS = """{
  const opened = new WeakSet();
  new MutationObserver(() => {
    for (const drawer of document.getElementsByClassName("drawer")) {
      if (!opened.has(drawer) && !window.leavesDrawers) drawer.open = true;
      opened.add(drawer);
    }
  }).observe(document, { childList: true, subtree: true });
}"""

expect.set_options(timeout=PATIENCE_MS)


class Tab:
    """A tab on our server. A script error, or a request to anywhere else, is a fault."""

    def __init__(self, context, address, may_fail_to_load=False):
        self.context, self.address, self.may_fail_to_load = context, address, may_fail_to_load
        self.page, self.faults = None, []

    def open(self, shows=".pursuit-board"):
        self.page = page = self.context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(_OPEN_DRAWERS)
        own = (self.address, self.address.replace("http", "ws"), "blob:", "data:")
        for event in ("request", "websocket"):
            page.on(event, lambda sent: sent.url.startswith(own) or self.faults.append(sent.url))
        page.on("pageerror", lambda error: self.faults.append(error))
        if not self.may_fail_to_load:
            page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.goto(self.address)
        page.locator(shows).wait_for()
        return page

    def close(self):
        if self.page and not self.page.is_closed():
            self.page.goto("about:blank")
            self.page.close()

    @contextmanager
    def borrowed(self):
        """The page, on a new model. Loading it costs more than most tests do, so it is kept."""
        page = self.page or self.open()
        size = page.viewport_size
        yield page
        self.page = None  # and it stays so if the page no longer answers
        page.set_viewport_size(size)
        page.mouse.move(0, 0)
        _start_a_new_model(page)
        self.page, faults, self.faults = page, self.faults, []
        assert faults == []


def _start_a_new_model(page, leaves_drawers=False):
    """As the button "Start a new one" does. Every panel is then made afresh."""
    page.evaluate("(leaves) => { window.leavesDrawers = leaves }", leaves_drawers)
    old = page.locator(".pursuit-board").element_handle()
    page.evaluate("""() => {
      const parts = [...document.querySelectorAll("div")].map((div) => div.__vue__);
      const within = (part) => (part ? [part, ...part.$children.flatMap(within)] : []);
      parts.flatMap(within).find((part) => part.lookForServer).connect("");
    }""")
    page.wait_for_function("(old) => !old.isConnected", arg=old)
    page.locator(".pursuit-board").wait_for()
    page.locator(".welcome").scroll_into_view_if_needed()


def as_on_a_first_visit(page):
    """Start again, and leave the drawers as the page gives them."""
    _start_a_new_model(page, leaves_drawers=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()


def metric(page, name):
    return page.locator(f"[data-metric='{name}']")


def count(page, name):
    return int(metric(page, name).inner_text().replace(",", ""))


def field(page, name):
    """A field of the form, whose group is opened."""
    box = page.locator(f"[name='{name}']")
    box.evaluate_all("all => all.forEach((box) => { (box.closest('details') || {}).open = true })")
    return box


def cell(page, x, y):
    """Where the middle of a cell is on the screen."""
    page.locator(".surface").scroll_into_view_if_needed()
    return page.locator(".surface svg").evaluate(
        """(svg, [x, y]) => {
          const height = svg.querySelector("rect").height.baseVal.value;
          const point = new DOMPoint(x + 0.5, height - y - 0.5).matrixTransform(svg.getScreenCTM());
          return [point.x, point.y];
        }""",
        [x, y],
    )


def click_cell(page, x, y):
    page.mouse.click(*cell(page, x, y))


def covers(page, layer, x, y):
    """Whether a layer of the board, such as `walls`, covers a cell."""
    return page.locator(f"path.{layer}").evaluate(
        """(path, [x, y]) => {
          const height = path.ownerSVGElement.querySelector("rect").height.baseVal.value;
          return path.isPointInFill(new DOMPoint(x + 0.5, height - y - 0.5));
        }""",
        [x, y],
    )


def answered(page, act):
    """Do something that sends one command, and wait for the server's answer."""
    transport = page.locator(".transport")
    before = transport.get_attribute("data-revision")
    act()
    expect(transport).not_to_have_attribute("data-revision", before)


def decide(page, name):
    """Answer the page's question. Until it has gone, whatever is typed behind it is lost."""
    press(page, name)
    expect(page.locator("dialog[open]")).to_have_count(0)


def choose_tool(page, name):
    press(page, name)
    expect(button(page, name)).to_have_attribute("aria-pressed", "true")


def start_training(page, episodes):
    page.get_by_label("episodes", exact=True).fill(str(episodes))
    page.get_by_role("button", name=re.compile("[Tt]rain$")).click()


def train(page, episodes):
    start_training(page, episodes)
    expect(metric(page, "Episode")).to_have_text(f"{episodes:,}")
    expect(page.locator(".caption")).to_contain_text(re.compile("Caught|Missed"))


def apply(page, **settings):
    for name, value in settings.items():
        box = field(page, name)
        box.evaluate("box => { (box.closest('details') || {}).open = true }")
        if box.evaluate("box => box.tagName") == "SELECT":
            box.select_option(value)
        else:
            box.fill(str(value))
    press(page, "Apply")


def applied(page, **settings):
    apply(page, **settings)
    expect(button(page, "Apply")).to_be_disabled()


def upload(page, name, data):
    buffer = data.encode() if isinstance(data, str) else data
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "", "buffer": buffer})


def on_map(page, name):
    expect(page.locator(".matchup")).to_contain_text(f"on the map {name}.")
    expect(field(page, "map")).to_have_value(name)


def download(page, what):
    with page.expect_download() as started:
        press(page, what)
    return started.value.path().read_bytes()


def swipe(page, *fingers):
    """Move each finger, given as (from, to), across a touch screen."""
    screen = page.context.new_cdp_session(page)

    def touch(kind, share=None):
        points = [
            {"id": number, "x": x + share * (x2 - x), "y": y + share * (y2 - y)}
            for number, ((x, y), (x2, y2)) in enumerate(() if share is None else fingers)
        ]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", 0)
    for tenth in range(1, 11):
        touch("touchMove", tenth / 10)
    touch("touchEnd")
