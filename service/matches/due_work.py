"""The work that is due in matches, as the workers do it."""

from collections.abc import Callable
from random import Random

import structlog

from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE
from eonlog.games.kit import Answer
from eonlog.logs import fault
from eonlog.projections.matches.history import History
from eonlog.referee import duties
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match
from eonlog.service.matches.writer import Written
from eonlog.service.metrics.counting import Metrics
from eonlog.service.wiring import Service

log = structlog.get_logger()

_MOST_STEPS = 20
"""Then the match goes to the back of the line, so that a table of bots holds up no other."""


def _ask_bot_or_default(match: Match, seat: int, random: Random) -> Answer | None:
    try:
        return duties.ask_bot(match, seat, random)
    except Exception as error:  # A faulty bot should spoil its own game, not stop the match.
        log.error("bot_failed", match=match.id, seat=seat, **fault(error))
        prompt = match.prompt(seat)
        return prompt.default if prompt else None


_DUTIES: dict[str, Callable[[Draft], None]] = {
    CLOCK_LANE: duties.keep_time,
    BOTS_LANE: lambda draft: duties.play_bot(draft, _ask_bot_or_default),
}


def do_what_is_due(service: Service, lane: str, match_id: str) -> list[Written]:
    """It goes by the log alone, so it does no harm however often or whenever it runs."""
    done: list[Written] = []
    metrics, late_ms = service.part(Metrics), 0
    stored: list[str] = []

    def do_duty(draft: Draft, _: History) -> None:
        nonlocal late_ms
        due = duties.clock_due(draft.match) if lane == CLOCK_LANE else draft.match.at
        late_ms = max(0, draft.now - (due or draft.now))
        _DUTIES[lane](draft)
        stored[:] = [sealed.event["type"] for sealed in draft.events]

    while len(done) < _MOST_STEPS:
        written = service.writer.run(match_id, do_duty)
        match = written.match
        clock_due = duties.clock_due(match)
        if not written.records:
            service.schedule.put_off(lane, match_id, match.head, clock_due if lane == CLOCK_LANE else None)
            break
        if not done:  # The steps that follow at once waited for no timer, and would flatter the figure.
            metrics.observe("timer_lateness_seconds", lane, late_ms / 1000)
        for event_type in stored:
            metrics.count(("worker_events", event_type))
        done.append(written)
        has_more = duties.asked_bots(match) if lane == BOTS_LANE else clock_due and clock_due <= service.now()
        if not has_more:
            break
    return done
