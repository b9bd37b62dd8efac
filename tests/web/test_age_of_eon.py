import json
from itertools import count, cycle

import pytest
from playwright.sync_api import expect

from tests.games.age_of_eon.arranging import battle
from tests.web.board_checks import lay_out
from tests.web.double_clicks import every_click_doubled

pytestmark = pytest.mark.slow


def pick(control):
    """What has no alternative is picked already, and a click would clear it."""
    if control.get_attribute("aria-pressed") == "false":
        control.click()


def move_on_the_board(player, match):
    """The Force whenever it can be used; otherwise the strongest card, on the first Land that lights up."""
    actions = match["prompt"]["actions"]
    if force := next((action for action in actions if action["id"].startswith("force")), None):
        player.lit(".force").click()
        for field in force["fields"]:
            for space in field["options"][: field.get("min", 1)]:
                pick(player.lit(f'.placed[data-option="{space}"]'))
        if [field["name"] for field in force["fields"]] == ["space"] and ":land-" in force["id"]:
            pick(player.lit(f'.next[data-action="{force["id"]}"]'))
    elif actions[0]["id"].startswith("play"):
        pick(player.lit("[data-field=card]").last)
        pick(player.lit(".next").first)
    elif fields := actions[0]["fields"]:
        while not player.page.locator("#confirm:enabled").count():
            player.lit(f"[data-field={fields[0]['name']}][aria-pressed=false]").first.click()
    else:
        player.lit("[data-action]").last.click()
    player.confirm()


def test_a_newcomer_plays_a_whole_match_on_the_board(visit, server):
    ada = visit(has_touch=True)
    page = ada.page
    page.goto("/")
    page.get_by_label("Your name").fill("Ada")
    ada.press("Play a bot at Age of EON")
    page.wait_for_url("**/matches/*")
    ada.adopt()
    assert ada.my_turn()["clock"] is None
    assert page.title().startswith("● Your move")
    moves, seen = [], set()

    def move(match):
        moment = (
            "late" if match["view"]["battle"] == 3 and match["view"]["seats"][0]["hand_count"] < 3 else match["phase"]
        )
        if moment not in seen:
            seen.add(moment)
            ada.inspect(f"age-of-eon-{moment}") if moment in ("empires", "late") else ada.look(f"age-of-eon-{moment}")
        move_on_the_board(ada, match)
        moves.append(match["prompt"]["id"])

    with every_click_doubled(ada):
        outcome = ada.play_to_the_end(move)["outcome"]

    assert outcome["reason"] == "rules"
    assert "Your move" not in page.title()
    expect(page.locator(".score-sheet h2")).to_have_text(
        {(0,): "You win", (1,): "Standard bot wins", (): "A draw"}[tuple(outcome["winners"])]
    )
    expect(page.locator(".score-sheet tr:has(.you) .total")).to_have_text(str(outcome["scores"][0]))
    expect(page.locator(".score-sheet .battles li")).to_have_count(ada.match()["view"]["battle"])
    ada.inspect("age-of-eon-finished")

    ada.press("Fair play")
    receipts = ada.download("Receipts")
    assert len(receipts.read_text().splitlines()) == len(moves) + 1
    page.get_by_role("link", name="Audit this match").click()
    export = ada.download("Export")
    joined = json.loads(export.read_text().splitlines()[2])["event"]
    assert len(joined["data"]["entropy"]) == 48
    verified = server.run("verify", export, "--receipt", receipts)
    assert verified.returncode == 0, verified.stdout + verified.stderr

    ada.watch(ada.match_id)
    ada.press("Rematch")
    expect(page.locator(".match[data-status=running]")).to_be_visible()
    assert ada.match_id not in page.url


def until_tefenut_can_move_a_card(ada, bea):
    """Both play their defaults, in as many matches as it takes. Gives the actions of Ada's Force."""
    for _ in range(20):
        path = f"/v1/matches/{ada.start('age-of-eon', ['open', 'open'])}"
        bea.post(f"{path}/join", json={}).raise_for_status()
        for http in cycle([ada.http, bea]):
            match = http.get(path).json()
            if match["outcome"]:
                break
            if not (prompt := match["prompt"]):
                continue
            answer = prompt["default"]
            if http is ada.http and match["phase"] == "empires":
                answer = {"action": "empire:aten"}
            elif http is ada.http and match["phase"] == "characters":
                answer = {"action": "order", "args": {"characters": ["tefenut", "shumet", "heke"]}}
            elif moves := [action for action in prompt["actions"] if action["id"].startswith("force:tefenut")]:
                return moves
            http.post(f"{path}/actions", json={"prompt": prompt["id"], **answer}).raise_for_status()
    raise AssertionError("Tefenut's Force was never offered")


