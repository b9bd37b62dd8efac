from eonlog.games.kit import Viewer
from eonlog.projections.matches.exported import history_of
from eonlog.projections.matches.views import describe_event
from eonlog.referee.event_types import MATCH_EVENTS
from tests.support.logs import GAMES, agreed_logs, short_log


def status_and_seats(match):
    return match.status, [(seat.player, seat.bot, seat.resigned) for seat in match.seats]


def test_a_routine_event_changes_neither_status_nor_seats():
    seen = set()
    for log in (short_log("epoch"), *agreed_logs()):
        history = history_of(log, GAMES)
        for record in history.records:
            if MATCH_EVENTS[record.event["type"]].routine:
                seen.add(record.event["type"])
                assert status_and_seats(history.at(record.seq)) == status_and_seats(history.at(record.seq - 1))
    assert seen == {name for name, kind in MATCH_EVENTS.items() if kind.routine}


def test_the_public_is_told_the_data_of_every_event_but_an_answer():
    history = history_of(short_log("epoch"), GAMES)
    told = [describe_event(history.match, record, Viewer(None), {}) for record in history.records]
    assert {event["type"] for event in told if "data" not in event} == {"action_taken", "timed_out"}
