"""What a webhook says, and its signature, in the Standard Webhooks form. It holds nothing of the view or the prompt."""

import hmac
import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import orjson

from eonlog.projections.matches.views import timestamp

YOUR_TURN = "match.your_turn"
MATCH_ENDED = "match.ended"
TEST = "webhook.test"
EVENTS = (YOUR_TURN, MATCH_ENDED)

_SECRET_PREFIX = "whsec_"


@dataclass(frozen=True)
class Delivery:
    id: str
    """It follows from the news, so a receiver knows a repeat, whichever worker sends it."""
    player: str
    type: str
    body: str
    attempts: int = 0


def turn_notices(entry: dict[str, Any], now: int) -> Iterator[Delivery]:
    """From an entry of the `turns` feed."""
    for prompt in entry["prompts"]:
        data = {"match": entry["match"], "game": entry["game"], "seq": entry["seq"], "seat": prompt["seat"]}
        data |= {"prompt": prompt["id"], "deadline": timestamp(prompt["deadline"])}
        yield _delivery(YOUR_TURN, prompt["player"], f"{entry['match']} {entry['seq']}", now, data)


def ending_notices(summary: dict[str, Any], now: int) -> Iterator[Delivery]:
    """From an entry of the `changes` feed, of a match that has ended."""
    for seat in summary["seats"]:
        if seat["player"]:
            data = {"match": summary["id"], "game": summary["game"], "seq": summary["end"]["seq"], "seat": seat["seat"]}
            data["outcome"] = summary["outcome"]
            yield _delivery(MATCH_ENDED, seat["player"], summary["id"], summary["end"]["at"], data)


def trial_notice(player: str, now: int) -> Delivery:
    return _delivery(TEST, player, secrets.token_hex(16), now, {})


def _delivery(kind: str, player: str, news: str, at: int, data: dict[str, Any]) -> Delivery:
    message_id = "msg_" + sha256(f"{kind} {player} {news}".encode()).hexdigest()[:32]
    body = {"type": kind, "timestamp": timestamp(at), "data": {"player": player, **data}}
    return Delivery(message_id, player, kind, orjson.dumps(body).decode())


def new_secret() -> str:
    return _SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signed_headers(delivery: Delivery, secret: str, now: int) -> dict[str, str]:
    """Each attempt is signed afresh, since receivers refuse an old timestamp."""
    seconds, key = now // 1000, b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{delivery.id}.{seconds}.{delivery.body}".encode(), "sha256")
    return {
        "webhook-id": delivery.id,
        "webhook-timestamp": str(seconds),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
