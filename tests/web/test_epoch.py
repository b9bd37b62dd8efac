from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.web.board_checks import check_markup_stays_text, inspect, put_markup_in_cards, send
from tests.web.double_clicks import every_click_doubled
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


def hand_of(visitor):
    match = visitor.match()
    return match["view"]["seats"][match["you"]]["hand"]


def sorts_of(visitor):
    """Each card's key in `want_any`."""
    catalogue = visitor.http.get(f"/v1/matches/{visitor.match_id}/pack").json()["catalogue"]
    return {card["id"]: f"{card['aspect']}_ages" if card["kind"] == "age" else "advances" for card in catalogue}


def click_card(visitor, card):
    visitor.lit(f'.card[data-card="{card}"]').click()


def ask_by_name(visitor, card, sorts):
    visitor.lit("[data-browse]").click()
    visitor.page.click(f"[data-sort={sorts[card]}]")
    visitor.lit(f'[data-field=want][data-option="{card}"]').click()


def pick_cards(visitor, field):
    for card in field["options"][: field["min"]]:
        if field["min"] < len(field["options"]):  # With no choice, the cards are picked already.
            click_card(visitor, card)


def move_on_the_board(visitor, match):
    actions = {action["id"]: action for action in match["prompt"]["actions"]}
    if match["prompt"].get("optional"):  # A late offer, which lapses as soon as the bot is done.
        return expect(visitor.page.locator(f'.match[data-prompt="{match["prompt"]["id"]}"]')).to_have_count(0)
    melds = [action for name, action in actions.items() if name.startswith("meld:")]
    if melds:
        meld = min(melds, key=lambda action: action["fields"][0]["min"])
        visitor.lit(f'[data-action="{meld["id"]}"]').click()
        pick_cards(visitor, meld["fields"][0])
    elif "discard" in actions:
        pick_cards(visitor, actions["discard"]["fields"][0])
    elif "explore" in actions and "pass" in actions and len(actions["explore"]["fields"][0]["options"]) > 4:
        visitor.lit("[data-action=explore]").click()
        pick_cards(visitor, actions["explore"]["fields"][0])
    else:
        last_resort = next((name for name in ("ready", "pass") if name in actions), list(actions)[-1])
        return send(visitor, f'[data-action="{last_resort}"]')
    return send(visitor)


def test_a_whole_match_is_played_on_the_board(visit):
    ada, verbs = visit("Ada"), Counter()
    ada.start("epoch", ["open", "bot:standard"])
    ada.my_turn()
    ada.look("epoch-2-early")

    with every_click_doubled(ada):
        match = ada.play_to_the_end(lambda match: verbs.update([move_on_the_board(ada, match)]))

    own = match["view"]["seats"][0]
    assert verbs["meld"] >= len(own["ages"]) > 0
    expect(ada.page.locator(".civilization .points b")).to_have_text([str(s["score"]) for s in match["view"]["seats"]])
    expect(ada.page.locator(".set .own .leads")).to_have_count(len(own["leads"]))
    expect(ada.lit()).to_have_count(0)
    ada.look("epoch-2-over")


def test_two_browsers_trade_and_markup_stays_text(visit):
    ada, bob, stranger = visit("Ada"), visit(MARKUP), visit()
    put_markup_in_cards(bob)
    bob.join(ada.start("epoch", ["open", "open"]))
    ada.my_turn()
    adas, bobs, sorts = hand_of(ada), hand_of(bob), sorts_of(ada)
    sort = Counter(map(sorts.get, bobs)).most_common(1)[0][0]
    named, *_, picked = sorted(bobs, key=lambda card: sorts[card] == sort)

    click_card(ada, adas[0])
    ada.lit(f"[data-field=want_any][data-option={sort}]").click()
    ask_by_name(ada, named, sorts)
    inspect(ada, "epoch-offering")
    assert send(ada) == "offer"

    expect(bob.page.locator(f'.offer.incoming [data-card="{adas[0]}"]')).to_be_visible()
    stranger.watch(ada.match_id)
    expect(stranger.page.locator(".hearsay")).to_contain_text("1 offer between")
    expect(stranger.page.locator(".board :is(.card, .tile)")).to_have_count(0)
    bob.lit(f'.tile[data-option="{picked}"]').click()
    inspect(bob, "epoch-answering")
    check_markup_stays_text(bob)
    assert send(bob, ".offer [data-send]") == "accept"
    assert set(hand_of(ada)) == {*adas[1:], named, picked}
    assert set(hand_of(bob)) == {*bobs, adas[0]} - {named, picked}

    # Ada asks for her card back. Bob counters, thinks better of it, and offers it as a gift.
    ada.my_turn()
    ask_by_name(ada, adas[0], sorts)
    assert send(ada) == "request"
    bob.page.click("[data-counter]")
    bob.lit("[data-field=want_any][data-option=advances]").click()  # A counter must ask for something.
    assert send(bob, ".stall [data-send]") == "offer"
    assert bob.match()["view"]["offers"][-1]["terms"]["give"] == [adas[0]]
    send(bob, "[data-action^=withdraw]")
    bob.lit("[data-action=gift]").press("Enter")
    bob.lit(f'.card[data-card="{adas[0]}"]').press("Space")
    assert send(bob) == "gift"
    send(ada, '[data-action="accept:4"]')

    statuses = [offer["status"] for offer in ada.match()["view"]["offers"]]
    assert statuses == ["accepted", "declined", "withdrawn", "accepted"]
    assert set(hand_of(ada)) == {*adas, named, picked}


def test_a_full_table(visit):
    ada = visit("Ada")
    ada.take_over(ada.finished_match("epoch", seats=8), share=0.9)
    ada.my_turn()
    inspect(ada, "epoch-8-late")
    expect(ada.page.locator(".civilization")).to_have_count(8)


def test_offers_to_the_table_for_one_of_several_and_for_an_age_are_made_on_the_board(visit):
    ada, bo, cy = visit("Ada"), visit("Bo"), visit("Cy")
    match_id = ada.start("epoch", ["open"] * 3)
    for rival in (bo, cy):
        rival.join(match_id)
    ada.my_turn()
    hand, sorts = hand_of(ada), sorts_of(ada)
    wanted = [card for card in sorts if sorts[card] == "advances" and card not in hand][:2]

    click_card(ada, hand[0])
    ada.lit('[data-field=to][data-option="1"]').click()
    ada.press("One of several")
    for card in wanted:
        if not ada.lit(f'[data-field=want][data-option="{card}"]').count():
            ada.lit("[data-browse]").click()
        ada.lit(f'[data-field=want][data-option="{card}"]').click()
    send(ada)

    click_card(ada, hand[1])
    ada.lit('[data-field=to][data-option="2"]').click()
    ada.press("Age by level")
    ada.lit("[data-field=level]").first.click()
    send(ada)

    click_card(ada, hand[2])
    ada.lit("[data-field=to][data-option=table]").click()
    ada.press("Any Advance")
    send(ada)
    expect(bo.page.locator(".board")).to_contain_text("To the whole table, from")
    bo.inspect("epoch-bargains")
    events = ada.http.get(f"/v1/matches/{match_id}/events").json()["items"]
    verbs = [event["data"]["action"] for event in events if event["type"] == "action_taken"]
    assert verbs == ["offer_for_one_of", "offer_for_age", "offer_to_table"]
