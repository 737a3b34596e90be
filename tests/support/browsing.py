"""Use the page as a visitor does."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()


def figure(page, name):
    return page.locator(f"[data-figure='{name}']")


def count(page, name):
    return int(figure(page, name).inner_text().replace(",", ""))


def field(page, name):
    return page.locator(f"[name='{name}']")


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
    before = transport.get_attribute("data-frame")
    act()
    expect(transport).not_to_have_attribute("data-frame", before)


def choose_tool(page, name):
    press(page, name)
    expect(button(page, name)).to_have_attribute("aria-pressed", "true")


def start_training(page, episodes):
    page.get_by_label("episodes", exact=True).fill(str(episodes))
    page.get_by_role("button", name=re.compile("[Tt]rain$")).click()


def train(page, episodes):
    start_training(page, episodes)
    expect(figure(page, "Episode")).to_have_text(f"{episodes:,}")
    expect(page.locator(".happening")).to_contain_text(re.compile("Caught|Missed"))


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
