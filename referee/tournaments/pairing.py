"""Who plays whom in the next round, and in which seat.

The verifier pairs every round again, so a change to what `pair` gives needs a new `VERSION` of tournaments.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from hashlib import shake_256
from itertools import combinations, permutations
from typing import NamedTuple, TypeAlias

from eonlog.referee.tournaments.berger import by_lot, fixtures
from eonlog.referee.tournaments.grouping import groups_of, table_sizes
from eonlog.referee.tournaments.standings import points_of
from eonlog.referee.tournaments.state import System, Terms, Tournament

MOST_ROUNDS = 128
MOST_PLAYERS = {System.SWISS: 512, System.ROUND_ROBIN: 64}

_Edge: TypeAlias = tuple[int, int]

# Each aim's cost outweighs all that the aims below it can add up to, in the largest field.
_REPEAT, _SECOND_BYE, _NOT_TWO_LEADERS, _BYE_POINTS, _POINTS_APART, _THIRD_SAME_SEAT = (
    2**power for power in (71, 63, 54, 45, 20, 11)
)
_LEAST_REACH = 32
"""Opponents are sought this many places apart, for speed. Four more each round leave a way round every repeat."""
_STRONGEST_PULL = 7
_LOT_BYTES = 5


class Pairing(NamedTuple):
    tables: list[list[str]]
    """Each table's players, by seat."""
    byes: list[str]


def rounds_for(terms: Terms, players: int) -> int | None:
    """None for a round robin at larger tables, which goes on until everyone has met."""
    if terms.rounds:
        return terms.rounds
    if terms.system is System.SWISS:
        return (players - 1).bit_length()
    return players - 1 + players % 2 if terms.table_size == 2 else None


def has_another_round(tournament: Tournament) -> bool:
    active = tournament.active
    if len(active) < max(2, tournament.terms.smallest_table):
        return False
    if len(tournament.rounds) >= (tournament.planned_rounds or MOST_ROUNDS):
        return False
    if tournament.planned_rounds:
        return True
    met = _Past(tournament).met
    return not all(met[pair] for pair in combinations(active, 2))


def pair(tournament: Tournament) -> Pairing:
    terms = tournament.terms
    drawn = by_lot(tournament)
    if terms.system is System.ROUND_ROBIN and terms.table_size == 2:
        return _by_circle(drawn, len(tournament.rounds), set(tournament.active))
    past = _Past(tournament)
    ranked = [player for player in drawn if player not in tournament.withdrawn]
    if terms.system is System.SWISS:
        ranked.sort(key=lambda player: -past.points[player])
    if terms.table_size == 2:
        is_last = len(tournament.rounds) + 1 == tournament.planned_rounds
        groups, byes = _in_twos(ranked, past, looks_ahead=not is_last)
    else:
        sizes = table_sizes(len(ranked), terms.smallest_table, terms.table_size)
        lowest_first = ranked[::-1]
        byes = sorted(lowest_first, key=past.byes.__getitem__)[: len(ranked) - sum(sizes)]
        points = past.points if terms.system is System.SWISS else dict.fromkeys(ranked, Fraction())
        groups = groups_of({player: points[player] for player in ranked if player not in byes}, sizes, past.met)
    return Pairing([_seated(group, past) for group in groups], byes)


class _Past:
    def __init__(self, tournament: Tournament) -> None:
        self.rounds = len(tournament.rounds)
        self.lot = f"{tournament.lot} {self.rounds}"
        self.points = points_of(tournament)
        self.met = Counter[tuple[str, str]]()
        self.byes = Counter[str]()
        """A point for a table that too few came to counts as one."""
        self.seats: dict[str, list[int]] = {player: [] for player in tournament.players}
        for each in tournament.rounds:
            self.byes.update(each.byes)
            for table in each.tables:
                self.met.update((one, other) for one, other in permutations(table.players, 2))
                if table.outcome and table.outcome.absent:
                    self.byes.update(table.outcome.winners)
                else:
                    for seat, player in enumerate(table.players):
                        self.seats[player].append(seat)

    def seat_twice_running(self, player: str) -> int | None:
        seats = self.seats[player]
        return seats[-1] if len(seats) > 1 and seats[-1] == seats[-2] else None

    def pull(self, player: str) -> int:
        """How much they are due the second of two seats. It is negative if they are due the first."""
        signs = [1 - 2 * seat for seat in self.seats[player]]
        return max(-_STRONGEST_PULL, min(_STRONGEST_PULL, 2 * sum(signs) + sum(signs[-1:])))


