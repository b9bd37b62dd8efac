"""A match's time, and when workers are next needed in it, given outages and a clock that may jump."""

from collections.abc import Callable
from dataclasses import dataclass

import orjson

from eonlog.events.store.schedule import CLOCK_LANE, at_once
from eonlog.events.store.uptime import Uptime
from eonlog.referee import duties, outages, proposals
from eonlog.referee.drafting import Draft, Sources
from eonlog.referee.match import Match

_TRUSTED_FOR_MS = 1000
_TRUSTED_AFTER_SILENCE_MS = 100
"""The pulse must be this fresh for a match that seems long silent: its last writer may have seen a clock jump."""
_ASK_AGAIN_AFTER_MS = 1000


@dataclass(frozen=True)
class Timekeeper:
    uptime: Uptime
    now: Callable[[], int]
    sources: Sources

    def draft(self, match: Match, *, with_credit: bool = True) -> Draft:
        """An empty draft at the match's present time, or one with the correction that its clocks need first."""
        if not outages.is_protected(match):
            return Draft(match, self.now(), self.sources)
        is_recent = abs(self.now() + match.ahead - match.at) <= outages.OUTAGE_AFTER_MS
        draft = self._corrected(match, _TRUSTED_FOR_MS if is_recent else _TRUSTED_AFTER_SILENCE_MS, with_credit)
        if draft.events:  # Check again before correcting, since our own clock may be from before a jump.
            self.uptime.look()
            return self._corrected(match, _TRUSTED_FOR_MS, with_credit)
        return draft

    def is_away(self) -> bool:
        return self.uptime.is_away(_TRUSTED_AFTER_SILENCE_MS)

    def waits_for_return(self, match: Match) -> int | None:
        """While the service is away: when to look again, if the match's clock is to be left alone until it is back."""
        is_timed = outages.is_protected(match) and (duties.has_deadline(match) or proposals.consents_due(match))
        return self.now() + _ASK_AGAIN_AFTER_MS if is_timed else None

    def spared_until(self, draft: Draft) -> int | None:
        """When to look again, if the match is due to be abandoned only by counting the time of outages."""
        match = draft.match
        if match.finished or match.hold or duties.needs_resolving(match) or duties.has_deadline(match):
            return None
        if proposals.consents_due(match) or proposals.pause_runs_out_at(match):
            return None
        pulse, now, silent_since = (
            self.uptime.pulse(_TRUSTED_AFTER_SILENCE_MS),
            self.now(),
            match.active_at - match.ahead,
        )
        lost = outages.time_lost(self.uptime.outages(pulse, now), silent_since)
        due = silent_since + duties.ABANDONED_AFTER_MS + lost
        # By the draft's time too, in case the clock has jumped since it was made.
        return max(due, now + _ASK_AGAIN_AFTER_MS) if due > min(now, draft.now - match.ahead) else None

    def _corrected(self, match: Match, trusted_for_ms: int, with_credit: bool) -> Draft:
        pulse, now = self.uptime.pulse(trusted_for_ms), self.now()
        draft, active_at = Draft(match, now + match.ahead, self.sources), match.active_at - match.ahead
        # Nearly always the pulse is alive and the last outage is long over, so there is nothing to correct.
        if now + match.ahead < match.at or pulse.is_silent(now) or (pulse.past and pulse.past[-1][1] > active_at):
            outages.correct_clocks(draft, now, self.uptime.outages(pulse, now) if with_credit else ())
        return draft


def clock_due(match: Match, now: int | None = None) -> int | None:
    """The match's score in the clock lane's schedule: its deadline, or a negative one if it is due now.

    None if it is not due.
    """
    if duties.needs_resolving(match):
        return at_once(_waiting_since(match, now))
    due = duties.clock_due(match)
    return None if due is None else due - match.ahead


def bots_due(match: Match, now: int | None = None) -> int | None:
    """The match's score in the bots' lane's schedule. None if no bot is asked."""
    if not duties.asked_bots(match):
        return None
    has_person = any(seat.player and not seat.bot for seat in match.seats)
    return at_once(_waiting_since(match, now), None if has_person else match.terms.creator or "")


def hold_entry(match: Match) -> bytes:
    """The match's entry in the hash of stuck matches if it is on hold, or else empty."""
    if (hold := match.hold) is None:
        return b""
    since = hold.at - match.ahead
    entry = {"lane": CLOCK_LANE, "error": hold.error, "failures": len(match.holds), "since": since, "retry_at": since}
    held = {"held": True, "game": match.terms.game.id, "during": hold.during, "seat": hold.seat, "seq": hold.seq}
    return orjson.dumps(entry | held)


def _waiting_since(match: Match, now: int | None) -> int:
    since = match.at - match.ahead
    return since if now is None else min(since, now)
