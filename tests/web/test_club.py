"""Tournaments, moderation and recovery, by clicking."""

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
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
    expect(ada.page.locator("dialog")).to_contain_text("cannot be undone")
    assert ada.http.get(f"/v1{path}").json()["status"] == "open"
    ada.press("Start it")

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


def test_an_organiser_rules_on_a_table_and_disqualifies_its_winner(visit):
    ada, bo, cy = visit("Ada Rules"), visit("Bo Rules"), visit("Cy Rules")

    def post(visitor, path, **body):
        return visitor.http.post(f"/v1{path}", json=body).raise_for_status().json()

    path = "/tournaments/" + post(ada, "/tournaments", title="Cup", game="age-of-eon", system="swiss")["id"]
    for visitor, command in ((bo, "join"), (cy, "join"), (ada, "start")):
        post(visitor, f"{path}/{command}")
    ada.page.goto(path)
    ada.page.get_by_role("button", name="Rule on table 1").click()
    ada.page.get_by_label("Bo Rules", exact=True).check()
    ada.page.get_by_label("Reason").fill(MARKUP)
    ada.inspect("tournament-ruling")
    ada.press("Rule so")
    expect(ada.page.locator(".cup-now h2")).to_contain_text("\u2068Bo Rules\u2069 wins")
    bo.page.goto(path)
    expect(bo.page.locator(".cup")).to_have_attribute("data-status", "finished")
    ada.page.get_by_role("button", name="Disqualify Bo Rules").click()
    ada.page.get_by_label("Reason").fill("Two accounts")
    ada.page.locator("dialog").get_by_role("button", name="Disqualify").click()
    expect(ada.page.locator(".cup-rulings li")).to_contain_text([MARKUP, "Bo Rules is disqualified"])
    ada.inspect("tournament-rulings")
    expect(bo.page.locator(".cup-now")).to_contain_text("You are disqualifiedTwo accounts")
    expect(bo.page.locator(".columns .button")).to_have_count(0)


def open_moderation(operator):
    operator.page.goto("/moderation")
    operator.page.get_by_label("Token").fill(operator.server.token("operator"))
    operator.press("Open")
    operator.page.get_by_role("heading", name="Reports").wait_for()


def justify(operator, button, verb, fields=None):
    operator.page.get_by_role("button", name=button).first.click()
    for label, text in {"Reason": "Adverts", **(fields or {})}.items():
        operator.page.get_by_label(label).fill(text)
    operator.page.locator("dialog").get_by_role("button", name=verb).click()
    expect(operator.page.locator("dialog")).to_have_count(0)


def test_a_report_ends_in_a_suspension(visit):
    ada, spammer, operator = visit("Ada"), visit(f"Spam {MARKUP}"), visit()
    spam = spammer.create("age-of-eon", ["open", "open"], title="Buy gold")
    cup = spammer.http.post("/v1/tournaments", json={"game": "epoch", "system": "swiss", "title": "Gold"}).json()["id"]
    played = ada.create("age-of-eon", ["open", "open"])
    for visitor, command in ((ada, "join"), (spammer, "join"), (spammer, "resign")):
        visitor.http.post(f"/v1/matches/{played}/{command}", json={}).raise_for_status()
    for visitor, text in ((spammer, f"Cheap gold {MARKUP}"), (ada, "Stop it")):
        visitor.http.post(f"/v1/matches/{played}/messages", json={"text": text}).raise_for_status()
    ada.watch(played)
    ada.press("Report a player")
    ada.page.get_by_label("What happened").fill(f"Adverts\n{MARKUP}")
    ada.look("report")
    ada.press("Send the report")
    expect(ada.page.locator("#notices")).to_contain_text("have your report")

    open_moderation(operator)
    report = operator.page.locator(".report", has_text="Spam <img")
    expect(report.locator("blockquote")).to_have_text(f"Adverts\n{MARKUP}")
    expect(report.locator(".evidence .reported")).to_contain_text(f"Cheap gold {MARKUP}")
    report.get_by_role("button", name="Look at the player").click()
    spammer.page.goto(f"/tournaments/{cup}")
    justify(operator, "Suspend", "Suspend")
    expect(operator.page.locator("#chosen .chip.bad")).to_have_text("Suspended")
    expect(spammer.page.locator("#standing")).to_contain_text("The reason given: Adverts")
    operator.inspect("moderation")
    justify(operator, f"Remove the title of {cup}", "Remove it")
    operator.page.goto(f"/moderation?q={spam}")
    expect(operator.page.locator("main")).to_contain_text("Its title: Buy gold")
    operator.look("title-found")
    justify(operator, "Remove the title", "Remove it")
    operator.press("Look at the player")
    expect(spammer.page.locator(".cup-head")).to_contain_text("An operator removed its title")
    spammer.inspect("suspended")
    spammer.watch(spam)
    expect(spammer.page.locator(".match-head")).to_contain_text("Adverts")
    spammer.inspect("title-removed")
    justify(operator, "Cancel their open matches", "Cancel them")
    justify(operator, "Close the report", "Close it")
    expect(report).to_have_count(0)
    assert spammer.http.get(f"/v1/matches/{spam}").json()["outcome"]["reason"] == "cancelled"

    spammer.expected_errors.append("status of 403")
    spammer.page.goto("/")
    spammer.press("Play a bot")
    expect(spammer.page.locator("#notices")).to_contain_text("suspended this account")

    spammer.expected_errors.append("status of 401")
    justify(operator, "Erase", "Erase")
    operator.press("Closed")
    closed = operator.page.locator(".report", has_text="Cheap gold")
    expect(closed).to_contain_text("About an erased player")
    expect(closed).to_contain_text("Closed by")
    operator.look("report-closed")
    spammer.page.reload()
    expect(spammer.page.locator("main")).to_contain_text("erased this account. The reason given: Adverts")
    expect(spammer.page.locator("#standing")).to_be_hidden()
    spammer.look("erased")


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


