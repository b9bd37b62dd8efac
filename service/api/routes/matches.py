from typing import Any

from flask import Response, request

from eonlog.referee.refusals import InvalidRequest
from eonlog.service.api.bodies import page, reply
from eonlog.service.api.replies import EVENT, MATCH, OBJECT, SUMMARY, TEXT, component, list_of, paged, record
from eonlog.service.api.requests import EventsQuery, MatchQuery, MatchSearch, StreamQuery
from eonlog.service.api.routes.games import CARD
from eonlog.service.api.routing import Routes, authenticator, caller, event_stream, service
from eonlog.service.live import streams
from eonlog.service.matches import queries, rendering

routes = Routes("matches", "Finding, watching and replaying matches")

_MATCH = "/v1/matches/<match_id>"
_INVITE = ("Eonlog-Invite",)
_PACK = component("MatchPack", record({"name": TEXT, "hash": TEXT, "catalogue": list_of(CARD), "contents": OBJECT}))


@routes.route("GET", "/v1/matches", query=MatchSearch, replies=paged("MatchSummaryPage", SUMMARY))
def list_matches(query: dict[str, Any]) -> Response:
    """Search the matches that I may see, newest first"""
    return reply(queries.search_matches(service(), caller(), **query))


@routes.route("GET", _MATCH, query=MatchQuery, replies=MATCH, headers=_INVITE)
def get_match(query: dict[str, Any], match_id: str) -> Response:
    """Get a match: now, at an earlier event, or as soon as it has a new one"""
    if "after" in query and query["wait"]:
        history = streams.wait_for_event(service(), caller(), match_id, query["after"], query["wait"])
    else:
        history = queries.find(service(), caller(), match_id)
    who, head = caller(), history.match
    match = queries.position(history, query["at"]) if "at" in query else head
    viewer = queries.choose_viewer(service(), who, head, query["eyes"], "match")
    return reply(rendering.match_json(service(), who, match, viewer))


@routes.route("GET", f"{_MATCH}/events", query=EventsQuery, replies=paged("EventPage", EVENT), headers=_INVITE)
def list_events(query: dict[str, Any], match_id: str) -> Response:
    """List a match's events, as the viewer may see them"""
    history = queries.find(service(), caller(), match_id)
    match = history.match
    viewer = queries.choose_viewer(service(), caller(), match, query["eyes"], "events")
    after = max(query.get("after", 0), query["cursor"])
    upto = min(match.seq, after + query["limit"])
    events = rendering.events(service(), match, history.records[after:upto], viewer)
    return page(events, str(upto) if upto < match.seq else None)


@routes.route(
    "GET",
    f"{_MATCH}/stream",
    query=StreamQuery,
    replies=TEXT,
    content_type="text/event-stream",
    headers=(*_INVITE, "Last-Event-ID"),
)
def stream_match(query: dict[str, Any], match_id: str) -> Response:
    """Follow a match as Server-Sent Events, from its first event unless told otherwise"""
    last_seen = request.headers.get("Last-Event-ID") or str(query.get("after", 0))
    if not (last_seen.isascii() and last_seen.isdigit() and len(last_seen) < 11):
        raise InvalidRequest.about("Last-Event-ID", "Send the id of the last frame that you got.")
    if query["eyes"] is not None:
        match = queries.find(service(), caller(), match_id).match
        queries.choose_viewer(service(), caller(), match, query["eyes"], "stream")
    return event_stream(streams.match_frames(service(), authenticator(), match_id, int(last_seen), query["eyes"]))


@routes.route("GET", f"{_MATCH}/pack", replies=_PACK, headers=_INVITE)
def get_match_pack(match_id: str) -> Response:
    """Get the pack that a match is played with"""
    terms = queries.find(service(), caller(), match_id).match.terms
    pack = {"name": terms.pack.name, "hash": terms.data["pack_hash"], "catalogue": terms.pack.catalogue}
    return reply(pack | {"contents": terms.pack.document["contents"]})


@routes.route("GET", f"{_MATCH}/export", replies=TEXT, content_type="application/x-ndjson", headers=_INVITE)
def export_match(match_id: str) -> Response:
    """Download a finished match's whole log"""
    export = queries.export(service(), caller(), match_id)
    disposition = {"Content-Disposition": f'attachment; filename="{export.match}.jsonl"'}
    return Response(export.to_bytes(), content_type="application/x-ndjson", headers=disposition)
