"""Shares with their confidence intervals, and spreads."""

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
