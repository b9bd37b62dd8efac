"""Tables of more than two. No matching solves that, so this searches, for a bounded number of steps."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

_MOST_STEPS = 50_000
_MET_AT_ALL = 10_000
"""Outweighs how often, so that two who have never met always come first."""


def table_sizes(players: int, smallest: int, largest: int) -> list[int]:
    """As even as can be. Someone is left out only if the game cannot be played at tables that would seat them all."""
    tables = -(-players // largest)
    if players // tables < smallest:
        return [largest] * (players // largest)
    return [players // tables + (table < players % tables) for table in range(tables)]


def groups_of(ranked: Sequence[str], sizes: Sequence[int], met: Mapping[tuple[str, str], int]) -> list[list[str]]:
    """Neighbours in `ranked` sit together, as far as that brings no two together again."""
    costs = [[times + _MET_AT_ALL if (times := met.get((one, other))) else 0 for other in ranked] for one in ranked]
    groups = _Search(costs).tables((1 << len(ranked)) - 1, Counter(sizes)) or _by_swapping(sizes, costs)
    return [[ranked[place] for place in group] for group in sorted(map(sorted, groups))]


class _Search:
    """Tries every way with no repeat, nearest neighbours first. A set of players is a number with one bit for each."""

    def __init__(self, costs: list[list[int]]) -> None:
        self._strangers = [sum(1 << other for other, cost in enumerate(row) if not cost) for row in costs]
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


def _by_swapping(sizes: Sequence[int], costs: list[list[int]]) -> list[list[int]]:
    """From the order of rank, swap two players for as long as that makes for fewer repeats."""
    groups = [list(range(start, end)) for start, end in pairwise(accumulate(sizes, initial=0))]
    group_of = [group for group in groups for _ in group]

    def cost(player: int, in_place_of: int) -> int:
        return sum(costs[player][each] for each in group_of[in_place_of] if each != in_place_of)

    def gain(one: int, other: int) -> int:
        return cost(one, one) + cost(other, other) - cost(one, other) - cost(other, one)

    has_improved = True
    while has_improved:
        has_improved = False
        for one in range(len(costs)):
            if not cost(one, one):
                continue
            elsewhere = (other for other in range(len(costs)) if group_of[other] is not group_of[one])
            gained, _, other = max(((gain(one, each), -abs(one - each), each) for each in elsewhere), default=(0, 0, 0))
            if gained > 0:
                here, there = group_of[one], group_of[other]
                here[here.index(one)], there[there.index(other)] = other, one
                group_of[one], group_of[other], has_improved = there, here, True
    return groups
