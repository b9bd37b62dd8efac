"""What a page asks for, counted: no chain of imports, no file twice, and no more of a long list than it shows."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.test_staff import browser_of, move, server, store, token_holder, world  # noqa: F401 (fixtures)

pytestmark = pytest.mark.slow

_FILES = """() => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/static/"))
  .map(({ name, initiatorType, transferSize }) => ({ name, initiatorType, transferSize }))"""


def test_a_page_names_its_modules_at_once_and_the_next_visit_asks_for_no_file(visit, world):  # noqa: F811
    ada = visit()
    match_id = ada.watch(world.start()[0])
    named = set(re.findall(r'modulepreload" href="([^"]+)"', ada.http.get(f"/matches/{match_id}").text))
    scripts = {each["name"].removeprefix(ada.server.url) for each in ada.page.evaluate(_FILES)}
    assert {name for name in scripts if name.endswith(".js") and "/boards/" not in name} == named
    is_one_module = """async (named) => await import("/static/kit/dom.js") === await import(named)"""
    assert ada.page.evaluate(is_one_module, next(name for name in named if name.endswith("/dom.js")))

    ada.page.goto("about:blank")
    ada.watch(match_id)
    assert [each for each in ada.page.evaluate(_FILES) if each["transferSize"] and ".svg" not in each["name"]] == []


def test_a_finished_replay_has_its_next_step_before_it_is_asked_for(visit, world):  # noqa: F811
    match_id, players = world.start()
    move(match_id, players)
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    visitor, asked = visit(), []
    visitor.page.on("request", lambda request: asked.extend(re.findall(r"/v1/.*\?at=(\d+)", request.url)))
    with visitor.page.expect_request(re.compile(r"/v1/.*\?at=4")):
        visitor.page.goto(f"/matches/{match_id}/replay?at=3")
    visitor.press("Next step")
    expect(visitor.page.locator(".replay")).to_have_attribute("data-seq", "4")
    assert asked.count("4") <= 2  # Once for itself, and once as the position before the move of step 5.


def test_a_large_tournament_shows_its_first_players_and_me_until_all_are_asked_for(visit, world):  # noqa: F811
    ada, terms = visit("Ada"), {"title": "Cup", "game": "age-of-eon", "system": "swiss"}
    path = "/tournaments/" + ada.http.post("/v1/tournaments", json=terms).raise_for_status().json()["id"]
    for number in range(70):
        world.player(f"Entrant {number}").ok("POST", f"/v1{path}/join", {})
    ada.http.post(f"/v1{path}/join", json={}).raise_for_status()
    ada.page.goto(path)
    entrants = ada.page.locator(".cup-players li")
    expect(entrants).to_have_count(65)
    expect(entrants.last.get_by_role("link")).to_have_text("Ada")
    ada.press("Show all 71 players")
    expect(entrants).to_have_count(71)


def test_the_lobby_and_moderation_read_their_lists_only_as_far_as_they_are_shown(visit, world):  # noqa: F811
    ada = visit("Ada")
    for _ in range(14):
        match_id, bo = ada.create("age-of-eon", ["open", "open"]), world.player("Bo")
        bo.ok("POST", f"/v1/matches/{match_id}/join", {})
        ada.http.post(f"/v1/matches/{match_id}/join", json={}).raise_for_status()
        if prompt := bo.match(match_id)["prompt"]:
            bo.act(match_id, prompt)
    world.run_tasks("lobby")
    ada.page.goto("/")
    expect(ada.page).to_have_title(re.compile("Over 12 matches wait for you"))
    ada.press(re.compile("Show more.*My matches"))
    expect(ada.page.locator("[data-list=mine] .urgent")).to_have_count(14)

    olga = browser_of(visit, token_holder(world, "operator", "Olga"), "/moderation")
    rows = olga.page.locator(".moderation tbody tr")
    expect(rows).to_have_count(12)
    olga.press("Show more")
    expect(rows.nth(14)).to_be_visible()


def test_an_audit_reads_the_later_events_of_a_finished_match_when_they_are_asked_for(visit, world):  # noqa: F811
    match_id, players = world.start("epoch")
    while players[0].match(match_id)["seq"] < 60:
        move(match_id, players)
        world.work()
    last = players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    visitor = visit()
    visitor.expected_errors.append("status of 404")  # The ledger does not have it.
    with visitor.page.expect_response(re.compile(r"/events\?")) as first:
        visitor.page.goto(f"/matches/{match_id}/audit")
    assert len(first.value.json()["items"]) == 50
    expect(visitor.page.locator(".facts", has_text="Last hash")).to_contain_text(last["hash"])
    visitor.press(f"Show all {last['seq']} events")
    expect(visitor.page.locator(".events li")).to_have_count(last["seq"])
