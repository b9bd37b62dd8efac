"""Shares and differences with their confidence intervals, and spreads."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

CONFIDENCE = 0.95
_Z = statistics.NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_MOST_BINS = 24


@dataclass(frozen=True)
class Share:
    """`count` of `out_of`, with Wilson's score interval from `low` to `high`."""

    count: float
    out_of: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, count: float, out_of: int) -> Self:
        share, pull = count / out_of, _Z**2 / out_of
        centre = (share + pull / 2) / (1 + pull)
        reach = math.sqrt(max(0, pull * share * (1 - share)) + pull**2 / 4) / (1 + pull)
        low, high = max(0.0, centre - reach), min(1.0, centre + reach)
        return cls(round(count, 2), out_of, round(share, 4), round(low, 4), round(high, 4))

    @property
    def interval(self) -> str:
        return f"{self.low:.1%} to {self.high:.1%}"


@dataclass(frozen=True)
class Difference:
    """Two means from the same seeds. `difference` is `second - first`, with its interval from `low` to `high`."""

    first: float
    second: float
    difference: float
    low: float
    high: float

    @classmethod
    def of(cls, first: Sequence[Sequence[float]], second: Sequence[Sequence[float]], *, of_shares: bool) -> Self:
        """Each side has the values of each match. The variance comes from how a seed's two matches differ."""
        (one, one_count, ones), (other, other_count, others) = _residuals(first), _residuals(second)
        variance = len(first) * statistics.variance([b - a for a, b in zip(ones, others, strict=True)])
        if of_shares:  # As if one more match had gone each way: that none differed does not show that none can.
            variance += one_count**-2 + other_count**-2
        reach, bound = _Z * math.sqrt(variance), 1 if of_shares else math.inf
        figures = one, other, other - one, max(-bound, other - one - reach), min(bound, other - one + reach)
        return cls(*(round(each, 4) + 0.0 for each in figures))  # Adding 0 turns -0.0 into 0.0.

    def cells(self, of_shares: bool) -> list[str]:
        """Under `DIFFERENCE_HEADINGS`."""
        form, star = ".1%" if of_shares else ".2f", "" if self.low <= 0 <= self.high else "* "
        interval = f"{self.low:+{form}} to {self.high:+{form}}"
        return [f"{self.first:{form}}", f"{self.second:{form}}", f"{star}{self.difference:+{form}}", interval]


DIFFERENCE_HEADINGS = ("First", "Second", "Difference", f"{CONFIDENCE:.0%} interval")


def _residuals(matches: Sequence[Sequence[float]]) -> tuple[float, int, list[float]]:
    """The mean of all values, their count, and how far each match pulls on that mean."""
    total = sum(map(len, matches))
    mean = sum(map(sum, matches)) / total
    return mean, total, [(sum(values) - mean * len(values)) / total for values in matches]


@dataclass(frozen=True)
class Bin:
    first: int
    last: int
    matches: int


@dataclass(frozen=True)
class Spread:
    """`p10` and `p90` are percentiles by nearest rank, so each is the length of some match."""

    min: int
    p10: int
    median: float
    mean: float
    p90: int
    max: int
    histogram: list[Bin]

    @classmethod
    def of(cls, values: Sequence[int]) -> Self:
        ranked = sorted(values)
        low, high = ranked[0], ranked[-1]
        p10, p90 = (ranked[-(-len(ranked) * percent // 100) - 1] for percent in (10, 90))
        widths = (step * 10**power for power in count() for step in (1, 2, 5))
        width = next(each for each in widths if high // each - low // each < _MOST_BINS)
        counts = Counter(value // width for value in ranked)
        bins = [Bin(n * width, (n + 1) * width - 1, counts[n]) for n in range(low // width, high // width + 1)]
        return cls(low, p10, statistics.median(ranked), round(statistics.fmean(ranked), 1), p90, high, bins)
