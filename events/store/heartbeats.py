"""Which workers are alive."""

from dataclasses import dataclass
from typing import Any

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis

BEAT_EVERY_MS = 1000
_SILENT_AFTER_MS = 5000


@dataclass(frozen=True)
class Heartbeats:
    redis: Redis

    def beat(self, lane: str, name: str, now: int) -> None:
        self.redis.zadd(redis_keys.WORKERS, {f"{lane} {name}": now})
        self.redis.hset(redis_keys.LANES_SEEN, lane, now)

    def leave(self, lane: str, name: str) -> None:
        self.redis.zrem(redis_keys.WORKERS, f"{lane} {name}")

    def drop_silent(self, now: int) -> None:
        self.redis.zremrangebyscore(redis_keys.WORKERS, "-inf", now - _SILENT_AFTER_MS)

    def drop_early(self, now: int) -> None:
        """Once the clock is set back, a worker that has died would pass for alive until its last beat comes again."""
        self.redis.zremrangebyscore(redis_keys.WORKERS, now + _SILENT_AFTER_MS, "+inf")

    def alive(self, now: int) -> list[dict[str, Any]]:
        found = self.redis.zrangebyscore(redis_keys.WORKERS, now - _SILENT_AFTER_MS, "+inf", withscores=True)
        return [
            dict(zip(("lane", "name"), worker.decode().split(" ", 1), strict=True)) | {"seen_at": int(seen_at)}
            for worker, seen_at in sorted(found)
        ]

    def last_seen(self, now: int) -> dict[str, int]:
        """By lane. Workers of an earlier release count only while they live."""
        seen = {lane.decode(): int(at) for lane, at in self.redis.hgetall(redis_keys.LANES_SEEN).items()}
        for worker in self.alive(now):
            seen[worker["lane"]] = max(worker["seen_at"], seen.get(worker["lane"], 0))
        return seen
