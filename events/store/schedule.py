"""When each match next needs a worker. The append writes it, so an event's work is as durable as the event."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson

from eonlog.events.records import Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Command, Redis, Script, write_if

CLOCK_LANE = "clock"
BOTS_LANE = "bots"
MATCH_LANES = (CLOCK_LANE, BOTS_LANE)

_CLAIM = Script(__file__, "claim")
_FIRST_BACKOFF_MS = 1000
_LONGEST_BACKOFF_MS = 300_000


@dataclass(frozen=True)
class Schedule:
    redis: Redis

    def next_due(self, lane: str, partitions: Iterable[int] = redis_keys.PARTITIONS) -> list[int | None]:
        """For each partition, the soonest time at which one of its matches is due."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in partitions:
            pipeline.zrange(redis_keys.due(partition, lane), 0, 0, withscores=True)
        return [int(first[0][1]) if first else None for first in pipeline.execute()]

    def claim(self, lane: str, partition: int, now: int, lease_end: int, most: int) -> list[str]:
        claimed = _CLAIM(self.redis, [redis_keys.due(partition, lane)], [now, lease_end, most])
        return [match.decode() for match in claimed]

    def put_off(self, lane: str, match: str, head: Head, until: int | None) -> None:
        """For a job that found nothing to do. If the match has moved on since, its append has scheduled it."""
        partition = redis_keys.partition_of(match)
        due = redis_keys.due(partition, lane)
        commands: list[Command] = [
            ("ZREM", due, match) if until is None else ("ZADD", due, until, match),
            ("HDEL", redis_keys.stuck(partition), match),
        ]
        write_if(self.redis, redis_keys.heads(partition), match, f"{head.seq}:{head.hash}", commands)

    def forget(self, lane: str, match: str) -> None:
        """Drop what is due for a match that does not exist."""
        partition = redis_keys.partition_of(match)
        write_if(self.redis, redis_keys.heads(partition), match, "", [("ZREM", redis_keys.due(partition, lane), match)])

    def back_off(self, lane: str, match: str, now: int, error: str) -> None:
        partition = redis_keys.partition_of(match)
        known = self.redis.hget(redis_keys.stuck(partition), match)
        before = orjson.loads(known) if known else {"failures": 0, "since": now}
        retry_at = now + min(_LONGEST_BACKOFF_MS, _FIRST_BACKOFF_MS << min(before["failures"], 16))
        entry = before | {"lane": lane, "error": error, "failures": before["failures"] + 1, "retry_at": retry_at}
        self.redis.hset(redis_keys.stuck(partition), match, orjson.dumps(entry))
        self.redis.zadd(redis_keys.due(partition, lane), {match: retry_at}, xx=True)

    def stuck(self) -> dict[str, dict[str, Any]]:
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.PARTITIONS:
            pipeline.hgetall(redis_keys.stuck(partition))
        return {match.decode(): orjson.loads(entry) for found in pipeline.execute() for match, entry in found.items()}

    def backlog(self, lane: str, now: int) -> int:
        """How many matches are due, and not yet claimed."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.PARTITIONS:
            pipeline.zcount(redis_keys.due(partition, lane), "-inf", now)
        return int(sum(pipeline.execute()))
