from collections import Counter

import pytest

from eonlog.games.eschaton import GAME
from eonlog.games.eschaton.state import Phase
from eonlog.games.kit import ALL, PUBLIC, Sandbox, Viewer
from tests.games.eschaton.arranging import (
    CARDS,
    CITADEL,
    CITY,
    THRONE,
    actions,
    cleared,
    play_defaults,
    reveal,
    stored,
    totals,
    turn_with,
)


def test_starting_decks_come_out_of_the_conclave():
    box = Sandbox(GAME, 6)
    assert all(Counter(box.state.owned(seat)) == {"initiate": 3, "fanatic": 3, "acolyte": 1} for seat in range(6))
    assert [box.state.conclave[card] for card in ("initiate", "fanatic", "acolyte")] == [12, 12, 14]
    assert totals(turn_with(*box.state.owned(0))) == {"influence": 3, "aggression": 6, "divination": 2}


@pytest.mark.parametrize("seed", range(12))
def test_a_first_hand_and_the_event_deck(seed):
    box = Sandbox(GAME, 2, seed)
    first = totals(box)
    assert 1 <= first["influence"] <= 3
    assert 2 <= first["aggression"] <= 6
    assert first.get("divination", 0) in (0, 2)
    deck = box.state.event_deck
    kinds = [
        sorted("event" if card in CARDS.event else "omen" if card in CARDS.omen else card for card in deck[at : at + 3])
        for at in (0, 3, 6, 9)
    ]
    assert kinds == [["event", "event", "omen"]] * 3 + [["armageddon", "event", "event"]]
    assert len(deck) == 12
    assert Counter(card in CARDS.event for card in box.state.boxed) == {True: 15, False: 8}


def test_four_cubes_arrive_at_each_seats_own_first_turn_and_never_again():
    box = Sandbox(GAME, 3)
    first, second, third = box.state.turn_order()
    assert [box.state.cults[seat].pool for seat in (first, second, third)] == [21, 25, 25]
    play_defaults(box, lambda: box.state.turn.seat == second)
    assert [box.state.cubes[CITADEL][seat] for seat in (first, second, third)] == [4, 4, 0]
    box.state.event_deck[0] = "blood-moon"
    play_defaults(box, lambda: box.state.turns_taken == 6)
    assert box.state.cubes[CITADEL] == [4, 4, 4]


def test_the_first_player_is_drawn_by_lot():
    assert {Sandbox(GAME, 3, seed).state.marker for seed in range(15)} == {0, 1, 2}


def test_whoever_was_first_is_last_in_the_next_round():
    box = Sandbox(GAME, 3)
    a, b, c = box.state.turn_order()
    play_defaults(box, lambda: box.state.turns_taken == 6)
    assert [effect["public"]["seat"] for effect in stored(box, "turn_began")] == [a, b, c, b, c, a]


def test_a_round_ends_in_work_for_a_worker_who_deals_every_hand():
    box = Sandbox(GAME, 3)
    play_defaults(box, lambda: box.state.phase is Phase.ROUND_END)
    assert box.waiting_for() == []
    box.state.cults[box.state.marker].discard[:] = [*["thrall"] * 5, "seer"]  # Five played and one gained.
    last_two = box.state.cults[box.state.marker].deck[:]
    box.state.event_deck[0] = "blood-moon"
    kinds = [effect["type"] for effect in box.resolve()]
    assert kinds[:9] == ["round_began", "event_revealed", *["discard_shuffled", "hand_drawn"] * 3, "turn_began"]
    cult = box.state.cults[box.state.turn_order()[-1]]
    assert len(last_two) == 2
    assert Counter(cult.hand) >= Counter(last_two)
    assert (len(cult.hand), len(cult.deck), cult.discard) == (5, 3, [])


@pytest.mark.parametrize(("place", "rounds"), [(10, 10), (11, 11), (12, 12)])
def test_armageddon_ends_the_match_after_10_to_12_rounds(place, rounds):
    box = Sandbox(GAME, 2)
    box.state.event_deck = ["blood-moon"] * (place - 1) + ["armageddon"]
    play_defaults(box, lambda: False)
    assert (box.state.round, box.state.turns_taken) == (rounds + 1, 2 * rounds)


def test_armageddon_settles_the_omen_and_brings_no_last_plague():
    box = reveal(cleared(cubes={CITADEL: [2, 1]}, plagues={CITADEL: 1}), omen="omen-of-the-siege")
    assert box.ended
    assert box.result().scores == [3 + 7, 0]


def test_an_omen_outlasts_events_and_is_settled_by_the_next_omen():
    box = cleared(cubes={CITADEL: [2, 1]})
    reveal(box, "blood-moon", omen="omen-of-the-siege")
    assert (box.state.omen, box.state.cults[0].omens) == ("omen-of-the-siege", [])
    reveal(box, "omen-of-ashes")
    assert (box.state.omen, box.state.cults[0].omens, box.state.events) == ("omen-of-ashes", ["omen-of-the-siege"], [])


