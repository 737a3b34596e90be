"""Watching, training and comparing, in Chromium."""

import re

import pytest
from browsing import (
    answered,
    applied,
    apply,
    button,
    click_cell,
    count,
    decide,
    download,
    metric,
    press,
    start_training,
    train,
)
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("page")


def board(page):
    return page.locator(".token").evaluate_all("tokens => tokens.map((t) => t.dataset.at)")


def test_step_and_next_episode(page):
    press(page, "Step")
    press(page, "Step")
    expect(metric(page, "Reward")).to_have_text("−2")
    expect(page.locator(".move")).to_contain_text(re.compile("Last move: .*(greedy|exploring)"))
    expect(page.locator(".value")).to_have_count(4)
    press(page, "Next episode")
    expect(metric(page, "Episode")).to_have_text("2")
    expect(page.locator(".caption")).to_contain_text("The last episode")
    press(page, "Step")
    expect(page.locator(".caption")).to_have_text("")


@pytest.mark.slow
def test_every_speed_plays_and_pauses(page):
    for speed in ("1", "4", "8"):
        page.get_by_label("Speed", exact=True).fill(speed)
        press(page, "Play")
        expect(button(page, "Pause")).to_be_visible()
        answered(page, lambda: None)
        press(page, "Pause")
        expect(button(page, "Play")).to_be_visible()


@pytest.mark.slow
def test_at_top_speed_a_capture_is_held_on_one_cell_and_nothing_glides(page):
    applied(page, pursuer="chase")
    page.get_by_label("Speed", exact=True).fill("8")
    press(page, "Play")
    captures = page.evaluate("""() => new Promise((done) => {
      const captures = [];
      let held = null;
      const look = () => {
        const [a, b] = [...document.querySelectorAll(".token .body")].map((token) => {
          const { x, y, width, height } = token.getBoundingClientRect();
          return [x + width / 2, y + height / 2];
        });
        if (document.querySelector("circle.capture")) {
          held ??= { frames: 0, apart: 0, gliding: 0 };
          held.frames += 1;
          held.apart = Math.max(held.apart, Math.hypot(a[0] - b[0], a[1] - b[1]));
          held.gliding += document.querySelectorAll(".gliding").length;
        } else if (held) [captures[captures.length], held] = [held, null];
        // A busy machine may draw few frames of a capture, so it is given more of them.
        const wanted = captures.some(({ frames }) => frames > 3) ? 3 : 40;
        captures.length < wanted ? requestAnimationFrame(look) : done(captures);
      };
      look();
    })""")
    assert max(capture["frames"] for capture in captures) > 3
    assert all(capture["apart"] < 1 and not capture["gliding"] for capture in captures)


@pytest.mark.slow
def test_a_bump_into_a_wall_is_explained(page):
    applied(page, epsilon=0, epsilon_min=0, evader="dodge", map="maze")
    for _ in range(100):
        answered(page, lambda: press(page, "Step"))
        expect(page.locator(".move")).to_contain_text("Next")  # it comes in a message of its own
        if "greedy" not in (said := page.locator(".move").inner_text().partition("Next")[2]):
            break
    assert "the best when it was chosen, just before the last update" in said


@pytest.mark.slow
def test_rewind_through_the_last_episode_of_training(page):
    train(page, 20)
    last, seen = count(page, "Step"), []
    for step in (last - 1, last - 2):
        press(page, "One step back")
        expect(metric(page, "Step")).to_have_text(str(step))
        seen.append((board(page), page.locator(".values").inner_text()))
    slider = page.get_by_label("Rewind")
    end = int(slider.get_attribute("max"))
    slider.fill(str(end - last))
    expect(metric(page, "Step")).to_have_text("0")
    slider.fill(str(end - 2))
    expect(page.locator(".caption")).to_have_text("2 steps back")
    press(page, "One step forward")
    expect(metric(page, "Step")).to_have_text(str(last - 1))
    assert (board(page), page.locator(".values").inner_text()) == seen[0] != seen[1]


