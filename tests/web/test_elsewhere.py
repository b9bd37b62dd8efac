"""The main flows in Firefox, and over plain HTTP, where there is no clipboard and no WebCrypto. The guard is on."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.conftest import PLAIN_HOST

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("program", "host"), [("firefox", None), ("browser", PLAIN_HOST)], ids=["firefox", "http"])
def test_two_newcomers_meet_play_and_look_back(visit, request, program, host):
    ada, bo = (visit(using=request.getfixturevalue(program), host=host, guarded=True) for _ in range(2))
    page = ada.page
    page.goto("/")
    assert page.evaluate("[isSecureContext, 'clipboard' in navigator, 'subtle' in crypto]") == [not host] * 3
    page.get_by_label("Your name").fill("Ada")
    ada.press("New match of Age of EON")
    page.get_by_label("Private").check()
    ada.press("Create the match")
    link = page.get_by_label("Invitation link", exact=True).input_value()
    assert page.url == link
    ada.press("Copy")
    if host:
        expect(page.locator("dialog input")).to_have_value(link)
        ada.press("Close")
    else:
        expect(page.locator("#notices")).to_contain_text("Copied")

    bo.expected_errors.append("status of 404")
    bo.page.goto(link.partition("#")[0])
    expect(bo.page.locator("h1")).to_have_text("There is no such match")
    bo.page.evaluate("(link) => location.assign(link)", link)
    bo.press("Join the match")
    bo.page.get_by_label("Your name").fill("Bo")
    bo.press("Go on")
    expect(bo.page.locator(".seat:has(.you)")).to_contain_text("Bo")
    expect(page.locator(".match-head")).to_contain_text("Unsigned" if host else "Signed")

    for player in (ada, bo):
        player.adopt()
    for _ in range(4):
        mover = ada if ada.match()["prompt"] else bo
        before = mover.my_turn()
        mover.answer_in_panel(before["prompt"])
        assert mover.match()["seq"] > before["seq"]
    ada.look(f"elsewhere-{program}")
    moves = [event["data"] for event in ada.events() if event["type"] == "action_taken" and event["seat"] == 0]
    assert {"signed" in move for move in moves} == {not host}

    bo.press("Resign")
    bo.page.locator("dialog .danger").click()
    expect(page.locator(".score-sheet h2")).to_have_text("You win")
    expect(page.locator(".check-mark")).to_have_text(f"{'Not checked' if host else 'Checked'} in this browser")
    page.get_by_role("link", name="Replay").click()
    ada.press("Last event")
    expect(page.locator(".score-sheet")).to_be_visible()
    page.get_by_role("link", name="Lobby").click()
    expect(page.locator("[data-list=mine]")).to_contain_text("You won")
    page.get_by_role("link", name="Ada", exact=True).first.click()
    ada.press("Copy my key")
    if host:
        expect(page.locator("dialog input")).to_have_value(re.compile(r"^\S+\.\S{44}$"))
    else:
        expect(page.locator("#notices")).to_contain_text("Copied")
