"""Challenges, proposals and rematches, in browsers."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


def test_a_challenge_from_a_players_page_with_a_take_back_and_a_pause(visit):
    ada, bo = visit("Ada"), visit("Bo")
    ada.page.goto(f"/players/{bo.player['id']}")
    expect(ada.page.locator("h1")).to_have_text("Bo")
    ada.inspect("player")
    ada.press("Challenge: Epoch")
    ada.page.get_by_role("checkbox", name=re.compile("^Take-backs")).check()
    ada.page.get_by_label("Clock").select_option("daily")
    ada.page.get_by_label("Title").fill(MARKUP)
    expect(ada.page.get_by_role("checkbox", name="Rated")).to_be_disabled()
    ada.press("Send the challenge")
    expect(ada.page.locator(".place.free")).to_contain_text("Reserved for Bo")
    ada.match_id = bo.match_id = ada.page.url.rpartition("/")[2]

    bo.page.goto("/")
    row = bo.page.locator("[data-list=mine] .match-row", has_text="Your seat waits")
    expect(row).to_contain_text(MARKUP)
    row.click()
    expect(bo.page.locator(".match-head .match-title")).to_have_text(MARKUP)
    bo.inspect("challenged")
    bo.press("Join the match")

    before = ada.my_turn()
    ada.answer_in_panel(before["prompt"], before["prompt"]["default"])
    ada.press("Take back")
    dialog = bo.page.get_by_role("dialog", name="Ada proposes to take a move back")
    expect(dialog).to_contain_text("This would undo 1 step:Ada is done trading.")
    expect(dialog).to_contain_text("No card was drawn or shown")
    bo.inspect("take-back")
    bo.press("Agree")
    expect(ada.page.locator(".story del")).to_have_text("Ada is done trading.")
    after = ada.my_turn()
    assert (after["view"], after["prompt"]["id"] != before["prompt"]["id"]) == (before["view"], True)

    bo.press("Pause")
    ada.press("Agree")
    ada.press("Resume")
    expect(bo.page.locator(".match[data-status=running] .story")).to_contain_text("Ada resumes the match.")
    bo.press("Call off")
    bo.page.locator("dialog .danger").click()
    ada.press("Agree")
    expect(bo.page.locator(".score-sheet h2")).to_have_text("No result")
    events = ada.http.get(f"/v1/matches/{ada.match_id}/events").json()["items"]
    commands = [each for each in events if each["type"] in ("proposal_made", "proposal_answered", "match_resumed")]
    assert ["signed" in each["data"] for each in commands] == [True] * 7
    assert ada.http.get(f"/v1/matches/{ada.match_id}/audit").json()["ok"]
    assert [each.page.locator(".alarm, img[src=x]").count() for each in (ada, bo)] == [0, 0]


def test_a_challenge_link_is_declined_and_bots_fill_another_table(visit):
    stranger, bo = visit(), visit("Bo")
    stranger.page.goto(f"/players/{bo.player['id']}?challenge=age-of-eon")
    stranger.press("Send the challenge")
    stranger.press("Go on")
    expect(stranger.page.locator(".place.free")).to_contain_text("Reserved for Bo")
    bo.watch(stranger.page.url.rpartition("/")[2])
    bo.press("Decline")
    expect(stranger.page.locator(".story")).to_contain_text("Bo declines.")

    bo.start("age-of-eon", ["open", "open"])
    bo.press("Fill with bots")
    bo.press("Standard bots")
    expect(bo.page.locator(".match[data-status=running]")).to_be_visible()


def test_rivals_who_press_rematch_at_the_same_moment_meet_in_one(visit):
    ada, bo = visit("Ada"), visit("Bo")
    bo.join(ada.start("age-of-eon", ["open", f"player:{bo.player['id']}"], visibility="private"))
    bo.http.post(f"/v1/matches/{bo.match_id}/resign", json={}).raise_for_status()

    held = []
    for each in (ada, bo):  # Neither request leaves before both buttons are pressed.
        each.page.route("**/rematch", lambda route: held.append(route))
        each.press("Rematch")
    while len(held) < 2:
        bo.page.evaluate("0")
    for route in held:
        route.continue_()

    for each in (ada, bo):
        expect(each.page.locator(".match[data-status=running]")).to_be_visible()
    addresses = {each.page.url.partition("#invite=")[0] for each in (ada, bo)}  # One may hold the invitation.
    assert addresses == {f"{ada.server.url}/matches/{ada.match()['rematch']}"}