def _by_circle(drawn: Sequence[str], played: int, active: set[str]) -> Pairing:
    """Berger's tables. They are fixed at the start, so whoever was to meet a player who has withdrawn has a bye."""
    tables = [table for table in fixtures(drawn, played) if {*table} <= active]
    seated = {player for table in tables for player in table}
    return Pairing(tables, [player for player in drawn if player in active and player not in seated])


def _in_twos(ranked: Sequence[str], past: _Past, *, looks_ahead: bool) -> tuple[list[list[str]], list[str]]:
    """The cheapest perfect matching, in which one more node stands for the bye."""
    count, costs = len(ranked), _costs(ranked, past)
    chosen = _cheapest(costs, past.lot)
    if looks_ahead and 2 * (past.rounds + 2) >= count:
        chosen = _leaving_a_way_on(chosen, costs, past.lot, bye=count)
    tables = [[ranked[one], ranked[other]] for one, other in chosen if other < count]
    return tables, [ranked[one] for one, other in chosen if other == count]


def _costs(ranked: Sequence[str], past: _Past) -> dict[_Edge, int]:
    halves = [int(2 * past.points[player]) for player in ranked]
    pulls = [past.pull(player) for player in ranked]
    twice = [past.seat_twice_running(player) for player in ranked]
    reach = _LEAST_REACH + 4 * past.rounds
    costs = {}
    for one, other in (edge for edge in combinations(range(len(ranked)), 2) if edge[1] - edge[0] <= reach):
        costs[one, other] = (
            _REPEAT * past.met.get((ranked[one], ranked[other]), 0)
            + _NOT_TWO_LEADERS * (halves[other] < halves[0])
            + _POINTS_APART * (halves[one] - halves[other]) ** 2
            + _THIRD_SAME_SEAT * (twice[one] is not None and twice[one] == twice[other])
            + (min(abs(pulls[one]), abs(pulls[other])) if pulls[one] * pulls[other] > 0 else 0)
        )
    if len(ranked) % 2:
        for place, player in enumerate(ranked):
            costs[place, len(ranked)] = _SECOND_BYE * past.byes[player] + _BYE_POINTS * halves[place]
    return costs


def _leaving_a_way_on(best: list[_Edge], costs: dict[_Edge, int], lot: str, bye: int) -> list[_Edge]:
    """In a small field, a round can leave the next no way round a repeat. Another with the same bye may not."""

    def is_fresh(matching: Iterable[_Edge], among: dict[_Edge, int]) -> bool:
        return all(among[edge] < _SECOND_BYE for edge in matching)

    def leaves_a_way(matching: list[_Edge]) -> bool:
        afterwards = costs | dict.fromkeys(matching, _REPEAT)
        return is_fresh(matching, costs) and is_fresh(_cheapest(afterwards, lot), afterwards)

    if not is_fresh(best, costs) or leaves_a_way(best):
        return best
    same_bye = {edge: cost for edge, cost in costs.items() if edge[1] != bye or edge in best}
    others = [_cheapest(same_bye | {edge: _REPEAT}, lot) for edge in best if edge[1] != bye]
    others.sort(key=lambda matching: sum(costs[edge] for edge in matching))
    return next(filter(leaves_a_way, others), best)


def _seated(players: Sequence[str], past: _Past) -> list[str]:
    """If possible, each in a seat that is not theirs for the third time running, seldom was, and was not last time."""
    count = len(players)

    def cost(player: str, seat: int) -> int:
        times = past.seats[player].count(seat) + count * MOST_ROUNDS * (past.seat_twice_running(player) == seat)
        return (count + 1) * times + (past.seats[player][-1:] == [seat])

    costs = {(seat, count + place): cost(player, seat) for seat in range(count) for place, player in enumerate(players)}
    return [players[node - count] for _, node in _cheapest(costs, past.lot)]


def _cheapest(costs: dict[_Edge, int], lot: str) -> list[_Edge]:
    """Of the largest matchings, the one that costs least, in order. The lot settles ties, so the library does not."""
    import rustworkx  # It loads NumPy, which only the process that pairs should pay for.

    draws = shake_256(lot.encode()).digest(_LOT_BYTES * len(costs))
    graph, dearest = rustworkx.PyGraph(), max(costs.values())
    unit = 256 ** (_LOT_BYTES + 1)  # More than the draws of 256 tables add up to. Weights must fit in 127 bits.
    graph.extend_from_weighted_edge_list(
        [
            (*edge, unit * (dearest + 1 - cost) + int.from_bytes(draws[start : start + _LOT_BYTES]))
            for (edge, cost), start in zip(costs.items(), range(0, len(draws), _LOT_BYTES), strict=True)
        ]
    )
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(edge), max(edge)) for edge in matching)
