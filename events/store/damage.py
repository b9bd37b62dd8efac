"""Which logs are damaged, of whatever kind, and which of those an operator has closed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import orjson
import structlog
from redis.exceptions import RedisError

from eonlog.events.records import CorruptLog
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.store.schedule import MATCH_LANES
from eonlog.events.store.streams import ARCHIVED, CLOSED

log = structlog.get_logger()

MATCH_CLOSED = "match_closed"
TOURNAMENT_CLOSED = "tournament_closed"
"""The types of the events in the operators' log, from which a rebuild closes a log again."""


class ClosedMatch(CorruptLog):
    """An operator has closed this match or tournament, because its log is damaged."""

    def __init__(self, match: str, reason: str = "") -> None:
        super().__init__(match, 1, "")
        why = f" The reason given: {reason}" if reason else ""
        self.args = (f"An operator has closed {match}, since its stored log is damaged.{why}",)
        self.reason = reason


def _damaged(partition: int) -> str:
    """Hash: for each log, where and when damage was found."""
    return redis_keys.in_partition(partition, "damaged")


def _closed(partition: int) -> str:
    """Hash: for each log, `1` and then the operator's reason."""
    return redis_keys.in_partition(partition, "closed")


@dataclass(frozen=True)
class Damage:
    redis: Redis

    def note(self, stream: str, error: CorruptLog) -> None:
        """Record damage, for `/v1/status`.

        Errors are ignored: a store too full for the note must not hide the damage itself.
        """
        with suppress(RedisError):
            entry = orjson.dumps({"seq": error.seq, "cause": str(error), "since": self.redis.time()[0] * 1000})
            if not self.is_closed(stream) and self.redis.hsetnx(
                _damaged(redis_keys.partition_of(stream)), stream, entry
            ):
                log.error("corrupt_log", match=stream, seq=error.seq, cause=str(error))

    @contextmanager
    def noting(self, stream: str) -> Iterator[None]:
        """Record any damage met while a match or tournament is read. A closed one raises `ClosedMatch` instead."""
        try:
            yield
        except CorruptLog as error:
            if isinstance(error, ClosedMatch) and error.match != stream:
                error = CorruptLog(stream, 1, "the match that it was forked from is damaged, and has been closed")
            else:
                error = self.closing_of(stream) or error
            self.note(stream, error)
            raise error from None

    def cause_in(self, stream: str) -> str | None:
        entry = self.redis.hget(_damaged(redis_keys.partition_of(stream)), stream)
        return orjson.loads(entry)["cause"] if entry else None

    def age_of(self, stream: str) -> int:
        """Milliseconds since the log's damage was found, or 0."""
        entry = self.redis.hget(_damaged(redis_keys.partition_of(stream)), stream)
        return int(self.redis.time()[0] * 1000 - orjson.loads(entry)["since"]) if entry else 0

    def clear(self, stream: str) -> None:
        self.redis.hdel(_damaged(redis_keys.partition_of(stream)), stream)

    def found(self) -> dict[str, dict[str, Any]]:
        return {stream: orjson.loads(entry) for stream, entry in self._all(_damaged).items()}

    def closed(self) -> set[str]:
        return set(self._all(_closed))

    def closing_of(self, stream: str) -> ClosedMatch | None:
        stored = self.redis.hget(_closed(redis_keys.partition_of(stream)), stream)
        return ClosedMatch(stream, stored[1:].decode(errors="replace")) if stored else None

    def is_closed(self, stream: str) -> bool:
        return bool(self.redis.hexists(_closed(redis_keys.partition_of(stream)), stream))

    def close(self, stream: str, reason: str) -> None:
        """Close a damaged log.

        Its head is marked, so that no append can follow, even from a process that has a sound copy.
        """
        partition = redis_keys.partition_of(stream)
        heads = redis_keys.heads(partition)
        while True:
            head = self.redis.hget(heads, stream) or b""
            ending = f":{ARCHIVED}".encode() if head.endswith(f":{ARCHIVED}".encode()) else b""
            marked = (head or b"0:").removesuffix(ending).removesuffix(CLOSED) + CLOSED + ending
            commands: list[Command] = [
                ("HSET", heads, stream, marked),
                ("HSET", _closed(partition), stream, f"1{reason}"),
                *(("HDEL", key(partition), stream) for key in (_damaged, redis_keys.stuck)),
                *(("ZREM", redis_keys.due(partition, lane), stream) for lane in MATCH_LANES),
                # Live streams wake, see that the log is closed, and end.
                ("PUBLISH", redis_keys.APPENDS_CHANNEL, f"{stream} {2**31}"),
            ]
            if write_if(self.redis, heads, stream, head, commands):
                return

    def _all(self, key: Callable[[int], str]) -> dict[str, bytes]:
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.ALL_PARTITIONS:
            pipeline.hgetall(key(partition))
        return {stream.decode(): entry for found in pipeline.execute() for stream, entry in found.items()}
