"""Nothing that a visitor has made is lost without a word, and the page says what is so."""

import io
import zipfile

import pytest
from browsing import (
    answered,
    applied,
    apply,
    button,
    choose_tool,
    click_cell,
    decide,
    field,
    metric,
    press,
    start_training,
    train,
    upload,
)
from commands import PURSUIT
from playwright.sync_api import expect
from serving import serving

pytestmark = pytest.mark.slow


def play_on(page, drawing, **settings):
    upload(page, "drawn.txt", drawing)
    expect(page.locator(".matchup")).to_contain_text("drawn.txt")
    applied(page, **settings)


def test_a_download_outlasts_a_reset(page):
    applied(page, map="scatter:32x32:1")
    train(page, 10)
    with page.expect_download() as started:
        press(page, "Run")
        press(page, "Reset")
        decide(page, "Discard it")
    assert zipfile.ZipFile(io.BytesIO(started.value.path().read_bytes())).testzip() is None
    expect(metric(page, "Episode")).to_have_text("1")


def test_an_old_answer_stops_playing_when_another_is_found(page):
    applied(page, map="ring", pursuer="chase", step_limit=5)
    press(page, "Worst case")
    press(page, "Replay the best answer")
    expect(page.locator(".hint")).to_contain_text("against the best answer")
    expect(page.locator(".matchup")).to_contain_text("the best answer")
    expect(page.locator(".caption")).to_contain_text("Missed")
    answered(page, lambda: press(page, "Worst case"))
    expect(page.locator(".busy")).to_have_count(0)
    expect(metric(page, "Episode")).to_have_text("1")  # and not a frozen one


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Dear Sir,\nI am writing to you about the map.\nYours truly\n", "text in words"),
        ("Name,Maths,Art\nAnn,A,B\nBob,C,A\nCid,B,D\n", "a table of data"),
        ("Ann,7,8\nBob,5,6\nCid,9,4\n", "does not look like a map"),
        ("Ann,7,8,7,8,7\nBob,8,8,7,7,7\nCid,7,7,8,8,8\nDan,8,7,7,8,7\n", "not look like a map"),
        ("P#...\n##...\n....E\n", "start mark in row 1, column 1 is cut off"),
    ],
)
def test_what_is_no_map_gets_the_readers_reason(page, text, reason):
    upload(page, "mine.csv", text)
    expect(page.get_by_role("alert")).to_contain_text(reason)
    expect(page.locator(".preview")).to_have_count(0)


def test_marks_in_doubt_get_the_likelier_guess(page):
    upload(page, "mine.csv", "4,4,4,4\n4,7,7,4\n4,4,7,4\n7,4,4,4\n")
    expect(page.get_by_label("Marks that are wall")).to_have_value("7")
    press(page, "Cancel")


def test_a_class_with_a_tuple_gets_its_own_download_back(visit, tmp_path):
    (tmp_path / "my.py").write_text(
        "from pursuit.agents import Strategy\n"
        "class Biased(Strategy):\n"
        "    def __init__(self, chances=(0.1, 0.2, 0.3, 0.4)): self.chances = chances\n"
        "    def probabilities(self, knowledge): return self.chances\n"
    )
    with serving(*PURSUIT, "serve", "--evader", "my.py:Biased", cwd=tmp_path) as address:
        page = visit(address, may_fail_to_load=True)
        with page.expect_download() as started:
            press(page, "Run")
        upload(page, "run.zip", started.value.path().read_bytes())
        expect(page.get_by_role("alert")).to_contain_text("Opened run.zip")
        page.goto("about:blank")


def test_a_move_that_was_not_carried_out_is_not_told_as_made(page):
    play_on(page, "....E\n.P...\n.....", evader_speed=0, evader="q_learning", pursuer="chase")
    press(page, "Step")
    expect(page.locator(".move")).to_contain_text("but was too slow")
    expect(page.locator(".move")).not_to_contain_text("SARSA")


