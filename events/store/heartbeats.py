"""Which workers are alive."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis

BEAT_EVERY_SECONDS = 2
SILENT_AFTER_MS = 5000


@dataclass(frozen=True)
class Heartbeats:
    redis: Redis

    def beat(self, lanes: Iterable[str], name: str, now: int) -> None:
        """Record a heartbeat for all of a process's lanes, in one round trip, so that Redis writes to disk once."""
        pipeline = self.redis.pipeline(transaction=False)
        for lane in lanes:
            pipeline.zadd(redis_keys.WORKERS, {f"{lane} {name}": now})
            pipeline.hset(redis_keys.LANES_SEEN, lane, now)
        pipeline.execute()

    def leave(self, lanes: Iterable[str], name: str) -> None:
        self.redis.zrem(redis_keys.WORKERS, *(f"{lane} {name}" for lane in lanes))

    def drop_silent(self, now: int) -> None:
        self.redis.zremrangebyscore(redis_keys.WORKERS, "-inf", now - SILENT_AFTER_MS)

    def drop_early(self, now: int) -> None:
        """Drop heartbeats from the future. Once the clock is set back, a dead worker would otherwise pass for alive."""
        self.redis.zremrangebyscore(redis_keys.WORKERS, now + SILENT_AFTER_MS, "+inf")

    def alive(self, now: int) -> list[dict[str, Any]]:
        found = self.redis.zrangebyscore(redis_keys.WORKERS, now - SILENT_AFTER_MS, "+inf", withscores=True)
        return [
            dict(zip(("lane", "name"), worker.decode().split(" ", 1), strict=True)) | {"seen_at": int(seen_at)}
            for worker, seen_at in sorted(found)
        ]

    def last_seen(self) -> dict[str, int]:
        """When each lane last had a heartbeat."""
        return {lane.decode(): int(at) for lane, at in self.redis.hgetall(redis_keys.LANES_SEEN).items()}
