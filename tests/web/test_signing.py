"""The web table signs its player's moves, and watches their seat."""

import json

import pytest
from playwright.sync_api import expect

from eonlog.client import Client
from eonlog.client.signing import SIGNED_AS
from eonlog.events.exports.reading import read_export
from eonlog.events.signing.signatures import key_id
from eonlog.referee.verification import verify
from eonlog.referee.verification.players import authors_of
from tests.support.logs import GAMES, KEY
from tests.web.visitor import PHONE

pytestmark = pytest.mark.slow

CLIPBOARD = ["clipboard-read", "clipboard-write"]


def sit(visitor, game, seats):
    visitor.watch(visitor.create(game, seats))
    visitor.press("Join the match")
    expect_signing(visitor, "Signed")
    return visitor.match_id


def use_tool(visitor, name):
    (visitor.press_in_menu if visitor.page.viewport_size == PHONE else visitor.press)(name)


def expect_signing(visitor, words):
    expect(visitor.page.locator(".seat-tag .you").first).to_be_attached()
    use_tool(visitor, "Fair play")
    expect(visitor.page.locator("dialog .signing b")).to_contain_text(words)
    visitor.page.locator("dialog .dismiss").click()


def copied(visitor, button):
    visitor.page.goto("/account#advanced")
    visitor.press(button)
    expect(visitor.page.locator("#notices")).to_contain_text("Copied")
    return visitor.page.evaluate("navigator.clipboard.readText()")


def arrive(visitor, key):
    visitor.page.goto("/account")
    visitor.page.get_by_label("Key").fill(key)
    visitor.press("Use this key")
    visitor.page.wait_for_url("/")


def resign(visitor):
    use_tool(visitor, "Resign")
    visitor.page.locator("dialog .danger").click()


def test_a_signed_only_seat_is_carried_to_a_browser_that_falls_behind(visit):
    home, away = visit("Ada", permissions=CLIPBOARD), visit()
    key = copied(home, "Copy my key")
    with Client(home.server.url, key) as client:
        public_key = client.public_key
    expect(home.page.locator("#fingerprint")).to_have_text(key_id(public_key))
    home.press("Refuse unsigned moves")
    expect(home.page.locator("dialog")).to_contain_text("If you lose")
    home.page.locator("dialog .danger").click()
    expect(home.page.get_by_role("button", name="Allow unsigned moves")).to_be_visible()
    match_id = sit(home, "eons", ["open", "bot:random"])
    arrive(away, key)
    away.page.route("**/stream?*", lambda route: None)
    away.watch(match_id)
    for _ in range(2):
        home.answer_in_panel(home.my_turn()["prompt"])
    resign(away)
    expect(home.page.locator(".match[data-status=finished]")).to_be_visible()
    expect(home.page.locator(".alarm")).to_have_count(0)
    export = read_export(home.http.get(f"/v1/matches/{match_id}/export").content)
    verdict = verify(export, GAMES, player_keys={home.player["id"]: public_key})
    assert verdict.ok, verdict.explain()
    assert verdict.final.seats[0].key.signed_only
    assert authors_of(export.records).signed[home.player["id"]] > 2
    away.page.unroute_all(behavior="ignoreErrors")


def test_it_warns_of_a_move_that_it_did_not_sign_and_of_a_key_that_it_does_not_have(visit):
    home, away = visit("Ada", permissions=CLIPBOARD), visit()
    token = copied(home, "Copy the token alone")
    assert token == home.player["token"]
    match_id = sit(home, "epoch", ["open", "bot:random"])
    assert home.match()["seats"][0]["signed_only"] is False
    home.page.wait_for_function("name => localStorage[name]", arg=f"eonlog.keyed.{match_id}")
    home.answer_by_default()
    expect(home.page.locator(".alarm")).to_contain_text("that you did not sign")
    home.inspect("unsigned-move")
    arrive(away, token)
    away.watch(match_id)
    expect(away.page.locator(".key-note")).to_contain_text("is not in this browser")
    expect(away.page.locator(".key-note")).not_to_contain_text("distrust")
    resign(away)
    expect(away.page.locator(".match[data-status=finished]")).to_be_visible()