def test_a_mixed_policys_capture_is_not_called_greedy(page):
    play_on(page, "PE", pursuer="minimax_q", evader_speed=0, epsilon=0, seed=2)
    press(page, "Step")
    expect(page.locator(".caption")).to_contain_text("Caught")
    expect(page.locator(".move")).to_contain_text("drawn from its policy")


def test_the_policy_is_shown_for_the_target(page):
    play_on(page, "PE...E", pursuer="linear_sarsa", n_evaders=2, evader_speed=0, epsilon=0, seed=0)
    press(page, "Step")
    expect(page.locator("circle.capture")).to_have_count(1)
    press(page, "Show policy")
    expect(page.locator(".surface svg g.evader:not(.token)")).to_have_attribute(
        "style", "transform: translate(5px, 0px) scale(1);"
    )


def test_a_pools_script_says_why_it_has_no_policy(visit, tmp_path):
    with serving(*PURSUIT, "serve", "--pursuer", "0*sarsa|chase", cwd=tmp_path) as address:
        page = visit(address, may_fail_to_load=True)
        press(page, "Show policy")
        expect(page.locator(".hint")).to_contain_text("does not learn")
        page.goto("about:blank")


def test_a_spent_alpha_is_said_to_let_the_curve_sag(page):
    applied(page, preset="thesis")
    train(page, 10_000)
    expect(page.locator(".stalled")).to_contain_text("the curve may sink")


def test_too_few_to_surround_are_told_so(page):
    field(page, "surround").check()
    applied(page)
    train(page, 10)
    expect(page.locator(".story")).to_contain_text("at least 2 pursuers")


def test_a_map_too_large_for_perfect_play_has_a_way_out_on_the_page(page):
    apply(page, map="scatter:32x32:1", evader="perfect", n_pursuers=2)
    expect(page.get_by_role("alert")).to_contain_text("another player than perfect")
    expect(page.get_by_role("alert")).not_to_contain_text("Memory limit:")


def test_the_duel_gives_the_rules_in_force(page):
    field(page, "diagonal").check()
    applied(page, evader_speed=0.5)
    press(page, "the evader")
    for words in "Page Up", "50% of your moves":
        expect(page.locator(".duel")).to_contain_text(words)


def test_zooming_while_paused_keeps_the_pursuer_in_view(page):
    play_on(page, "P" + "." * 38 + "E", pursuer="chase")
    for _ in range(3):
        press(page, "Zoom in")
    expect(page.locator(".surface svg")).to_have_attribute("viewBox", "0 0 8 1")


def test_a_drawn_map_is_work_to_lose_until_it_is_downloaded(page):
    choose_tool(page, "Edit walls")
    click_cell(page, 0, 0)
    expect(page.locator("[data-unsaved]")).to_have_count(1)
    with page.expect_download():
        press(page, "Map")
    expect(page.locator("[data-unsaved]")).to_have_count(0)


def test_a_scene_outlasts_play_ends_with_figures_and_gives_way_to_the_next(page):
    press(page, "The thesis")
    expect(page.locator(".story")).to_contain_text("untrained")
    press(page, "Play")
    expect(page.locator(".story")).to_contain_text("% at first, and now")
    press(page, "A large map")
    expect(page.locator(".matchup")).to_contain_text("rooms:36x28:11")
    expect(page.locator("polyline.reward")).to_have_count(1)


def test_a_phone_keeps_a_scenes_result_in_view(phone):
    button(phone, "Run from it yourself").tap()
    expect(phone.locator(".pad")).to_be_visible()
    expect(phone.locator(".story")).to_be_in_viewport(ratio=0.99)


def test_a_phone_shows_the_curve_while_it_grows(phone):
    applied(phone, engine="mesa")
    start_training(phone, 1_000_000)
    phone.locator(".matchup").scroll_into_view_if_needed()
    expect(phone.locator(".pursuit-curve")).to_be_in_viewport(ratio=0.99)
    button(phone, "Stop").tap()
