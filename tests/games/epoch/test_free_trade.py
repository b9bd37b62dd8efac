"""The rulebook lets players trade freely. These are the ways that rules 2 adds."""

from random import Random

import pytest

from eonlog.games.epoch import GAME
from eonlog.games.kit import PUBLIC, Sandbox, Viewer
from tests.games.epoch.arranging import action_ids, hand, offer, told, trading


def to_table(match, seat, give, want="", **want_any):
    return match.act(seat, "offer_to_table", give=give.split(), want=want.split(), want_any=want_any)


def all_ready(match):
    for seat in match.waiting_for():
        match.act(seat, "ready")


def test_the_first_to_accept_an_offer_to_the_table_gets_it_and_pays_in_secret():
    match = trading("music", "law", "tools", "dance")
    assert told(match, to_table(match, 0, "music", advances=1), PUBLIC) == [
        "Ada offers the table Music for any Advance."
    ]
    match.act(1, "decline:1")
    assert ["accept:1" in action_ids(match, seat) for seat in range(4)] == [False, False, True, True]
    match.act(3, "accept:1", advances=["dance"])
    assert (hand(match, 0), hand(match, 3), "accept:1" in action_ids(match, 2)) == (["dance"], ["music"], False)
    assert [match.view(Viewer(seat))["bargains"][0]["terms"]["paid"] for seat in (0, 2)] == [["dance"], []]


def test_an_offer_to_the_table_is_declined_once_every_rival_has_declined():
    match = trading("music", "law", "tools")
    to_table(match, 0, "music")
    statuses = [match.act(seat, "decline:1") and match.view(PUBLIC)["bargains"][0]["status"] for seat in (1, 2)]
    assert statuses == ["open", "declined"]


def test_one_of_several_named_cards_pays():
    match = trading("music", "law tools dance", "science")
    effects = match.act(0, "offer_for_one_of", to="1", give=["music"], one_of=["law", "science", "tools"])
    assert told(match, effects, Viewer(1)) == ["Ada offers Bo Music for one of Law, Science and Tools."]
    assert (told(match, effects, Viewer(2)), match.view(Viewer(2))["bargains"][0]["choice"]) == (
        ["Ada makes Bo an offer."],
        None,
    )
    assert match.prompt(1).action("accept:1").fields[0].options == ["law", "tools"]
    match.act(1, "accept:1", pick=["tools"])
    assert (hand(match, 0), hand(match, 1)) == (["tools"], ["dance", "law", "music"])


@pytest.mark.parametrize("aspect", ["either", "positive", "negative"])
def test_an_age_of_the_level_that_was_asked_for_pays(aspect):
    ages = GAME.standard_pack.contents.age
    match = trading("music", " ".join(ages))
    match.act(0, "offer_for_age", to="1", give=["music"], level="3", aspect=aspect)
    fitting = sorted(card for card, age in ages.items() if age.level == 3 and aspect in ("either", age.aspect))
    assert match.prompt(1).action("accept:1").fields[0].options == fitting != []


def test_a_ready_seat_can_counter_or_go_back_to_trading_twice():
    match = trading("music", "law")
    match.act(1, "ready")
    assert match.prompt(1) is None
    offer(match, 0, 1, "music", "tools")
    offer(match, 1, 0, "law", "music")
    assert (match.prompt(1).optional, "accept:2" in action_ids(match, 0)) == (True, True)
    for _ in range(2):
        match.act(1, "resume")
        assert match.waiting_for() == [0, 1]
        match.act(1, "ready")
    assert "resume" not in action_ids(match, 1)


def test_trading_does_not_close_over_an_offer_until_its_recipient_has_had_a_fresh_prompt():
    match = trading("music dance", "law")
    before = match.prompt(1).decision
    match.act(1, "ready")
    offer(match, 0, 1, "music", "law")
    match.act(0, "ready")
    first = match.prompt(1)
    assert (match.waiting_for(), first.lapses, first.decision != before) == ([1], True, True)
    assert not match.view(PUBLIC)["seats"][1]["ready"]
    offer(match, 0, 1, "dance", "law")
    assert match.prompt(1).decision != first.decision
    match.act(1, "ready")
    assert match.waiting_for() == []


def test_the_last_call_does_not_tell_that_an_offer_has_lapsed():
    def waiting_after_giving(card):
        match = trading("music dance", "law", "tools")
        offer(match, 0, 1, "music", "law")
        match.act(0, "gift", to="2", give=[card])
        match.act(2, "accept:2")
        all_ready(match)
        return match.waiting_for(), match.view(PUBLIC)

    assert waiting_after_giving("music") == waiting_after_giving("dance")
    assert waiting_after_giving("music")[0] == [1]


@pytest.mark.parametrize("seed", range(5))
def test_trading_ends_although_every_seat_does_all_that_it_can_to_prolong_it(seed):
    match, random, moves = Sandbox(GAME, 4, seed), Random(seed), 0
    while match.waiting_for():
        choices = [(seat, action) for seat in range(4) if match.prompt(seat) for action in match.prompt(seat).actions]
        seat, action = random.choice([each for each in choices if each[1].id != "ready"] or choices)
        answer = action.sample(random)
        match.act(seat, answer.action, **answer.args)
        moves += 1
        assert moves < 300


def test_rules_1_has_none_of_this():
    match = trading("music", "law", "tools", rules=1)
    assert action_ids(match, 0) == ["offer", "gift", "request", "ready"]
    offer(match, 0, 1, "music", "law")
    all_ready(match)
    assert (match.waiting_for(), action_ids(match, 1), match.prompt(2)) == ([], ["accept:1", "decline:1"], None)
