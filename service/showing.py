"""Matches and events as JSON. A position's is made once for each viewer, and shared by replies and streams."""

from collections.abc import Sequence
from typing import Any

import orjson

from eonlog.events.records import Record
from eonlog.games.kit import Viewer
from eonlog.projections import views
from eonlog.referee.match import Match
from eonlog.service.access import Caller, invite_of
from eonlog.service.core import Service


def match_json(
    service: Service, caller: Caller, match: Match, viewer: Viewer | None = None, receipt_of: Record | None = None
) -> bytes:
    """With what only this caller gets: a receipt, and a creator's invite."""
    shown = position_json(service, match, viewer or caller.own_viewer(match))
    personal: dict[str, Any] = {"receipt": receipt_of.receipt(match.id)} if receipt_of else {}
    if match.terms.private and caller.created(match):
        personal["invite"] = invite_of(match)
    return b"%b,%b" % (shown[:-1], orjson.dumps(personal)[1:]) if personal else shown


def position_json(service: Service, match: Match, viewer: Viewer) -> bytes:
    names = service.accounts.names(match.players)
    key = "match", viewer.seat, viewer.sees_all
    known: tuple[views.Names, bytes] | None = match.memo.get(key)
    if known is None or known[0] != names:
        known = match.memo[key] = names, orjson.dumps(views.describe_match(match, viewer, names))
    return known[1]


def newest_event_json(service: Service, match: Match, record: Record, viewer: Viewer) -> bytes:
    """Of the event that led to this position."""
    names = service.accounts.names(match.players)
    key = "event", viewer.seat, viewer.sees_all
    known: tuple[views.Names, bytes] | None = match.memo.get(key)
    if known is None or known[0] != names:
        known = match.memo[key] = names, orjson.dumps(events(service, match, [record], viewer)[0])
    return known[1]


def events(service: Service, match: Match, records: Sequence[Record], viewer: Viewer) -> list[dict[str, Any]]:
    leavers = [record.event["data"]["player"] for record in records if b'"type":"player_left"' in record.body]
    names = service.accounts.names([] if match.terms.imported else match.players + leavers)
    return [views.describe_event(match, record, viewer, names) for record in records]
