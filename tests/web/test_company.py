"""Play now, talk, notices and webhooks, in browsers."""

import pytest
from playwright.sync_api import expect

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


def test_a_challenge_is_noticed_on_another_page(visit):
    ada, bo = visit("Ada"), visit("Bo")
    bo.page.goto("/account")
    match_id = ada.create("epoch", ["open", f"player:{bo.player['id']}"])
    expect(bo.page.locator(".inbox .count")).to_contain_text("1")
    bo.inspect("noticed")
    bo.page.locator(".inbox").click()
    bo.page.locator("dialog").get_by_role("link", name="A seat is kept for you: Epoch").click()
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