def test_a_second_device_is_no_cause_for_alarm_and_gets_the_key_in_one_step(visit):
    laptop, phone = visit("Ada", permissions=CLIPBOARD), visit(viewport=PHONE)
    key, sent = copied(laptop, "Copy my key"), []
    token, signing_key = key.split(".")
    phone.page.on("request", lambda request: sent.append(f"{request.url} {request.headers} {request.post_data}"))
    match_id = sit(laptop, "eons", ["open", "bot:random"])
    arrive(phone, token)
    phone.watch(match_id)
    phone.inspect("second-device")
    prompt = laptop.my_turn()["prompt"]
    phone.http = laptop.http
    phone.answer_in_panel(prompt)
    expect(laptop.page.locator(".key-note")).to_contain_text("A move of yours is unsigned")
    laptop.inspect("first-device")

    phone.press("Bring my key over")
    phone.inspect("bring-key")
    phone.page.get_by_label("Key", exact=True).fill(key)
    with phone.page.expect_navigation():
        phone.press("Use this key")
    expect_signing(phone, "Signed")
    resign(phone)
    for each in (laptop, phone):
        expect(each.page.locator(".check-mark")).to_have_text("Fair play checked")
        expect(each.page.locator(".alarm")).to_have_count(0)
    assert ["signed" in event["data"] for event in laptop.events() if event["type"] == "player_resigned"] == [True]
    assert not any(signing_key[:40] in each for each in sent)

    phone.page.goto("/account")
    expect(phone.page.locator("#devices li")).to_have_count(2)
    phone.inspect("devices")
    laptop.expected_errors.append("status of 401")
    phone.press("Sign it out")
    phone.page.locator("dialog .danger").click()
    expect(phone.page.locator("#devices li")).to_have_count(1)
    laptop.page.goto("/")
    expect(laptop.page.locator("h1")).to_contain_text("does not know your key")


def expect_calm(visitor):
    visitor.watch(visitor.match_id)
    expect(visitor.page.locator(".check-mark")).to_have_text("Fair play checked")
    expect(visitor.page.locator(".key-note")).to_contain_text("A move of yours is unsigned")
    expect(visitor.page.locator(".alarm")).to_have_count(0)


def test_an_ended_device_and_a_lost_key_leave_a_sound_match_calm_and_a_swapped_key_red(visit):
    ada = visit("Ada")
    ada.expected_errors.append("status of 401")
    match_id = sit(ada, "epoch", ["open", "bot:random"])
    noted = f"eonlog.keyed.{match_id}"
    ada.page.wait_for_function("name => localStorage[name]", arg=noted)  # The stream may beat the join's reply.
    with ada.server.http(ada.http.post("/v1/me/tokens", json={}).json()["token"]) as phone:
        phone.post(f"/v1/matches/{match_id}/resign", json={}).raise_for_status()
        expect(ada.page.locator(".key-note")).to_contain_text("A move of yours is unsigned")
        (own,) = (each for each in phone.get("/v1/me/tokens").json()["items"] if each["current"])
        phone.delete(f"/v1/me/tokens/{own['id']}").raise_for_status()
    expect_calm(ada)

    code = ada.http.post("/v1/me/recovery-code", json={}).json()["code"]
    ada.page.evaluate("localStorage.removeItem('eonlog.player')")
    ada.page.goto("/account")
    ada.page.get_by_label("Recovery code").fill(code)
    ada.press("Recover")
    with ada.page.expect_navigation():
        ada.press("Go on")
    expect_calm(ada)
    expect_signing(ada, "Unsigned")
    ada.look("recovered")

    # To the page, this is a log whose seat has another key than the one that it sent.
    note = json.dumps({"player": ada.player["id"], "publicKey": KEY.public_key})
    ada.page.evaluate("([name, note]) => localStorage[name] = note", [noted, note])
    ada.page.reload()
    expect(ada.page.locator(".alarm")).to_contain_text("does not show the signing key")
    expect(ada.page.locator(".check-mark")).to_have_text("This match fails a fair-play check")


