import json

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow

# Streams never finish, so Playwright cannot give their bodies. The page keeps a copy of each as it arrives.
RECORD_REPLIES = """
window.replies = "";
const plainFetch = fetch;
window.fetch = async (url, options) => {
  const response = await plainFetch(url, options);
  if (url.startsWith("/v1/matches/") && !url.endsWith("/pack")) {
    const copy = new WritableStream({ write: (text) => void (window.replies += text) });
    response.clone().body.pipeThrough(new TextDecoderStream()).pipeTo(copy).catch(() => {});
  }
  return response;
};
"""


def to_the_first_battle(player):
    while (match := player.my_turn())["phase"] != "battle":
        player.answer_by_default()
    return match


def test_a_spectator_receives_no_secret(visit):
    ada, watcher = visit("Ada"), visit()
    for each in (ada, watcher):
        each.page.add_init_script(RECORD_REPLIES)
    watcher.watch(ada.start("age-of-eon", ["open", "bot:standard"]))
    match = to_the_first_battle(ada)
    events = ada.http.get(f"/v1/matches/{ada.match_id}/events").json()["items"]
    public = json.dumps([effect["public"] for event in events for effect in event["effects"]])
    secrets = [card for card in match["view"]["seats"][0]["hand"] if f'"{card}"' not in public]

    ada.lit(f'[data-option="{secrets[0]}"]').click()
    ada.lit("[data-action=play-face-down]").first.click()
    ada.confirm()

    expect(watcher.page.locator(".match")).to_have_attribute("data-seq", str(ada.my_turn()["seq"]))
    expect(watcher.page.locator(".story")).to_contain_text("Ada plays a card face down")
    events = ada.http.get(f"/v1/matches/{ada.match_id}/events").json()["items"]
    flipped = [effect["public"].get("card") for event in events for effect in event["effects"]]
    received = {each: each.page.evaluate("replies") + each.page.content() for each in (ada, watcher)}
    assert len(secrets) >= 6
    for card in set(secrets) - set(flipped):
        assert f'"{card}"' in received[ada]
        assert f'"{card}"' not in received[watcher]
    assert '"secret"' not in received[watcher]
    expect(watcher.lit()).to_have_count(0)


def test_a_move_made_while_the_server_is_down_arrives_once(visit, serve, tmp_path):
    with serve(tmp_path / "data") as server:
        ada = visit("Ada", at=server, reduced_motion="no-preference")
        ada.expected_errors += ["net::ERR_", "status of 503"]
        ada.start("age-of-eon", ["open", "bot:standard"])
        before = to_the_first_battle(ada)
        ada.lit("[data-field=card]").last.click()

        server.stop()
        expect(ada.page.locator(".offline")).to_be_visible()
        ada.lit("[data-action=play-face-down]").first.click()
        ada.page.click("#confirm")
        server.start()

        ada.page.locator(".match:not([data-sending])").wait_for()
        after = ada.my_turn()
        assert after["view"]["seats"][0]["hand"] == before["view"]["seats"][0]["hand"][:-1]
        expect(ada.page.locator(".offline")).to_have_count(0)
        events = ada.http.get(f"/v1/matches/{ada.match_id}/events").json()["items"]
        story = ada.page.locator(".story li span")
        expect(story).to_have_count(sum(bool(effect["text"]) for event in events for effect in event["effects"]))
        told_live = story.all_text_contents()
        ada.page.reload()
        expect(story).to_have_text(told_live)
        ada.page.goto("about:blank")


def test_a_friend_joins_a_private_match_by_its_link_and_they_play_again(visit):
    ada, friend = visit("Ada"), visit()
    addresses = []
    for each in (ada, friend):
        each.page.on("request", lambda request: addresses.append(request.url.partition("#")[0]))
    ada.page.goto("/")
    ada.press("New match of Eons")
    ada.page.get_by_label("Clock").select_option("own")
    ada.page.get_by_label("Seconds", exact=True).fill("900")
    ada.page.get_by_label("Longer game").fill("3")
    ada.page.get_by_label("Private").check()
    ada.inspect("new-match")
    ada.press("Create the match")
    link = ada.page.get_by_label("Invitation link", exact=True).input_value()
    ada.adopt()
    ada.inspect("waiting-room")

    friend.page.goto(link)
    friend.press("Join the match")
    friend.page.get_by_label("Your name").fill("Bo")
    friend.press("Go on")

    expect(friend.page.locator(".seat:has(.you)")).to_contain_text("Bo")
    match = ada.match()
    assert (match["visibility"], match["options"], match["clock"]["seconds"]) == ("private", {"extra_entropy": 3}, 900)
    clock = ada.page.locator(".seat [role=timer]").first
    expect(clock).not_to_have_text(clock.inner_text())
    assert [url for url in addresses if match["invite"] in url or ada.player["token"] in url] == []

    friend.press("Resign")
    friend.page.locator("dialog .danger").click()
    expect(ada.page.locator(".score-sheet h2")).to_have_text("You win")
    expect(friend.page.locator(".score-sheet h2")).to_have_text("Ada wins")
    ada.look("score-sheet")
    ada.press("Rematch")
    assert "#invite=" in ada.page.get_by_label("Invitation link", exact=True).input_value()
    assert ada.match_id not in ada.page.url


