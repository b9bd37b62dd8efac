"""Tournaments, moderation and recovery, by clicking."""

import pytest
from playwright.sync_api import expect

from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


def test_a_small_tournament_goes_from_its_creation_to_its_winner(visit):
    ada, bo, cy = everyone = [visit("Ada Cup"), visit(MARKUP), visit("Cy Cup")]
    ada.page.goto("/tournaments")
    ada.press("New tournament")
    ada.page.get_by_label("Title").fill(f"Winter {MARKUP}")
    ada.page.get_by_label("Game").select_option("age-of-eon")
    ada.page.get_by_label("Rounds").fill("2")
    ada.inspect("tournament-new")
    ada.press("Create the tournament")
    expect(ada.page.locator("h1")).to_have_text(f"Winter {MARKUP}")
    path = "/tournaments/" + ada.page.url.rpartition("/")[2]
    bo.page.goto("/tournaments")
    bo.page.locator(f'a[href="{path}"]').wait_for()
    bo.look("tournaments")
    for visitor in (bo, cy):
        visitor.page.goto(path)
        visitor.press("Enter")
        expect(visitor.page.locator(".cup-now h2")).to_have_text("You have entered")
    ada.press("Start")

    for number in (1, 2):
        for visitor in everyone:
            visitor.page.locator(f'.cup[data-round="{number}"]').wait_for()
        resting = ada.http.get(f"/v1{path}").json()["rounds"][-1]["byes"]
        playing = [visitor for visitor in everyone if visitor.player["id"] not in resting]
        (idle,) = set(everyone) - set(playing)
        expect(idle.page.locator(".cup-now h2")).to_contain_text("you have a bye")
        if number == 2:
            playing[0].inspect("tournament-round")
        for visitor in playing:
            visitor.press("Go to my table")
            visitor.page.wait_for_selector(".match")
        playing[1].press("Resign")
        playing[1].page.locator("dialog").get_by_role("button", name="Resign").click()
        for visitor in playing:
            visitor.page.get_by_role("link", name="Back to the tournament").click()

    # Whatever the pairings, Ada has won or rested in each round, and nobody else has.
    expect(cy.page.locator(".cup-now h2")).to_contain_text("\u2068Ada Cup\u2069 wins")
    expect(cy.page.locator(".cup-players tbody tr").first.locator("td").nth(1)).to_have_text("2")
    expect(cy.page.locator("main img[src=x]")).to_have_count(0)
    cy.look("tournament-finished")


def test_a_report_ends_in_a_suspension(visit, server):
    ada, spammer, operator = visit("Ada"), visit(f"Spam {MARKUP}"), visit()
    spam = spammer.create("age-of-eon", ["open", "open"])
    played = ada.create("age-of-eon", ["open", "open"])
    for visitor, command in ((ada, "join"), (spammer, "join"), (spammer, "resign")):
        visitor.http.post(f"/v1/matches/{played}/{command}", json={}).raise_for_status()
    ada.watch(played)
    ada.press("Report a player")
    ada.page.get_by_label("What happened").fill(f"Adverts\n{MARKUP}")
    ada.look("report")
    ada.press("Send the report")
    expect(ada.page.locator("#notices")).to_contain_text("have your report")

    def justify(button, verb):
        operator.page.get_by_role("button", name=button).first.click()
        operator.page.get_by_label("Reason").fill("Adverts")
        operator.page.locator("dialog").get_by_role("button", name=verb).click()
        expect(operator.page.locator("dialog")).to_have_count(0)

    operator.page.goto("/moderation")
    operator.page.get_by_label("Token").fill(server.token("operator"))
    operator.press("Open")
    report = operator.page.locator(".report", has_text="Spam <img")
    expect(report.locator("blockquote")).to_have_text(f"Adverts\n{MARKUP}")
    report.get_by_role("button", name="Look at the player").click()
    justify("Suspend", "Suspend")
    expect(operator.page.locator("#chosen .chip.bad")).to_have_text("Suspended")
    operator.inspect("moderation")
    justify("Cancel their open matches", "Cancel them")
    justify("Close the report", "Close it")
    expect(report).to_have_count(0)
    assert spammer.http.get(f"/v1/matches/{spam}").json()["outcome"]["reason"] == "cancelled"

    spammer.expected_errors.append("status of 403")
    spammer.page.goto("/")
    spammer.press("Play a bot")
    expect(spammer.page.locator("#notices")).to_contain_text("suspended this account")


def test_a_recovery_code_brings_a_player_back_in_another_browser(visit):
    ada, elsewhere = visit("Ada Lost"), visit()
    ada.page.goto("/account")
    ada.press("Make a recovery code")
    code = ada.page.locator("dialog input").input_value()
    elsewhere.page.goto("/account")
    elsewhere.page.get_by_label("Recovery code").fill(code.upper())
    elsewhere.press("Recover")
    elsewhere.press("Go on")
    expect(elsewhere.page.locator("h1")).to_have_text("My account")
    expect(elsewhere.page.locator("#masthead")).to_contain_text("Ada Lost")
    elsewhere.look("account-recovery")
