"""Which seekers make a table. Nothing here touches Redis."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

_FIRST_REACH = 3.0
_REACH_GAINED_A_SECOND = 0.5


class Seeker(NamedTuple):
    player: str
    skill: float
    waited_seconds: float
    muted: Collection[str] = ()

    def avoids(self, other: "Seeker") -> bool:
        return other.player in self.muted or self.player in other.muted

    @property
    def reach(self) -> float:
        """How far apart in skill the players at their table may be."""
        return _FIRST_REACH + _REACH_GAINED_A_SECOND * max(0, self.waited_seconds)


def tables(seekers: Sequence[Seeker], seats: int) -> Iterator[list[str]]:
    """Whoever has waited longest is served first, with those nearest in skill. Nobody meets one whom they muted."""
    free = sorted(seekers, key=lambda seeker: (seeker.skill, seeker.player))
    for seeker in sorted(seekers, key=lambda seeker: -seeker.waited_seconds):
        if len(free) < seats or seeker not in free:
            continue
        near = _company_for(seeker, free, seats)
        place = near.index(seeker)
        starts = range(max(0, place - seats + 1), min(place, len(near) - seats) + 1)
        spreads = ((near[start + seats - 1].skill - near[start].skill, start) for start in starts)
        spread, start = min(spreads, default=(math.inf, 0))
        if spread <= seeker.reach:
            yield [each.player for each in near[start : start + seats]]
            for each in near[start : start + seats]:
                free.remove(each)


def _company_for(seeker: Seeker, free: list[Seeker], seats: int) -> list[Seeker]:
    """The seeker, and enough others on either side to fill a table, who can all sit together. In order of skill."""
    place, company = free.index(seeker), [seeker]
    for side, is_below in ((reversed(free[:place]), True), (iter(free[place + 1 :]), False)):
        welcome = (each for each in side if not any(map(each.avoids, company)))
        for each in islice(welcome, seats - 1):
            company.insert(0 if is_below else len(company), each)
    return company
