"""A player can see what happens, and why, without reading the log."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


def command(http, match_id, name, **body):
    return http.post(f"/v1/matches/{match_id}/{name}", json=body).raise_for_status().json()


def show_as_it_was(visitor, seq):
    """The match's own page, stopped at this event, since a clock would not wait for a test."""
    then = visitor.http.get(f"/v1/matches/{visitor.match_id}", params={"at": seq}).json()
    frames = [f"event: event\ndata: {json.dumps({'event': event})}\n\n" for event in visitor.events()[:seq]]
    visitor.page.route(f"**/v1/matches/{visitor.match_id}", lambda route: route.fulfill(json=then))
    stream = {"body": "".join(frames) + "event: end\ndata: {}\n\n", "content_type": "text/event-stream"}
    visitor.page.route("**/stream?*", lambda route: route.fulfill(**stream))
    visitor.page.reload()


def test_strikes_are_announced_before_they_end_a_match(visit):
    ada, clock = visit("Ada"), {"seconds": 1, "bank": 1, "per": "decision"}
    page = ada.page
    page.goto("/")
    ada.press("New match of Eons")
    expect(page.locator("dialog")).to_contain_text("After 3 such turns in a row, a bot stands in for you")
    page.get_by_label("2nd seat").select_option("bot:standard")
    expect(page.get_by_label("Clock")).to_have_value("none")
    page.get_by_label("Clock").select_option("quick")
    expect(page.locator("dialog")).to_contain_text("the match is abandoned")

    ada.start("age-of-eon", ["open", "bot:random"], clock=clock)
    expect(page.locator(".score-sheet")).to_contain_text("Time ran out in 3 turns in a row")
    timeouts = [event["timeout"] for event in reversed(ada.events()) if "timeout" in event]
    told = [re.compile(f"strike {each['strikes']} of 3" if each["strike"] else "no strike") for each in timeouts]
    expect(page.locator(".story .timeout")).to_have_text(told)
    ada.inspect("abandoned")

    strikes = [event["seq"] for event in ada.events() if event.get("timeout", {}).get("strike")]
    for count, which in ((1, "last"), (2, "next")):
        show_as_it_was(ada, strikes[count - 1])
        warning = f"strike {count} of 3. At the {which}, the match is abandoned."
        expect(page.locator(".dock .strikes")).to_contain_text(warning)
        expect(page.locator(".seat:has(.you)")).to_contain_text(f"strike {count} of 3")
    ada.inspect("strikes")


def test_reasons_are_shown_and_an_erased_player_is_called_so(visit, server):
    ada = visit("Ada")
    dock = ada.page.locator(".dock")
    with server.player("Bo") as bo, server.http(server.token("operator")) as operator:
        match_id = ada.start("eons", ["open", "open", "bot:standard"])
        command(bo, match_id, "join")
        command(operator, match_id, "pause", reason=MARKUP)
        expect(dock).to_contain_text(f"The reason given: {MARKUP}")
        ada.inspect("paused")
        command(operator, match_id, "resume")
        expect(dock).not_to_contain_text("reason")
        command(operator, match_id, "cancel", reason="The pack was wrong")
        expect(ada.page.locator(".score-sheet")).to_contain_text("The reason given: The pack was wrong")
        bo.delete("/v1/me").raise_for_status()
    eventually(lambda: ada.match()["seats"][1]["player"]["name"] is None)
    ada.page.reload()
    expect(ada.page.locator(".score-sheet")).to_contain_text("Erased player")
    expect(ada.page.locator(".story")).to_contain_text("A player joins.")


_BROKEN_WORDS = """() => {
  const broken = [];
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const { 0: word, index } of texts.currentNode.data.matchAll(/\\p{L}+/gu)) {
      const range = new Range();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      if (new Set(Array.from(range.getClientRects(), ({ top }) => top)).size > 1) broken.push(word);
    }
  }
  return broken;
}"""


def test_the_lobby_tells_how_my_matches_went_and_keeps_up(visit, server):
    ada = visit("Ada", viewport={"width": 390, "height": 844})
    page = ada.page
    with server.player("Bartholomew Featherstonehaugh") as bo:

        def seated():
            match_id = ada.create("eons", ["open", "open"])
            for http in (ada.http, bo):
                command(http, match_id, "join")
            return match_id

        won, lost = seated(), seated()
        command(ada.http, lost, "resign")
        command(bo, won, "resign")
        page.goto("/")
        rows = page.locator("[data-list=mine] a")
        expect(rows).to_contain_text([re.compile("You won.*Ended just now"), "You resigned"])

        seated()

    def with_a_stand_in(route):
        found = route.fetch().json()
        found["items"][0]["seats"][0]["bot"] = "standard"
        route.fulfill(json=found)

    page.route(re.compile(r"player=.*status=running"), with_a_stand_in)
    page.route("**/v1/me/prompts*", lambda route: route.fulfill(json={"items": [], "next": None}))
    row = {
        "rank": 1,
        "player": {"id": "p_x", "name": "Wolfeschlegelsteinhausen"},
        "rating": 25,
        "matches": 100,
        "wins": 90,
    }
    page.route("**/leaderboard*", lambda route: route.fulfill(json={"items": [row], "next": None}))
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(rows.first).to_contain_text("A bot stands in for you")
    expect(page.locator(".rankings")).to_contain_text("Wolfeschlegelstein")
    expect(page.get_by_role("button", name="Notices")).to_be_visible()
    assert page.locator("#masthead").bounding_box()["height"] == 52
    assert page.evaluate(_BROKEN_WORDS) == []
    ada.inspect("my-matches")

    page.unroute_all(behavior="wait")
    ada.http.patch("/v1/me", json={"name": "Ada Lovelace"}).raise_for_status()
    page.reload()
    expect(page.locator("#masthead")).to_contain_text("Ada Lovelace")
    expect(page.locator("h1")).to_contain_text("Ada Lovelace")


