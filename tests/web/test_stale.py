"""A page that stays open follows what it shows, or says that it is out of date."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.support.planting import rewrite
from tests.support.processes import eventually
from tests.web.test_staff import browser_of, move, server, store, token_holder, world  # noqa: F401 (fixtures)

pytestmark = pytest.mark.slow

RETURN_TO_TAB = "document.dispatchEvent(new Event('visibilitychange'))"


def test_an_open_audit_turns_red_when_its_log_is_edited(visit, world):  # noqa: F811
    match_id, players = world.start()
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    world.run_tasks("lobby")
    visitor = visit()
    visitor.expected_errors += ["status of 404", "status of 500"]
    page, verdicts = visitor.page, visitor.page.locator(".verdict")
    page.goto(f"/matches/{match_id}/audit")
    expect(verdicts).to_have_text(["These checks passed", "The server finds no fault"])

    # First by a server that hides it, and then in the store.
    served = players[0].get(f"/v1/matches/{match_id}/export").data.replace(b"player_resigned", b"player_returned")
    page.route("**/export", lambda route: route.fulfill(body=served))
    page.evaluate(RETURN_TO_TAB)
    expect(verdicts).to_have_text(["This log fails a check", "The server finds no fault"])
    page.unroute_all()
    records = world.service.store.read(match_id).records
    edited = replace(records[2], body=records[2].body.replace(b'"at":1', b'"at":2', 1))
    rewrite(world, match_id, [*records[:2], edited, *records[3:]])
    page.evaluate(RETURN_TO_TAB)
    expect(verdicts).to_have_text(["This log fails its audit"])


def test_all_is_not_well_while_the_status_is_overdue_and_one_slow_reply_delays_no_other(visit, world):  # noqa: F811
    grace = token_holder(world, "auditor", "Grace")
    well = grace.get("/v1/status").json | {"lanes": [], "read_models": [], "damaged": [], "rehearsals": []}
    well["backup"]["problems"] = []
    auditor, held = browser_of(visit, grace, "/operations", "auditor"), []
    page, verdict = auditor.page, auditor.page.locator(".service-verdict h2")
    page.clock.install()
    page.route("**/v1/status", lambda route: route.fulfill(json=well))
    page.reload()
    expect(verdict).to_have_text("All is well")

    page.route("**/v1/status", lambda route: held.append(route), times=1)
    eventually(lambda: page.title() and held)  # Routes are handled only during a call to the page.
    page.clock.fast_forward(9000)
    expect(verdict).to_have_text("No recent word from the service")
    auditor.look("operations-stale")
    held[0].fulfill(json=well)
    expect(verdict).to_have_text("All is well")
    well["unwritable"] = "The disk is full."
    page.clock.fast_forward(3000)
    expect(verdict).to_have_text("Play is held up", timeout=20_000)  # A rest for the slow reply would be a minute.


def test_a_running_matchs_replay_follows_it_or_says_that_it_cannot(visit, world):  # noqa: F811
    match_id, players = world.start()
    visitor = visit()
    page, count = visitor.page, visitor.page.locator(".transport .eyebrow")
    page.goto(f"/matches/{match_id}/replay?at=4")
    expect(count).to_have_text("Step 4 of 4 so far")
    move(match_id, players)
    page.evaluate(RETURN_TO_TAB)
    expect(count).to_have_text("Step 4 of 5 so far")
    visitor.press("Last step")
    expect(count).to_have_text("Step 5 of 5 so far")

    visitor.expected_errors.append("ERR_FAILED")
    page.route(f"**/v1/matches/{match_id}", lambda route: route.abort())
    page.evaluate(RETURN_TO_TAB)
    expect(page.locator(".transport")).to_contain_text("This is out of date")
    visitor.look("replay-stale")
    page.unroute_all()
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    expect(count).to_have_text(f"Step 5 of {players[0].match(match_id)['seq']}")


@pytest.mark.parametrize("page", ["lobby", "tournaments", "tournament"])
def test_a_list_that_cannot_be_read_again_says_so_until_it_can(visit, page):
    ada = visit("Ada")
    cup = (
        ada.http.post("/v1/tournaments", json={"title": "Cup", "game": "age-of-eon", "system": "swiss"})
        .raise_for_status()
        .json()
    )
    ada.page.goto({"lobby": "/", "tournaments": "/tournaments", "tournament": f"/tournaments/{cup['id']}"}[page])
    note = ada.page.locator(".outdated-page")
    expect(note).to_be_empty()
    ada.expected_errors.append("ERR_FAILED")
    ada.page.route(re.compile("/v1/(matches|tournaments)"), lambda route: route.abort())
    ada.page.evaluate(RETURN_TO_TAB)
    expect(note).to_contain_text("This is out of date")
    ada.inspect(f"{page}-stale")
    ada.page.unroute_all()
    ada.page.evaluate(RETURN_TO_TAB)
    expect(note).to_be_empty()