def test_a_player_downloads_their_data(visit):
    ada = visit("Ada Data")
    ada.page.goto("/account")
    with ada.page.expect_download() as saved:
        ada.press("Download my data")
    assert '"name": "Ada Data"' in saved.value.path().read_text()
    ada.look("account-data")


def test_a_closed_club_invites_renames_and_voids(visit, serve, tmp_path):
    with serve(tmp_path / "data", "--sign-up", "invite") as club:
        operator, ada, bo = everyone = [visit(at=club) for _ in range(3)]
        open_moderation(operator)

        def invite():
            operator.press("Invite")
            link = operator.page.locator("dialog input").input_value()
            operator.page.keyboard.press("Escape")
            return link

        revoked = invite()
        operator.press("Revoke")
        expect(operator.page.get_by_role("button", name="Revoke")).to_have_count(0)

        ada.page.goto(invite())
        ada.page.get_by_label("Your name").fill("Rude Ada")
        assert "#" not in ada.page.url
        ada.press("New match of Age of EON")
        ada.press("Create the match")
        ada.page.locator(".waiting-room").wait_for()
        ada.adopt()

        bo.expected_errors.append("status of 403")
        bo.page.goto(revoked)
        bo.watch(ada.match_id)
        bo.press("Join the match")
        bo.page.get_by_label("Your name").fill("Bo")
        bo.press("Go on")
        expect(bo.page.locator("dialog").last).to_contain_text("That invitation is unknown, spent or expired.")
        bo.inspect("invitation-refused")
        bo.page.get_by_label("Invitation link or code").fill(invite())
        with bo.page.expect_event("load"):  # The page loads again once a stranger has a seat.
            bo.press("Sign up")
        bo.page.locator(".match[data-status=running]").wait_for()
        bo.adopt()

        first = ada if ada.match()["prompt"] else bo
        for player in (first, bo if first is ada else ada):  # Only those who have moved are rated.
            player.answer_by_default()
        bo.http.post(f"/v1/matches/{bo.match_id}/resign", json={}).raise_for_status()

        def rated():
            rows = bo.http.get("/v1/games/age-of-eon/leaderboard").raise_for_status().json()["items"]
            return [row["player"]["name"] for row in rows]

        eventually(lambda: rated() == ["Rude Ada", "Bo"])
        operator.page.get_by_label("Part of a name").fill("rude")
        operator.press("Find")
        expect(operator.page.get_by_role("button", name="Look at")).to_have_count(1)
        operator.press("Look at")
        justify(operator, "Rename", "Rename", {"New name": "Ada"})
        expect(operator.page.locator("#chosen h3").first).to_have_text("Ada")
        expect(operator.page.locator("#chosen")).not_to_contain_text("Rude")
        ada.page.goto("/")
        expect(ada.page.locator("#masthead bdi")).to_have_text("Ada")

        justify(operator, "Void the result", "Void it")
        expect(operator.page.locator("#notices")).to_contain_text("The result is void.")
        expect(operator.page.locator("#chosen .match-row")).to_contain_text("Voided")
        expect(operator.page.get_by_role("button", name="Void the result")).to_have_count(0)
        operator.look("voided")
        eventually(lambda: rated() == [])
        for visitor in everyone:  # Before the server goes, which a page would log as an error.
            visitor.page.close()
