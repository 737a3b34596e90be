"""The form, the maps and the board's controls, in Chromium."""

import re

import pytest
from browsing import (
    applied,
    apply,
    button,
    cell,
    choose_tool,
    click_cell,
    covers,
    decide,
    download,
    field,
    metric,
    on_map,
    press,
    start_training,
    swipe,
    train,
    upload,
)
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("page")
LARGE = "\n".join(["." * 32] * 32)


def view(page):
    return [float(n) for n in page.locator(".surface svg").get_attribute("viewBox").split()]


def test_the_box_names_the_map_in_play_and_a_drawing_stays_in_it(page):
    applied(page, map="maze")
    choose_tool(page, "Edit walls")
    click_cell(page, 0, 0)
    on_map(page, "maze (edited)")
    walls = page.locator("path.walls").get_attribute("d")
    upload(page, "mine.txt", "...\n...")
    on_map(page, "mine.txt")
    applied(page, map="thesis")
    on_map(page, "thesis")
    applied(page, map="maze (edited)")
    expect(page.locator("path.walls")).to_have_attribute("d", walls)


@pytest.mark.slow
def test_a_bad_upload_keeps_the_model_and_a_name_stays_text(page):
    press(page, "Step")
    upload(page, "bad.txt", "...\n..")
    expect(page.get_by_role("alert")).to_contain_text("bad.txt, line 2")
    expect(metric(page, "Step")).to_have_text("1")
    name = "<img src=x onerror=boom()>{{ 6*7 }}"
    upload(page, name, "...\n...")
    on_map(page, name)


@pytest.mark.slow
def test_the_second_click_of_two_does_not_answer_the_question(page):
    page.set_viewport_size({"width": 1024, "height": 768})
    train(page, 5)
    choose_tool(page, "Edit walls")
    page.evaluate("""() => new MutationObserver(() => {
      for (const button of document.querySelectorAll("dialog[open] button")) button.click();
    }).observe(document.querySelector("dialog"), { attributes: true })""")
    click_cell(page, 9, 0)
    expect(button(page, "Keep it")).to_be_focused()
    expect(metric(page, "Episode")).to_have_text("5")


@pytest.mark.slow
def test_reset_while_playing_asks_before_it_discards(page):
    train(page, 5)
    press(page, "Play")
    press(page, "Reset")
    decide(page, "Discard it")
    expect(metric(page, "Episode")).to_have_text("1")
    expect(button(page, "Play")).to_be_visible()


@pytest.mark.slow
def test_settings_that_are_not_applied_outlast_a_wall_and_are_used_by_train(page):
    field(page, "preset").select_option("research")
    field(page, "n_evaders").fill("2")
    choose_tool(page, "Edit walls")
    click_cell(page, 9, 0)
    on_map(page, "thesis (edited)")
    expect(page.get_by_text("not in use yet")).to_be_visible()
    expect(button(page, "Apply and train")).to_be_visible()
    start_training(page, 2)
    expect(metric(page, "Episode")).to_have_text("2")
    expect(page.locator(".token")).to_have_count(3)
    expect(metric(page, "ε")).to_have_text("0.200")
    expect(button(page, "Apply")).to_be_disabled()


@pytest.mark.slow
def test_a_refused_field_is_marked_with_its_own_help(page):
    apply(page, n_evaders=200)
    expect(page.locator(".refused")).to_contain_text("201 agents")
    press(page, "Undo")
    expect(field(page, "n_evaders")).to_have_value("1")
    applied(page, preset="tuned")
    apply(page, **{"pursuer.memory_size": 10**12})
    expect(field(page, "pursuer.memory_size")).to_have_attribute("aria-invalid", "true")
    expect(page.locator(".refused")).to_contain_text("How many steps it remembers.")
    expect(page.get_by_role("alert")).to_contain_text("GiB")
    expect(page.get_by_role("alert")).not_to_contain_text("map")
    field(page, "pursuer.replays").fill("5")
    field(page, "preset").select_option("thesis")
    expect(page.locator(".orphan").first).to_have_text("Not used: it belongs to replay_sarsa.")
    applied(page)
    expect(page.locator(".matchup")).to_contain_text("(SARSA)")


@pytest.mark.slow
def test_floor_that_is_cut_off_looks_different_and_placed_agents_stay(page):
    choose_tool(page, "Place evader")
    click_cell(page, 0, 9)
    expect(page.locator(".token.evader")).to_have_attribute("data-at", "0,0")
    choose_tool(page, "Edit walls")
    for x, y in ((8, 0), (9, 1)):
        click_cell(page, x, y)
    expect(page.get_by_text("Cut off", exact=True)).to_be_visible()
    assert (covers(page, "cut-off", 9, 0), covers(page, "walls", 9, 0)) == (True, False)
    expect(page.locator(".token.evader")).to_have_attribute("data-at", "0,0")
    click_cell(page, 9, 0)
    expect(page.locator(".cut-off")).to_have_count(0)
    assert covers(page, "walls", 9, 0)


