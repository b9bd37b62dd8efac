"""A webhook as a chat service takes it. No word in it is a player's, so nobody can be mentioned or pinged."""

from enum import StrEnum
from http import HTTPStatus
from typing import NamedTuple

import orjson

from eonlog.service.webhooks.messages import MATCH_ENDED, TEST, YOUR_TURN, Delivery

_SENTENCES = {
    YOUR_TURN: "It is your turn in {game}.",
    MATCH_ENDED: "Your match of {game} has ended.",
    TEST: "Your Eonlog webhook works.",
    "match.challenge": "A seat is kept for you in a match of {game}.",
    "match.paired": "Opponents have been found for {game}. Take your seat.",
    "match.offer": "There is an offer for you in {game}.",
    "match.proposal": "A player has made a proposal in {game}.",
    "match.message": "A player has said something in {game}.",
    "tournament.round_started": "A round of your {game} tournament has started.",
}
_GONE = {
    401: "The receiver answered 401: it no longer takes the token in the address.",
    403: "The receiver answered 403: it does not let this address be posted to.",
    404: "The receiver answered 404: the webhook or its channel has been deleted, or the address is wrong.",
    410: "The receiver answered 410: it is gone for good.",
}


class Form(StrEnum):
    STANDARD = "standard"
    DISCORD = "discord"
    SLACK = "slack"
    NTFY = "ntfy"

    def why_gone(self, status: int | None) -> str | None:
        """The cause, if this status means that no later message can arrive. For a standard receiver, only 410 does."""
        return _GONE.get(status or 0) if self is not Form.STANDARD or status == HTTPStatus.GONE else None


class Payload(NamedTuple):
    body: str
    headers: dict[str, str]


def payload_of(delivery: Delivery, form: Form, site: str | None, titles: dict[str, str]) -> Payload:
    """What to send for a delivery. `site` is where the player opens the web table, and `titles` names the games."""
    if form is Form.STANDARD:
        return Payload(delivery.body, {})
    data = orjson.loads(delivery.body)["data"]
    sentence = _SENTENCES[delivery.type].format(game=titles.get(data.get("game"), "a game"))
    pages = [
        f"/{page}/{data[name]}" for name, page in (("match", "matches"), ("tournament", "tournaments")) if name in data
    ]
    link = site + pages[0] if site and pages else None
    if form is Form.NTFY:
        headers = {"Content-Type": "text/plain; charset=utf-8", "Title": "Eonlog"}
        return Payload(sentence, headers | ({"Click": link} if link else {}))
    text = f"{sentence} {link}" if link else sentence
    body = {"content": text, "allowed_mentions": {"parse": []}} if form is Form.DISCORD else {"text": text}
    return Payload(orjson.dumps(body).decode(), {})
