"""Taking an agent's place, in Chromium."""

import re

import pytest
from browsing import applied, button, field, metric, on_map, press, upload
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]
APART = "P........E"


def column(page, role):
    return int(page.locator(f".token.{role}").get_attribute("data-at").split(",")[0])


def test_catch_the_evader_with_the_arrow_keys(page):
    applied(page, evader_speed=0)
    upload(page, "corridor.txt", "......")
    on_map(page, "corridor.txt")
    press(page, "the pursuer")
    expect(page.locator(".surface")).to_be_focused()
    gap = column(page, "evader") - column(page, "pursuer")
    for _ in range(abs(gap)):
        page.keyboard.press("ArrowRight" if gap > 0 else "ArrowLeft")
    names, steps = (page.locator(".score tr").nth(row).locator("> *") for row in (0, 1))
    expect(names).to_have_text(
        ["", "You", "sarsa, as trained", "chase", "cover", "random", "perfect"]
    )
    for place in (1, 3):
        expect(steps.nth(place)).to_have_text(f"{abs(gap)}.0")
    expect(button(page, "Next round")).to_be_enabled()
    page.keyboard.press("Enter")
    expect(metric(page, "Round")).to_have_text("2")
    page.keyboard.press("Escape")
    expect(metric(page, "Episode")).to_have_text("1")
    expect(metric(page, "Step")).to_have_text("0")


def test_run_by_touch_from_a_pursuer_that_you_cannot_see(phone):
    applied(phone, sight_range=0)
    button(phone, "the evader").tap()
    expect(phone.locator("path.seen.pursuer")).to_have_count(1)
    expect(phone.locator(".token")).to_have_count(1)
    expect(phone.locator(".value")).to_have_count(0)
    for part in (".surface", ".pad"):
        expect(phone.locator(part)).to_be_in_viewport(ratio=0.99)
    button(phone, "north").tap()
    expect(metric(phone, "Step")).to_have_text("1")


def test_further_actions_have_their_bars_and_their_keys(page):
    page.get_by_text("Moving", exact=True).click()
    for name in ("diagonal", "stay"):
        field(page, name).check()
    applied(page, map="open", sight_range=0)
    expect(page.locator(".value")).to_have_count(9)
    press(page, "the evader")
    expect(page.locator(".pad button")).to_have_count(9)
    before = page.locator(".token.evader").get_attribute("data-at")
    page.keyboard.press("Space")
    expect(metric(page, "Step")).to_have_text("1")
    expect(page.locator(".token.evader")).to_have_attribute("data-at", before)


def test_the_arrow_keys_move_after_a_click_anywhere(page):
    upload(page, "apart.txt", APART)
    on_map(page, "apart.txt")
    press(page, "the evader")
    expect(page.locator(".surface")).to_be_focused()
    for step, part in enumerate(("h1", ".pursuit-curve", ".matchup"), 1):
        page.locator(part).click()
        page.keyboard.press("ArrowUp")
        expect(metric(page, "Step")).to_have_text(str(step))


def test_as_the_evader_you_see_your_own_result(page):
    applied(page, step_limit=1)
    upload(page, "apart.txt", APART)
    on_map(page, "apart.txt")
    press(page, "the evader")
    press(page, "north")
    expect(metric(page, "Step")).to_have_text("1")
    assert page.locator("[data-metric]").all_inner_texts() == ["1", "1", "1"]
    expect(metric(page, "Your reward")).to_have_text("1")
    expect(page.locator(".caption")).to_have_text("You got away, after 1 step")


def test_the_perfect_evader_can_be_played_against(page):
    press(page, "The perfect evader")
    expect(page.locator(".matchup")).to_contain_text(
        re.compile(r"\(perfect\).*plays perfectly", re.S)
    )
    press(page, "the pursuer")  # without waiting for the training
    expect(metric(page, "Round")).to_have_text("1")
    expect(page.locator(".score")).to_contain_text("You are the pursuer")
