"""Routes that read matches: search, state, events, stream, pack and export."""

from eonlog.loop import in_thread, on_loop, try_on_loop
from eonlog.pacing import paced
from eonlog.referee.refusals import InvalidRequest
from eonlog.service.api.downloads import JSON_LINES, PLAIN_TEXT, download
from eonlog.service.api.messages import Reply, Request, event_stream, page, parted_page, reply, without_secrets
from eonlog.service.api.reply_schemas import (
    EVENT,
    MATCH,
    OBJECT,
    SUMMARY,
    TEXT,
    component,
    frames,
    list_of,
    paged,
    record,
)
from eonlog.service.api.routes.games import CARD
from eonlog.service.api.routing import EVENT_STREAM, Limit, Routes
from eonlog.service.api.schemas import EventsQuery, MatchQuery, MatchSearch, StreamQuery
from eonlog.service.matches.parts import parted
from eonlog.service.matches.queries import position
from eonlog.service.matches.rendering import event_parts

routes = Routes("matches", "Finding, watching and replaying matches")

_MATCH = "/v1/matches/<match_id>"
_INVITE = ("Eonlog-Invite",)
_FRAMES = frames(
    "MatchFrame", {"event": component("MatchNews", record({"event": EVENT}, {"match": MATCH})), "end": OBJECT}
)
_PACK = component("MatchPack", record({"name": TEXT, "hash": TEXT, "catalogue": list_of(CARD), "contents": OBJECT}))


@routes.route("GET", "/v1/matches", query=MatchSearch, replies=paged("MatchSummaryPage", SUMMARY))
def list_matches(request: Request) -> Reply:
    """Search the matches that I may see, newest first"""
    found = request.service.queries.search_matches(request.caller, **request.query)
    return page(found["items"], found["next"])


@routes.route("GET", _MATCH, query=MatchQuery, replies=MATCH, headers=_INVITE, limit=Limit.SLOT)
async def get_match(request: Request, match_id: str) -> Reply:
    """Get a match: now, at an earlier event, or as soon as it has a new one"""
    service, query = request.service, request.query
    if "after" in query and query["wait"]:
        history = await service.streams.wait_for_event(request.caller, match_id, query["after"], query["wait"])
    else:
        history = await service.queries.find(request.caller, match_id)
    caller = await try_on_loop(request.authenticate)  # The token may have been revoked meanwhile.
    earlier = (await in_thread(position, history, query["at"])) if "at" in query else None
    _, head, viewer = await service.looks.choose_viewer(caller, history, query["eyes"], "match")
    match = earlier or head
    rematch = (await in_thread(service.agreements.rematch_of, match)) if match.finished else None
    return reply(await try_on_loop(service.renderer.match, caller, match, viewer, None, rematch))


@routes.route("GET", f"{_MATCH}/events", query=EventsQuery, replies=paged("EventPage", EVENT), headers=_INVITE)
def list_events(request: Request, match_id: str) -> Reply:
    """List a match's events, as the viewer may see them"""
    service, caller = request.service, request.caller
    history = on_loop(service.queries.find(caller, match_id))
    history, match, viewer = on_loop(service.looks.choose_viewer(caller, history, request.query["eyes"], "events"))
    after = max(request.query.get("after", 0), request.query["cursor"])
    upto = min(match.seq, after + request.query["limit"])
    events = service.renderer.events(match, history.records[after:upto], viewer)
    return parted_page(
        (parted(*event_parts(match, event)) for event in paced(events)), str(upto) if upto < match.seq else None
    )


@routes.route(
    "GET",
    f"{_MATCH}/stream",
    query=StreamQuery,
    replies=_FRAMES,
    content_type=EVENT_STREAM,
    limit=Limit.SLOT,
    headers=(*_INVITE, "Last-Event-ID"),
)
async def stream_match(request: Request, match_id: str) -> Reply:
    """Follow a match as Server-Sent Events, from its first event unless told otherwise"""
    service, eyes = request.service, request.query["eyes"]
    last_seen = request.headers.get("last-event-id") or str(request.query.get("after", 0))
    if not (last_seen.isascii() and last_seen.isdigit() and len(last_seen) < 11):
        raise InvalidRequest.about("Last-Event-ID", "Send the id of the last frame that you got.")
    return event_stream(service.streams.events(request.authenticate, match_id, int(last_seen), eyes))


@routes.route("GET", f"{_MATCH}/pack", replies=_PACK, headers=_INVITE)
def get_match_pack(request: Request, match_id: str) -> Reply:
    """Get the pack that a match is played with"""
    terms = on_loop(request.service.queries.find(request.caller, match_id)).match.terms
    pack = {"name": terms.pack.name, "hash": terms.data["pack_hash"], "catalogue": terms.pack.catalogue}
    return without_secrets(reply(pack | {"contents": terms.pack.document["contents"]}))


@routes.route("GET", f"{_MATCH}/export", replies=TEXT, content_type=JSON_LINES, or_as=PLAIN_TEXT, headers=_INVITE)
def export_match(request: Request, match_id: str) -> Reply:
    """Download a finished match's whole log"""
    export = request.service.queries.export(request.caller, match_id)
    answer = download(request, export.to_bytes(paced), JSON_LINES, PLAIN_TEXT, f"{export.match}.jsonl")
    return without_secrets(answer) if export.records[-1].event["type"] == "match_ended" else answer
