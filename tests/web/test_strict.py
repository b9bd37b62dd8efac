"""A strict tournament whose table is dealt again, by clicking."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_those_who_came_are_led_to_a_new_strict_table(visit):
    ada, bo, cy = visit("Ada Strict"), visit("Bo Strict"), visit("Cy Strict")
    ada.page.goto("/tournaments")
    ada.press("New tournament")
    ada.page.get_by_label("Title").fill("Strict Cup")
    ada.page.get_by_label("Game").select_option("eschaton")
    ada.page.get_by_label("Players at a table").select_option("3")
    ada.page.get_by_label("Strict").check()
    ada.inspect("tournament-strict-new")
    ada.press("Create the tournament")
    expect(ada.page.locator("h1")).to_have_text("Strict Cup")
    for visitor in (bo, cy):
        visitor.page.goto(ada.page.url)
        visitor.press("Enter")
        expect(visitor.page.locator(".cup-now h2")).to_have_text("You have entered")
    cy.page.route("**/v1/tournaments/t_*", lambda route: None)  # Cy's page does not see it start, and must still ask.
    ada.press("Start")
    ada.press("Start it")
    for visitor in (ada, bo):
        visitor.press("Go to my table")
        visitor.page.wait_for_url("**/matches/*")
    cy.press("Withdraw")
    cy.page.locator("dialog").get_by_role("button", name="Withdraw").click()

    for visitor in (ada, bo):
        back = visitor.page.get_by_role("link", name="Back to the tournament")
        back.wait_for()
        visitor.look("tournament-table-closed")
        back.click()
        expect(visitor.page.locator(".cup-now h2")).to_contain_text("dealt again")
        visitor.inspect("tournament-dealt-again")
        visitor.press("Go to my table")
        visitor.page.wait_for_url("**/matches/*")
    match = bo.http.get("/v1/matches/" + bo.page.url.rpartition("/")[2]).json()
    assert (match["status"], [seat["link"] for seat in match["strict"]]) == ("running", [2, 2])
