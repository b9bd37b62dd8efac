"""Tables of more than two. No matching solves that, so this searches, for a bounded number of steps."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, combinations, pairwise

_MOST_TO_TRY_EVERY_WAY = 12
_MOST_STEPS = 50_000

# Each aim's cost outweighs all that the aims below it can add up to. The last aim is like scores together.
_MET_AT_ALL, _EACH_MEETING, _NOT_TWO_LEADERS = (2**power for power in (88, 64, 44))


def table_sizes(players: int, smallest: int, largest: int) -> list[int]:
    """As even as can be. Someone is left out only if the game cannot be played at tables that would seat them all."""
    tables = -(-players // largest)
    if players // tables < smallest:
        return [largest] * (players // largest)
    return [players // tables + (table < players % tables) for table in range(tables)]


def groups_of(
    points: Mapping[str, Fraction], sizes: Sequence[int], met: Mapping[tuple[str, str], int]
) -> list[list[str]]:
    """`points` is in the order of rank. The fewest repeats come first, then leaders together, then like scores."""
    ranked, scores = list(points), [int(60 * each) for each in points.values()]
    costs = [
        [
            (_MET_AT_ALL + _EACH_MEETING * times if (times := met.get((one, other))) else 0)
            + (_NOT_TWO_LEADERS if mine < scores[0] or theirs < scores[0] else 0)
            + (mine - theirs) ** 2
            for other, theirs in zip(ranked, scores, strict=True)
        ]
        for one, mine in zip(ranked, scores, strict=True)
    ]
    if len(ranked) <= _MOST_TO_TRY_EVERY_WAY:
        groups = _best_of_all(sizes, costs)
    else:
        by_rank = [list(range(start, end)) for start, end in pairwise(accumulate(sizes, initial=0))]
        groups = _Search(costs).tables((1 << len(ranked)) - 1, Counter(sizes)) or by_rank
        _improve_by_swapping(groups, costs, leaders=scores.count(scores[0]))
    return [[ranked[place] for place in group] for group in sorted(map(sorted, groups))]


def _best_of_all(sizes: Sequence[int], costs: list[list[int]]) -> list[list[int]]:
    @cache
    def cost(table: tuple[int, ...]) -> int:
        return sum(costs[one][other] for one, other in combinations(table, 2))

    @cache
    def best(unseated: tuple[int, ...], sizes: tuple[int, ...]) -> tuple[int, list[list[int]]]:
        if len(sizes) == 1:
            return cost(unseated), [list(unseated)]
        ways = []
        for size in set(sizes):
            place = sizes.index(size)
            for others in combinations(unseated[1:], size - 1):
                table, left = (unseated[0], *others), tuple(each for each in unseated[1:] if each not in others)
                further, tables = best(left, sizes[:place] + sizes[place + 1 :])
                ways.append((cost(table) + further, [list(table), *tables]))
        return min(ways)

    return best(tuple(range(len(costs))), tuple(sizes))[1]


class _Search:
    """Tries every way with no repeat, nearest neighbours first. A set of players is a number with one bit for each."""

    def __init__(self, costs: list[list[int]]) -> None:
        self._strangers = [sum(1 << other for other, cost in enumerate(row) if cost < _MET_AT_ALL) for row in costs]
        self._steps = 0

    def tables(self, unseated: int, sizes: Counter[int]) -> list[list[int]] | None:
        if not unseated:
            return []
        best = _first(unseated)
        for size in sorted(sizes, reverse=True):
            for table in self._filled([best], unseated & self._strangers[best] & ~(1 << best), size):
                rest = self.tables(unseated - sum(1 << each for each in table), sizes - Counter([size]))
                if rest is not None:
                    return [table, *rest]
        return None

    def _filled(self, table: list[int], candidates: int, size: int) -> Iterator[list[int]]:
        if len(table) == size:
            yield table
            return
        while candidates.bit_count() >= size - len(table) and self._steps < _MOST_STEPS:
            self._steps += 1
            player = _first(candidates)
            candidates -= 1 << player
            yield from self._filled([*table, player], candidates & self._strangers[player], size)


def _first(players: int) -> int:
    return (players & -players).bit_length() - 1


def _improve_by_swapping(groups: list[list[int]], costs: list[list[int]], leaders: int) -> None:
    """Swap a player who has a repeat, or a leader at a mixed table, for as long as that lowers the cost."""
    group_of = {player: group for group in groups for player in group}

    def cost(player: int, in_place_of: int) -> int:
        return sum(costs[player][each] for each in group_of[in_place_of] if each != in_place_of)

    def gain(one: int, other: int) -> int:
        return cost(one, one) + cost(other, other) - cost(one, other) - cost(other, one)

    has_improved = True
    while has_improved:
        has_improved = False
        for one in range(len(costs)):
            if cost(one, one) < (_NOT_TWO_LEADERS if one < leaders else _MET_AT_ALL):
                continue
            elsewhere = (other for other in range(len(costs)) if group_of[other] is not group_of[one])
            gained, _, other = max(((gain(one, each), -abs(one - each), each) for each in elsewhere), default=(0, 0, 0))
            if gained > 0:
                here, there = group_of[one], group_of[other]
                here[here.index(one)], there[there.index(other)] = other, one
                group_of[one], group_of[other], has_improved = there, here, True
