"""What the page shows first, what its pictures mean, and that it keeps with the visitor."""

import re

import pytest
from browsing import (
    applied,
    apply,
    as_on_a_first_visit,
    button,
    click_cell,
    decide,
    metric,
    press,
    start_training,
    train,
    upload,
)
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]


def play_on(page, row, **settings):
    """A corridor on the Mesa engine, which needs no compiling."""
    applied(page, engine="mesa", **settings)
    upload(page, "small.txt", row)
    expect(page.locator(".matchup")).to_contain_text("small.txt")
    expect(page.locator(".surface rect")).to_have_attribute("width", str(len(row)))


def start_again(page, **settings):
    apply(page, **settings)
    decide(page, "Discard it")
    expect(button(page, "Apply")).to_be_disabled()


def coloured_cells(page, width, height):
    expect(page.locator(".policy")).to_be_attached()
    return page.locator(".policy path[fill]").evaluate_all(
        """(paths, [width, height]) => Array.from({ length: width * height }, (_, n) =>
          new DOMPoint((n % width) + 0.5, Math.floor(n / width) + 0.5),
        ).filter((point) => paths.some((path) => path.isPointInFill(point))).length""",
        [width, height],
    )


def test_the_first_screen_has_the_main_things_and_the_rest_opens_when_wanted(page):
    as_on_a_first_visit(page)
    for name in ("Play", "Train", "The thesis"):
        expect(button(page, name)).to_be_in_viewport(ratio=1)
    for part in (".surface", ".pursuit-curve"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".drawer")).to_have_count(5)
    assert page.locator(".card, .drawers").locator("button:visible, select:visible").count() < 10
    expect(page.locator(".lab [title]")).to_have_count(0)
    page.get_by_role("heading", name="Test it").click()
    expect(button(page, "Evaluate")).to_be_in_viewport()


def test_show_policy_shows_it_at_once_for_the_evaders_cell(page):
    x, y = page.locator(".token.evader").get_attribute("data-at").split(",")
    press(page, "Show policy")
    expect(page.locator(".key", has_text="If the evader were here")).to_be_visible()
    supposed = page.locator(".surface g.evader:not(.token)")
    expect(supposed).to_have_attribute("style", re.compile(rf"translate\({x}px, {y}px\)"))


def test_noise_is_not_coloured_and_a_trained_tuned_pursuer_is(page):
    train(page, 200)
    click_cell(page, 0, 0)
    assert coloured_cells(page, 10, 10) < 25
    start_again(page, preset="tuned")
    train(page, 2000)
    click_cell(page, 0, 0)
    assert coloured_cells(page, 10, 10) > 50


def test_a_mixed_policy_is_shown_as_chances(page):
    play_on(page, ".....", pursuer="wolf_phc", step_limit=10)
    expect(page.locator(".value .chance")).to_have_text(["25%"] * 4)
    train(page, 100)
    click_cell(page, 0, 0)
    expect(page.get_by_text("heavier if likelier")).to_be_visible()
    arrows = page.locator(".policy .arrows")
    assert len({*arrows.evaluate_all("all => all.map((a) => a.getAttribute('stroke-width'))")}) > 2


def test_the_worst_case_its_replay_and_the_heat_maps(page):
    play_on(page, "...", pursuer="chase", step_limit=4)
    press(page, "Worst case")
    expect(page.locator(".worst-case")).to_contain_text("an evader can last all 4 steps.")
    press(page, "Replay the best answer")
    expect(page.locator(".caption")).to_have_text(re.compile("Missed after 4|Caught in step 4"))
    expect(page.get_by_text("a game against the best answer")).to_be_visible()
    press(page, "Pursuers")
    expect(page.locator(".key", has_text="a pursuer stood here in 2,000")).to_be_visible()
    assert page.locator(".heat .shade").count() > 1
    press(page, "Close the heat map")
    expect(page.locator(".heat")).to_have_count(0)


def test_a_short_run_can_be_read_beside_a_long_one(page):
    train(page, 3000)
    start_again(page, seed=2)
    train(page, 20)
    ends_a_third_across = re.compile(r" 3\d\.\d+,\S+$")
    expect(page.locator("polyline.reward").last).to_have_attribute("points", ends_a_third_across)
    expect(page.locator(".pursuit-curve")).to_contain_text("on a log scale")


