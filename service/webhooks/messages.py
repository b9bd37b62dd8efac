"""What a webhook says, and its signature, in the Standard Webhooks form. It holds nothing of the view or the prompt."""

import hmac
import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import orjson

from eonlog.events.records import Event
from eonlog.projections.matches.views import timestamp
from eonlog.referee.clocks import Question
from eonlog.referee.match import Match

YOUR_TURN = "match.your_turn"
MATCH_ENDED = "match.ended"
TEST = "webhook.test"
DEFAULT_EVENTS = (YOUR_TURN, MATCH_ENDED)
NOTICE_EVENTS = {kind: f"match.{kind}" for kind in ("challenge", "paired", "offer", "proposal", "message")} | {
    "round_started": "tournament.round_started"
}
"""The webhook's event for each type of notice."""
EVENTS = (*DEFAULT_EVENTS, *NOTICE_EVENTS.values())

_SECRET_PREFIX = "whsec_"


@dataclass(frozen=True)
class Delivery:
    id: str
    """The same for the same news, so a receiver knows a repeat, whichever worker sends it."""
    player: str
    type: str
    body: str
    attempts: int = 0


def turn_notices(before: Match, match: Match, cause: Event, now: int) -> Iterator[Delivery]:
    """A delivery for each player who is newly waited for after one command, whose first event is `cause`."""
    for number, seat in enumerate(match.seats):
        question = seat.question
        if question and question.awaited and seat.player and not seat.bot and _is_news(before, number, question, cause):
            data = _about(match, number) | {"prompt": question.id, "deadline": timestamp(match.shown_deadline(number))}
            yield notice_delivery(YOUR_TURN, seat.player, f"{match.id} {match.seq}", now, data)


def _is_news(before: Match, number: int, question: Question, cause: Event) -> bool:
    """Whether a seat that is waited for has a prompt that its player cannot be expected to know of."""
    seat = before.seats[number]
    if seat.bot or not (seat.question and seat.question.awaited) or cause["type"] == "match_resumed":
        return True
    has_just_moved = cause["type"] == "action_taken" and cause["seat"] == number
    return question.id != seat.question.id and not has_just_moved


def ending_notices(match: Match) -> Iterator[Delivery]:
    for number, seat in enumerate(match.seats):
        if seat.player and match.finished and not match.terms.imported:
            yield notice_delivery(
                MATCH_ENDED, seat.player, match.id, match.at, _about(match, number) | {"outcome": match.outcome}
            )


def _about(match: Match, seat: int) -> dict[str, Any]:
    return {"match": match.id, "game": match.terms.game.id, "seq": match.seq, "seat": seat}


def trial_notice(player: str, now: int) -> Delivery:
    return notice_delivery(TEST, player, secrets.token_hex(16), now, {})


def notice_delivery(kind: str, player: str, news: str, at: int, data: dict[str, Any]) -> Delivery:
    message_id = "msg_" + sha256(f"{kind} {player} {news}".encode()).hexdigest()[:32]
    body = {"type": kind, "timestamp": timestamp(at), "data": {"player": player, **data}}
    return Delivery(message_id, player, kind, orjson.dumps(body).decode())


def new_secret() -> str:
    return _SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signed_headers(delivery: Delivery, secret: str, now: int) -> dict[str, str]:
    """The headers that sign one attempt. Each is signed afresh, since receivers refuse an old timestamp."""
    seconds, key = now // 1000, b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{delivery.id}.{seconds}.{delivery.body}".encode(), "sha256")
    return {
        "webhook-id": delivery.id,
        "webhook-timestamp": str(seconds),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
