"""Seeded fields of every size. What could have been avoided is found here by brute force."""

from collections import Counter
from functools import cache
from hashlib import sha256
from itertools import combinations
from random import Random

import pytest
import rustworkx

from eonlog.referee.tournaments.grouping import table_sizes
from eonlog.referee.tournaments.pairing import has_another_round, pair
from eonlog.referee.tournaments.standings import points_of
from tests.support.cups import PaperCup

BYE = "bye"


def field(count):
    return [f"p_{number}" for number in range(count)]


def meetings(rounds):
    """A bye counts as a meeting with `BYE`."""
    pairs = [frozenset(two) for each in rounds for table in each.tables for two in combinations(table.players, 2)]
    return Counter(pairs + [frozenset((player, BYE)) for each in rounds for player in each.byes])


def can_avoid_repeats(players, met, sizes=None):
    @cache
    def can_seat(left, sizes):
        return not left or any(
            can_seat(tuple(each for each in left[1:] if each not in others), sizes[:place] + sizes[place + 1 :])
            for place, size in enumerate(sizes)
            if size not in sizes[:place]
            for others in combinations(left[1:], size - 1)
            if not any(frozenset(two) in met for two in combinations((left[0], *others), 2))
        )

    return can_seat(tuple(players), tuple(sizes or [2] * (len(players) // 2)))


def ways(players, sizes):
    """Every way to seat them."""
    if not players:
        yield []
    for size in set(sizes):
        other_sizes = list((Counter(sizes) - Counter([size])).elements())
        for others in combinations(players[1:], size - 1):
            for rest in ways([each for each in players[1:] if each not in others], other_sizes):
                yield [(players[0], *others), *rest]


def tables_of(played):
    return [table.players for table in played.tables]


def repeats(tables, met):
    times = [met[frozenset(two)] for table in tables for two in combinations(table, 2)]
    return sum(1000 + each for each in times if each)


def leaders_together(tables, active, points):
    most = max(points[player] for player in active)
    return sum(points[one] == points[other] == most for table in tables for one, other in combinations(table, 2))


def seats_of(cup):
    seats = dict.fromkeys(cup.state.players, "")
    for table in (table for each in cup.state.rounds for table in each.tables):
        for seat, player in enumerate(table.players):
            seats[player] += str(seat)
    return seats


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
            for others in ([other for other in active if other != each] for each in could_rest):
                if can_avoid_repeats(others, met):  # Then it must be that this would part the leaders.
                    fresh = (way for way in ways(others, [2] * (len(others) // 2)) if not repeats(way, met))
                    together = leaders_together(tables_of(played), active, points)
                    assert all(leaders_together(way, active, points) < together for way in fresh)
    assert cup.state.rounds
    if count > 10:
        assert len(cup.state.rounds) == (count - 1).bit_length()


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
    assert {met[frozenset(two)] for two in combinations(field(6)[1:], 2)} == {1}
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


@pytest.mark.parametrize(("count", "size"), [(count, size) for size in range(2, 7) for count in range(size + 1, 11)])
def test_leaders_meet_whenever_they_can_without_more_repeats(count, size):
    for seed in range(6 if count < 10 else 1):
        cup = PaperCup(field(count), table_size=size, seed=seed)
        for played, active, points, met in play(cup, Random(seed), withdrawals=0.1):
            chosen = tables_of(played) + [[player, BYE] for player in played.byes]
            everyone, points = active + [BYE] * len(played.byes), points | {BYE: -1}
            every_way = [chosen, *ways(everyone, [len(table) for table in chosen])]
            worth = [(repeats(way, met), -leaders_together(way, active, points)) for way in every_way]
            assert worth[0] == min(worth)


@pytest.mark.parametrize("seed", range(10))
def test_the_two_unbeaten_players_meet_although_both_are_due_the_same_seat(seed):
    cup = PaperCup(field(8), seed=seed)
    while has_another_round(cup.state):
        cup.start_round()
        cup.decide(lambda players: players[:1])
    assert Counter(points_of(cup.state).values()) == {3: 1, 2: 3, 1: 3, 0: 1}


@pytest.mark.parametrize(("count", "size"), [(9, 3), (12, 4), (14, 4), (15, 5), (16, 4), (20, 5), (24, 6), (30, 6)])
def test_the_winners_of_the_first_round_sit_together(count, size):
    for seed in range(10):
        cup = PaperCup(field(count), table_size=size, seed=seed)
        winners = {table.players[0] for table in cup.start_round().tables}
        cup.decide(lambda players: players[:1])
        assert any(winners <= set(table) for table in pair(cup.state).tables)


@pytest.mark.parametrize("count", [6, 8, 10])
def test_nobody_has_one_seat_three_times_running_unless_repeats_or_scores_ask_for_it(count):
    for seed in range(15):
        cup, seats = PaperCup(field(count), rounds=count // 2, seed=seed), dict.fromkeys(field(count), "")
        for played, active, points, met in play(cup, Random(seed)):
            before, seats = seats, seats_of(cup)
            if thrice := sum(each[-3:] in ("000", "111") for each in seats.values()):
                worth = [
                    (
                        repeats(way, met),
                        -leaders_together(way, active, points),
                        sum((points[one] - points[other]) ** 2 for one, other in way),
                        sum(before[one][-2:] == before[other][-2:] in ("00", "11") for one, other in way),
                    )
                    for way in (tables_of(played), *ways(active, [2] * (count // 2)))
                ]
                assert worth[0] == min(worth) and thrice == worth[0][-1]


def test_a_third_time_running_counts_for_more_than_how_often_a_seat_was_had():
    cup = PaperCup(field(2), rounds=6)
    for first in (1, 1, 1, 0, 0):
        cup.start_round(([[f"p_{first}", f"p_{1 - first}"]], []))
        cup.decide(lambda players: [])
    assert pair(cup.state).tables == [["p_1", "p_0"]]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("count", "size"), [(6, 2), (8, 3)])
def test_a_point_for_a_no_show_is_not_followed_by_a_bye(count, size, seed):
    """Those who had it lose from then on, and so sink in the standings."""
    cup = PaperCup(field(count), table_size=size, smallest_table=size, rounds=9, seed=seed)
    table = cup.start_round().tables[0]
    *lucky, absent = table.players
    cup.write("table_decided", match=table.match, winners=lucky, absent=[absent], seq=1, hash="")
    for _ in range(3):
        cup.decide(lambda seated: [player for player in seated if player not in lucky][:1])
        byes = cup.start_round().byes
        assert byes and not set(byes) & set(lucky)


def digest_of_pairings():
    rounds = []
    for count, size in ((6, 2), (9, 2), (41, 2), (11, 3), (12, 4), (20, 5), (41, 4)):
        cup = PaperCup(field(count), table_size=size, rounds=5)
        while has_another_round(cup.state):
            rounds.append(cup.start_round().players)
            cup.decide(lambda players: [min(players)])
    return sha256(str(rounds).encode()).hexdigest()[:16]


def test_the_pairings_that_stored_tournaments_are_checked_against_do_not_change(monkeypatch):
    """Not even with a library that goes through the graph in another order. If this fails, raise `VERSION`."""
    assert digest_of_pairings() == "425b4dbe4d137de2"
    real = rustworkx.max_weight_matching

    def in_another_order(graph, **options):
        mirrored, last = rustworkx.PyGraph(), len(graph) - 1
        edges = [(last - one, last - other, weight) for one, other, weight in graph.weighted_edge_list()]
        mirrored.extend_from_weighted_edge_list(Random(0).sample(edges, len(edges)))
        return {(last - one, last - other) for one, other in real(mirrored, **options)}

    monkeypatch.setattr(rustworkx, "max_weight_matching", in_another_order)
    assert digest_of_pairings() == "425b4dbe4d137de2"