def test_the_servers_refusals_reach_people_in_plain_words(visit):
    ada = visit("Ada")
    ada.expected_errors.append("status of 4")
    ada.page.goto("/account")
    clock = {"game": "eons", "seats": ["open", "open"], "clock": {"seconds": 0}}
    cases = {
        "That key or token is unknown, replaced or revoked.": ["GET", "/v1/me", {"token": "nope"}],
        "Choose a name or sign in first.": ["GET", "/v1/me", {"token": None}],
        "Only an operator or auditor can do this.": ["GET", "/v1/status"],
        "Player: That does not look right. Check it for a slip.": ["GET", "/v1/matches", {"query": {"player": "A a"}}],
        "Name: Use 1 to 64 characters.": ["PATCH", "/v1/me", {"body": {"name": "a" * 65}}],
        "Name: A name may not be blank.": ["PATCH", "/v1/me", {"body": {"name": " "}}],
        "Seconds: Choose from 1 to 1209600.": ["POST", "/v1/matches", {"body": clock}],
        "You have no webhook.": ["GET", "/v1/me/webhook"],
    }
    script = """async (requests) => {
      const { request } = await import("/static/shell/api.js");
      return Promise.all(requests.map((each) => request(...each).catch(({ message }) => message)));
    }"""
    assert ada.page.evaluate(script, list(cases.values())) == list(cases)


def test_a_refused_seat_or_move_is_explained_without_the_apis_terms(visit):
    ada = visit("Ada")
    ada.expected_errors.append("status of 404")
    ada.page.goto("/account")
    script = """async ([path, body]) => {
      const { request } = await import("/static/shell/api.js");
      return request("POST", path, { body }).catch(({ message }) => message);
    }"""

    def refusal(match_id, route, **body):
        return ada.page.evaluate(script, [f"/v1/matches/{match_id}/{route}", body])

    assert refusal("m_none", "join") == "There is no such match."
    ada.match_id = match_id = ada.create("age-of-eon", ["bot:random", "open"])
    assert refusal(match_id, "join", seat=0) == "That seat is taken. Choose another."
    command(ada.http, match_id, "join")
    prompt = eventually(lambda: ada.match()["prompt"])
    command(ada.http, match_id, "actions", prompt=prompt["id"], **prompt["default"])
    other = next(each["id"] for each in prompt["actions"] if each["id"] != prompt["default"]["action"])
    again = refusal(match_id, "actions", prompt=prompt["id"], action=other, args={})
    assert again == "You have already made this move, perhaps on another device."


def test_the_log_renames_bots_and_leaves_what_people_typed(visit, server):
    ada, reason = visit("Bot 1 (.*"), "Bot 1 cheats in Seat 2"
    match_id = ada.start("eons", ["open", "bot:random", "bot:standard", "bot:random"])
    name = f"Bot 1 (.* #{ada.match()['seats'][0]['player']['tag']}"
    with server.http(server.token("operator")) as operator:
        command(operator, match_id, "pause", reason=reason)
    for words in (f"{name} draws", "Random bot 1 draws", "Standard bot draws", "Random bot 2 draws", reason):
        expect(ada.page.locator(".story")).to_contain_text(words)

    with server.player("Bo") as bo:
        ada.start("age-of-eon", ["open", f"player:{bo.get('/v1/me').json()['id']}"])
        command(bo, ada.match_id, "decline")
    expect(ada.page.locator(".story")).to_contain_text("Bo declines.")


def test_the_panel_says_whose_planet_it_means(visit):
    page = visit().page
    page.goto("/account")
    script = """async () => {
      const { reword } = await import("/static/boards/eons/board.js");
      const seats = ["Ada", "Bo", "$& Cy"].map((name, seat) => ({ seat, name }));
      const view = { seats: seats.map(({ seat }) => ({ bodies: [{ id: `moon-${seat}` }] })) };
      const labels = ["Your Moon #0", "A rival's Moon #1", "A rival's Moon #2"];
      return labels.map((label, seat) => reword({ view, seats }, `moon-${seat}`, label));
    }"""
    assert page.evaluate(script) == ["Your Moon #0", "Bo's Moon #1", "$& Cy's Moon #2"]


def test_a_table_starts_afresh_when_the_server_comes_back_without_its_last_event(visit):
    ada = visit("Ada")
    ada.watch(ada.create("epoch", ["open", "bot:random"]))
    ada.press("Join the match")
    prompt, events = ada.my_turn()["prompt"], ada.events()
    lost = events[-1] | {"seq": len(events) + 50, "hash": "0" * 64}
    frames = "".join(f"event: event\ndata: {json.dumps({'event': each})}\n\n" for each in (*events, lost))
    ada.page.route("**/stream?*", lambda route: route.fulfill(body=frames, content_type="text/event-stream"), times=1)
    loads = []
    ada.page.on("domcontentloaded", lambda _: loads.append(None))

    ada.page.reload()
    if len(loads) < 2:
        ada.page.wait_for_event("domcontentloaded")

    expect(ada.page.locator(".dock")).to_contain_text(prompt["text"])
    assert len(loads) == 2
