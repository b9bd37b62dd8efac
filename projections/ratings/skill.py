"""What one result does to ratings and statistics. Nothing here touches Redis."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean

from openskill.models import PlackettLuce

from eonlog.events.store.packs import BUILT_IN
from eonlog.projections.ratings.results import Result

_MU, _SIGMA = 25.0, 25 / 3
# The library's defaults, spelled out so that a new release of it cannot move them.
_MODEL = PlackettLuce(mu=_MU, sigma=_SIGMA, beta=25 / 6, tau=25 / 300, kappa=0.0001)


@dataclass(frozen=True)
class Standing:
    """Of one competitor in one game. A competitor is a player's id, or `bot:LEVEL`."""

    mu: float = _MU
    sigma: float = _SIGMA
    matches: int = 0
    wins: int = 0

    @property
    def rating(self) -> float:
        """A cautious estimate, so that one lucky match does not top the board."""
        return self.mu - 3 * self.sigma


@dataclass(frozen=True)
class Totals:
    """Of one game's matches with one number of seats."""

    matches: int
    events: int
    milliseconds: int
    wins_by_seat: list[int]


def counts(result: Result) -> bool:
    played_out = result.reason not in ("abandoned", "cancelled")
    return played_out and result.pack == BUILT_IN and not result.fork and not result.private


def seat_result(result: Result, seat: int) -> str:
    if seat in result.resigned:
        return "resigned"
    return "win" if seat in result.winners else "loss" if result.winners else "draw"


def rate(result: Result, before: Mapping[str, Standing]) -> dict[str, Standing]:
    """The standing of each of the match's competitors after it."""
    places = {"win": 0, "draw": 0, "loss": 1, "resigned": 2}
    ranks = [float(places[seat_result(result, seat)]) for seat in range(len(result.seats))]
    teams = [[_MODEL.rating(before[who].mu, before[who].sigma)] for who in result.seats]
    if len(set(result.seats)) > 1:  # A bot that only plays itself shows nothing of its strength.
        teams = _MODEL.rate(teams, ranks=ranks)
    after = {}
    for who in dict.fromkeys(result.seats):
        seats = [seat for seat, sitter in enumerate(result.seats) if sitter == who]
        after[who] = replace(
            before[who],
            mu=fmean(teams[seat][0].mu for seat in seats),
            sigma=fmean(teams[seat][0].sigma for seat in seats),
            matches=before[who].matches + 1,
            wins=before[who].wins + any(seat in result.winners for seat in seats),
        )
    return after


def add_up(result: Result, before: Totals | None) -> Totals:
    before = before or Totals(0, 0, 0, [0] * len(result.seats))
    return Totals(
        before.matches + 1,
        before.events + result.events,
        before.milliseconds + result.milliseconds,
        [wins + (seat in result.winners) for seat, wins in enumerate(before.wins_by_seat)],
    )
