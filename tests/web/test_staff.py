"""The pages of operators and auditors, and replays. The server has no worker, so a test decides what happens when."""

import json
import math
import re
import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.loop import on_loop
from eonlog.runtime.private_redis import PrivateRedis
from eonlog.service.accounts.records import Role
from eonlog.service.lanes import LANES
from tests.support.cups import Cup
from tests.support.planting import rewrite
from tests.support.processes import Server, clean_environment, eventually
from tests.support.world import User, World
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with PrivateRedis(tmp_path_factory.mktemp("store")) as private:
        yield private


@pytest.fixture(scope="module")
def server(store, tmp_path_factory):
    data = tmp_path_factory.mktemp("staff") / "data"
    with Server(data, "--no-workers", env=clean_environment(EONLOG_REDIS=store.url)) as running:
        yield running


@pytest.fixture(scope="module")
def world(store, server):
    """A second process of the same service."""
    with connect(store.url) as redis:
        world = World(redis, server.data, lambda: time.time_ns() // 10**6)
        yield world
        on_loop(world.service.listener.close())


def token_holder(world, role, name):
    account, token = world.service.accounts.create(Role(role), name)
    return User(world, account.id, token)


def browser_of(visit, holder, path, role="operator", name=None):
    visitor, kept = visit(name), json.dumps({"token": holder.token, "role": role, "id": holder.id})
    visitor.context.add_init_script(f"sessionStorage['eonlog.staff'] = {json.dumps(kept)}")
    visitor.page.goto(path)
    return visitor


def enter(visitor, holder):
    visitor.page.get_by_label("Token").fill(holder.token)
    visitor.press("Open")


def move(match_id, players):
    """The seat that is waited for plays its default. Gives the seat and its prompt."""
    seat = players[0].match(match_id)["waiting_for"][0]["seat"]
    prompt = players[seat].match(match_id)["prompt"]
    assert players[seat].act(match_id, prompt).status_code == 200
    return seat, prompt


def test_the_verdict_follows_the_lanes(visit, server, world):
    auditor = browser_of(visit, token_holder(world, "auditor", "Grace"), "/operations", "auditor")
    page = auditor.page
    verdict, states = page.locator(".service-verdict"), page.locator("#lanes .chip")
    expect(states).to_have_text(["Not started"] * len(LANES))
    expect(verdict.locator("h2")).to_have_text("Play is held up")

    with server.worker():
        expect(verdict).to_contain_text(re.compile("needs attention.*No backup is set up"))
        auditor.look("operations-no-backup")
        backups, backup = world.service.backup_status, page.locator("#backup")
        backups.succeeded("s3://key:secret@club/eonlog", world.clock() - 3 * 86400_000, automatic=False, faults=0)
        backups.failed("s3://key:secret@club/eonlog", MARKUP, automatic=False)
        expect(backup.locator("dd")).to_have_text(["Late", "3 days", "By hand", "s3://***@club/eonlog", MARKUP])
        auditor.inspect("operations-late-backup")
        backups.succeeded("s3://key:secret@club/eonlog", world.clock(), automatic=False, faults=0)
        expect(verdict.locator("h2")).to_have_text("All is well")
        expect(states).to_have_text(["Running"] * len(LANES))
        auditor.look("operations-well")
    earlier = World(world.redis, server.data, lambda: world.clock() - 2 * 3600_000)
    match_id, _ = earlier.start(seats=["bot:random", "bot:random"])

    expect(states).to_have_text(["Stopped"] * len(LANES))
    expect(verdict).to_contain_text(re.compile(r"Play is held up.*Bots do not move\. It was last seen \d\S* \w+ ago"))
    expect(verdict).to_contain_text("The bots lane is behind: its oldest match has waited 2 h")
    expect(page.locator("#lanes tr", has_text="Bots")).to_contain_text(re.compile(r" ago.*Too old: 1 match"))
    expect(page).to_have_title(re.compile("Play is held up"))
    assert auditor.http.get("/readyz").status_code == 503
    auditor.inspect("operations-stopped")

    auditor.expected_errors.append("ERR_FAILED")
    page.route("**/v1/status", lambda route: route.abort())
    expect(verdict).to_contain_text("The service does not answerThe figures below are from")
    world.staff("operator").ok("POST", f"/v1/matches/{match_id}/cancel")


def test_search_takes_a_name_a_link_or_an_id_and_back_keeps_the_results(visit, world):
    (private, players), (other, _) = world.start(visibility="private"), world.start()
    players[0].ok("PATCH", "/v1/me", {"name": f"Zoë {MARKUP}"})
    invite = players[0].match(private)["invite"]
    operator = browser_of(visit, token_holder(world, "operator", "Olga"), "/operations")
    operator.expected_errors.append("status of 404")
    page, found = operator.page, operator.page.locator("#matches .match-row")

    def search(text):
        page.get_by_label("A name, a link").fill(text)
        page.keyboard.press("Enter")

    search("nobody at all")
    expect(page.locator("#matches .empty")).to_have_text("No player has that in their name.")
    search(f"Look at {operator.server.url}/matches/{private}/replay?at=4&as=1#invite={invite}!")
    expect(found).to_contain_text([private])
    expect(page.get_by_role("link", name="The link's position")).to_have_attribute("href", re.compile(r"\?at=4&as=1$"))
    assert invite not in page.url
    search("m_000000000000")
    expect(page.locator("#matches .empty")).to_have_text("There is no such match.")
    search(other)
    expect(found).to_contain_text([other])
    search(f"Player 1 #{players[1].id[-6:]}")
    expect(page.locator(".found-player")).to_have_text([f"Player 1{players[1].id}"])
    search("ZOË")
    expect(page.locator(".found-player")).to_contain_text([MARKUP])
    expect(found).to_have_count(1)
    operator.inspect("operations-search")

    found.click()
    expect(page.locator("h1")).to_have_text("Audit of Age of EON")
    page.go_back()
    expect(found).to_contain_text([private])
    expect(found).to_have_count(1)
    page.locator(".found-player").click()
    expect(page.locator("#chosen")).to_contain_text(private)
    page.get_by_label("Part of a name").fill(f"/matches/{private}")
    operator.press("Find")
    expect(page.locator("tbody code")).to_have_text([each.id for each in players])
    for _ in range(3):
        page.go_back()
        page.wait_for_selector("h1")
    expect(page.get_by_label("A name, a link")).to_have_value(re.compile("^Player 1"))


def test_the_operations_page_is_live_and_checks_the_operators_log(visit, world):
    olga, log = token_holder(world, "operator", "Olga"), world.service.operators_log
    auditor = browser_of(visit, token_holder(world, "auditor", "Grace"), "/operations", "auditor")
    page, rows = auditor.page, auditor.page.locator("#log tbody tr")
    expect(page.locator(".log-check")).to_contain_text("Chained and signed")

    match_id, _ = world.start()
    olga.ok("POST", f"/v1/matches/{match_id}/pause", {"reason": MARKUP})
    for at in range(1, 6):
        olga.match(match_id, f"?as=1&at={at}")
    olga.ok("POST", f"/v1/matches/{match_id}/cancel", {"reason": "Collusion"})
    world.run_tasks("ledger", "checkpoint")
    checkpoint = olga.get("/v1/ledger/checkpoint").text
    assert auditor.download("Save the checkpoint").read_text() == checkpoint
    expect(page.locator("#ledger")).to_contain_text(checkpoint.split("\n")[2])
    expect(page.locator(".match-row").first).to_contain_text(re.compile(f"Cancelled.*{match_id}"))
    expect(rows.first).to_contain_text(f"Olga{olga.id}Match cancelled")

    page.get_by_label("An id, or words").fill(match_id)
    auditor.press("Filter")
    expect(rows).to_have_text([re.compile(each) for each in ("Collusion$", "5 looks at seat 1$", re.escape(MARKUP))])
    auditor.look("operations-log")

    genuine = log.read()
    try:
        rewrite(
            world, log.name, [replace(each, body=each.body.replace(b"Collusion", b"A mistake")) for each in genuine]
        )
        expect(rows.first).to_contain_text(re.compile("Fails its check.*A mistake"))
        expect(page.locator(".log-faults")).to_contain_text(f"Entry {genuine[-1].seq}. It does not have its recorded")
        expect(page.locator(".service-verdict")).to_contain_text("The operators' log fails its check.")
        auditor.inspect("operations-edited")
    finally:
        rewrite(world, log.name, genuine)
    page.get_by_role("combobox", name="What").select_option("match_paused")
    page.get_by_label("Whose").select_option(label=f"Olga ({olga.id})")
    auditor.press("Filter")
    expect(rows).to_have_text([re.compile("Match paused")])


def test_a_running_matchs_audit_is_live_and_says_what_is_logged_or_already_done(visit, world):
    olga, (match_id, players) = token_holder(world, "operator", "Olga"), world.start()
    operator, log = browser_of(visit, olga, f"/matches/{match_id}/audit"), world.service.operators_log
    page = operator.page
    expect(page.locator(".verdict")).to_have_text("The server finds no fault up to event 4")
    move(match_id, players)
    expect(page.locator(".events summary").first).to_contain_text("5Action taken")

    before = log.last()
    operator.press("Export")
    expect(page.locator("dialog")).to_contain_text("goes into the operators' log")
    assert log.last() == before
    assert match_id in operator.download("Export, and log it").read_text()
    assert log.last().event["data"]["read"] == "export"

    operator.press("Pause")
    page.get_by_label("Reason").fill("The second reason")
    world.staff("operator").ok("POST", f"/v1/matches/{match_id}/pause", {"reason": "The first reason"})
    operator.press("Pause the match")
    expect(page.locator("dialog")).to_contain_text(re.compile("already paused.*The first reason.*kept.*The second"))
    assert log.last().event["data"]["reason"] == "The second reason"
    operator.look("already-paused")
    page.keyboard.press("Escape")
    expect(page.locator(".facts").first).to_contain_text("By an operator. The first reason")
    operator.inspect("audit-running")

    operator.expected_errors.append("status of 404")  # No worker puts it into the ledger.
    olga.ok("POST", f"/v1/matches/{match_id}/cancel")
    expect(page.locator(".verdict")).to_have_text(["These checks passed", "The server finds no fault"])


def test_a_damaged_match_shows_its_verdict_and_its_stored_log_and_can_be_closed(visit, world):
    match_id, _ = world.start()
    world.run_tasks("lobby")  # Its row says who may be told that it was closed.
    path = f"/matches/{match_id}/audit"
    auditor = browser_of(visit, token_holder(world, "auditor", "Grace"), path, "auditor")
    expect(auditor.page.locator(".server-checks")).to_contain_text("audited once it has finished")
    records = world.service.store.read(match_id).records
    edited = replace(records[2], body=records[2].body.replace(b'"at":1', b'"at":2', 1))
    rewrite(world, match_id, [*records[:2], edited, *records[3:]])
    with auditor.server.http(world.staff("operator").token) as http:  # Which makes the server drop its sound copy.
        assert http.get(f"/v1/matches/{match_id}/export").json()["code"] == "corrupt_log"

    operator = browser_of(visit, token_holder(world, "operator", "Olga"), "/operations")
    expect(operator.page.locator(".service-verdict")).to_contain_text("1 match has a damaged log.")
    operator.expected_errors.append("status of 500")
    operator.page.goto(f"/moderation?q={match_id}")
    expect(operator.page.locator(".moderation .unread")).to_contain_text("is damaged at event 3")
    expect(operator.page.get_by_role("link", name="Look into it")).to_have_attribute("href", path)
    operator.inspect("moderation-damaged")
    operator.page.go_back()
    operator.page.locator("tr", has_text="is damaged at event 3").get_by_role("link").click()
    for visitor in (auditor, operator):
        visitor.expected_errors.append("status of 404")
        expect(visitor.page.locator(".verdict")).to_have_text("This log fails its audit")
        expect(visitor.page.locator(".check.failed").first).to_contain_text("At event 3")
    expect(auditor.page.get_by_role("button", name="Close the match")).to_have_count(0)
    operator.inspect("audit-damaged")
    assert edited.body in operator.download("Download it as stored").read_bytes()

    operator.press("Close the match")
    operator.page.get_by_label("Reason").fill("Bad disk")
    operator.press("Close it for good")
    for visitor in (operator, auditor):
        expect(visitor.page.locator(".damage .facts")).to_contain_text(re.compile("Olga.*Bad disk"))
    assert edited.body in auditor.download("Download it as stored").read_bytes()
    operator.look("audit-closed")
    spectator = visit(at=operator.server)
    spectator.expected_errors.append("status of 404")
    spectator.page.goto(f"/matches/{match_id}")
    expect(spectator.page.locator(".empty-page")).to_contain_text(re.compile("This match was closed.*Bad disk"))
    spectator.look("match-closed")


def test_a_damaged_tournament_and_operators_log_show_and_can_be_saved_and_closed(visit, world):
    cup, token = Cup(world, 2, game="age-of-eon", start=False), token_holder(world, "operator", "Olga")
    cup.shown()
    world.staff("auditor")
    for stream in (cup.id, "operators"):
        world.redis.xdel(redis_keys.log(stream), "1-0")
    assert len(world.service.rebuilder.rebuild().unreadable) == 2

    operator = browser_of(visit, token, "/operations")
    operator.page.locator("#damaged").get_by_role("link", name=cup.id).click()
    expect(operator.page.locator(".cup-now")).to_contain_text("Its log is damaged")
    operator.page.go_back()
    verdict, rows = operator.page.locator(".service-verdict"), operator.page.locator("#damaged tbody tr")
    expect(verdict).to_contain_text("1 tournament has a damaged log.")
    expect(verdict).to_contain_text("The operators' log fails its check.")
    operator.inspect("operations-damaged")
    for left, (button, held) in enumerate(
        (("Close this damage", b"token_created"), ("Close the tournament", b"player_entered"))
    ):
        with operator.page.expect_download() as saved:
            rows.first.get_by_role("button", name="Download it as stored").click()
        assert held in saved.value.path().read_bytes()
        operator.press(button)
        operator.page.get_by_label("Reason", exact=True).fill("Bad disk")
        operator.press("Close it for good")
        expect(rows).to_have_count(1 - left)
    expect(verdict).not_to_contain_text(re.compile("damaged|fails its check"))
    expect(operator.page.locator("#log")).to_contain_text("An operator has closed this damage")


def test_a_replay_link_asks_for_the_token_that_it_needs_and_shows_what_a_dispute_turns_on(visit, world):
    clock = {"seconds": 600, "bank": 300, "per": "decision"}
    match_id, players = world.start(visibility="private", clock=clock)
    asked_at = world.events(match_id)[-1]["at"]
    seat, prompt = move(match_id, players)
    stored = players[seat].match(match_id, "/events")["items"][4]
    took = (world.events(match_id)[4]["at"] - asked_at) / 1000
    left = math.ceil(600 + 300 - took)
    link = f"/matches/{match_id}/replay?at=5&as={seat}"
    visitor = visit()
    visitor.expected_errors.append("status of 404")
    page, event = visitor.page, visitor.page.locator(".this-event")

    page.goto(link)
    expect(page.locator("h1")).to_have_text("This match is not open to you")
    visitor.look("replay-private")
    enter(visitor, token_holder(world, "auditor", "Grace"))
    expect(page.locator("main")).to_contain_text(f"It shows Player {seat}'s secrets")
    expect(page.get_by_role("link", name="See it as a spectator")).to_have_attribute("href", "?at=5&as=public")
    visitor.inspect("replay-secrets")
    enter(visitor, token_holder(world, "operator", "Olga"))
    expect(page.locator(".replay")).to_have_attribute("data-eyes", str(seat))
    expect(page).to_have_url(link)

    chosen = next(each for each in prompt["actions"] if each["id"] == prompt["default"]["action"])
    expect(event.locator("time")).to_have_attribute("datetime", stored["at"])
    expect(event).to_contain_text(f"{took:.3f} s after the step before")
    expect(event.locator(".answered q")).to_have_text(prompt["text"])
    expect(event.locator(".answer b")).to_have_text(chosen["label"])
    expect(event.locator(".answered li")).to_have_count(len(prompt["actions"]))
    expect(event.locator(".when")).to_contain_text(f"stored {left // 60}:{left % 60:02} before the deadline")
    expect(event.locator(".clocks tbody tr").nth(1 - seat)).to_have_text(f"Player {1 - seat}15:005:00")
    visitor.inspect("replay-dispute")
    page.get_by_label("Seen by").select_option("public")
    expect(event.locator(".answered")).to_contain_text("hidden from this view")
    visitor.press("See it through their eyes")
    expect(event.locator(".answer b")).to_have_text(chosen["label"])

    page.get_by_role("link", name="The match").click()
    expect(page.locator(".match[data-status=running] .seats")).to_contain_text("Player 1")


def test_a_replay_tells_of_a_timeout_and_its_fork_keeps_the_clock(visit, world):
    clock = {"seconds": 1, "bank": 1, "per": "turn"}
    match_id, players = world.start(clock=clock)

    def first_timeout():
        world.work()
        return next((each for each in world.events(match_id) if each["type"] == "timed_out"), None)

    timeout = eventually(first_timeout)
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    ada = visit("Ada")
    ada.page.goto(f"/matches/{match_id}/replay?at={timeout['seq']}")
    expect(ada.page.locator(".answered")).to_contain_text(re.compile("was asked.*The default, played by the clock"))
    expect(ada.page.locator(".answered")).to_contain_text("after the last 1 second of the bank. It is strike 1 of 3")
    ada.look("replay-timeout")

    ada.press("Play on from here")
    ada.page.locator("dialog .primary").click()
    expect(ada.page.locator(".match[data-status=running]")).to_be_visible()
    assert players[0].match(re.search(r"m_\w+", ada.page.url)[0])["clock"] == clock
