"""What one result does to ratings and statistics. Nothing here touches Redis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean

from openskill.models import PlackettLuce

from eonlog.events.store.packs import BUILT_IN
from eonlog.projections.ratings.results import Result, RuledResult
from eonlog.referee.winners import first_place, is_decided

_MATCHES_TO_SETTLE, _OPPONENTS_TO_SETTLE = 5, 3
_MU, _SIGMA = 25.0, 25 / 3
# The library's defaults, spelled out so that a new release of it cannot move them.
_MODEL = PlackettLuce(mu=_MU, sigma=_SIGMA, beta=25 / 6, tau=25 / 300, kappa=0.0001)


@dataclass(frozen=True)
class Standing:
    """One competitor's rating and record in one game. A competitor is a player's id, or `bot:LEVEL`."""

    mu: float = _MU
    sigma: float = _SIGMA
    matches: int = 0
    wins: int = 0
    played_out: int = 0
    """Matches that it played to the rules' end, against someone who did too."""
    opponents: tuple[str, ...] = field(default=(), compare=False)
    """The first few opponents of those matches."""

    @property
    def provisional(self) -> bool:
        return self.played_out < _MATCHES_TO_SETTLE or len(self.opponents) < _OPPONENTS_TO_SETTLE

    @property
    def rating(self) -> float:
        """A cautious estimate, so that one lucky match does not top the board."""
        return self.mu - 3 * self.sigma


@dataclass(frozen=True)
class Totals:
    """Totals over one game's matches with one number of seats."""

    matches: int
    events: int
    milliseconds: int
    wins_by_seat: list[int]


def rated_seats(result: Result) -> list[int]:
    return [seat for seat in range(len(result.seats)) if seat not in result.idle]


def counts(result: Result) -> bool:
    has_result = is_decided(result.reason, result.forfeited) or isinstance(result, RuledResult)
    is_open = result.rated and result.pack == BUILT_IN and not result.fork and not result.private
    return has_result and is_open and (was_contested(result) or bool(result.deserted))


def was_contested(result: Result) -> bool:
    return len(rated_seats(result)) >= 2


def rivals_of(result: Result, seat: int) -> list[int]:
    """The seats against which this seat is rated."""
    seats = range(len(result.seats)) if seat in result.deserted else rated_seats(result)
    return [each for each in seats if each != seat]


def _stayers(result: Result) -> list[int]:
    return [seat for seat in rated_seats(result) if seat not in result.resigned and seat not in result.forfeited]


def seat_result(result: Result, seat: int) -> str:
    if seat in result.resigned:
        return "resigned"
    if seat in result.forfeited:
        return "loss"
    if result.referee >= 3 and not isinstance(result, RuledResult):
        first = first_place(len(result.seats), result.winners, [*result.resigned, *result.forfeited])
        return "loss" if seat not in first else "win" if seat in result.winners or first == [seat] else "draw"
    wins_by_staying = result.forfeited and _stayers(result) == [seat] and not isinstance(result, RuledResult)
    if seat in result.winners or wins_by_staying:
        return "win"
    return "loss" if result.winners else "draw"


def rate(result: Result, before: Mapping[str, Standing]) -> dict[str, Standing]:
    """The standing after the match of each competitor for whom it counts."""
    deserters = {result.seats[seat]: _after_deserting(result, seat, before) for seat in result.deserted}
    return deserters | (_after_playing(result, before) if was_contested(result) else {})


def _after_deserting(result: Result, seat: int, before: Mapping[str, Standing]) -> Standing:
    """A deserter's standing after a loss to every other seat.

    They gain nothing, or a second account could hand out wins.
    """
    teams = [[_MODEL.rating(before[who].mu, before[who].sigma)] for who in result.seats]
    (rating,) = _MODEL.rate(teams, ranks=[float(each == seat) for each in range(len(teams))])[seat]
    known = before[result.seats[seat]]
    return replace(known, mu=rating.mu, sigma=rating.sigma, matches=known.matches + 1)


def _after_playing(result: Result, before: Mapping[str, Standing]) -> dict[str, Standing]:
    rated, stayers = rated_seats(result), _stayers(result)
    sitters = [result.seats[seat] for seat in rated]
    ranks = [float(seat_result(result, seat) == "loss") if seat in stayers else 2.0 for seat in rated]
    teams = [[_MODEL.rating(before[who].mu, before[who].sigma)] for who in sitters]
    if len(set(sitters)) > 1:  # A bot that only plays itself shows nothing of its strength.
        teams = _MODEL.rate(teams, ranks=ranks)
    finishers = [result.seats[seat] for seat in stayers] if result.reason in ("rules", "turn_limit") else []
    after = {}
    for who in dict.fromkeys(sitters):
        places, known = [place for place, sitter in enumerate(sitters) if sitter == who], before[who]
        rivals = [each for each in finishers if each != who] if who in finishers else []
        after[who] = Standing(
            mu=fmean(teams[place][0].mu for place in places),
            sigma=fmean(teams[place][0].sigma for place in places),
            matches=known.matches + 1,
            wins=known.wins + any(seat_result(result, rated[place]) == "win" for place in places),
            played_out=known.played_out + bool(rivals),
            opponents=tuple(dict.fromkeys((*known.opponents, *rivals)))[:_OPPONENTS_TO_SETTLE],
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
