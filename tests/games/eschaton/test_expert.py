from collections import Counter
from dataclasses import fields
from random import Random

import pytest

from eonlog.games.eschaton import GAME
from eonlog.games.eschaton.state import Options
from eonlog.games.kit import Sandbox, clone
from tests.games.eschaton.arranging import CARDS, CITADEL, THRONE, cleared, reveal, start_turn, turn_with
from tests.games.experts import masked, questions, same_choice, sight_of

EVERY_VARIANT = {each.name: True for each in fields(Options)}


def sampled(box, seat=0, seed=0):
    return GAME.sample_state(sight_of(GAME, box.state, seat), Random(seed))


def known(state, seat):
    """Without what a view drops: the order of open piles, and how the turn's totals came about."""
    copy = masked(GAME, state, seat)
    for cult in copy.cults:
        cult.discard.sort()
        cult.pyre.sort()
    copy.turn, copy.deeds, copy.deeds_done = None, copy.deeds[:1], 0
    return copy


def finish_turn(box):
    while box.prompt(0):
        answer = GAME.bots["expert"](sight_of(GAME, box.state, 0), Random(0))
        box.act(0, answer.action, **answer.args)
    return box.state


def last_turn(*hand, **position):
    box = cleared(**position)
    box.state.event_deck, box.state.marker = ["armageddon"], 1
    return start_turn(box, *hand)


@pytest.mark.parametrize(("seats", "level", "options"), [(3, "random", {}), (2, "standard", EVERY_VARIANT)])
def test_a_sampled_state_is_the_true_one_in_all_that_the_seat_knows(seats, level, options):
    box = Sandbox(GAME, seats, options=options)
    for seat in questions(box, [level] * seats):
        sample = sampled(box, seat)
        assert sight_of(GAME, sample, seat) == sight_of(GAME, box.state, seat)
        assert known(sample, seat) == known(box.state, seat)


def test_a_sampled_event_deck_has_one_portent_in_each_pile_of_three():
    box = Sandbox(GAME, 2)
    for seat in questions(box, ["random"] * 2):
        deck = box.state.revealed + sampled(box, seat, len(box.history)).event_deck
        portents = [(place // 3, card == "armageddon") for place, card in enumerate(deck) if card not in CARDS.event]
        assert portents == [(0, False), (1, False), (2, False), (3, True)]


def test_samples_deal_the_hidden_cards_in_many_ways():
    box = Sandbox(GAME, 2)
    seat = box.waiting_for()[0]
    samples = [sampled(box, seat, seed) for seed in range(10)]
    assert len({tuple(each.arcana) for each in samples}) == len({tuple(each.event_deck) for each in samples}) == 10
    assert len({tuple(each.cults[1 - seat].hand) for each in samples}) > 1


def test_a_sample_owes_an_events_deeds_to_the_seats_that_have_not_chosen():
    box = reveal(cleared(seats=3), "refugees")
    box.act(0, f"summon:{THRONE}")
    assert sampled(box, 1).deeds == box.state.deeds
    assert [owed.seat for owed in box.state.deeds] == [1, 2]


def test_dealing_the_hidden_cards_again_changes_none_of_its_choices():
    box, random = Sandbox(GAME, 2, options=EVERY_VARIANT), Random(0)
    for seat in questions(box, ["expert", "random"]):
        if seat == 0:
            twin = clone(box.state)
            rival = twin.cults[1]
            pile = random.sample(rival.hand + rival.deck, len(rival.hand + rival.deck))
            rival.hand, rival.deck = pile[: len(rival.hand)], pile[len(rival.hand) :]
            for deck in (twin.cults[0].deck, twin.arcana, twin.event_deck):
                random.shuffle(deck)
            assert twin != box.state
            assert same_choice(GAME, box.state, twin, 0)


def test_on_the_last_turn_it_spreads_its_cubes_for_the_most_favor():
    """The Citadel's five neighbours are worth 3, 3, 2, 2 and 2, and two points of Aggression reach two of them."""
    state = finish_turn(last_turn("fanatic", cubes={CITADEL: [3, 0]}))
    assert state.dominated(0) == [CITADEL, "ashen-fields", "gallows-wood"]


def test_on_the_last_turn_it_buys_thralls():
    assert finish_turn(last_turn("herald", "initiate")).cults[0].discard.count("thrall") == 2


def test_it_burns_relics_and_a_card_that_clogs_its_deck_but_keeps_the_good_ones():
    box = turn_with("relic", "initiate", "marauder", deck=["archon"] * 4 + ["pontiff"] * 3, cubes={CITADEL: [4, 4]})
    assert Counter(finish_turn(box).cults[0].pyre) == {"relic": 1, "initiate": 1}


@pytest.mark.parametrize(("omen", "taken"), [(None, THRONE), ("omen-of-the-siege", CITADEL)])
def test_it_fights_where_the_omen_points(omen, taken):
    box = cleared(
        cubes={CITADEL: [3, 3], THRONE: [3, 3]}
        | {each: [0, 3] for each in CARDS.territory if each not in (CITADEL, THRONE)}
    )
    box.state.omen, box.state.event_deck, box.state.marker = omen, ["armageddon"], 1
    assert finish_turn(start_turn(box, "thrall")).dominated(0) == [taken]
