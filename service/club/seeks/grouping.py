"""Which seekers make a table. Nothing here touches Redis."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

_FIRST_REACH = 3.0
_REACH_GAINED_A_SECOND = 0.5


class Seeker(NamedTuple):
    player: str
    skill: float
    waited_seconds: float

    @property
    def reach(self) -> float:
        """How far apart in skill the players at their table may be."""
        return _FIRST_REACH + _REACH_GAINED_A_SECOND * max(0, self.waited_seconds)


def tables(seekers: Sequence[Seeker], seats: int) -> Iterator[list[str]]:
    """Whoever has waited longest is served first, with those nearest in skill."""
    free = sorted(seekers, key=lambda seeker: (seeker.skill, seeker.player))
    for seeker in sorted(seekers, key=lambda seeker: -seeker.waited_seconds):
        if len(free) < seats or seeker not in free:
            continue
        place = free.index(seeker)
        starts = range(max(0, place - seats + 1), min(place, len(free) - seats) + 1)
        spread, start = min((free[start + seats - 1].skill - free[start].skill, start) for start in starts)
        if spread <= seeker.reach:
            yield [each.player for each in free[start : start + seats]]
            del free[start : start + seats]
