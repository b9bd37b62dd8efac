from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.web.board_checks import check_markup_stays_text, inspect, put_markup_in_cards, send
from tests.web.double_clicks import every_click_doubled
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow

# After this many, the player passes instead, which keeps the match short.
ENOUGH = {"play": 8, "discard": 2, "buy": 2}


def play(visitor, action):
    card = ":".join(action["id"].split(":")[:2])
    visitor.lit(f'.card:is([data-action="{card}"], [data-action^="{card}:"])').first.click()
    if (way := visitor.lit(f'.pick[data-action="{action["id"]}"][aria-pressed=false]')).count():
        way.click()
    for field in action["fields"]:
        target = visitor.lit(f'.body[data-option="{field["options"][-1]}"]')
        if target.get_attribute("aria-pressed") == "false":
            target.click()


def pick(visitor, match):
    """Builds a move by clicking. False if the move is to do nothing."""
    actions = {action["id"].split(":")[0]: action for action in match["prompt"]["actions"]}
    if "play" in actions:
        play(visitor, visitor.random.choice([a for a in match["prompt"]["actions"] if a["id"].startswith("play:")]))
    elif "focus" in actions and not match["view"]["seats"][match["you"]]["focus"]:
        visitor.lit(".body").first.click()
    elif "fuse" in actions or "burn-out" in actions:
        visitor.lit(".pick").first.click()
    elif "harvest" in actions:
        visitor.page.click(".console [data-all]")
    elif "buy" in actions:
        visitor.lit('[data-step="1"]').first.click()
    elif "return" in actions:
        for _ in range(actions["return"]["fields"][0]["min"]):
            visitor.lit('[data-step="1"]').first.click()
    elif "orbit" in actions:
        visitor.lit(".body").first.click()
    elif "discard" in actions:
        visitor.lit(".card").last.click()
    else:
        return False
    return True


def move_on_the_board(visitor, match, verbs):
    """`verbs` counts the moves so far."""
    offered = {action["id"].split(":")[0] for action in match["prompt"]["actions"]}
    had_enough = any(verbs[verb] >= most for verb, most in ENOUGH.items() if verb in offered)
    if had_enough or not pick(visitor, match):
        verbs.update([send(visitor, ".console .button[data-action]")])
    elif visitor.page.locator("#anyway").count():
        visitor.confirm()
    else:
        verbs.update([send(visitor)])


def test_a_whole_match_is_played_on_the_board(visit):
    ada, verbs = visit("Ada", has_touch=True), Counter()
    ada.start("eons", ["open", "bot:standard"])
    ada.my_turn()
    ada.look("eons-2-early")

    with every_click_doubled(ada):
        match = ada.play_to_the_end(lambda match: move_on_the_board(ada, match, verbs))

    assert {"play", "pass", "discard", "buy"} <= set(verbs)
    seats = match["view"]["seats"]
    expect(ada.page.locator(".holdings .entry:first-child b")).to_have_text([str(seat["points"]) for seat in seats])
    expect(ada.page.locator(".board .body")).to_have_count(sum(len(seat["bodies"]) for seat in seats))
    expect(ada.page.locator(".countdown")).to_have_text(str(match["view"]["entropy"]))
    ada.look("eons-2-over")


def test_a_full_table(visit):
    ada, stranger = visit("Ada"), visit()
    ada.take_over(ada.finished_match("eons", seats=5), share=0.7)
    pick(ada, ada.my_turn())
    inspect(ada, "eons-5-late")

    stranger.watch(ada.match_id)
    expect(stranger.page.locator(".system")).to_have_count(5)
    expect(stranger.page.locator(".board :is(.card, .held, [data-lit])")).to_have_count(0)


def test_the_keyboard_discards_and_buys_and_markup_stays_text(visit):
    ada = visit(MARKUP)
    put_markup_in_cards(ada)
    ada.start("eons", ["open", "bot:standard"])
    ada.my_turn()
    check_markup_stays_text(ada)
    send(ada, "[data-action=pass]")
    hand = ada.my_turn()["view"]["seats"][0]["hand"]
    ada.lit(f'.card[data-card="{hand[0]}"]').last.press("Enter")
    expect(ada.lit(f'.card[data-card="{hand[0]}"]').last).to_have_attribute("aria-pressed", "true")
    expect(ada.lit(".card[aria-pressed=true]")).to_have_count(1)
    assert send(ada) == "discard"

    before = ada.my_turn()["view"]
    element = ada.lit('[data-step="1"]').first.get_attribute("data-option")
    ada.lit(f".pile[data-option={element}]").press("Space")
    ada.lit(f'[data-step="-1"][data-option={element}]').press("Enter")
    expect(ada.page.locator(".console .primary")).to_be_disabled()
    ada.lit(f'[data-step="1"][data-option={element}]').press("Enter")
    inspect(ada, "eons-buying")
    assert send(ada) == "buy"

    own, after = before["seats"][0], ada.my_turn()["view"]["seats"][0]
    assert hand[0] in before["discards"]
    assert after["pool"][element] == own["pool"][element] + 1
    assert after["essence"] == own["essence"] - before["prices"][element]
