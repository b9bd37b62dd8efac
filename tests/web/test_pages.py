import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


def test_a_replay_steps_changes_eyes_links_and_forks(visit):
    ada = visit("Ada")
    finished = ada.finished_match("age-of-eon", seats=2)
    page, path = ada.page, f"/matches/{finished['id']}"
    shown = page.locator(".match")
    page.goto(f"{path}/replay?at=20&as=public")
    expect(shown).to_have_attribute("data-seq", "20")
    expect(page.locator(".hand")).to_have_count(0)

    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    page.get_by_label("Seen by").select_option("1")
    expect(page).to_have_url(re.compile(r"at=21&as=1$"))
    page.reload()
    then = ada.http.get(f"/v1{path}", params={"at": 21, "as": "1"}).json()["view"]
    cards = page.locator(".hand [data-card]")
    expect(shown).to_have_attribute("data-seq", "21")
    assert cards.evaluate_all("cards => cards.map((card) => card.dataset.card)") == then["seats"][1]["hand"]
    expect(ada.lit()).to_have_count(0)
    ada.inspect("replay")

    slider = page.get_by_role("slider", name="Step")
    slider.fill(str(finished["seq"] - 2))
    page.get_by_label("Speed").select_option("Fast")
    ada.press("Autoplay")
    expect(page.locator(".score-sheet")).to_be_visible()
    ada.press("First step")
    expect(page.get_by_text("Nothing has been dealt yet")).to_be_visible()

    slider.fill("21")
    expect(shown).to_have_attribute("data-seq", "21")
    ada.press("Play on from here")
    ada.look("fork")
    page.locator("dialog .primary").click()
    expect(page.locator(".match[data-status=running]")).to_be_visible()
    ada.match_id = page.url.rpartition("/")[2]
    fork = ada.match()
    assert (fork["parent"]["match"], fork["parent"]["seq"], fork["you"]) == (finished["id"], 21, 1)
    # The bot may have moved since, and a Force can make its rival draw.
    events = ada.http.get(f"/v1/matches/{ada.match_id}/events").json()["items"]
    begun = next(event["seq"] for event in events if event["type"] == "match_started")
    start = ada.http.get(f"/v1/matches/{ada.match_id}", params={"at": begun}).json()
    assert start["view"]["seats"][1]["hand"] == then["seats"][1]["hand"]


def test_the_lobby_puts_matches_that_wait_for_me_first(visit):
    ada = visit("Ada")
    ada.finished_match("age-of-eon", seats=2)
    waiting = ada.create("epoch", ["open", "bot:standard"])
    for match_id in (waiting, ada.create("eons", ["open", "open"])):
        ada.http.post(f"/v1/matches/{match_id}/join", json={}).raise_for_status()
    ada.page.goto("/")

    rows = ada.page.locator("[data-list=mine] a")
    expect(rows).to_contain_text(["Your move", "1 seat free"])
    expect(rows.first).to_have_attribute("href", f"/matches/{waiting}")
    assert "1 match waits for you" in ada.page.title()
    expect(ada.page.get_by_role("heading", name="Leaderboard")).to_be_visible()
    ada.inspect("lobby")
    ada.press("How to play Age of EON")
    expect(ada.page.locator("dialog li").first).to_contain_text("Lead an empire")
    ada.inspect("guide")


def test_an_identity_is_carried_to_another_browser(visit):
    home, away = visit("Ada", permissions=["clipboard-read", "clipboard-write"]), visit()
    home.expected_errors.append("status of 401")
    away.expected_errors.append("status of 401")
    home.page.goto("/account")
    home.page.get_by_label("Your name").fill("Ada Lovelace")
    home.press("Save")
    expect(home.page.locator("#masthead")).to_contain_text("Ada Lovelace")
    home.press("Copy my key")
    expect(home.page.locator("#notices")).to_contain_text("Copied")
    home.inspect("account")

    away.page.goto("/account")
    away.page.get_by_label("Key").fill("not-a-key")
    away.press("Use this key")
    expect(away.page.locator("#notices")).to_contain_text("unknown")
    away.page.get_by_label("Key").fill(home.page.evaluate("navigator.clipboard.readText()"))
    away.press("Use this key")
    expect(away.page.locator("h1")).to_contain_text("Ada Lovelace")

    away.page.goto("/account")
    away.press("Replace my key")
    away.page.locator("dialog .danger").click()
    expect(away.page.locator("#notices")).to_contain_text("new key")
    home.page.goto("/")
    home.press("Start afresh")
    expect(home.page.get_by_label("Your name")).to_be_visible()


