"""The first match of the players' guide. Each control is found by the name that the guide gives it in bold."""

import re

import pytest
from playwright.sync_api import expect

from tests.docs.examples import section

pytestmark = pytest.mark.slow


def names_by_step():
    tokens = section("players.md", "Play your first match")
    steps = [tokens[at + 2].content for at, each in enumerate(tokens) if each.type == "list_item_open"]
    return [re.findall(r"\*\*(.+?)\*\*", step) for step in steps]


def test_a_newcomer_follows_the_first_match(visit):
    [name], [practice, play], [confirm], line_up, [go_first, _], first_card, *ending = names_by_step()
    [hint, resign], [checked, replay] = ending
    assert line_up == first_card == [confirm]
    ada = visit()
    page = ada.page

    def send():
        expect(page.locator("#confirm")).to_have_accessible_name(confirm)
        ada.confirm()
        return ada.my_turn()

    page.goto("/")
    page.get_by_label(name).fill("Ada")
    page.get_by_role("checkbox", name=practice).check()
    page.locator("[data-game=age-of-eon]").get_by_role("button", name=play).click()
    page.wait_for_url("**/matches/*")
    ada.adopt()
    assert ada.my_turn()["clock"] is None

    ada.lit().first.click()
    send()
    for picked in range(3):
        expect(ada.lit("[aria-pressed=true]")).to_have_count(picked)
        ada.lit("[aria-pressed=false]").first.click()
    if send()["phase"] == "stone":
        ada.press(go_first)
        send()
    ada.lit("[data-field=card]").last.click()
    ada.lit(".next").first.click()
    send()
    page.get_by_role("button", name=hint, exact=True).click()
    send()
    ada.press(resign)  # test_age_of_eon.py plays to the end.
    page.get_by_role("dialog").get_by_role("button", name=resign).click()

    expect(page.locator(".score-sheet")).to_contain_text(checked)
    page.get_by_role("link", name=replay, exact=True).click()
    expect(page.get_by_role("button", name="Next step")).to_be_visible()
