"""Play now, talk, notices and webhooks, in browsers."""

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.web.board_checks import snap
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


def test_two_strangers_press_play_now_talk_and_finish(visit):
    ada, bo, spectator = visit(), visit(), visit()
    for name, stranger in (("Ada", ada), ("Bo", bo)):
        stranger.page.goto("/")
        stranger.page.get_by_label("Your name").fill(name)
        stranger.press("Play now at Epoch")
        if stranger is ada:
            expect(ada.page.get_by_role("button", name="Play a bot instead")).to_be_visible()
            ada.inspect("seeking")
    for stranger in (ada, bo):
        stranger.page.wait_for_selector(".match[data-status=running]")
    assert ada.page.url == bo.page.url

    ada.page.get_by_label("Message").fill(MARKUP)
    ada.press("Say")
    expect(bo.page.locator(".talk li")).to_have_text(f"Ada {MARKUP}")
    bo.inspect("talk")
    spectator.watch(ada.page.url.rpartition("/")[2])
    assert spectator.page.locator(".talk").count() == 0
    bo.press("Mute or report")
    bo.press("Mute Ada")
    expect(bo.page.locator(".talk li")).to_have_count(0)

    ada.press("Resign")
    ada.page.locator("dialog .danger").click()
    bo.page.wait_for_selector(".match[data-status=finished]")


def test_play_now_skips_a_page_that_has_gone_and_goes_on_after_a_player_who_does_not_come(visit):
    ada, bo, wish = visit("Ada"), visit("Bo"), {"game": "age-of-eon", "seats": 2}
    status = ada.page.locator("dialog [role=status]")
    for visitor in (ada, bo):
        visitor.page.goto("/")
    bo.press("Play now at Age of EON")
    expect(bo.page.locator("dialog")).to_be_visible()
    bo.page.reload()
    eventually(lambda: bo.http.get("/v1/me/seek").status_code == 404)

    ada.press("Play now at Age of EON")
    expect(status).to_contain_text("The search widens")
    with ada.server.player("Slow") as slow:  # A program, which has two minutes to sit down.
        slow.put("/v1/me/seek", json=wish).raise_for_status()
        expect(status).to_contain_text("Waiting for \u2068Slow\u2069 to sit down")
        ada.inspect("seeking-paired")
        ada.press("Look for someone else")
    expect(status).to_contain_text("The search goes on")

    with ada.server.player("Gone") as gone:
        gone.put("/v1/me/seek", json=wish | {"live": True}).raise_for_status()
        missed = eventually(lambda: gone.get("/v1/me/seek").json()["match"])
        eventually(lambda: gone.get(f"/v1/matches/{missed}").json()["outcome"], 60)
    bo.press("Play now at Age of EON")
    for visitor in (ada, bo):
        visitor.page.wait_for_selector(".match[data-status=running]")
    assert ada.page.url == bo.page.url


def test_the_end_of_a_match_is_noticed_on_another_page(visit):
    ada, bo = visit("Ada"), visit("Bo")
    bo.page.goto("/account")
    match_id = ada.create("epoch", ["open", f"player:{bo.player['id']}"])
    ada.http.post(f"/v1/matches/{match_id}/cancel", json={}).raise_for_status()
    expect(bo.page.locator(".inbox .count")).to_contain_text("1")
    bo.page.locator(".inbox").click()
    bo.inspect("noticed")
    bo.page.locator("dialog").get_by_role("link", name="Your match has ended: Epoch").click()
    bo.page.wait_for_url(f"**/matches/{match_id}")


def test_talk_keeps_what_is_typed_and_posts_a_line_once_through_a_lost_reply_and_a_reload(visit):
    ada, held = visit("Ada"), []
    ada.expected_errors.append("net::ERR_")
    page, path = ada.page, f"/v1/matches/{ada.start('epoch', ['open', 'open'])}"
    with ada.server.player("Bo") as bo:
        bo.post(f"{path}/join", json={}).raise_for_status()
    page.route("**/messages", lambda route: route.continue_() if held else held.append(route))
    box = page.get_by_label("Message")

    with page.expect_request("**/messages"):
        box.press_sequentially("one\n")
    box.press_sequentially("two\nthr")
    expect(page.locator(".talk .hint")).to_have_text(["Sending: one", "Sending: two"])
    snap(ada, "talk-sending")
    assert held[0].fetch().status == 201
    held[0].abort()

    expect(page.locator(".talk .hint")).to_have_count(0)
    expect(page.locator(".talk li")).to_have_text(["Ada one", "Ada two"])
    expect(box).to_have_value("thr")

    page.route("**/messages", lambda route: route.abort())
    box.press_sequentially("ee\nfo")
    expect(page.locator(".talk .hint")).to_have_text(["Sending: three"])
    page.goto("about:blank")
    page.unroute("**/messages")
    ada.watch(ada.match_id)
    expect(page.locator(".talk li")).to_have_text(["Ada one", "Ada two", "Ada three"])
    expect(box).to_have_value("fo")
