from collections.abc import Callable
from typing import Any

from flask import Response, request

from eonlog.events.records import Record
from eonlog.games.kit import Answer
from eonlog.referee import commands as referee
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match
from eonlog.service.accounts.records import Role
from eonlog.service.api.bodies import reply
from eonlog.service.api.replies import MATCH
from eonlog.service.api.requests import Intervention, Joining, NewFork, NewMatch, Nothing, PromptAnswer
from eonlog.service.api.routing import Routes, caller, service
from eonlog.service.matches import commands, rendering
from eonlog.service.matches.answers import answer_prompt
from eonlog.service.matches.writer import Written

routes = Routes("play", "Creating, joining and playing matches")

_CREATORS = (Role.PLAYER, Role.OPERATOR)
_MATCH = "/v1/matches/<match_id>"
_INVITE = ("Eonlog-Invite",)
_ONCE = ("Idempotency-Key",)


@routes.route("POST", "/v1/matches", roles=_CREATORS, body=NewMatch, replies=MATCH, status=201, headers=_ONCE)
def create_match(body: dict[str, Any]) -> Response:
    """Create a match. To play in it, join it afterwards"""
    return _created(commands.create_match(service(), caller(), body, request.headers.get("Idempotency-Key")))


@routes.route("POST", f"{_MATCH}/forks", roles=(), body=NewFork, replies=MATCH, status=201, headers=_INVITE + _ONCE)
def fork_match(body: dict[str, Any], match_id: str) -> Response:
    """Create an unrated match that goes on from an event of a finished one"""
    return _created(commands.fork_match(service(), caller(), match_id, body, request.headers.get("Idempotency-Key")))


@routes.route("POST", f"{_MATCH}/join", roles=(Role.PLAYER,), body=Joining, replies=MATCH, headers=_INVITE)
def join_match(body: dict[str, Any], match_id: str) -> Response:
    """Take a seat. The last join starts the match"""
    return _with_receipt(*commands.join(service(), caller(), match_id, **body))


@routes.route("POST", f"{_MATCH}/actions", roles=(), body=PromptAnswer, replies=MATCH)
def take_action(body: dict[str, Any], match_id: str) -> Response:
    """Answer my prompt. Sending the same answer again is safe, and gives the first receipt"""
    answer = Answer(body["action"], body["args"])
    return _with_receipt(*answer_prompt(service(), caller(), match_id, body["prompt"], answer))


@routes.route("POST", f"{_MATCH}/leave", roles=(), body=Nothing, replies=MATCH)
def leave_match(_: dict[str, Any], match_id: str) -> Response:
    """Give up my seat before the match starts"""
    return _as_seat(match_id, referee.leave)


@routes.route("POST", f"{_MATCH}/resign", roles=(), body=Nothing, replies=MATCH)
def resign_match(_: dict[str, Any], match_id: str) -> Response:
    """Resign. A bot plays on in my seat, which cannot win"""
    return _as_seat(match_id, referee.resign)


@routes.route("POST", f"{_MATCH}/return", roles=(), body=Nothing, replies=MATCH)
def return_to_match(_: dict[str, Any], match_id: str) -> Response:
    """Take my seat back from its stand-in"""
    return _as_seat(match_id, referee.take_seat_back)


@routes.route("POST", f"{_MATCH}/pause", roles=(Role.OPERATOR,), body=Intervention, replies=MATCH)
def pause_match(body: dict[str, Any], match_id: str) -> Response:
    """Stop a match and its clocks"""
    return _written(commands.as_operator(service(), caller(), match_id, referee.pause, body["reason"]))


@routes.route("POST", f"{_MATCH}/resume", roles=(Role.OPERATOR,), body=Intervention, replies=MATCH)
def resume_match(body: dict[str, Any], match_id: str) -> Response:
    """Go on with a paused match"""
    return _written(commands.as_operator(service(), caller(), match_id, referee.resume, body["reason"]))


@routes.route("POST", f"{_MATCH}/cancel", roles=(), body=Intervention, replies=MATCH)
def cancel_match(body: dict[str, Any], match_id: str) -> Response:
    """End a match with no winner. Its creator may while it is open; an operator, at any time"""
    return _written(commands.as_operator(service(), caller(), match_id, referee.cancel, body["reason"]))


def _as_seat(match_id: str, command: Callable[[Draft, int], None]) -> Response:
    return _written(commands.as_seat(service(), caller(), match_id, command))


def _created(match: Match) -> Response:
    return reply(rendering.match_json(service(), caller(), match), 201, {"Location": f"/v1/matches/{match.id}"})


def _written(written: Written) -> Response:
    return _with_receipt(written.match, written.records[0] if written.records else None)


def _with_receipt(match: Match, record: Record | None) -> Response:
    return reply(rendering.match_json(service(), caller(), match, receipt_of=record))
