"""What operators did, chained and signed like a match."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from redis.exceptions import ResponseError

from eonlog.events.records import FORMAT_VERSION, NO_EVENTS, Event, Record, Sealed
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import record_of, seal_of

LOG_NAME = "operators"
"""It stands where a match's id would, in events and in signatures."""


@dataclass(frozen=True)
class OperatorsLog:
    redis: Redis
    keyring: Keyring
    now: Callable[[], int]

    def note(self, event_type: str, data: dict[str, Any]) -> Record:
        while True:
            last = self.last()
            head = last.head if last else NO_EVENTS
            event: Event = {
                "v": FORMAT_VERSION,
                "match": LOG_NAME,
                "seq": head.seq + 1,
                "at": max(self.now(), last.event["at"] if last else 0),
                "prev": head.hash,
                "salt": secrets.token_hex(16),
                "type": event_type,
                "seat": None,
                "data": data,
                "effects": [],
            }
            record = self.keyring.sign(Sealed.of(event))
            try:
                entry = {"event": record.body, "seal": seal_of(record)}
                self.redis.xadd(redis_keys.OPERATORS_LOG, entry, id=f"{record.seq}-0")
            except ResponseError as error:
                if "equal or smaller" not in str(error):  # That one means that another writer was first.
                    raise
            else:
                return record

    def last(self) -> Record | None:
        return next(iter(_records(self.redis.xrevrange(redis_keys.OPERATORS_LOG, count=1))), None)

    def read(self, after: int = 0, limit: int | None = None) -> list[Record]:
        return _records(self.redis.xrange(redis_keys.OPERATORS_LOG, f"{after + 1}-0", "+", limit))


def _records(entries: list[tuple[bytes, dict[bytes, bytes]]]) -> list[Record]:
    return [record_of(LOG_NAME, at, entry.get(b"event", b""), entry.get(b"seal", b"")) for at, entry in entries]
