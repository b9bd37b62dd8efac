"""Which matches have a damaged log, and which of those an operator has closed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import orjson

from eonlog.events.records import CorruptLog
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.store.schedule import MATCH_LANES
from eonlog.events.store.streams import ARCHIVED, CLOSED

MATCH_CLOSED = "match_closed"
"""The type of the event in the operators' log, from which a rebuild closes the match again."""


class ClosedMatch(CorruptLog):
    def __init__(self, match: str) -> None:
        super().__init__(match, 1, "")
        self.args = (f"An operator has closed {match}, since its stored log is damaged.",)


def _damaged(partition: int) -> str:
    """Hash: for each match, where and when damage was found."""
    return redis_keys.in_partition(partition, "damaged")


def _closed(partition: int) -> str:
    """Hash: only its fields count."""
    return redis_keys.in_partition(partition, "closed")


@dataclass(frozen=True)
class Damage:
    redis: Redis

    def note(self, match: str, error: CorruptLog) -> bool:
        """False if it was known."""
        entry = {"seq": error.seq, "cause": str(error), "since": self.redis.time()[0] * 1000}
        return bool(self.redis.hsetnx(_damaged(redis_keys.partition_of(match)), match, orjson.dumps(entry)))

    def clear(self, match: str) -> None:
        self.redis.hdel(_damaged(redis_keys.partition_of(match)), match)

    def found(self) -> dict[str, dict[str, Any]]:
        return {match: orjson.loads(entry) for match, entry in self._all(_damaged).items()}

    def closed(self) -> set[str]:
        return set(self._all(_closed))

    def is_closed(self, match: str) -> bool:
        return bool(self.redis.hexists(_closed(redis_keys.partition_of(match)), match))

    def close(self, match: str) -> None:
        """Its head is marked, so that no append can follow it, even from a process that has a sound copy."""
        partition = redis_keys.partition_of(match)
        heads = redis_keys.heads(partition)
        while True:
            head = self.redis.hget(heads, match) or b""
            ending = f":{ARCHIVED}".encode() if head.endswith(f":{ARCHIVED}".encode()) else b""
            marked = (head or b"0:").removesuffix(ending).removesuffix(CLOSED) + CLOSED + ending
            commands: list[Command] = [
                ("HSET", heads, match, marked),
                ("HSET", _closed(partition), match, 1),
                *(("HDEL", key(partition), match) for key in (_damaged, redis_keys.stuck)),
                *(("ZREM", redis_keys.due(partition, lane), match) for lane in MATCH_LANES),
                ("PUBLISH", redis_keys.APPENDS_CHANNEL, f"{match} {2**31}"),  # Streams look, and end.
            ]
            if write_if(self.redis, heads, match, head, commands):
                return

    def _all(self, key: Callable[[int], str]) -> dict[str, bytes]:
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.PARTITIONS:
            pipeline.hgetall(key(partition))
        return {match.decode(): entry for found in pipeline.execute() for match, entry in found.items()}
