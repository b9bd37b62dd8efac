from collections import Counter

import pytest

from eonlog.games.eons import GAME
from eonlog.games.eons.cubes import ELEMENTS
from eonlog.games.kit import Ending, IllegalAnswer, Sandbox
from tests.games.eons.arranging import Universe, cubes


@pytest.mark.parametrize(
    ("seats", "before", "after", "deck", "total"),
    [
        (2, [14, 14, 11, 9, 8], [6, 8, 7, 7, 8], 133, 56),
        (3, [17, 17, 13, 10, 9], [5, 8, 7, 7, 9], 126, 66),
        (4, [21, 21, 15, 11, 10], [5, 9, 7, 7, 10], 119, 78),
        (5, [25, 25, 18, 12, 10], [5, 10, 8, 7, 10], 112, 90),
    ],
)
def test_pools_come_out_of_the_stockpile_and_nothing_is_ever_lost(seats, before, after, deck, total):
    match = Sandbox(GAME, seats)
    assert [match.state.stockpile[element] for element in ELEMENTS] == after
    assert len(match.state.deck) == deck
    for architect in match.state.architects:
        assert (architect.pool, architect.essence, len(architect.hand)) == (cubes("4H + 3C + 2O + 1Fe"), 10, 7)
    first = GAME.census(match.state)
    assert [first[element] for element in ELEMENTS] == before
    assert sum(first.values()) == total + 147
    while not match.ended:
        match.step(["standard", *["random"] * (seats - 1)])
        assert GAME.census(match.state) == first


def test_the_first_create_goes_clockwise_from_a_random_seat():
    orders = {tuple(Sandbox(GAME, 3, seed).state.queue) for seed in range(12)}
    assert orders == {(0, 1, 2), (1, 2, 0), (2, 0, 1)}


def test_the_phases_follow_the_cycle():
    match, seen = Universe(), []
    for _ in range(7):
        seen.append((match.state.eon, GAME.phase(match.state)))
        match.accept_defaults()
        match.resolve()
    phases = ["create", "account", "plan", "fusion", "harvest", "purchase"]
    assert seen == [*((1, phase) for phase in phases), (2, "create")]


def test_a_longer_game_can_only_raise_entropy():
    assert Sandbox(GAME, 2, options={"extra_entropy": 5}).state.entropy == Sandbox(GAME, 2).state.entropy + 5
    with pytest.raises(ValueError, match=">= 0"):
        Sandbox(GAME, 2, options={"extra_entropy": -1})


def test_plan_runs_high_to_low_and_fills_each_hand_to_seven():
    match = Universe(3)
    match.state.order = [2, 0, 1]
    match.give(2, hand=["life", "life", "supernova"])
    top = match.state.deck[:6]
    match.begin("plan")
    assert match.waiting_for() == [2]
    match.act(2, "discard", cards={"life": 1, "supernova": 1})
    assert Counter(match[2].hand) == Counter(["life", *top])
    assert match.state.discards == ["life", "supernova"]
    assert match.state.entropy == 10
    assert match.waiting_for() == [0]
    match.act(0, "keep")
    assert len(match[0].hand) == 7


def test_an_empty_hand_is_filled_without_asking():
    match = Universe()
    match.give(0, hand=[])
    match.begin("plan")
    assert (len(match[0].hand), match.waiting_for()) == (7, [1])


def test_discards_are_shuffled_only_when_a_card_is_needed():
    match = Universe()
    match.state.deck, match.state.discards = ["life"] * 6, ["pulsar"]
    match.begin("plan")
    match.act(0, "keep")
    assert (match.state.deck, match.state.discards) == ([], ["pulsar"])
    match.act(1, "discard", cards={"civilization": 1})
    assert match[1].hand == ["civilization", "pulsar"], "its own discard returns, and then it draws short"


def test_purchase_is_one_turn_each_low_to_high_while_stock_lasts():
    match = Universe()
    match.state.stockpile = cubes("2 H + 5 O + 5 U")
    match.begin("purchase")
    assert match.waiting_for() == [1]
    for too_much in ({"hydrogen": 3}, {"oxygen": 4}, {"uranium": 1}):
        with pytest.raises(IllegalAnswer):
            match.act(1, "buy", cubes=too_much)
    match.act(1, "buy", cubes={"hydrogen": 2, "oxygen": 2})
    assert (match[1].pool, match[1].essence) == (cubes("2 H + 2 O"), 2)
    assert match.field(0, "buy").limits == {"oxygen": 3}
    assert match.actions(0) == ["buy", "pass"]
    match.act(0, "pass")
    assert match.waiting_for() == []


def test_a_seat_that_can_buy_nothing_is_not_asked():
    match = Universe()
    match.give(1, essence=0)
    match.begin("purchase")
    assert match.waiting_for() == [0]


def test_the_last_create_is_played_in_full_and_entropy_stops_at_zero():
    match = Universe()
    match.state.entropy = 1
    first, second = match.place(1, "iron-planet"), match.place(0, "iron-planet")
    match.give(0, hand=["cosmic-collision"], pool="1 Fe", focus_moved=True)
    match.give(1, hand=["cosmic-collision"], pool="1 Fe")
    match.act(0, "play:cosmic-collision", target=first)
    match.act(1, "play:cosmic-collision", target=second)
    assert (match.state.entropy, match.ended) == (0, False)
    match.resolve()
    assert (GAME.phase(match.state), match.ended) == ("account", False)
    match.resolve()
    assert GAME.ending(match.state) is Ending.RULES


def test_entropy_that_runs_out_in_fusion_leaves_a_purchase_and_a_create():
    match, phases = Universe(), []
    match.state.entropy = 1
    match.place(0, "red-dwarf")
    match.begin("fusion")
    while not match.ended:
        phases.append(GAME.phase(match.state))
        match.accept_defaults()
        match.resolve()
    assert phases == ["fusion", "harvest", "purchase", "create", "account"]


def test_a_match_in_which_nobody_builds_ends_after_forty_eons():
    match = Universe()
    while not match.ended:
        match.accept_defaults()
        match.resolve()
    assert (GAME.ending(match.state), match.state.eon, GAME.phase(match.state)) == (Ending.TURN_LIMIT, 40, "account")