@pytest.mark.parametrize("cubes", [[0, 0], [3, 3]])
def test_an_omen_met_by_none_or_by_two_goes_to_nobody(cubes):
    box = reveal(cleared(cubes={CITADEL: cubes}), omen="omen-of-the-siege")
    assert [cult.omens for cult in box.state.cults] == [[], []]


def test_a_tiny_deck_draws_what_there_is_and_an_empty_one_still_takes_a_turn():
    box = reveal(cleared(discard=["fanatic"] * 2), "blood-moon")
    assert box.state.turn.unused == ["fanatic"] * 2
    box.act(0, "end-turn")
    assert actions(box, seat=1) == [f"bolster:{CITADEL}", "end-turn"]


def test_the_books_points_of_favor_count_wherever_the_card_is():
    box = cleared(
        omens=["omen-of-ashes"],
        pyre=["relic", "thrall"],
        deck=["sacred-relic"],
        hand=["imp"],
        discard=["divine-relic", "disciple"],
    )
    assert box.result().scores[0] == 15
    box.state.cubes[THRONE] = [1, 0]
    assert box.result().breakdown[0] == {"omens": 7, "relics": 6, "cultists": 1, "fiends": 1, "territories": 6}


@pytest.mark.parametrize(("scores", "winners"), [([20, 20, 12], []), ([20, 12, 12], [0])])
def test_only_a_tie_for_first_leaves_no_winner(scores, winners):
    box = cleared(seats=3)
    for cult, score in zip(box.state.cults, scores, strict=True):
        cult.pyre = ["thrall"] * score
    assert (box.result().scores, box.result().winners) == (scores, winners)


def test_a_seat_that_cannot_win_makes_no_tie():
    box = cleared(pyre=["thrall"], rival={"pyre": ["thrall"]})
    assert GAME.score(box.state, [1]).winners == [1]


def test_a_tied_territory_is_nobodys():
    box = cleared(seats=3, cubes={CITY: [2, 2, 1], THRONE: [0, 0, 1]})
    assert box.result().scores == [0, 0, 6]
    assert box.view(PUBLIC)["territories"][CITY]["dominated_by"] is None


def test_rivals_see_hand_and_deck_as_one_list_and_nobody_sees_an_order():
    box = cleared(hand=["seer"], deck=["thrall", "acolyte"])
    own, rival = (box.view(Viewer(seat))["cults"][0] for seat in (0, 1))
    assert (own["hand"], list(own["unseen"])) == (["seer"], ["acolyte", "thrall"])
    assert (rival["hand"], list(rival["unseen"])) == (None, ["acolyte", "seer", "thrall"])
    assert box.view(Viewer(0))["decks"] is None
    assert box.view(ALL)["decks"]["cults"][0] == ["thrall", "acolyte"]


def test_dark_favor_is_tallied_at_each_omen_but_not_at_armageddon():
    box = cleared(options={"dark_favor": True}, cubes={THRONE: [1, 0]})
    for card in ("omen-of-ashes", "riots", "omen-of-the-pit", "omen-of-the-hoard", "armageddon"):
        reveal(box, card)
    assert box.result().breakdown[0]["dark_favor"] == 3 * 6
    assert box.result().scores == [4 * 6, 0]


def test_legacy_of_evil_can_afford_a_plague_in_round_one():
    deck = Sandbox(GAME, 2, options={"legacy_of_evil": True}).state.owned(0)
    assert Counter(deck) == {"initiate": 2, "fanatic": 3, "acolyte": 1, "supplicant": 1}
    assert actions(turn_with("initiate", "initiate", "supplicant", cubes={CITADEL: [4, 0]}), "plague")
    assert not actions(turn_with("initiate", "initiate", "initiate", cubes={CITADEL: [4, 0]}), "plague")


@pytest.mark.parametrize(("variant", "kept"), [(False, 4), (True, 2)])
def test_arcane_barrier_keeps_two(variant, kept):
    box = turn_with("lamassu", *["disciple"] * 3, options={"arcane_barrier": variant})
    box.act(0, "divine", count=5)
    assert box.prompt(0).action("keep").fields[0].max == kept


@pytest.mark.parametrize(("variant", "revealed"), [(False, 15), (True, 10)])
def test_humble_fervor_reveals_ten_cards_counting_those_sacrificed(variant, revealed):
    box = turn_with(*["templar"] * 4, "relic", deck=["zealot"] * 10, options={"humble_fervor": variant})
    box.act(0, "sacrifice:relic")
    play_defaults(box, lambda: not actions(box, "draw"))
    assert len(box.state.turn.used + box.state.turn.unused) + 1 == revealed


@pytest.mark.parametrize(("burnt", "scores"), [(2, [7, 0]), (1, [0, 0])])
def test_cult_legion_counts_the_pyre_and_a_tie_gives_nothing(burnt, scores):
    box = cleared(
        options={"cult_legion": True}, deck=["initiate"], pyre=["initiate"] * burnt, rival={"deck": ["initiate"] * 2}
    )
    assert box.result().scores == scores
