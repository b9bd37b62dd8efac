"""Reads every log afresh, and schedules again what each match is due."""

from collections.abc import Callable

from eonlog.events.records import CorruptLog
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE
from eonlog.games.kit.game import UnknownEffect
from eonlog.games.registry import UnknownGame
from eonlog.referee.replay import Unreplayable
from eonlog.service.matches.writer import due_times
from eonlog.service.wiring import Service

UNREADABLE = (CorruptLog, UnknownGame, UnknownEffect, Unreplayable)


def reschedule_all(service: Service, advance: Callable[[], None]) -> dict[str, str]:
    """Gives the cause for each match that cannot be read."""
    unreadable = {}
    for match_id in service.store.match_ids():
        try:
            history = service.matches.load(match_id)
        except UNREADABLE as error:
            unreadable[match_id] = str(error)
        else:
            if history and not history.match.finished:
                for lane, due in zip((CLOCK_LANE, BOTS_LANE), due_times(history.match), strict=True):
                    service.schedule.put_off(lane, match_id, history.match.head, due)
        advance()
    return unreadable