@pytest.mark.slow
def test_paint_start_cells(page):
    applied(page, n_evaders=2)
    page.get_by_label("Paint").select_option(label="Evaders' starts")
    click_cell(page, 0, 0)
    expect(page.locator(".unused-starts")).to_contain_text("Paint 1 more cell for the 2 evaders.")
    expect(page.locator("path.starts.evader")).to_have_css("fill", "rgba(0, 0, 0, 0)")
    applied(page, alpha=0.5)
    press(page, "Next episode")
    expect(metric(page, "Episode")).to_have_text("2")
    assert covers(page, "starts.evader", 0, 0)
    click_cell(page, 1, 0)
    decide(page, "Discard it")
    on_map(page, "thesis (edited)")
    expect(page.locator(".unused-starts")).to_have_count(0)
    assert download(page, "Map").endswith(b"\nEE........\n")
    starts = page.locator(".token.evader").evaluate_all("all => all.map((t) => t.dataset.at)")
    assert sorted(starts) == ["0,9", "1,9"]


@pytest.mark.slow
def test_a_cell_can_be_chosen_by_keyboard(page):
    choose_tool(page, "Edit walls")
    expect(page.locator(".surface")).to_be_focused()
    for key in ("ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    on_map(page, "thesis (edited)")
    assert covers(page, "walls", 1, 7)
    expect(page.locator(".cursor")).to_be_visible()


@pytest.mark.slow
def test_a_swipe_scrolls_and_only_a_tap_edits(phone):
    choose_tool(phone, "Edit walls")
    x, y = cell(phone, 4, 1)
    top = phone.locator(".surface").bounding_box()["y"]
    swipe(phone, ((x, y), (x, y - 100)))
    phone.wait_for_function(f"document.querySelector('.surface').getBoundingClientRect().y < {top}")
    phone.locator(".surface").tap()
    on_map(phone, "thesis (edited)")
    assert not covers(phone, "walls", 4, 1)


@pytest.mark.slow
def test_zoom_and_pan_with_a_mouse(page):
    applied(page, pursuer="chase")
    upload(page, "large.txt", LARGE)
    choose_tool(page, "Edit walls")
    press(page, "Zoom in")
    assert view(page) == [8, 8, 16, 16]
    start, end = cell(page, 16, 16), cell(page, 12, 16)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()
    assert view(page) == pytest.approx([12, 8, 16, 16], abs=0.1)
    click_cell(page, 25, 20)
    expect(page.locator("path.walls")).to_have_attribute("d", "M25 11H26v1H25z")
    page.mouse.wheel(0, -100)
    expect(page.locator(".surface svg")).to_have_attribute("viewBox", re.compile(r" 11\.3\d+$"))
    press(page, "Follow the pursuer")
    press(page, "Next episode")
    expect(metric(page, "Episode")).to_have_text("2")
    x, y = map(int, page.locator(".token.pursuer").get_attribute("data-at").split(","))
    left, top, width, height = view(page)
    assert left <= x + 0.5 <= left + width
    assert top <= y + 0.5 <= top + height


@pytest.mark.slow
def test_zoom_and_pan_by_touch(phone):
    applied(phone, pursuer="chase")
    upload(phone, "large.txt", LARGE)
    on_map(phone, "large.txt")
    x, y = cell(phone, 16, 16)
    swipe(phone, ((x - 30, y), (x - 90, y)), ((x + 30, y), (x + 90, y)))
    left, _, width, _ = view(phone)
    assert width < 16
    swipe(phone, ((x, y), (x - 100, y)))
    assert view(phone)[0] > left + 1


SIZES = [
    (360, 640),
    (768, 1024),
    (1024, 768),
    (1280, 720),
    (1280, 1024),
    (1366, 1024),
    (1920, 1080),
]


@pytest.mark.parametrize("pursuers", [1, 2])
@pytest.mark.slow
def test_every_control_is_in_reach(page, pursuers):
    if pursuers > 1:
        applied(page, n_pursuers=pursuers)
    page.get_by_role("switch").uncheck()
    expect(page.locator(".tally")).to_be_visible()
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        cut_off = page.locator(".lab :is(button, input, select):visible").evaluate_all(
            """(controls) => controls.filter((control) => {
              const box = control.getBoundingClientRect();
              const panel = control.closest(".card, .drawer, .lab > *").getBoundingClientRect();
              const fitsAcross = box.left >= panel.left && box.right <= panel.right;
              const fitsDown = control.closest(".fields") || box.bottom <= panel.bottom;
              return !fitsAcross || !fitsDown || box.right > innerWidth;
            }).map((control) => control.outerHTML)"""
        )
        assert cut_off == [], (width, height)
        for part in (".watch", ".learn", ".drawers") if width >= 1280 else ():
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
