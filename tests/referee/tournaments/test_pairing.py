"""Seeded fields of every size. What could have been avoided is found here by brute force."""

from collections import Counter
from functools import cache
from itertools import combinations
from random import Random

import pytest

from eonlog.referee.tournaments.grouping import table_sizes
from eonlog.referee.tournaments.pairing import has_another_round
from eonlog.referee.tournaments.standings import points_of
from tests.support.cups import PaperCup

BYE = "bye"


def field(count):
    return [f"p_{number}" for number in range(count)]


def meetings(rounds):
    """A bye counts as a meeting with `BYE`."""
    pairs = [frozenset(pair) for each in rounds for table in each.tables for pair in combinations(table.players, 2)]
    return Counter(pairs + [frozenset((player, BYE)) for each in rounds for player in each.byes])


def can_avoid_repeats(players, met, sizes=None):
    @cache
    def can_seat(left, sizes):
        return not left or any(
            can_seat(tuple(each for each in left[1:] if each not in others), sizes[:place] + sizes[place + 1 :])
            for place, size in enumerate(sizes)
            if size not in sizes[:place]
            for others in combinations(left[1:], size - 1)
            if not any(frozenset(pair) in met for pair in combinations((left[0], *others), 2))
        )

    return can_seat(tuple(players), tuple(sizes or [2] * (len(players) // 2)))


def play(cup, random, withdrawals=0.0):
    """Gives each round, with the active players, their points and their meetings before it."""
    while has_another_round(cup.state):
        before = cup.state.active, points_of(cup.state), meetings(cup.state.rounds)
        yield cup.start_round(), *before
        cup.decide_at_random(random)
        if random.random() < withdrawals:
            cup.write("player_withdrew", player=random.choice(cup.state.active))


def leanings(cup):
    seats = Counter()
    for table in (table for each in cup.state.rounds for table in each.tables):
        seats.update({table.players[0]: 1, table.players[1]: -1})
    return [abs(lean) for lean in seats.values()]


@pytest.mark.parametrize("count", range(2, 65))
def test_a_swiss_field_has_no_repeat_or_second_bye_that_could_be_avoided(count):
    rounds = count + 1 if count <= 10 else None  # Small fields play on until repeats cannot be avoided.
    cup = PaperCup(field(count), rounds=rounds, seed=count)
    for played, active, points, met in play(cup, Random(count), withdrawals=0.3):
        assert sorted(played.players) == sorted(active)
        assert len(played.byes) == len(active) % 2
        if meetings([played]).keys() & met.keys():
            assert not can_avoid_repeats(active + [BYE] * (len(active) % 2), met)
        elif played.byes:
            lower = [each for each in active if points[each] < points[played.byes[0]]]
            could_rest = [each for each in lower if frozenset((each, BYE)) not in met]
            assert not any(can_avoid_repeats([other for other in active if other != each], met) for each in could_rest)
    assert cup.state.rounds
    if count > 10:
        assert len(cup.state.rounds) == (count - 1).bit_length()
        assert max(leanings(cup)) <= 2


def test_swiss_winners_meet_winners_until_one_is_left():
    cup = PaperCup(field(16))
    while has_another_round(cup.state):
        points = points_of(cup.state)
        assert all(points[one] == points[other] for one, other in (each.players for each in cup.start_round().tables))
        cup.decide(lambda players: [min(players)])
    assert Counter(points_of(cup.state).values()) == {4: 1, 3: 4, 2: 6, 1: 4, 0: 1}


@pytest.mark.parametrize("seed", range(20))
def test_six_players_are_not_paired_into_a_corner(seed):
    """Three careless rounds leave two triangles of strangers, in which nobody can be paired afresh."""
    cup = PaperCup(field(6), rounds=5, seed=seed)
    assert len(list(play(cup, Random(seed)))) == 5
    assert set(meetings(cup.state.rounds).values()) == {1}


@pytest.mark.parametrize("count", range(2, 65))
def test_in_a_round_robin_all_meet_once_and_seats_are_even(count):
    cup = PaperCup(field(count), "round_robin", seed=count)
    while has_another_round(cup.state):
        cup.start_round()
        cup.decide(lambda players: [])
    everyone = field(count) + [BYE] * (count % 2)
    assert meetings(cup.state.rounds) == Counter(map(frozenset, combinations(everyone, 2)))
    assert max(leanings(cup)) == (count - 1) % 2


def test_a_double_round_robin_swaps_the_seats():
    cup = PaperCup(field(4), "round_robin", rounds=6)
    tables = [tuple(table.players) for played, *_ in play(cup, Random(0)) for table in played.tables]
    assert len(set(tables)) == len(tables) == 12


def test_after_a_withdrawal_from_a_round_robin_the_rest_still_all_meet():
    cup = PaperCup(field(6), "round_robin")
    for played, *_ in play(cup, Random(0)):
        if played.number == 2:
            cup.write("player_withdrew", player="p_0")
    met = meetings(cup.state.rounds)
    assert {met[frozenset(pair)] for pair in combinations(field(6)[1:], 2)} == {1}
    assert {met[frozenset((player, "p_0"))] + met[frozenset((player, BYE))] for player in field(6)[1:]} == {1}


@pytest.mark.parametrize("count", range(2, 65))
def test_larger_tables_are_even_and_repeat_only_where_they_must(count):
    size = 3 + count % 2
    cup = PaperCup(field(count), table_size=size, rounds=3, seed=count)
    for played, active, _, met in play(cup, Random(count), withdrawals=0.3):
        sizes = [len(table.players) for table in played.tables]
        assert (sorted(played.players), played.byes) == (sorted(active), [])
        assert max(sizes) <= size and max(sizes) - min(sizes) <= 1
        if meetings([played]).keys() & met.keys():
            assert not can_avoid_repeats(active, met, sizes)


@pytest.mark.parametrize(("count", "size"), [(3, 4), (5, 4), (9, 3), (10, 4), (16, 4), (23, 5)])
def test_a_round_robin_at_larger_tables_ends_once_all_have_met(count, size):
    cup = PaperCup(field(count), "round_robin", size)
    rounds = [played for played, *_ in play(cup, Random(count))]
    everyone = set(map(frozenset, combinations(field(count), 2)))
    assert meetings(rounds).keys() == everyone != meetings(rounds[:-1]).keys()


def test_one_table_goes_round_its_seats():
    cup = PaperCup(field(4), table_size=4, rounds=4)
    seats = zip(*(played.tables[0].players for played, *_ in play(cup, Random(0))), strict=True)
    assert [sorted(holders) for holders in seats] == [field(4)] * 4


def test_a_game_for_three_or_more_gives_byes_in_turn():
    assert (table_sizes(9, 2, 4), table_sizes(5, 3, 4), table_sizes(6, 3, 4)) == ([3, 3, 3], [4], [3, 3])
    cup = PaperCup(field(5), table_size=4, smallest_table=3, rounds=5)
    assert sorted(player for played, *_ in play(cup, Random(0)) for player in played.byes) == field(5)
