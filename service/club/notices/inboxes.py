"""Each player's newest notices. A notice says only where to look, so losing one loses nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import orjson

from eonlog.events.redis.connection import Command, Redis, write_all
from eonlog.events.redis.redis_keys import APPENDS_CHANNEL
from eonlog.projections.matches.views import timestamp
from eonlog.service.webhooks.messages import NOTICE_EVENTS, notice_delivery
from eonlog.service.webhooks.outbox import NOTICE_SPACE, Outbox
from eonlog.service.webhooks.subscriptions import Subscriptions

MOST_KEPT = 200
_KEPT_SECONDS = 30 * 24 * 3600
_UNREAD_FOR_MS = 7 * 24 * 3600 * 1000


class Kind(StrEnum):
    CHALLENGE = "challenge"
    PAIRED = "paired"
    OFFER = "offer"
    PROPOSAL = "proposal"
    REFUSED = "refused"
    MESSAGE = "message"
    MATCH_ENDED = "match_ended"
    ROUND_STARTED = "round_started"
    RULING = "ruling"
    SUSPENDED = "suspended"


class Notice(NamedTuple):
    player: str
    kind: Kind
    about: dict[str, str]
    """`game`, and `match` or `tournament` or both.

    A suspension has `reason`, and an empty `game` and `tournament` for clients.
    """
    cause: str
    """Names what caused the notice. It is the same in every worker, so that a webhook's receiver knows a repeat."""
    until_read: dict[str, str] | None = None
    """For a notice that stays on the agenda until marked as read: `by` whom it is, and what else to show there."""


def topic_of(player: str) -> str:
    return f"notices:{player}"


@dataclass(frozen=True)
class Inboxes:
    redis: Redis
    subscriptions: Subscriptions
    now: Callable[[], int]

    def sending(self, notices: Sequence[Notice]) -> Iterator[Command]:
        """Commands that store these notices, wake their readers and queue their webhooks."""
        webhooks, now = self.subscriptions.of({notice.player for notice in notices}), self.now()
        for player, kind, about, cause, until_read in notices:
            item = orjson.dumps({"type": kind, **about, "at": timestamp(now)})
            more = ("until_read", orjson.dumps(until_read)) if until_read else ()
            yield "XADD", _inbox(player), "MAXLEN", MOST_KEPT, "*", "item", item, *more
            yield "EXPIRE", _inbox(player), _KEPT_SECONDS
            yield "PUBLISH", APPENDS_CHANNEL, f"{topic_of(player)} 0"
            webhook, event = webhooks.get(player), NOTICE_EVENTS.get(kind)
            if webhook and webhook.active and event in webhook.events:
                yield from Outbox(self.redis, NOTICE_SPACE).adding(
                    notice_delivery(event, player, cause, now, about), now
                )

    def send(self, notices: Sequence[Notice]) -> None:
        for command in self.sending(notices):
            self.redis.execute_command(*command)

    def read(self, player: str, cursor: str) -> dict[str, Any]:
        entries = self.redis.xrange(_inbox(player), f"({cursor}")
        items = [orjson.loads(fields[b"item"]) for _, fields in entries]
        return {"items": items, "cursor": entries[-1][0].decode() if entries else cursor}

    def unread(self, player: str) -> list[dict[str, str]]:
        """The notices that wait to be marked as read: the last of each type in each match, newest first."""
        last = {}
        for entry, fields in self.redis.xrange(_inbox(player)):
            if b"until_read" in fields:
                item = orjson.loads(fields[b"item"]) | orjson.loads(fields[b"until_read"]) | {"id": entry.decode()}
                last[item["type"], item["match"]] = item
        read = {each.decode() for each in self.redis.lrange(_read(player), 0, -1)} if last else set()
        oldest = timestamp(self.now() - _UNREAD_FOR_MS)
        found = [each for each in last.values() if each["id"] not in read and each["at"] > oldest]
        return sorted(found, key=lambda each: each["at"], reverse=True)

    def mark_read(self, player: str, notice_id: str) -> None:
        if any(each["id"] == notice_id for each in self.unread(player)):
            key = _read(player)
            write_all(
                self.redis, [("LPUSH", key, notice_id), ("LTRIM", key, 0, MOST_KEPT), ("EXPIRE", key, _KEPT_SECONDS)]
            )

    def forget(self, player: str) -> None:
        self.redis.delete(_inbox(player), _read(player))


def _read(player: str) -> str:
    """List: the ids of the notices that the player has marked as read."""
    return NOTICE_SPACE.key("read", player)


def _inbox(player: str) -> str:
    return NOTICE_SPACE.key("inbox", player)
