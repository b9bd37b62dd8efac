"""A lead, and the measure of how unusual one must be."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import exp, lgamma
from typing import Any, NamedTuple, Self

FEWEST = 3
"""Of a pair's matches, or of a ring's accounts. Fewer make no pattern."""


@dataclass(frozen=True)
class Lead:
    kind: str
    players: list[str]
    """The one who gained comes first."""
    matches: list[str]
    reason: str
    chance: float

    def describe(self) -> dict[str, Any]:
        detail = f"{self.reason} This is a lead, not a verdict."
        return {"kind": self.kind, "players": self.players, "matches": self.matches, "detail": detail}


class Tally(NamedTuple):
    """How often something happened, and how often it could have."""

    times: float
    of: float

    @classmethod
    def counting(cls, happened: Iterable[bool]) -> Self:
        outcomes = list(happened)
        return cls(sum(outcomes), len(outcomes))

    def without(self, part: "Tally") -> "Tally":
        return Tally(self.times - part.times, self.of - part.of)

    def __str__(self) -> str:
        return f"{self.times:.0f} of {self.of:.0f}"


RARE = Tally(0.3, 6)
"""What is assumed of a stranger, for something that honest players seldom do."""


def chance_of(seen: Tally, elsewhere: Tally, assumed: Tally) -> float:
    """That a habit which gave `elsewhere` gives `seen` or more: the tail of a beta-binomial distribution.

    `assumed` is the prior. It stands for a stranger's habit, and counts for less the more is known.
    """
    yes = assumed.times + elsewhere.times
    no = assumed.of + elsewhere.of - yes
    trials = round(seen.of)

    def exactly(times: int) -> float:
        ways = lgamma(trials + 1) - lgamma(times + 1) - lgamma(trials - times + 1)
        return exp(ways + _log_beta(yes + times, no + trials - times) - _log_beta(yes, no))

    return sum(map(exactly, range(round(seen.times), trials + 1)))


def _log_beta(one: float, other: float) -> float:
    return lgamma(one) + lgamma(other) - lgamma(one + other)
