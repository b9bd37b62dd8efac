"""Who plays whom in the next round, and in which seat."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import combinations, permutations
from typing import NamedTuple, TypeAlias

from eonlog.referee.tournaments.grouping import groups_of, table_sizes
from eonlog.referee.tournaments.standings import points_of
from eonlog.referee.tournaments.state import System, Terms, Tournament

MOST_ROUNDS = 128

_Edge: TypeAlias = tuple[int, int]

# Each aim's cost outweighs all that the aims below it can add up to, in the largest field.
_REPEAT, _SECOND_BYE, _BYE_POINTS, _THIRD_SAME_SEAT, _POINTS_APART, _SAME_SEAT = (
    10**power for power in (33, 30, 25, 22, 12, 9)
)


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
    drawn = sorted(tournament.players, key=lambda player: sha256(f"{tournament.lot}{player}".encode()).digest())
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
        groups = groups_of([player for player in ranked if player not in byes], sizes, past.met)
    return Pairing([_seated(group, past) for group in groups], byes)


class _Past:
    def __init__(self, tournament: Tournament) -> None:
        self.points = points_of(tournament)
        self.met = Counter[tuple[str, str]]()
        self.byes = Counter[str]()
        self.seats: dict[str, list[int]] = {player: [] for player in tournament.players}
        for each in tournament.rounds:
            self.byes.update(each.byes)
            for table in each.tables:
                self.met.update((one, other) for one, other in permutations(table.players, 2))
                for seat, player in enumerate(table.players):
                    self.seats[player].append(seat)


def _by_circle(drawn: Sequence[str], played: int, active: set[str]) -> Pairing:
    """Berger's tables. They are fixed at the start, so whoever was to meet a player who has withdrawn has a bye."""
    circle = len(drawn) - 1 + len(drawn) % 2
    cycle, turn = divmod(played, circle)
    tables = []
    for one in range(circle):
        other = (turn - one) % circle
        other = circle if other == one else other
        if one < other < len(drawn) and {drawn[one], drawn[other]} <= active:
            seats = (one, other) if (one + other + cycle) % 2 else (other, one)
            tables.append([drawn[each] for each in seats])
    seated = {player for table in tables for player in table}
    return Pairing(tables, [player for player in drawn if player in active and player not in seated])


def _in_twos(ranked: Sequence[str], past: _Past, *, looks_ahead: bool) -> tuple[list[list[str]], list[str]]:
    """The cheapest perfect matching, in which one more node stands for the bye."""
    count, costs = len(ranked), _costs(ranked, past)
    chosen = _cheapest(costs)
    if looks_ahead and 2 * max(len(past.seats[player]) + 2 for player in ranked) >= count:
        chosen = _leaving_a_way_on(chosen, costs, bye=count)
    tables = [[ranked[one], ranked[other]] for one, other in chosen if other < count]
    return tables, [ranked[one] for one, other in chosen if other == count]


def _costs(ranked: Sequence[str], past: _Past) -> dict[_Edge, int]:
    halves = [int(2 * past.points[player]) for player in ranked]
    leanings = [past.seats[player].count(0) - past.seats[player].count(1) for player in ranked]
    costs = {}
    for one, other in combinations(range(len(ranked)), 2):
        clash = min(abs(leanings[one]), abs(leanings[other])) if leanings[one] * leanings[other] > 0 else 0
        costs[one, other] = (
            _REPEAT * past.met.get((ranked[one], ranked[other]), 0)
            + _THIRD_SAME_SEAT * (clash > 1)
            + _POINTS_APART * (halves[one] - halves[other]) ** 2
            + _SAME_SEAT * (clash > 0)
            + (one - other) ** 2
        )
    if len(ranked) % 2:
        for place, player in enumerate(ranked):
            costs[place, len(ranked)] = _SECOND_BYE * past.byes[player] + _BYE_POINTS * halves[place]
    return costs


def _leaving_a_way_on(best: list[_Edge], costs: dict[_Edge, int], bye: int) -> list[_Edge]:
    """In a small field, a round can leave the next no way round a repeat. Another with the same bye may not."""

    def is_fresh(matching: Iterable[_Edge], among: dict[_Edge, int]) -> bool:
        return all(among[edge] < _SECOND_BYE for edge in matching)

    def leaves_a_way(matching: list[_Edge]) -> bool:
        afterwards = costs | dict.fromkeys(matching, _REPEAT)
        return is_fresh(matching, costs) and is_fresh(_cheapest(afterwards), afterwards)

    if not is_fresh(best, costs) or leaves_a_way(best):
        return best
    same_bye = {edge: cost for edge, cost in costs.items() if edge[1] != bye or edge in best}
    others = (_cheapest(same_bye | {edge: _REPEAT}) for edge in best if edge[1] != bye)
    return next(filter(leaves_a_way, others), best)


def _seated(players: Sequence[str], past: _Past) -> list[str]:
    """Each in a seat that they have had seldom, and if possible not last time."""
    count = len(players)
    costs = {
        (seat, count + place): (count + 1) * past.seats[player].count(seat) + (past.seats[player][-1:] == [seat])
        for seat in range(count)
        for place, player in enumerate(players)
    }
    return [players[node - count] for _, node in _cheapest(costs)]


def _cheapest(costs: dict[_Edge, int]) -> list[_Edge]:
    """Of the largest matchings, the one that costs least, in order."""
    import rustworkx  # It loads NumPy, which only the process that pairs should pay for.

    graph, dearest = rustworkx.PyGraph(), max(costs.values())
    graph.extend_from_weighted_edge_list([(*edge, dearest + 1 - cost) for edge, cost in costs.items()])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(edge), max(edge)) for edge in matching)