def test_a_game_without_a_board_keeps_a_half_built_answer_while_others_move(visit):
    ada, rival = visit("Ada"), visit(MARKUP)
    ada.hide_boards()
    rival.match_id = ada.start("epoch", ["open", "open", "open"])
    for http in (rival.http, third := ada.server.player("Cy")):
        http.post(f"/v1/matches/{ada.match_id}/join", json={}).raise_for_status()
    card = ada.my_turn()["view"]["seats"][0]["hand"][0]
    dock = ada.page.locator(".dock")
    dock.locator("[data-action=offer]").click()
    dock.get_by_role("button", name=MARKUP).click()
    dock.locator("[data-name=want_any] [data-option=advances] [data-step='1']").click()
    dock.locator(f'[data-name=give] [data-option="{card}"]').click()

    theirs = rival.match()
    gift = {"to": "0", "give": theirs["view"]["seats"][1]["hand"][:1]}
    body = {"prompt": theirs["prompt"]["id"], "action": "gift", "args": gift}
    rival.http.post(f"/v1/matches/{ada.match_id}/actions", json=body).raise_for_status()

    expect(dock.locator("[data-action^=accept]")).to_be_attached()
    expect(dock.locator(f'[data-name=give] [data-option="{card}"]')).to_be_focused()
    ada.inspect("plain-board")
    ada.confirm()
    offer = ada.match()["view"]["offers"][-1]
    assert (offer["to"], offer["terms"]["give"], offer["terms"]["want_any"]) == (1, [card], {"advances": 1})
    third.close()


def test_the_panel_alone_plays_a_game_without_a_board(visit):
    ada = visit("Ada")
    ada.hide_boards()
    ada.take_over(ada.finished_match("eons", seats=2), share=0.5)
    for _ in range(8):
        if match := ada.my_turn():
            ada.answer_in_panel(match["prompt"])
            assert ada.match()["seq"] > match["seq"]
    expect(ada.page.locator(".plain")).to_contain_text("Stockpile")


def test_a_cards_note_outlasts_the_scroll_that_reaches_the_card(visit):
    ada = visit("Ada", viewport={"width": 1280, "height": 300})
    ada.start("eschaton", ["open", "bot:standard"])
    ada.my_turn()
    note, card = ada.page.locator(".card-note"), ada.page.locator(".power[data-card=plague]")

    card.evaluate("""(card) => {
      card.dispatchEvent(new PointerEvent("pointerover", { bubbles: true, pointerType: "mouse" }));
      card.scrollIntoView({ block: "center" });
    }""")
    expect(note).to_be_visible()
    ada.page.evaluate("scrollTo(0, 0)")
    expect(note).to_be_hidden()

    card.evaluate("""(card) => new Promise((done) => {
      addEventListener("scroll", done, { once: true });
      card.tabIndex = 0;
      card.focus({ focusVisible: true });
    })""")
    expect(note).to_be_visible()
    expect(note.locator("b")).to_have_text("Plague")


def test_names_and_card_texts_stay_text(visit):
    ada = visit(MARKUP)

    def with_markup(route):
        pack = route.fetch().json()
        route.fulfill(
            json=pack | {"catalogue": [card | {"name": MARKUP, "text": MARKUP} for card in pack["catalogue"]]}
        )

    ada.page.route("**/pack", with_markup)
    match_id = ada.start("age-of-eon", ["open", "bot:standard"])
    to_the_first_battle(ada)
    ada.lit("[data-field=card]").first.hover()
    expect(ada.page.locator(".card-note p")).to_have_text(MARKUP)
    expect(ada.page.locator(".story")).to_contain_text(f"{MARKUP} joins.")
    expect(ada.page.locator(".board img")).to_have_count(0)

    ada.http.post(f"/v1/matches/{match_id}/resign", json={}).raise_for_status()
    eventually(lambda: ada.http.get(f"/v1/ledger/proof/{match_id}").is_success)
    for path in ("/", *(f"/matches/{match_id}{page}" for page in ("", "/replay", "/audit"))):
        ada.page.goto(path)
        expect(ada.page.locator("main")).to_contain_text(MARKUP)
        expect(ada.page.locator("img[src=x]")).to_have_count(0)
