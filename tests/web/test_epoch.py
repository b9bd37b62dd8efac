from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.games.epoch.arranging import close_trading, trading
from tests.web.board_checks import (
    check_board_has_the_screen,
    check_fit_for_touch,
    check_markup_stays_text,
    inspect,
    lay_out,
    put_markup_in_cards,
)
from tests.web.double_clicks import every_click_doubled
from tests.web.visitor import MARKUP, PHONE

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


def answer(visitor, action):
    """Accept, decline or withdraw, on the offer itself."""
    visitor.lit(f'[data-action="{action}"]').click()
    return visitor.confirm()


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
        return visitor.move("ready" if "ready" in actions else "pass")
    return visitor.confirm().split(":")[0]


def test_a_whole_match_is_played_on_the_board(visit):
    ada, verbs = visit("Ada", has_touch=True), Counter()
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
    expect(ada.page.locator(".chosen")).to_contain_text(f"to {MARKUP} for")
    assert ada.confirm() == "offer"

    expect(bob.page.locator(f'.offer.incoming [data-card="{adas[0]}"]')).to_be_visible()
    stranger.watch(ada.match_id)
    expect(stranger.page.locator(".hearsay")).to_contain_text("1 offer between")
    expect(stranger.page.locator(".board :is(.card, .tile)")).to_have_count(0)
    bob.lit('[data-action="accept:1"]').click()
    pick_cards(
        bob,
        {
            "options": [picked, *(card for card in bobs if sorts[card] == sort and card not in (named, picked))],
            "min": 1,
        },
    )
    inspect(bob, "epoch-answering")
    check_markup_stays_text(bob)
    assert bob.confirm() == "accept:1"
    assert set(hand_of(ada)) == {*adas[1:], named, picked}
    assert set(hand_of(bob)) == {*bobs, adas[0]} - {named, picked}

    # Ada asks for her card back. Bob counters, thinks better of it, and offers it as a gift.
    ada.my_turn()
    ask_by_name(ada, adas[0], sorts)
    assert ada.confirm() == "request"
    bob.page.click("[data-counter]")
    bob.lit("[data-field=want_any][data-option=advances]").click()  # A counter must ask for something.
    assert bob.confirm() == "offer"
    assert bob.match()["view"]["offers"][-1]["terms"]["give"] == [adas[0]]
    answer(bob, "withdraw:3")
    bob.lit("[data-action=gift]").press("Enter")
    bob.lit(f'.card[data-card="{adas[0]}"]').press("Space")
    assert bob.confirm() == "gift"
    answer(ada, "accept:4")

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
    ada.confirm()

    click_card(ada, hand[1])
    ada.lit('[data-field=to][data-option="2"]').click()
    ada.press("Age by level")
    ada.lit("[data-field=level]").first.click()
    ada.confirm()

    click_card(ada, hand[2])
    ada.lit("[data-field=to][data-option=table]").click()
    ada.press("Any Advance")
    ada.confirm()
    expect(bo.page.locator(".board")).to_contain_text("To the whole table, from")
    bo.inspect("epoch-bargains")
    assert [ada.move(each) for each in ("ready", "resume")] == ["ready", "resume"]
    verbs = [event["data"]["action"] for event in ada.events() if event["type"] == "action_taken"]
    assert verbs == ["offer_for_one_of", "offer_for_age", "offer_to_table", "ready", "resume"]


def test_on_a_phone_no_move_needs_scrolling_and_only_a_loss_waits_once_confirming_is_off(visit):
    ada, sent = visit("Ada", viewport=PHONE, has_touch=True, is_mobile=True), []
    page = ada.page
    page.route("**/actions", lambda route: None)  # The server knows nothing of these positions.
    page.on("request", lambda request: request.url.endswith("/actions") and sent.append(request.post_data_json))
    hand = "classical-age age-of-heroes age-of-peace law ethics music dance tools science poetry"
    box = trading(hand, "medicine writing", "sports theatre")
    lay_out(ada, box)
    ada.press("Stop teaching")
    ada.stop_confirming()

    def tap(*controls):
        """Each is a card of the hand, or a selector."""
        for each in controls:
            page.tap(each if "[" in each else f".hand [data-card={each}]")
            assert page.evaluate("scrollY") == 0

    def check_asks(words, *controls, then="#clear"):
        tap(*controls)
        expect(page.locator(".caution")).to_contain_text(words)
        check_board_has_the_screen(ada)
        page.tap(then)

    check_asks("nothing in return", ".mode[data-action=gift]", "law", '.partner[data-option="2"]')
    tap("law", ".ask[data-option=advances]", '.partner[data-option="1"]')
    expect(page.locator(".chosen")).to_contain_text("Offer Law to Random bot 1 for any Advance")
    check_fit_for_touch(ada)
    with page.expect_request("**/actions"):
        check_asks("discards both Ages", "[data-action=explore]", "age-of-heroes", "age-of-peace", then="#confirm")

    box.act(1, "offer_for_one_of", to="0", give=["writing"], one_of=["law", "music"])
    lay_out(ada, box)
    with page.expect_request("**/actions"):
        tap('[data-action="accept:1"]', "music")
    box.act(1, "withdraw:1")
    box.act(1, "request", to="0", want=["law"])
    lay_out(ada, box)
    check_asks("nothing in return", '[data-action="accept:2"]')
    for seat in range(3):
        box.act(seat, "ready")
    lay_out(ada, box)
    check_asks("gives up the offers", ".dock [data-action=ready]")
    close_trading(box)
    lay_out(ada, box)
    check_asks("gives up your meld", ".dock [data-action=pass]")
    with page.expect_request("**/actions"):
        tap("classical-age", "law", "ethics")

    close_trading(box)
    lay_out(ada, box)
    with page.expect_request("**/actions"):
        check_asks("for good", "law", "music", "tools", then="#confirm")
    assert [(each["action"], each["args"]) for each in sent] == [
        ("explore", {"ages": ["age-of-heroes", "age-of-peace"]}),
        ("accept:1", {"pick": ["music"]}),
        ("meld:classical-age", {"advances": ["ethics", "law"]}),
        ("discard", {"cards": ["law", "music", "tools"]}),
    ]
