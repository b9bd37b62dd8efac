import pytest

from eonlog.games.kit import PUBLIC, IllegalAnswer, Viewer
from tests.games.epoch.arranging import action_ids, close_trading, hand, offer, play_turn, told, trading


def status(match, viewer):
    return [each["status"] for each in match.view(viewer)["offers"]]


def test_a_trade_of_any_counts_needs_consent_and_swaps_at_once():
    match = trading("music dance law", "tools science")
    offer(match, 0, 1, "music dance", "tools")
    assert hand(match, 0) == ["dance", "law", "music"]
    assert match.prompt(1).action("accept:1").label == "Accept offer 1: get Dance and Music, give Tools"
    match.act(1, "accept:1")
    assert (hand(match, 0), hand(match, 1)) == (["law", "tools"], ["dance", "music", "science"])


def test_a_gift_needs_consent_too():
    match = trading("music", "")
    assert told(match, match.act(0, "gift", to="1", give=["music"]), Viewer(1)) == ["Ada offers Bo Music as a gift."]
    assert hand(match, 1) == []
    assert told(match, match.act(1, "accept:1"), PUBLIC) == ["Ada gives 1 card to Bo."]
    assert (hand(match, 0), hand(match, 1)) == ([], ["music"])


def test_a_seat_with_no_cards_may_ask_for_one():
    match = trading("", "music")
    assert told(match, match.act(0, "request", to="1", want=["music"]), Viewer(1)) == [
        "Ada asks Bo for Music as a gift."
    ]
    assert told(match, match.act(1, "accept:1"), Viewer(0)) == ["Bo gives Music to Ada."]
    assert hand(match, 0) == ["music"]


def test_the_recipient_picks_the_unnamed_cards_from_beyond_the_named_ones():
    match = trading("music", "law tools science dark-age golden-age")
    offer(match, 0, 1, "music", "law", advances=1, negative_ages=1)
    fields = match.prompt(1).action("accept:1").fields
    assert {each.name: each.options for each in fields} == {
        "advances": ["science", "tools"],
        "negative_ages": ["dark-age"],
    }
    match.act(1, "accept:1", advances=["tools"], negative_ages=["dark-age"])
    assert hand(match, 0) == ["dark-age", "law", "tools"]


def test_one_card_cannot_pay_as_both_named_and_unnamed():
    match = trading("music", "law dark-age")
    offer(match, 0, 1, "music", "law", advances=1)
    assert "accept:1" not in action_ids(match, 1)


@pytest.mark.parametrize(("seat", "action", "end"), [(1, "decline:1", "declined"), (0, "withdraw:1", "withdrawn")])
def test_a_closed_offer_cannot_be_accepted(seat, action, end):
    match = trading("music", "law")
    offer(match, 0, 1, "music", "law")
    match.act(seat, action)
    assert status(match, PUBLIC) == [end]
    with pytest.raises(IllegalAnswer):
        match.act(1, "accept:1")


@pytest.mark.parametrize(("seat", "action"), [(0, "accept:1"), (2, "accept:1"), (2, "decline:1"), (1, "withdraw:1")])
def test_an_offer_is_settled_only_by_the_right_seat(seat, action):
    match = trading("music", "law", "tools")
    match.act(0, "gift", to="1", give=["music"])
    with pytest.raises(IllegalAnswer):
        match.act(seat, action)


def test_asking_for_a_card_does_not_reveal_who_holds_it():
    holds, lacks = trading("music", "law", "tools"), trading("music", "tools", "law")
    for match in (holds, lacks):
        offer(match, 0, 1, "music", "law")
    assert holds.prompt(0) == lacks.prompt(0)
    assert holds.view(Viewer(0)) == lacks.view(Viewer(0))
    assert "accept:1" in action_ids(holds, 1)
    assert "accept:1" not in action_ids(lacks, 1)
    assert "decline:1" in action_ids(lacks, 1)


def test_an_offer_lapses_for_good_and_unannounced_when_its_card_leaves():
    match = trading("music", "law", "tools")
    offer(match, 0, 1, "music", "law")
    offer(match, 0, 2, "music", "tools")
    assert [effect["type"] for effect in match.act(2, "accept:2")] == ["cards_traded"]
    assert status(match, Viewer(1)) == ["lapsed", "accepted"]
    assert status(match, Viewer(2)) == ["unanswered", "accepted"]
    match.act(2, "gift", to="0", give=["music"])
    match.act(0, "accept:3")
    assert "accept:1" not in action_ids(match, 1)


def test_exploring_with_an_offered_age_lapses_the_offer():
    match = trading("dark-age golden-age", "law")
    offer(match, 0, 1, "dark-age", "law")
    match.act(0, "explore", ages=["dark-age", "golden-age"])
    assert status(match, Viewer(0)) == ["lapsed"]


def test_offers_and_trading_end_with_the_phase():
    match = trading("music dance", "law tools")
    offer(match, 0, 1, "music", "law")
    close_trading(match)
    assert status(match, Viewer(1)) == []
    assert action_ids(match, 1) == ["pass"]


def test_under_rules_1_a_ready_seat_has_a_prompt_only_while_it_has_an_offer_to_settle():
    match = trading("music", "law", "tools", rules=1)
    match.act(1, "ready")
    assert match.prompt(1) is None
    offer(match, 0, 1, "music", "law")
    match.act(0, "ready")
    assert (action_ids(match, 0), action_ids(match, 1)) == (["withdraw:1"], ["accept:1", "decline:1"])
    assert match.waiting_for() == [2]
    match.act(1, "decline:1")
    assert (match.prompt(0), match.prompt(1)) == (None, None)


def test_a_trade_unreadies_its_two_parties_and_restarts_no_clock():
    match = trading("music", "law", "tools")
    before = match.prompt(0)
    offer(match, 0, 1, "music", "law")
    for seat in range(3):
        match.act(seat, "ready")
    match.act(1, "accept:1")
    after = match.prompt(0)
    assert match.waiting_for() == [0, 1]
    assert (after.turn, after.decision, after.lapses) == (before.turn, before.decision, True)


def test_a_seat_makes_six_offers_a_turn_withdrawn_or_not():
    match = trading("music", "law")
    for number in range(1, 7):
        offer(match, 0, 1, "music", "law")
        match.act(0, f"withdraw:{number}")
    assert action_ids(match, 0) == ["ready"]
    play_turn(match, "", "")
    offer(match, 0, 1, hand(match, 0)[0])
    assert "withdraw:7" in action_ids(match, 0)


def test_third_parties_learn_who_traded_and_how_many_cards():
    match = trading("music dance", "law", "tools")
    effects = offer(match, 0, 1, "music dance", advances=1) + match.act(1, "accept:1", advances=["law"])
    assert told(match, effects, Viewer(2)) == ["Ada makes Bo an offer.", "Ada trades 2 cards to Bo for 1 card."]
    assert told(match, effects, Viewer(1)) == [
        "Ada offers Bo Dance and Music for any Advance.",
        "Ada trades Dance and Music to Bo for Law.",
    ]
    assert match.view(Viewer(2))["offers"] == [
        {"id": 1, "seat": 0, "to": 1, "status": "accepted", "given": 2, "received": 1, "terms": None}
    ]