def enter_operations(visitor, role):
    visitor.page.goto("/operations")
    visitor.page.get_by_label("Token").fill(visitor.server.token(role))
    visitor.press("Open")
    expect(visitor.page.get_by_text("Workers alive")).to_be_visible()


def test_an_operator_intervenes_and_an_auditor_sees_it(visit):
    ada, operator, auditor = visit("Ada"), visit(), visit()
    match_id = ada.start("age-of-eon", ["open", "bot:standard"], visibility="private")
    ada.my_turn()
    enter_operations(operator, "operator")
    operator.page.get_by_label("Match or player id").fill(ada.player["id"])
    operator.press("Search")
    expect(operator.page.locator(".match-row")).to_have_count(1)
    operator.page.locator(".match-row").click()

    def intervene(command, reason=""):
        operator.page.get_by_role("button", name=command, exact=True).click()
        operator.page.get_by_label("Reason").fill(reason)
        operator.press(f"{command} the match")

    intervene("Pause", MARKUP)
    expect(ada.page.locator(".story")).to_contain_text(MARKUP)
    expect(ada.lit()).to_have_count(0)
    operator.press("Show secrets")
    expect(operator.page.get_by_role("button", name="Show secrets")).to_have_count(0)
    intervene("Resume")
    expect(ada.lit().first).to_be_visible()
    operator.expected_errors.append("status of 404")  # The page asks at once, perhaps before the ledger has it.
    intervene("Cancel")
    expect(ada.page.locator(".score-sheet h2")).to_have_text("No result")

    enter_operations(auditor, "auditor")
    entries = auditor.page.locator(f"tr:has-text('{match_id}')")
    expect(entries).to_contain_text(["Match cancelled", "Match resumed", "Secrets read", "Match paused"])
    auditor.inspect("operations")
    eventually(lambda: ada.http.get(f"/v1/ledger/proof/{match_id}").is_success)
    entries.first.get_by_role("link").click()
    expect(auditor.page.locator(".verdict")).to_have_text(["These checks passed", "The server finds no fault"])
    checks = ada.http.get(f"/v1/matches/{match_id}/audit").json()["checks"]
    assert {check["name"].title() for check in checks} <= set(auditor.page.locator(".check b").all_inner_texts())
    second = ada.http.get(f"/v1/matches/{match_id}/events").json()["items"][1]
    auditor.page.locator(".events summary").nth(1).click()
    expect(auditor.page.locator(".events [open]")).to_contain_text(second["hash"])
    auditor.inspect("audit")

    failed = {"ok": False, "checks": [{"name": "chain", "ok": False, "seq": 3, "detail": "Its hash is wrong."}]}
    auditor.page.route("**/v1/matches/*/audit", lambda route: route.fulfill(json=failed))
    auditor.page.reload()
    expect(auditor.page.locator(".server-checks .verdict")).to_have_text("This log fails its audit")
    expect(auditor.page.locator(".server-checks .check")).to_contain_text("At event 3: Its hash is wrong.")

    staff = json.loads(auditor.page.evaluate("sessionStorage['eonlog.staff']"))
    with auditor.server.http(staff["token"]) as http:
        status = http.get("/v1/status").json()
    stuck = {"match": match_id, "lane": "bots", "error": MARKUP, "failures": 3}
    status["stuck"] = [stuck | {"since": status["at"], "retry_at": status["at"]}]
    auditor.page.route("**/v1/status", lambda route: route.fulfill(json=status))
    auditor.page.goto("/operations")
    expect(auditor.page.locator(".alarm")).to_have_text("1Stuck matches")
    expect(auditor.page.locator("tr", has_text=MARKUP).first.get_by_role("link")).to_have_text(match_id)


def test_a_wrong_address_says_so(visit):
    stranger = visit()
    stranger.expected_errors.append("status of 404")
    for path, heading in (("/nowhere", "There is no such page"), ("/matches/m_none", "There is no such match")):
        stranger.page.goto(path)
        expect(stranger.page.locator("h1")).to_have_text(heading)
