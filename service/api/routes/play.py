"""Routes that write to matches: create, fork, join, act, leave, and the operators' interventions."""

import re
from collections.abc import Callable
from functools import partial

import orjson

from eonlog.events.records import Record
from eonlog.games.kit import Answer
from eonlog.loop import try_on_loop
from eonlog.referee import commands as referee
from eonlog.referee import proposals, rewinds
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.reply_schemas import MATCH
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import (
    Intervention,
    Joining,
    NewFork,
    NewMatch,
    PromptAnswer,
    Resumption,
    Rewinding,
    Signable,
)
from eonlog.service.matches.writer import Written

routes = Routes("play", "Creating, joining and playing matches")

_CREATORS = (Role.PLAYER, Role.OPERATOR)
_MATCH = "/v1/matches/<match_id>"
_INVITE = ("Eonlog-Invite",)
_ONCE = ("Idempotency-Key",)
_MINIMAL = re.compile(r'(?i)(^|,)\s*return\s*=\s*"?minimal"?\s*($|[,;])')
"""Finds `return=minimal` in a `Prefer` header (RFC 7240)."""


@routes.route("POST", "/v1/matches", roles=_CREATORS, body=NewMatch, replies=MATCH, status=201, headers=_ONCE)
async def create_match(request: Request) -> Reply:
    """Create a match. To play in it, join it afterwards"""
    key = request.headers.get("idempotency-key")
    match = await request.service.commands.create(request.caller, request.body, key)
    return await try_on_loop(_created, request, match)


@routes.route("POST", f"{_MATCH}/forks", roles=(), body=NewFork, replies=MATCH, status=201, headers=_INVITE + _ONCE)
def fork_match(request: Request, match_id: str) -> Reply:
    """Create an unrated match that goes on from an event of a finished one"""
    return _created(
        request,
        request.service.commands.fork(request.caller, match_id, request.body, request.headers.get("idempotency-key")),
    )


@routes.route("POST", f"{_MATCH}/join", roles=(Role.PLAYER,), body=Joining, replies=MATCH, headers=_INVITE)
async def join_match(request: Request, match_id: str) -> Reply:
    """Take a seat. The last join starts the match"""
    match, record = await request.service.commands.join(request.caller, match_id, **request.body)
    return await try_on_loop(_with_receipt, request, match, record)


# `Prefer` is not declared as a parameter, since a generated client would send it and then expect a match.
@routes.route("POST", f"{_MATCH}/actions", roles=(), body=PromptAnswer, replies=MATCH, is_action=True)
async def take_action(request: Request, match_id: str) -> Reply:
    """Answer my prompt. Sending it again is safe. With `Prefer: return=minimal`, the reply is a `MinimalReply`"""
    prompt_id, answer = request.body["prompt"], Answer(request.body["action"], request.body["args"])
    match, record = await request.service.commands.answer(
        request.caller, match_id, prompt_id, answer, request.body["signed"]
    )
    if _MINIMAL.search(request.headers.get("prefer", "")):
        minimal = {"seq": match.seq, "hash": match.hash, "receipt": record.receipt(match_id)}
        return reply(minimal, headers={"Preference-Applied": "return=minimal"})
    return await try_on_loop(_with_receipt, request, match, record)


@routes.route("POST", f"{_MATCH}/leave", roles=(), body=Signable, replies=MATCH, while_suspended=True)
def leave_match(request: Request, match_id: str) -> Reply:
    """Give up my seat before the match starts"""
    return _as_seat(request, match_id, referee.leave, "player_left")


@routes.route("POST", f"{_MATCH}/resign", roles=(), body=Signable, replies=MATCH, while_suspended=True)
def resign_match(request: Request, match_id: str) -> Reply:
    """Resign. A bot plays on in my seat, which cannot win"""
    return _as_seat(request, match_id, referee.resign, "player_resigned")


@routes.route("POST", f"{_MATCH}/return", roles=(), body=Signable, replies=MATCH)
def return_to_match(request: Request, match_id: str) -> Reply:
    """Take my seat back from its stand-in"""
    return _as_seat(request, match_id, referee.take_seat_back, "player_returned")


@routes.route("POST", f"{_MATCH}/pause", roles=(Role.OPERATOR,), body=Intervention, replies=MATCH)
def pause_match(request: Request, match_id: str) -> Reply:
    """Stop a match and its clocks"""
    return _intervene(request, match_id, referee.pause, "paused")


@routes.route("POST", f"{_MATCH}/resume", roles=(), body=Resumption, replies=MATCH)
def resume_match(request: Request, match_id: str) -> Reply:
    """Go on with a paused match. An operator may end any pause; a player, one that the players agreed on"""
    if not request.caller.is_operator:
        return _as_seat(request, match_id, proposals.resume, "match_resumed")
    return _intervene(request, match_id, referee.resume, "running")


@routes.route("POST", f"{_MATCH}/cancel", roles=(), body=Intervention, replies=MATCH)
def cancel_match(request: Request, match_id: str) -> Reply:
    """End a match with no winner. Its creator may while it is open; an operator, at any time"""
    return _intervene(request, match_id, referee.cancel, "cancelled")


@routes.route("POST", f"{_MATCH}/rewind", roles=(Role.OPERATOR,), body=Rewinding, replies=MATCH)
def rewind_match(request: Request, match_id: str) -> Reply:
    """Put an unfinished match back as it was after an event, and unrate it. The same request again does nothing"""
    return _intervene(request, match_id, partial(rewinds.rewind, to=request.body["to"]), "rewound for that reason")


def _intervene(request: Request, match_id: str, command: Callable[[Draft, str], None], state: str) -> Reply:
    written = request.service.commands.as_operator(request.caller, match_id, command, request.body["reason"])
    answer = _written(request, written)
    if written.records:
        return answer
    return reply(orjson.loads(bytes(answer.body)) | {"unchanged": f"The match is already {state}."})


def _as_seat(
    request: Request, match_id: str, command: Callable[[Draft, int], None], repeats: str | None = None
) -> Reply:
    signed = request.body["signed"]
    return _written(request, request.service.commands.as_seat(request.caller, match_id, command, signed, repeats))


def _created(request: Request, match: Match) -> Reply:
    return reply(request.service.renderer.match(request.caller, match), 201, {"Location": f"/v1/matches/{match.id}"})


def _written(request: Request, written: Written) -> Reply:
    return _with_receipt(request, written.match, written.records[0] if written.records else None)


def _with_receipt(request: Request, match: Match, record: Record | None) -> Reply:
    return reply(request.service.renderer.match(request.caller, match, receipt_of=record))
