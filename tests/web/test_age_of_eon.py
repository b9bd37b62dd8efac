import json
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.games.age_of_eon.arranging import PACK, battle
from tests.support.answers import random_answer
from tests.web.board_checks import lay_out
from tests.web.double_clicks import every_click_doubled
from tests.web.picking import is_asked_about, make
from tests.web.visitor import PHONE

pytestmark = pytest.mark.slow


def controls_for(player, answer):
    action, args, lit = answer["action"], answer["args"], player.lit
    verb, *subject = action.split(":")
    picks = [option for value in args.values() for option in ([value] if isinstance(value, str) else value)]
    if verb in ("end-turn", "decline-flip"):
        return [player.page.locator(f'.dock [data-action="{action}"]')]
    if "card" in args:
        land = player.page.locator(".land").nth(int(args.get("land", action)[-1]) - 1)
        return [lit(f'[data-option="{args["card"]}"]'), land.locator(f'[data-action="{action}"]')]
    options = [lit(f'[data-option="{option}"]') for option in picks]
    if verb == "force":
        destinations = [lit(f'.next[data-action="{action}"]')] if "space" in args and subject[1:] else []
        return [lit(".force"), *options, *destinations]
    return options or [lit(f'[data-action="{action}"]')]


def move_on_the_board(player, match):
    """The Force whenever it can be used, and else any move."""
    actions = match["prompt"]["actions"]
    forces = [action for action in actions if action["id"].startswith("force")]
    make(player, match["prompt"], random_answer({"actions": forces or actions}, player.random), controls_for)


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


def test_every_move_is_on_a_phones_board_and_only_a_loss_asks_with_confirming_off(visit):
    ada = visit("Ada", viewport=PHONE)
    ada.start("age-of-eon", ["open", "bot:standard"])
    ada.my_turn()
    ada.stop_confirming()

    def asks(box, action, **args):
        return is_asked_about(ada, box, controls_for, action, **args)

    def crowded(character, **hands):
        return battle(character, mine=[[10, 7], [9], [8]], theirs=[[10], [9, 8], [7]], **hands)

    for character in {each.force: name for name, each in PACK.character.items()}.values():
        box = crowded(character)
        force = [action.describe() for action in box.prompt(0).actions if action.id.startswith("force")][-1]
        answer = random_answer({"actions": [force]}, ada.random)
        assert asks(box, answer["action"], **answer["args"])

    box = crowded("helio", hand=[2, 4, 5])
    assert not asks(box, "play:land-3", card=box.card(5))
    assert not asks(box, "play-face-down", card=box.card(5), land="land-3")
    assert not asks(box, "cast-seal", card=box.card(4), land="land-1")
    box.play(2, land=3)
    assert not asks(box, "flip:land-3-1-1")
    assert asks(box, "decline-flip")
    box.act(0, "decline-flip")
    assert not asks(box, "end-turn")
    box.act(0, "force:helio")
    assert asks(box, "discard", cards=[box.card(4), box.card(5)])

    box = crowded("helio", hand=[5], their_hand=[4])
    box.play(5, land=3)
    assert asks(box, "end-turn")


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
    expect(ada.page.locator(".chosen")).to_contain_text("face down on the Third Land, and cast a Seal")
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
