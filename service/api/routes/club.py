"""Routes for seeks, table talk, mutes, the agenda and notices."""

from functools import partial

from marshmallow import Schema, fields, validate

from eonlog.loop import in_thread, try_on_loop
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.reply_schemas import CLOCK, FLAG, PLAYER, TEXT, TIME, WHOLE, component, list_of, or_null, record
from eonlog.service.api.routing import Limit, Routes
from eonlog.service.api.schemas import MOST_WAIT_SECONDS, ClockSetting, Flag, Nothing, Whole, shown_to_others
from eonlog.service.club import talk
from eonlog.service.club.notices import agenda, inboxes
from eonlog.service.club.seeks.board import LAPSE_MS, PRESENT_MS

routes = Routes("club", "Finding opponents, table talk, and notices")

MOST_MESSAGE_LETTERS = 500
_PLAYERS = (Role.PLAYER,)
_MESSAGES = "/v1/matches/<match_id>/messages"

SEEK = component(
    "Seek",
    record(
        {"match": or_null(TEXT)}, {"game": TEXT, "seats": WHOLE, "clock": or_null(CLOCK), "since": TIME, "live": FLAG}
    ),
)
MESSAGE = component("Message", record({"seq": WHOLE, "player": PLAYER, "seat": WHOLE, "at": TIME, "text": TEXT}))
_MESSAGE_PAGE = component("MessagePage", record({"items": list_of(MESSAGE), "after": WHOLE}))
_KIND = TEXT | {"description": f"Today one of {', '.join(inboxes.Kind)}"}
_REASON = TEXT | {"description": "Of a ruling, or of a suspension, whose `game` and `tournament` are empty"}
_ABOUT = {"match": TEXT, "tournament": TEXT, "reason": _REASON}
NOTICE = component("Notice", record({"type": _KIND, "game": TEXT, "at": TIME}, _ABOUT))
_NOTICE_PAGE = component("NoticePage", record({"items": list_of(NOTICE), "cursor": TEXT}))
_WAITS = {
    "id": TEXT | {"description": "The same for as long as it waits"},
    "type": TEXT | {"description": f"Today one of {', '.join(agenda.Waits)}"},
    "match": TEXT,
    "game": TEXT,
    "players": list_of(PLAYER) | {"description": "Who it is from or, for a turn, a round or a pairing, the rivals"},
    "until": or_null(TIME) | {"description": "The deadline of a turn or a round"},
}
_OF_SOME = {
    "kind": TEXT | {"description": "Of the proposal"},
    "tournament": TEXT,
    "title": or_null(TEXT),
    "round": WHOLE,
}
_AGENDA = component("Agenda", record({"items": list_of(component("AgendaItem", record(_WAITS, _OF_SOME)))}))
_MUTED = component("Muted", record({"muted": list_of(TEXT)}))


class NewSeek(Schema):
    game = fields.String(required=True, validate=validate.Length(1, 64))
    seats = Whole(required=True, validate=validate.Range(min=2), metadata={"description": "How many, with me"})
    clock = fields.Nested(ClockSetting, allow_none=True, metadata={"description": "Left out: the game's default"})
    live = Flag(
        load_default=False,
        metadata={"description": "I keep asking, and will join within 10 seconds. Do not pair me once I have gone"},
    )


class NewMessage(Schema):
    text = fields.String(
        required=True, validate=[validate.Length(1, MOST_MESSAGE_LETTERS), shown_to_others("A message")]
    )


class Waiting(Schema):
    wait = fields.Float(
        load_default=0,
        validate=validate.Range(0, MOST_WAIT_SECONDS),
        metadata={"description": "Seconds to wait for news"},
    )


class MessagesQuery(Waiting):
    after = fields.Integer(load_default=0, validate=validate.Range(0, 10**9), metadata={"description": "A `seq`"})


class NoticesQuery(Waiting):
    cursor = fields.String(
        load_default="",
        validate=validate.Regexp(r"(?a)(\d{1,18}-\d{1,18})?\Z", error="Send a cursor whole, as it was given."),
        metadata={"description": "The last one that you were given. Left out: all that are kept"},
    )


@routes.route("PUT", "/v1/me/seek", roles=_PLAYERS, body=NewSeek, replies=SEEK)
def seek_opponents(request: Request) -> Reply:
    """Look for opponents. When the reply shows a `match`, join it"""
    return reply(request.service.matchmaker.seek(request.caller.require().id, request.body))