def test_each_row_says_how_it_differs(page):
    play_on(page, "....")
    train(page, 3)
    start_again(page, preset="tuned")
    applied(page, **{"pursuer.replays": 1})
    page.get_by_label("Paint").select_option(label="Evaders' starts")
    click_cell(page, 0, 0)
    expect(page.locator(".matchup")).to_contain_text("(edited)")
    train(page, 2)
    differences = re.compile("Now: preset tuned, .*replays = 1, 1 start cell")
    expect(page.locator(".runs label").first).to_contain_text(differences)
    expect(page.locator(".runs .episodes")).to_have_text(["2", "3"])


def test_the_chart_keeps_its_height_above_many_runs(page):
    play_on(page, "...")
    for _ in range(5):
        press(page, "Next episode")
        expect(metric(page, "Episode")).to_have_text("2")
        press(page, "Reset")
        decide(page, "Discard it")
        expect(metric(page, "Episode")).to_have_text("1")
    expect(page.locator(".runs label")).to_have_count(6)
    assert page.locator(".plot").first.bounding_box()["height"] > 110
    expect(page.locator(".runs")).to_be_in_viewport(ratio=0.99)


def test_a_line_says_that_alpha_has_decayed_and_offers_the_remedy(page):
    play_on(page, "...", alpha_decay=0.5, alpha_min=0)
    train(page, 10)
    expect(page.locator(".stalled")).to_contain_text("α has decayed to almost nothing")
    press(page, "Start again with α kept above 0.2")
    decide(page, "Discard it")
    expect(page.locator(".runs .episodes")).to_have_text(["10", "10"])
    expect(metric(page, "α")).to_have_text("0.200")
    expect(page.locator(".stalled")).to_have_count(0)


def test_the_focus_stays_on_train_and_on_stop(page):
    applied(page, engine="mesa")
    page.get_by_label("episodes", exact=True).fill("1000000")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(metric(page, "Episode")).not_to_have_text("1")
    expect(button(page, "Train")).to_be_focused()
    button(page, "Stop").press("Enter")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    expect(button(page, "Stop")).to_be_focused()


def test_on_a_phone_stop_is_in_view_and_a_finger_has_room(phone):
    applied(phone, engine="mesa")
    start_training(phone, 1_000_000)
    for part in (".matchup", ".pursuit-curve", ".settings"):
        phone.locator(part).scroll_into_view_if_needed()
        expect(button(phone, "Stop")).to_be_in_viewport(ratio=0.99)
    targets = phone.locator(".lab :is(button, select, summary, input):visible")
    too_small = targets.evaluate_all("""(all) => all.filter((target) => {
      const label = target.type === "checkbox" && (target.closest(".field") || target.labels[0]);
      const { width, height } = (label || target).getBoundingClientRect();
      return Math.min(width, height) < 43.9;
    }).map((target) => target.outerHTML)""")
    assert too_small == []
    assert phone.locator(".lab .top").evaluate("""(files) => {
      files.scrollIntoView({ behavior: "instant" });
      const bar = document.querySelector(".work .busy");
      return files.getBoundingClientRect().bottom <= bar.getBoundingClientRect().top;
    }""")
    button(phone, "Stop").tap()


def test_zooming_in_your_own_game_keeps_your_agent_in_view(page):
    play_on(page, "P" + "." * 38 + "E", pursuer="chase")
    press(page, "the pursuer")
    expect(page.locator(".token .you")).to_be_visible()
    for _ in range(3):
        page.locator(".surface").press("+")
    expect(page.locator(".surface svg")).to_have_attribute("viewBox", "0 0 8 1")


def test_undo_leaves_the_focus_in_the_form(page):
    page.locator("[name=preset]").select_option("thesis")
    expect(button(page, "Undo")).to_be_enabled()
    button(page, "Undo").press("Enter")
    expect(button(page, "Undo")).to_be_disabled()
    expect(page.locator("[name=preset]")).to_be_focused()


def test_a_zoomed_view_follows_the_pursuer(page):
    play_on(page, "P" + "." * 38 + "E", pursuer="chase")
    for _ in range(3):
        page.locator(".surface").press("+")
    for step in (1, 2):
        press(page, "Step")
        expect(page.locator(".token.pursuer")).to_have_attribute("data-at", f"{step},0")
    left, _, width, _ = map(float, page.locator(".surface svg").get_attribute("viewBox").split())
    assert left <= 2.5 <= left + width < 20
