from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.games.eons.arranging import Universe
from tests.support.answers import random_answer
from tests.web.board_checks import check_markup_stays_text, inspect, put_markup_in_cards
from tests.web.double_clicks import every_click_doubled
from tests.web.picking import is_asked_about, make, pick
from tests.web.visitor import MARKUP, PHONE

pytestmark = pytest.mark.slow

# After this many, the player takes the default instead, which keeps the match short.
ENOUGH = {"play": 6, "focus": 1, "discard": 2, "buy": 2, "fuse": 10}
IN_THE_BAR = {"pass", "end-turn", "withhold", "keep"}


def controls_for(visitor, answer):
    action, args, lit = answer["action"], answer["args"], visitor.lit
    verb, *subject = action.split(":")
    if verb in IN_THE_BAR:
        return [visitor.page.locator(f'.dock [data-action="{action}"]')]
    if verb == "play":
        card = visitor.page.locator(f'.board .card[data-card="{subject[0]}"]').first
        ways = [lit(f'.pick[data-action="{action}"]')] if subject[1:] else []
        return [card, *ways, *(lit(f'.body[data-option="{body}"]') for body in args.values())]
    if verb == "orbit":
        return [lit(f'.body[data-option="{planet}"]') for planet in args["planets"]]
    if verb == "discard":
        return [lit(f'[data-option="{card}"]').nth(n) for card, copies in args["cards"].items() for n in range(copies)]
    if verb in ("buy", "return", "harvest"):
        cubes = [(field, element) for field, heap in args.items() for element in Counter(heap).elements()]
        return [lit(f'[data-step="1"][data-field="{field}"][data-option={element}]') for field, element in cubes]
    return [lit(f'[data-action="{action}"]' + "".join(f'[data-option="{option}"]' for option in args.values()))]


def some_answer(visitor, prompt, verbs):
    """`verbs` counts the moves so far."""
    wanted = [each for each in prompt["actions"] if verbs[verb_of(each["id"])] < ENOUGH.get(verb_of(each["id"]), 0)]
    answer = random_answer({"actions": wanted}, visitor.random) if wanted else prompt["default"]
    verbs[verb_of(answer["action"])] += 1
    return answer


def verb_of(action):
    return action.partition(":")[0]


def move_on_the_board(visitor, match, verbs):
    make(visitor, match["prompt"], some_answer(visitor, match["prompt"], verbs), controls_for)


def test_a_whole_match_is_played_on_the_board_with_confirming_off(visit):
    ada, verbs = visit("Ada", has_touch=True), Counter()
    ada.start("eons", ["open", "bot:standard"])
    ada.my_turn()
    ada.look("eons-2-early")
    ada.stop_confirming()

    with every_click_doubled(ada):
        match = ada.play_to_the_end(lambda match: move_on_the_board(ada, match, verbs))

    assert {"play", "pass", "discard", "buy"} <= set(verbs)
    seats = match["view"]["seats"]
    expect(ada.page.locator(".holdings .entry:first-child b")).to_have_text([str(seat["points"]) for seat in seats])
    expect(ada.page.locator(".board .body")).to_have_count(sum(len(seat["bodies"]) for seat in seats))
    expect(ada.page.locator(".countdown")).to_have_text(str(match["view"]["entropy"]))
    ada.look("eons-2-over")


def universe(phase="create", *, fuel="4 H", planets=1, hand=("civilization",), pool="3 C + 3 Fe"):
    """Seat 0 is to move. Its star is red-dwarf-1, and its rival's planet ice-giant-2."""
    box = Universe()
    box.place(0, "red-dwarf", fuel)
    box.place(1, "ice-giant")
    for _ in range(planets):
        box.place(0, "rocky-planet")
    box.give(0, hand=list(hand), pool=pool)
    box.begin(phase)
    if phase == "purchase":
        box.act(1, "pass")
    return box


def after(box, action, **args):
    box.act(0, action, **args)
    if not box.waiting_for():
        box.resolve()
    return box


def test_every_move_is_on_a_phones_board_and_only_a_loss_asks_with_confirming_off(visit):
    ada = visit("Ada", viewport=PHONE)
    ada.start("eons", ["open", "bot:standard"])
    ada.stop_confirming()

    def asks(box, action, **args):
        return is_asked_about(ada, box, controls_for, action, **args)

    box = universe(hand=["iron-planet", "cosmic-collision", "stardust", "supernova"])
    assert not asks(box, "play:iron-planet")
    assert not asks(box, "play:stardust:sell-it")
    assert not asks(box, "focus:red-dwarf-1")
    assert asks(box, "play:cosmic-collision", target="ice-giant-2")
    assert asks(box, "pass")
    assert not asks(after(box, "play:iron-planet"), "end-turn")
    box = universe(hand=["supernova"])
    box[0].focus = "red-dwarf-1"
    assert asks(after(box, "play:supernova:own-star", target="red-dwarf-1"), "withhold")

    assert not asks(universe("account", planets=3), "orbit", planets=["rocky-planet-3", "rocky-planet-5"])
    assert asks(universe("account", pool="12 C + 1 O"), "return", cubes={"carbon": 1})
    assert asks(universe("plan"), "discard", cards={"civilization": 1})
    assert not asks(universe("purchase"), "pass")

    assert asks(universe("fusion", fuel="2 Fe"), "burn-out:red-dwarf-1")
    box = universe("fusion", fuel="12 H + 10 C + 10 O + 8 Fe")
    assert not asks(box, "narrow:red-dwarf-1", recipe=box.field(0, "narrow:red-dwarf-1").options[1])
    box = universe("fusion")
    reaction = box.field(0, "fuse:red-dwarf-1").options[-1]
    assert not asks(box, "fuse:red-dwarf-1", reaction=reaction)
    assert asks(after(box, "fuse:red-dwarf-1", reaction=reaction), "harvest", **{"red-dwarf-1": {"carbon": 4}})


def test_a_full_table(visit):
    ada, stranger = visit("Ada"), visit()
    ada.take_over(ada.finished_match("eons", seats=5), share=0.7)
    prompt = ada.my_turn()["prompt"]
    pick(ada, prompt, controls_for(ada, some_answer(ada, prompt, Counter())))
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
    ada.move("pass")
    hand = ada.my_turn()["view"]["seats"][0]["hand"]
    ada.lit(f'.card[data-card="{hand[0]}"]').last.press("Enter")
    expect(ada.lit(f'.card[data-card="{hand[0]}"]').last).to_have_attribute("aria-pressed", "true")
    expect(ada.lit(".card[aria-pressed=true]")).to_have_count(1)
    assert ada.confirm() == "discard"

    before = ada.my_turn()["view"]
    element = ada.lit('[data-step="1"]').first.get_attribute("data-option")
    ada.lit(f'[data-step="1"][data-option={element}]').press("Space")
    ada.lit(f'[data-step="-1"][data-option={element}]').press("Enter")
    expect(ada.page.locator("#confirm")).to_be_disabled()
    ada.lit(f'[data-step="1"][data-option={element}]').press("Enter")
    inspect(ada, "eons-buying")
    assert ada.confirm() == "buy"

    own, after = before["seats"][0], ada.my_turn()["view"]["seats"][0]
    assert hand[0] in before["discards"]
    assert after["pool"][element] == own["pool"][element] + 1
    assert after["essence"] == own["essence"] - before["prices"][element]