def test_a_move_that_no_device_explains_is_red(visit):
    ada = visit("Ada")
    sit(ada, "epoch", ["open", "bot:random"])
    ada.answer_in_panel(ada.my_turn()["prompt"])
    script = """async ([match, events]) => {
      const { SeatWatch } = await import("/static/table/seat-watch.js");
      const watch = await new Promise((done) => {
        const made = new SeatWatch(match, () => done(made));
        made.see(events);
      });
      return watch.alarm(match)?.props.class ?? null;
    }"""

    def shown(edit, *, signed_only=False):
        match, events = ada.match(), ada.events()
        match["seats"][0]["signed_only"] = signed_only
        move = next(each for each in events if each["type"] == "action_taken" and each["seat"] == 0)
        signed = move["data"].pop("signed")
        move["data"] |= edit(signed)
        return ada.page.evaluate(script, [match, events])

    assert shown(lambda signed: {"signed": signed}) is None
    assert shown(lambda _: {}) == "alarm"
    ada.http.post("/v1/me/tokens", json={}).raise_for_status()
    assert shown(lambda _: {}) == "key-note"
    assert shown(lambda _: {}, signed_only=True) == "alarm"
    assert shown(lambda _: {"by": "bot"}) == "alarm"
    assert shown(lambda signed: {"signed": signed, "action": "another"}) == "alarm"


def test_it_warns_when_its_key_is_dropped_and_signs_nothing_over_a_rewritten_history(visit):
    ada = visit("Ada")
    ada.page.route("**/join", lambda route: route.continue_(post_data="{}"), times=1)
    ada.watch(ada.create("epoch", ["open", "open"]))
    ada.press("Join the match")
    expect(ada.page.locator(".alarm")).to_contain_text("does not show the signing key")

    match_id = sit(ada, "epoch", ["open", "open"])
    stale = {"code": "stale_prompt", "detail": "Sign again.", "errors": {"signed": ["Sign again."]}}
    ada.page.route("**/leave", lambda route: route.fulfill(status=409, json=stale), times=1)
    ada.page.route(f"**/{match_id}?at=2", lambda route: route.fulfill(json={"hash": "0" * 64}))
    ada.press("Leave my seat")
    expect(ada.page.locator("#notices")).to_contain_text("contradicts")
    assert ada.match()["you"] == 0


def test_a_move_gets_a_short_reply_and_a_history_that_contradicts_its_receipt_an_alarm(visit):
    ada = visit("Ada")
    match_id = sit(ada, "epoch", ["open", "bot:random"])
    prompt = ada.my_turn()["prompt"]
    with ada.page.expect_response("**/actions") as answered:
        ada.answer_in_panel(prompt)
    reply = answered.value.json()
    assert set(reply) == {"seq", "hash", "receipt"}
    name = f"eonlog.receipts.{match_id}"
    ada.page.wait_for_function("([name, sig]) => localStorage[name].includes(sig)", arg=[name, reply["receipt"]["sig"]])
    expect(ada.page.locator(".alarm")).to_have_count(0)
    ada.page.evaluate(
        "([name, text]) => localStorage[name] = text", [name, json.dumps([reply["receipt"] | {"hash": "0"}])]
    )
    ada.page.reload()
    expect(ada.page.locator(".alarm")).to_contain_text("contradicts a receipt")
    ada.inspect("rewritten-history")


def test_without_webcrypto_it_plays_unsigned_and_its_tables_are_the_clients(visit):
    ada = visit("Ada")
    ada.context.add_init_script("delete Crypto.prototype.subtle")
    ada.watch(ada.create("age-of-eon", ["open", "bot:random"]))
    ada.press("Join the match")
    expect_signing(ada, "Unsigned")
    ada.answer_in_panel(ada.my_turn()["prompt"])
    assert "public_key" not in ada.match()["seats"][0]
    script = """async () => {
      const { SIGNED_AS, asStored } = await import("/static/eonlog/moves.js");
      const fields = [{ name: "set", kind: "many" }, { name: "counts", kind: "counts" }];
      return [SIGNED_AS, asStored({ fields }, { set: ["\\u{1f3b2}", "\\uff21", "ab", "a"], counts: { x: 0, y: 1 } })];
    }"""
    table, stored = ada.page.evaluate(script)
    assert table == json.loads(json.dumps(SIGNED_AS))
    assert stored == {"set": ["a", "ab", "\uff21", "\U0001f3b2"], "counts": {"y": 1}}
