"""Routes by which staff follow every log's events, in pages or as a stream."""

from functools import partial
from typing import Any

from marshmallow import Schema, fields, validate

from eonlog.loop import try_on_loop
from eonlog.referee.refusals import InvalidRequest
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, event_stream, reply, without_secrets
from eonlog.service.api.problems import problem
from eonlog.service.api.reply_schemas import (
    EVENT,
    FLAG,
    TEXT,
    WHOLE,
    component,
    frames,
    list_of,
    one_of,
    or_null,
    record,
)
from eonlog.service.api.routing import EVENT_STREAM, Limit, Routes
from eonlog.service.api.schemas import MOST_PAGE_ITEMS, MOST_WAIT_SECONDS
from eonlog.service.feed.cursor import Beginning, Cursor, CursorExpired

routes = Routes("feed", "Following every match's events")

_STAFF = (Role.OPERATOR, Role.AUDITOR)
_ERROR = component("FeedItemError", record({"code": TEXT, "detail": TEXT}))
_ITEM = component(
    "FeedItem", record({"match": TEXT, "game": or_null(TEXT), "event": or_null(EVENT)}, {"error": _ERROR})
)
_LOG_ITEM = component("FeedLogItem", record({"log": TEXT, "event": or_null(EVENT)}, {"error": _ERROR}))
_ANY_ITEM = {"oneOf": [_ITEM, _LOG_ITEM]}
_PLACE = {"cursor": TEXT, "caught_up": FLAG}
_PAGE = component("FeedPage", record({"items": list_of(_ANY_ITEM)} | _PLACE))
_FRAMES = frames("FeedFrame", {"event": _ANY_ITEM, "cursor": record(_PLACE), "expired": _ERROR})
_EXPIRED = component(
    "CursorExpiredProblem",
    record({"type": TEXT, "title": TEXT, "status": WHOLE, "code": one_of(CursorExpired.code), "detail": TEXT}),
)


class FeedPlace(Schema):
    begin = fields.String(
        data_key="from",
        load_default="now",
        validate=validate.OneOf(["start", "now"]),
        metadata={"description": "Where to begin if there is no cursor"},
    )
    cursor = fields.String(load_default="", metadata={"description": "The last one that you were given"})
    logs = fields.String(
        load_default=None,
        validate=validate.OneOf(["matches", "all"]),
        metadata={"description": "`all` adds the tournaments' events and the operators' log. A cursor keeps it"},
    )


class FeedQuery(FeedPlace):
    limit = fields.Integer(load_default=MOST_PAGE_ITEMS, validate=validate.Range(1, MOST_PAGE_ITEMS))
    wait = fields.Float(
        load_default=0,
        validate=validate.Range(0, MOST_WAIT_SECONDS),
        metadata={"description": "Seconds to wait for an item"},
    )


@routes.route(
    "GET", "/v1/feed", roles=_STAFF, query=FeedQuery, replies=_PAGE, problems={410: _EXPIRED}, limit=Limit.SLOT
)
async def read_feed(request: Request) -> Reply:
    """Read the next events of all matches, as spectators see them"""
    query, readers = request.query, request.service.feed_readers
    try:
        cursor = _cursor_in("cursor", query["cursor"], query["logs"])
        page = await readers.page(request.caller, cursor, _beginning(query), query["limit"], query["wait"])
    except CursorExpired as expired:
        return problem(expired.code, str(expired), status=410)
    await try_on_loop(request.authenticate)  # The token may have been revoked meanwhile.
    return without_secrets(reply(page.json))


@routes.route(
    "GET",
    "/v1/feed/stream",
    roles=_STAFF,
    query=FeedPlace,
    replies=_FRAMES,
    content_type=EVENT_STREAM,
    limit=Limit.SLOT,
    headers=("Last-Event-ID",),
)
async def stream_feed(request: Request) -> Reply:
    """Follow the events of all matches as Server-Sent Events, whose ids are cursors"""
    query, last_seen = request.query, request.headers.get("last-event-id", "")
    cursor = partial(
        _cursor_in, "Last-Event-ID" if last_seen else "cursor", last_seen or query["cursor"], query["logs"]
    )
    return event_stream(request.service.feed_readers.stream(request.authenticate, cursor, _beginning(query)))


def _beginning(query: dict[str, Any]) -> Beginning:
    return Beginning(from_start=query["begin"] == "start", all_logs=query["logs"] == "all")


def _cursor_in(name: str, text: str, logs: str | None) -> Cursor | None:
    try:
        cursor = Cursor.parse(text) if text else None
    except ValueError:
        raise InvalidRequest.about(name, "This is no cursor of the feed. Send one whole, as it was given.") from None
    if cursor and logs not in (None, cursor.logs):
        raise InvalidRequest.about("logs", f"This cursor was begun with logs={cursor.logs}. Begin again with none.")
    return cursor