@routes.route("GET", "/v1/me/seek", roles=_PLAYERS, query=Waiting, replies=SEEK, limit=Limit.SLOT)
async def get_my_seek(request: Request) -> Reply:
    """Ask whether I have been paired. A seek lapses a minute after its last request"""
    player, service = request.caller.require().id, request.service
    asked = await in_thread(service.seeks.peek, player)
    seek = await service.waiting.poll(
        inboxes.topic_of(player),
        request.caller,
        # Only a new request shows that the player is still there.
        min(request.query["wait"], PRESENT_MS / 1000 / 4) if asked and asked.live else request.query["wait"],
        partial(in_thread, service.matchmaker.look, player),
        lambda found: found["match"] is not None,
        lambda: LAPSE_MS / 1000 / 4,
    )
    await try_on_loop(request.authenticate)  # The token may have been revoked meanwhile.
    return reply(seek)


@routes.route("DELETE", "/v1/me/seek", roles=_PLAYERS, replies=SEEK, while_suspended=True)
def stop_seeking(request: Request) -> Reply:
    """Stop looking for opponents. If I was paired first, the reply shows the `match`"""
    return reply(request.service.matchmaker.give_up(request.caller.require().id))


@routes.route("POST", _MESSAGES, roles=(), body=NewMessage, replies=MESSAGE, status=201, headers=("Idempotency-Key",))
def send_message(request: Request, match_id: str) -> Reply:
    """Say something to the other players of a match"""
    key = request.headers.get("idempotency-key")
    return reply(request.service.talk.say(request.caller, match_id, request.body["text"], key), 201)


@routes.route("GET", _MESSAGES, roles=(), query=MessagesQuery, replies=_MESSAGE_PAGE, limit=Limit.SLOT)
async def read_messages(request: Request, match_id: str) -> Reply:
    """Read a match's talk, without the players whom I have muted. Send the reply's `after` to get what follows"""
    page = await request.service.waiting.poll(
        talk.topic_of(match_id),
        request.caller,
        request.query["wait"],
        lambda: in_thread(lambda: request.service.talk.read(request.authenticate(), match_id, request.query["after"])),
        lambda found: bool(found["items"]),
    )
    return reply(page)


@routes.route("GET", "/v1/me/mutes", roles=_PLAYERS, replies=_MUTED)
def list_muted(request: Request) -> Reply:
    """List the players whom I have muted"""
    account = request.service.accounts.get(request.caller.require().id)
    return reply({"muted": account.muted if account else []})


@routes.route("PUT", "/v1/me/mutes/<player_id>", roles=_PLAYERS, body=Nothing, replies=_MUTED)
def mute_player(request: Request, player_id: str) -> Reply:
    """Hide a player's talk and challenges from me, and keep them from my tables. They are not told"""
    return reply({"muted": request.service.talk.mute(request.caller, player_id, True)})


@routes.route("DELETE", "/v1/me/mutes/<player_id>", roles=_PLAYERS, replies=_MUTED)
def unmute_player(request: Request, player_id: str) -> Reply:
    """Hear a player again"""
    return reply({"muted": request.service.talk.mute(request.caller, player_id, False)})


@routes.route("GET", "/v1/me/agenda", roles=_PLAYERS, replies=_AGENDA)
def get_my_agenda(request: Request) -> Reply:
    """List all that waits for me, the most pressing first: rounds, challenges, proposals, turns and unread talk"""
    return reply({"items": request.service.agenda.of(request.caller.require())})


@routes.route("DELETE", "/v1/me/agenda/<key>", roles=_PLAYERS, replies=_AGENDA, while_suspended=True)
def mark_as_read(request: Request, key: str) -> Reply:
    """Mark the `message` or `refused` that has this `id` as read. The others go when they are answered"""
    request.service.inboxes.mark_read(request.caller.require().id, key)
    return get_my_agenda(request)


@routes.route("GET", "/v1/me/notices", roles=(), query=NoticesQuery, replies=_NOTICE_PAGE, limit=Limit.SLOT)
async def read_notices(request: Request) -> Reply:
    """Read my notices, oldest first"""
    player, service = request.caller.require().id, request.service
    page = await service.waiting.poll(
        inboxes.topic_of(player),
        request.caller,
        request.query["wait"],
        partial(in_thread, service.inboxes.read, player, request.query["cursor"] or "0-0"),
        lambda found: bool(found["items"]),
    )
    await try_on_loop(request.authenticate)
    return reply(page)
