"""What callers can read of matches."""

from datetime import datetime
from itertools import islice
from typing import Any

from eonlog.events.exports.writing import Export
from eonlog.games.kit import ALL, Viewer
from eonlog.games.registry import UnknownGame
from eonlog.projections.match_index import Search, Summary, place_at, place_of
from eonlog.projections.matches import views
from eonlog.projections.matches.history import History
from eonlog.referee.match import Match, Status
from eonlog.referee.refusals import Forbidden, InvalidRequest
from eonlog.service.admin.rebuilding import UNREADABLE
from eonlog.service.matches.access import Caller
from eonlog.service.matches.writer import no_such_match
from eonlog.service.wiring import Service

UNFINISHED = (Status.OPEN, Status.RUNNING, Status.PAUSED)


def find(service: Service, caller: Caller, match_id: str) -> History:
    try:
        history = service.matches.current(match_id)
    except UNREADABLE:
        require_listed(service, caller, match_id)
        raise
    if history is None:
        raise no_such_match()
    caller.require_sight(history.match)
    return history


def require_listed(service: Service, caller: Caller, match_id: str) -> None:
    """For a match whose log cannot be read. Only those who could see it may learn that it exists, and is damaged."""
    service.lobby.follow()
    (summary,) = service.lobby.summaries([match_id])
    if not (caller.is_staff or (summary and caller.may_list(summary))):
        raise no_such_match() from None


def position(history: History, seq: int) -> Match:
    if not 1 <= seq <= history.match.seq:
        raise InvalidRequest.about("at", f"This match has the events 1 to {history.match.seq}.")
    return history.at(seq)


def choose_viewer(service: Service, caller: Caller, match: Match, eyes: str | None, read: str) -> Viewer:
    """An operator's look at the secrets of an unfinished match is in the operators' log before it is shown."""
    viewer = caller.viewer(match, eyes)
    if caller.sees_beyond_own_seat(match, viewer):
        data = {"account": caller.id, "match": match.id, "seq": match.seq, "as": eyes, "read": read}
        service.operators_log.note("secrets_read", data)
    return viewer


def export(service: Service, caller: Caller, match_id: str) -> Export:
    history = find(service, caller, match_id)
    exported = service.matches.export(history)
    match = history.at(len(exported.records))
    if caller.sees_beyond_own_seat(match, ALL) and not caller.is_operator:
        raise Forbidden("A match can be exported once it is finished: its log holds every secret.")
    choose_viewer(service, caller, match, "all", "export")
    return exported


def search_matches(
    service: Service,
    caller: Caller,
    *,
    limit: int,
    cursor: str | None = None,
    game: str | None = None,
    status: str | None = None,
    player: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> dict[str, Any]:
    if game is not None:
        try:
            service.games[game]
        except UnknownGame as unknown:
            raise InvalidRequest.about("game", str(unknown)) from None
    mine = ["private"] if caller.is_staff else [caller.id] if caller.id else []
    ends = [end for end in (cursor, until and place_at(_milliseconds(until))) if end]
    search = Search(
        scopes=[player] if player else ["public", *mine],
        game=game,
        statuses=[status] if status else tuple(Status),
        since=_milliseconds(since) if since else None,
        before=min(ends, default=None),
        admits=lambda summary: caller.may_list(summary) and (not player or _seat_in(summary, player) is not None),
    )
    service.lobby.follow()  # So that a caller finds what they have just done, workers or none.
    found = list(islice(service.lobby.search(search, limit + 1), limit + 1))
    page = found[:limit]
    names = service.accounts.names({seat["player"] for summary in page for seat in summary["seats"]} - {None})
    return {
        "items": [_show_summary(summary, caller, names) for summary in page],
        "next": place_of(page[-1]) if len(found) > limit else None,
    }


def unfinished_matches_of(service: Service, account_id: str) -> list[str]:
    """Those that the account created or sits in, newest first."""
    while service.lobby.follow():
        pass
    return [summary["id"] for summary in service.lobby.search(Search([account_id], statuses=UNFINISHED))]


def waiting_for(service: Service, player: str) -> list[Match]:
    """The matches in which it is this player's move, newest first."""
    found = []
    for match_id in unfinished_matches_of(service, player):
        try:
            history = service.matches.current(match_id)
        except UNREADABLE:  # One match that cannot be read must not hide the others.
            continue
        if history and waits_for(history.match, player):
            found.append(history.match)
    return found


def waits_for(match: Match, player: str) -> bool:
    seat = match.seat_of(player)
    return seat in match.waiting_for() and match.status is Status.RUNNING and not match.seats[seat].bot


def _milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)


def _seat_in(summary: Summary, player: str | None) -> int | None:
    return next((seat["seat"] for seat in summary["seats"] if player and seat["player"] == player), None)


def _show_summary(summary: Summary, caller: Caller, names: views.Names) -> dict[str, Any]:
    return {name: value for name, value in summary.items() if name not in ("creator", "end")} | {
        "created_at": views.timestamp(summary["created_at"]),
        "ended_at": views.timestamp(summary["end"] and summary["end"]["at"]),
        "seats": [views.name_seat(seat, names) for seat in summary["seats"]],
        "you": _seat_in(summary, caller.id),
    }