def test_train_and_read_the_chart_and_the_policy(page):
    start_training(page, "10,000")
    expect(metric(page, "Episode")).to_have_text("10,000")
    expect(page.locator("polyline.reward")).to_have_attribute("points", re.compile(r"(\S+ ){99}"))
    expect(page.get_by_text("Best possible")).to_contain_text("8.8 steps")
    click_cell(page, 4, 4)
    expect(page.locator(".policy .arrows").first).to_be_attached()
    expect(page.locator(".arrows.unsettled")).to_have_attribute("d", re.compile("M"))
    expect(page.get_by_text("Not settled yet", exact=True)).to_be_visible()
    press(page, "Close the policy")
    expect(page.locator(".policy")).to_have_count(0)


@pytest.mark.slow
def test_training_goes_on_until_it_is_stopped(page):
    page.get_by_label("episodes", exact=True).fill("20000000")
    button(page, "Train").dblclick()
    expect(page.locator("polyline.reward")).to_have_attribute("points", re.compile(" "))
    press(page, "Reset")
    decide(page, "Keep it")
    apply(page, alpha=7)
    expect(page.get_by_role("alert")).to_contain_text("Learning rate α")
    expect(metric(page, "Episode")).not_to_have_text(metric(page, "Episode").inner_text())
    expect(page.get_by_role("progressbar", name="Training")).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_role("progressbar", name="Training")).to_have_count(0)
    assert 1 < count(page, "Episode") < 20_000_000


@pytest.mark.slow
def test_a_long_episode_has_a_busy_sign_and_stop(page):
    applied(page, evader="dodge", step_limit="1,000,000")
    press(page, "Next episode")
    expect(page.get_by_role("progressbar", name="Finishing the episode")).to_be_visible()
    press(page, "Stop")
    expect(button(page, "One step back")).to_be_enabled()
    assert 0 < count(page, "Step") < 1_000_000


@pytest.mark.slow
def test_compare_with_an_earlier_run(page):
    train(page, 20)
    press(page, "Evaluate")
    expect(page.locator(".evaluated")).to_have_text(re.compile(r"\d+\.\d · \d+\.\d%"))
    evaluated = page.locator(".evaluated").inner_text()
    apply(page, evader="random")
    decide(page, "Discard it")
    expect(page.locator(".runs label")).to_have_text(["Now: evader = random", "1: evader = flee"])
    expect(page.locator(".evaluated")).to_have_text(["–", evaluated])
    expect(page.locator("polyline.reward")).to_have_count(2)
    page.get_by_label("1: evader = flee").uncheck()
    expect(page.locator("polyline.reward")).to_have_count(1)


@pytest.mark.slow
def test_frozen_play_has_its_own_tally_and_a_replay_outlasts_a_download(page):
    page.get_by_role("switch").uncheck()
    press(page, "Next episode")
    expect(page.locator(".tally")).to_contain_text("Frozen so far: 1 episode,")
    expect(page.locator(".runs .recent")).to_have_text("–")
    endings = []
    for interrupted in (False, True):
        page.get_by_label("Speed", exact=True).fill("0")
        page.get_by_label("Episode seed").fill("7")
        press(page, "Replay")
        press(page, "Pause")
        if interrupted:
            download(page, "Run")
        page.get_by_label("Speed", exact=True).fill("8")
        press(page, "Step")
        press(page, "Play")
        expect(page.locator(".caption")).to_contain_text(re.compile("Caught|Missed"))
        expect(button(page, "Play")).to_be_visible()
        endings.append((board(page), count(page, "Step"), count(page, "Frozen episode")))
    assert endings[0] == endings[1]


@pytest.mark.slow
def test_a_first_visit_says_who_chases_whom_and_offers_scenes(page):
    sentence = page.locator(".matchup")
    expect(sentence).to_contain_text("The pursuer (SARSA) learns to catch ◆ the evader (flee)")
    expect(sentence).to_contain_text("The reward is +10 for a capture, and −1 for any other step.")
    press(page, "The thesis")
    expect(page.locator("[name=preset]")).to_have_value("thesis")
    expect(button(page, "Pause")).to_be_visible()


@pytest.mark.slow
def test_a_learner_with_weights_shows_its_values_and_its_policy(page):
    applied(page, preset="portable")
    expect(page.locator(".state")).to_contain_text("sums of weights")
    click_cell(page, 4, 4)
    expect(page.locator(".policy .arrows").first).to_be_attached()
