"""Giving agents their own settings, and building a pool, in Chromium."""

import re

import pytest
from browsing import answered, applied, apply, button, choose_tool, click_cell, field, press, train
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tabs")]


def test_an_agent_is_given_a_setting_and_loses_it_again(page):
    expect(page.get_by_label("For whom")).to_be_hidden()
    field(page, "n_pursuers").fill("2")
    page.get_by_text("Agents' own settings").click()
    page.get_by_label("For whom").select_option(label="Pursuer 2")
    page.get_by_label("Which setting").select_option(label="Speed")
    press(page, "Add")
    expect(field(page, "pursuer.2.speed")).to_have_value("1.0")
    apply(page, **{"pursuer.2.speed": 2})
    expect(page.locator(".refused")).to_contain_text(re.compile("Pursuer 2: Speed.*above 1", re.S))
    applied(page, **{"pursuer.2.speed": 0.5})
    expect(field(page, "pursuer.2.speed")).to_have_value("0.5")
    answered(page, lambda: press(page, "Remove Pursuer 2: Speed"))
    applied(page)
    expect(field(page, "pursuer.2.speed")).to_have_count(0)
    expect(field(page, "n_pursuers")).to_have_value("2")


def test_a_pool_is_built_and_the_member_that_plays_is_named(page):
    page.get_by_text("Players and map").click()
    press(page, "Make a pool of evaders")
    page.get_by_label("Member 2", exact=True).select_option("q_learning")
    page.get_by_label("Weight of member 1").fill("few")
    press(page, "Apply")
    expect(page.locator(".refused")).to_contain_text("the weight of flee")
    page.get_by_label("Weight of member 1").fill("0")
    applied(page)
    expect(page.locator(".matchup")).to_contain_text("(0*flee|q_learning)")
    train(page, 200)
    expect(page.locator(".playing")).to_have_text("From the evaders' pool: q_learning")
    page.get_by_label("Whose values").select_option(label="Evader 1")
    choose_tool(page, "Show policy")
    click_cell(page, 0, 0)
    expect(page.locator(".pursuit-board .key")).to_contain_text("If the pursuer were here")
    press(page, "Remove member 2")
    expect(field(page, "evader")).to_have_value("flee")
    expect(button(page, "Make a pool of evaders")).to_be_visible()
