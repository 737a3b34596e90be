"""The settings form's words, numbers and presets, in Chromium."""

import pytest
from browsing import answered, applied, apply, button, field
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]


def test_a_number_is_read_however_it_is_spelt(page):
    applied(page, preset="tuned", step_reward="−2")
    expect(field(page, "step_reward")).to_have_value("-2.0")
    for name, text in {"step_reward": "−2", "gamma": "1", "alpha": "0,10"}.items():
        answered(page, lambda name=name, text=text: field(page, name).fill(text))
        expect(button(page, "Apply")).to_be_disabled()
        expect(field(page, name)).to_have_value(text)
    expect(field(page, "preset")).to_have_value("tuned")
    expect(button(page, "Train")).to_be_visible()


def test_groups_are_closed_and_a_fault_is_in_the_forms_own_words(page):
    expect(page.locator(".fields details[open]")).to_have_count(0)
    apply(page, captors=2)
    words = "Captors needed: 2 are needed, but “How many pursuers” is 1."
    expect(page.locator(".refused .fault")).to_have_text(words)
    expect(page.get_by_role("alert")).to_contain_text(words)
    sizes = page.locator(".refused :is(span, small)").evaluate_all(
        "all => all.map((each) => getComputedStyle(each).fontSize)"
    )
    assert len(set(sizes)) == 1


def test_the_preset_minimax_names_the_evader_and_its_state(page):
    for preset, evader in ("minimax", "minimax_q"), ("research", "flee"):
        field(page, "preset").select_option(preset)
        expect(field(page, "evader")).to_have_value(evader)
    applied(page, preset="minimax", map="ring")
    expect(field(page, "evader")).to_have_value("minimax_q")
    expect(field(page, "evader.state")).to_have_value("full")
    expect(field(page, "preset")).to_have_value("minimax")


def test_a_finger_can_hit_every_control(phone):
    field(phone, "preset").select_option("minimax")
    phone.get_by_text("Agents' own settings").tap()
    expect(field(phone, "evader.state")).to_be_visible()
    field(phone, "evader")
    phone.get_by_role("button", name="Make a pool of evaders").tap()
    field(phone, "stay")
    too_small = phone.locator(".settings :is(button, select, input, summary):visible").evaluate_all(
        """(controls) => controls.filter((control) => {
          const target = control.type === "checkbox" ? control.closest("label") : control;
          const { width, height } = target.getBoundingClientRect();
          return Math.min(width, height) < 44;
        }).map((control) => control.outerHTML)"""
    )
    assert too_small == []
