"""Keeps a match's clocks fair when the service is away, or when its clock jumps. A jump forward is an outage."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from eonlog.referee import effects
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match, Status

OUTAGE_AFTER_MS = 10_000
"""A smaller step back of the clock is not made good. Before referee 3, neither is a shorter absence."""
_LEAST_CREDIT_MS = 1000
"""For an outage that is not over. Bots may move during it, and each of their moves would bring a credit."""
_LEAST_CREDIT_WITHOUT_CLOCK_MS = 3_600_000
"""There, only the days after which silence counts as consent are at stake."""

Span: TypeAlias = tuple[int, int]


def is_protected(match: Match) -> bool:
    return match.terms.referee >= 2 and not match.finished


def time_lost(outages: Iterable[Span], since: int) -> int:
    return sum(max(0, until - max(start, since)) for start, until in outages)


def correct_clocks(draft: Draft, now: int, outages: Sequence[Span]) -> None:
    """Write the correction that is due, if any. `now` and the outages are by the service's clock."""
    match = draft.match
    set_clock_back(draft, match.at - match.ahead - now)
    if not draft.events:
        if now + match.ahead - match.active_at < _LEAST_CREDIT_MS:
            outages = [(start, until) for start, until in outages if until < now]
        began = match.terms.created_at
        credit(draft, [(max(start + match.ahead, began), until + match.ahead) for start, until in outages])


def credit(draft: Draft, outages: Iterable[Span]) -> None:
    """Take outages off the clocks, as far as they came after the last event. They are in order, and in the past."""
    match = draft.match
    is_timing = match.status is Status.RUNNING and any(seat.question and not seat.bot for seat in match.seats)
    shortest = 0 if match.terms.referee >= 3 else OUTAGE_AFTER_MS
    counted = [(start, until) for start, until in outages if until - start > shortest and until > match.active_at]
    lost = time_lost(counted, match.active_at)
    if is_protected(match) and is_timing and lost >= _least_credit(match):
        data = {"outages": [{"from": start, "until": until} for start, until in counted]}
        draft.write("outage_credited", None, data, [effects.OutageCredited(lost)])


def _least_credit(match: Match) -> int:
    if not match.terms.clock:
        return _LEAST_CREDIT_WITHOUT_CLOCK_MS
    return 1 if match.terms.referee >= 3 else _LEAST_CREDIT_MS


def set_clock_back(draft: Draft, by: int) -> None:
    """A log's times never go back, so from here on they run that much further ahead of the service's clock."""
    if is_protected(draft.match) and by > OUTAGE_AFTER_MS:
        draft.write("clock_set_back", None, {"by": by}, [effects.ClockSetBack(by)])
