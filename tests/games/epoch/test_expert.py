from dataclasses import replace
from random import Random

import pytest

from eonlog.games.epoch import GAME
from eonlog.games.epoch.expert.prospects import Horizon, Prospects
from eonlog.games.epoch.expert.trading import MOST_OFFERS
from eonlog.games.epoch.expert.weights import TUNED
from eonlog.games.epoch.state import Meld, Status, census
from eonlog.games.kit import Answer, Ending, Pack, Sandbox, clone
from tests.games.epoch.arranging import close_trading, hold, melding, offer, play_turn, trading
from tests.games.experts import same_choice, sight_of


def sampled(match, seat=0, seed=0):
    return GAME.sample_state(sight_of(GAME, match.state, seat), Random(seed))


def choice(match, seat=0):
    return match.prompt(seat).fit(GAME.bots["expert"](sight_of(GAME, match.state, seat), Random(0)))


def asked(match):
    return [seat for seat in range(match.setup.seats) if match.prompt(seat)]


def with_cards(seats, rules=GAME.rules, **settings):
    pack = Pack.of(GAME.pack, GAME.id, "changed", replace(GAME.standard_pack.contents, **settings))
    return Sandbox(replace(GAME, rules=rules), seats, pack=pack)


@pytest.mark.parametrize(("seats", "rules"), [(2, 2), (3, 1), (4, 2)])
def test_a_seat_cannot_tell_a_sampled_state_from_the_true_one(seats, rules):
    match = with_cards(seats, rules, turn_limit=2)
    while not match.ended:
        for seat in asked(match):
            sample = sampled(match, seat)
            assert sight_of(GAME, sample, seat) == sight_of(GAME, match.state, seat)
            assert census(sample) == census(match.state)
            for each in sample.offers:
                assert each.status is not Status.OPEN or set(each.terms.give) <= set(sample.seats[each.seat].hand)
        match.step(["random"] * seats)


def test_samples_keep_the_cards_that_were_seen_in_trade_and_deal_the_others_anew():
    match = trading("music law", "theatre tools dance", "poetry")
    offer(match, 0, 1, "music", "theatre")
    match.act(1, "accept:1")
    offer(match, 1, 0, "tools", advances=1)
    hands = [set(sampled(match, seed=seed).seats[1].hand) for seed in range(10)]
    assert set.intersection(*hands) == {"music", "tools"}
    assert len(set.union(*hands)) > 8


def test_a_rival_that_has_chosen_has_a_meld_out_of_its_sampled_hand():
    match = melding("music law", "age-of-empire dark-age theatre tools dance poetry")
    match.act(1, "pass")
    rivals = [sampled(match, seed=seed).seats[1] for seed in range(10)]
    melders = [each for each in rivals if each.chosen]
    assert melders
    assert all({each.chosen.age, *each.chosen.advances} <= set(each.hand) for each in melders)


@pytest.mark.parametrize(("seats", "rules"), [(2, 2), (3, 1), (4, 2)])
def test_dealing_the_hidden_cards_again_changes_none_of_its_choices(seats, rules):
    match, random = with_cards(seats, rules, melds_to_go_out=3), Random(0)
    while not match.ended:
        if match.prompt(0):
            twin = clone(match.state)
            shown = [card for each in twin.offers for card in each.terms.give]
            piles = [twin.deck, *(each.hand for each in twin.seats[1:])]
            hidden = [card for pile in piles for card in pile if card not in shown]
            random.shuffle(hidden)
            for pile in piles:
                pile[:] = [card if card in shown else hidden.pop() for card in pile]
            assert twin != match.state
            assert same_choice(GAME, match.state, twin, 0)
        match.step(["expert", *["standard"] * (seats - 1)])
    assert GAME.ending(match.state) is Ending.RULES


def test_it_makes_a_few_different_offers_and_asks_for_an_age_of_the_aspect_that_it_lacks():
    match = trading("", "")
    play_turn(match, "age-of-empire music dance", "")
    hold(match, "classical-age age-of-prosperity music law", "age-of-war theatre tools poetry sports science")
    offers = []
    while (answer := choice(match)).action != "ready":
        offers.append(answer)
        match.act(0, answer.action, **answer.args)
    assert len(set(map(repr, offers))) == len(offers) <= MOST_OFFERS
    assert any(each.args.get("aspect") == "negative" for each in offers)


def test_it_takes_a_gift_or_a_good_trade_and_does_not_complete_a_rivals_set():
    match = trading("", "")
    play_turn(match, "age-of-empire music dance", "age-of-chaos poetry writing")
    hold(match, "literature music", "theatre law dark-age")
    offer(match, 1, 0, "law", "literature")
    assert choice(match) == Answer("decline:1")
    match.act(0, "decline:1")
    match.act(1, "gift", to="0", give=["dark-age"])
    assert choice(match) == Answer("accept:2")
    match.act(0, "accept:2")
    offer(match, 1, 0, "theatre", advances=1)
    assert choice(match) == Answer("accept:3", {"advances": ["music"]})


def test_it_finds_an_exemplary_meld():
    answer = choice(melding("age-of-heroes coinage dance law music theatre tools", ""))
    assert answer == Answer("meld:age-of-heroes", {"advances": ["dance", "music", "theatre"]})


@pytest.mark.parametrize(
    ("rival_sets", "turn", "action"),
    [(2, 12, "meld:age-of-heroes"), (3, 12, "pass"), (3, 60, "meld:age-of-heroes")],
)
def test_it_goes_out_with_its_largest_meld_unless_that_loses_and_there_is_time(rival_sets, turn, action):
    """Going out and three leads make 8 points. The rival's two sets make 7, and its three 10."""
    match = trading("age-of-empire age-of-heroes law music tools", "")
    close_trading(match)
    own, rival = match.state.seats
    own.melds = [Meld("age-of-chaos", ())] * 9
    rival.greatness = ["great-rulers", "great-artists", "great-bodies"][:rival_sets]
    match.state.turn = turn
    assert choice(match).action == action


@pytest.mark.parametrize(
    ("seats", "settings"),
    [
        (8, {"melds_to_go_out": 1}),
        (2, {"opening_hand": 12, "discovery_cards": 6, "hand_limit": 20, "offers_per_turn": 1, "turn_limit": 4}),
        (3, {"opening_hand": 0, "discovery_cards": 1, "hand_limit": 1, "lead_points": 0, "turn_limit": 6}),
    ],
)
def test_it_plays_a_full_table_and_extreme_packs(seats, settings):
    match = with_cards(seats, **settings)
    match.play_out(["expert", "random"] * (seats // 2) + ["expert"] * (seats % 2))
    assert match.ended


def test_just_before_a_reshuffle_it_is_loath_to_meld_the_card_that_a_rival_needs():
    match = trading("", "")
    play_turn(match, "age-of-chaos music dance", "age-of-famine poetry writing")
    hold(match, "literature law", "")
    close_trading(match)

    def reluctance(card):
        sight = sight_of(GAME, match.state, 0)
        careless, careful = (
            Prospects(Horizon(sight.view, sight.pack, weights), 0).best_melds([card], 1)[1][0]
            for weights in (replace(TUNED, hoarding=0), TUNED)
        )
        return careless - careful

    assert reluctance("literature") == 0
    match.state.discards += match.state.deck[3:]
    del match.state.deck[3:]
    assert reluctance("literature") > reluctance("law") > 0