def test_a_force_moves_a_card_to_the_land_that_is_clicked(visit):
    ada = visit("Ada")
    with ada.server.player("Bea") as bea:
        moves = until_tefenut_can_move_a_card(ada, bea)
    before = ada.my_turn()
    space = moves[-1]["fields"][0]["options"][0]

    ada.lit(".force").click()
    expect(ada.lit(".next")).to_have_count(len(moves))
    pick(ada.lit(f'.placed[data-option="{space}"]'))
    pick(ada.lit(f'.next[data-action="{moves[-1]["id"]}"]'))
    ada.look("age-of-eon-moving")
    ada.confirm()

    sent = ada.http.get(f"/v1/matches/{ada.match_id}/events", params={"after": before["seq"]}).json()["items"][0]
    assert (sent["data"]["action"], sent["data"]["args"]) == (moves[-1]["id"], {"space": space})


def test_the_longest_words_fit_on_every_card_and_land(visit):
    ada = visit("Ada")
    path = f"/matches/{ada.finished_match('age-of-eon', seats=2)['id']}"

    def lengthen(route):
        pack = route.fetch().json()
        for entry in pack["catalogue"]:
            if entry["kind"] == "empire":
                entry.update(name="W" * 24)
            elif "power" in entry:
                entry.update(power=30, symbols=["physical", "magical"], effect="flip-power", amount=10)
        route.fulfill(json=pack)

    ada.page.route("**/pack", lengthen)
    for phase, shown in (("stone", ".contender"), ("battle", ".hand")):
        at = next(at for at in count(1) if ada.http.get(f"/v1{path}", params={"at": at}).json()["phase"] == phase)
        ada.page.goto(f"{path}/replay?at={at}&as=all")
        expect(ada.page.locator(f"{shown} .effect").first).to_contain_text("Flips a rival 10")
        ada.look(f"age-of-eon-wordy-{phase}")


def test_a_boosted_power_fits_on_its_card(visit):
    ada, match = visit("Ada"), battle(mine=[[7, 9, 10]], homes=[0])
    for space in range(1, 4):
        match.protect(f"land-1-0-{space}")
    lay_out(ada, match)
    expect(ada.page.locator(".boost")).to_have_count(3)
    ada.look("age-of-eon-boosted")


def test_a_seal_is_cast_by_keyboard_alone(visit):
    ada = visit("Ada")
    ada.start("age-of-eon", ["open", "bot:random"])
    while (match := ada.my_turn())["phase"] != "battle":
        ada.answer_by_default()
    card, keyboard = match["view"]["seats"][0]["hand"][2], ada.page.keyboard

    def reach(selector):
        for _ in range(60):
            keyboard.press("Tab")
            if ada.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return keyboard.press("Enter")
        raise AssertionError(f"Tab never reaches {selector}")

    reach(f'.board [data-option="{card}"]')
    keyboard.press("Escape")
    expect(ada.lit("[aria-pressed=true]")).to_have_count(0)
    keyboard.press("Space")
    reach('.board .land:last-child [data-action="cast-seal"]')
    expect(ada.page.locator(f'.dock [data-option="{card}"]')).to_have_attribute("aria-pressed", "true")
    keyboard.press("Control+Enter")

    expect(ada.page.locator(".land:last-child .spaces").first.locator(".sealed")).to_have_count(1)
    events = ada.http.get(f"/v1/matches/{ada.match_id}/events", params={"after": match["seq"]}).json()["items"]
    assert events[0]["data"]["args"] == {"card": card, "land": "land-3"}


def test_a_battle_stays_on_the_table_until_the_player_moves_on_and_the_score_sheet_lists_it(visit):
    ada = visit("Ada")
    page, path = ada.page, f"/v1/matches/{ada.start('age-of-eon', ['open', 'bot:standard'])}"
    while ada.my_turn()["view"]["battle"] < 2:
        ada.answer_by_default()
    view = ada.my_turn()["view"]
    (first,) = view["battles"]
    totals = [str(power[seat]) for power in first["power"] for seat in (1, 0)]
    placed = sum(len(side["cards"]) for land in view["last_lands"] for side in land["sides"])

    def check_the_old_table():
        expect(page.locator(".lands.ended .total b")).to_have_text(totals)
        expect(page.locator(".placed")).to_have_count(placed)
        expect(page.locator(".aftermath")).to_contain_text(
            {0: "You won", 1: "Standard bot won", None: "A tie"}[first["winner"]]
        )

    check_the_old_table()
    page.reload()
    check_the_old_table()
    ada.inspect("age-of-eon-battle-over")
    ada.press("On to battle 2")
    expect(page.locator(".lands.ended")).to_have_count(0)
    page.click(".last-battle")
    check_the_old_table()
    ada.lit("[data-field=card]").first.click()
    expect(page.locator(".lands.ended")).to_have_count(0)

    ada.http.post(f"{path}/resign", json={}).raise_for_status()
    scores = [f"{mine}\N{EN DASH}{theirs}" for mine, theirs in first["power"]]
    expect(page.locator(".score-sheet .battles li .chip")).to_contain_text(scores)
    expect(page.locator(".score-sheet .battles li")).to_contain_text(first["characters"][0].title())
