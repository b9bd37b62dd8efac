import pytest

from eonlog.games.epoch import GAME
from eonlog.games.epoch.discovery import begin_turn
from eonlog.games.kit import PUBLIC, IllegalAnswer, Sandbox
from tests.games.epoch.arranging import action_ids, hand, melding, play_defaults, trading

TEN_CARDS = "dark-age golden-age age-of-empire music dance theatre law tools science poetry"


@pytest.mark.parametrize("seats", range(2, 9))
def test_turn_one_begins_with_six_cards_each(seats):
    view = Sandbox(GAME, seats).view(PUBLIC)
    assert [each["hand_size"] for each in view["seats"]] == [6] * seats
    assert view["deck_size"] == 80 - 6 * seats


def test_the_deal_goes_round_singly_and_starts_one_seat_later_each_turn():
    match = trading("", "")
    top = match.state.deck[:6]
    match.run(begin_turn)
    assert (hand(match, 1), hand(match, 0)) == (sorted(top[0::2]), sorted(top[1::2]))


def test_the_discards_are_shuffled_in_the_middle_of_a_deal_and_then_the_deal_runs_short():
    match = trading("", "", "")
    match.state.deck, match.state.discards = ["law"], ["music", "dance", "tools"]
    match.run(begin_turn)
    assert [len(hand(match, seat)) for seat in range(3)] == [1, 2, 1]
    assert "law" in hand(match, 1)


def test_a_deck_that_is_dealt_out_exactly_is_not_yet_shuffled():
    match = trading("", "")
    match.state.deck, match.state.discards = match.state.deck[:6], ["music"]
    match.run(begin_turn)
    assert (match.state.deck, match.state.discards) == ([], ["music"])


@pytest.mark.parametrize("arrange", [trading, melding])
def test_any_two_ages_buy_the_top_card_again_and_again(arrange):
    match = arrange("dark-age golden-age age-of-war age-of-chaos", "")
    match.state.deck[:2] = ["law", "music"]
    match.act(0, "explore", ages=["dark-age", "golden-age"])
    match.act(0, "explore", ages=["age-of-war", "age-of-chaos"])
    assert hand(match, 0) == ["law", "music"]
    assert len(match.state.discards) == 4
    assert "explore" not in action_ids(match, 0)


def test_an_advance_cannot_pay_for_exploring():
    with pytest.raises(IllegalAnswer):
        trading("dark-age golden-age music", "").act(0, "explore", ages=["dark-age", "music"])


def test_exploring_with_empty_piles_draws_one_of_the_two_back():
    match = trading("dark-age golden-age", "")
    match.state.deck = []
    match.act(0, "explore", ages=["dark-age", "golden-age"])
    assert sorted(hand(match, 0) + match.state.deck) == ["dark-age", "golden-age"]
    assert len(hand(match, 0)) == 1


def ending_turn(*hands):
    match = melding(*hands)
    play_defaults(match)
    match.resolve()
    return match


def test_only_seats_over_seven_cards_discard_and_they_do_so_in_parallel():
    seven = "ethics politics painting fashion coinage religion writing"
    assert ending_turn(TEN_CARDS, seven + " sports", "medicine").waiting_for() == [0, 1]
    assert ending_turn(TEN_CARDS, seven).waiting_for() == [0]


@pytest.mark.parametrize("count", [2, 4])
def test_a_hand_is_cut_to_exactly_seven(count):
    with pytest.raises(IllegalAnswer):
        ending_turn(TEN_CARDS, "").act(0, "discard", cards=TEN_CARDS.split()[:count])


def test_exploring_in_the_end_phase_saves_a_discard():
    match = ending_turn(TEN_CARDS, "")
    match.act(0, "explore", ages=["dark-age", "golden-age"])
    match.act(0, "discard", cards=["law", "tools"])
    assert len(hand(match, 0)) == 7
    match.resolve()
    assert (match.state.turn, len(hand(match, 0))) == (2, 10)


def test_the_default_discard_keeps_the_advances():
    assert ending_turn(TEN_CARDS, "").prompt(0).default.args == {"cards": ["age-of-empire", "dark-age", "golden-age"]}
